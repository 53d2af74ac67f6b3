package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
)

// round is one scenario on its way.
type round struct {
	*Runner
	Outcome
	stage   *stage
	trial   *trial.Trial
	program *program
	env     environment
}

func (r *Runner) try(ctx context.Context, s *scenario.Scenario) (Outcome, error) {
	if r.baseline != nil {
		if why := r.baseline.Skips(s); why != "" {
			skipped := control.Verdict{Result: trial.Skipped, Reasons: []string{why}}
			return Outcome{Scenario: s, Judgement: trial.Judgement{Verdict: skipped}}, nil
		}
	}
	if r.config.Begun != nil {
		defer r.config.Begun(s.Name)()
	}
	// Each scenario draws its own seed, so that a database which outlives them never meets an id twice.
	seed := cmp.Or(r.config.Sandbox.Seed, s.Seed, new(namespace.RandomSeed()))
	x := &round{Runner: r, Outcome: Outcome{Scenario: s, Seed: *seed}, program: &program{}}
	began := time.Now()
	err := x.play(ctx)
	x.Duration = time.Since(began)
	if ctx.Err() != nil {
		err = ErrInterrupted
	}
	return x.Outcome, err
}

func (x *round) play(ctx context.Context) (err error) {
	if x.stage, err = openStage(x.config, x.Seed, x.program.crash); err != nil {
		return err
	}
	defer x.stage.close(ctx)
	seeded := *x.Scenario
	seeded.Seed = &x.Seed
	if x.trial, err = trial.Begin(ctx, x.stage.client, &seeded, x.config.Trial); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "paysandbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if x.env, err = x.stage.environment(ctx, folder); err != nil {
		return err
	}

	defer x.program.stop()
	exit, err := x.runProgram(ctx)
	if err != nil {
		return err
	}
	if x.Judgement, err = x.trial.Judge(ctx, x.baseline, exit); err != nil {
		return err
	}
	// The check comes after the verdict, so that its own requests tell the client nothing, and before
	// the program's helpers are stopped, so that it can ask them.
	for _, step := range []func(context.Context) error{x.takeBaseline, x.noteHang, x.noteSilence, x.keepEvidence, x.verify} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	x.program.stop()
	x.Output = x.program.output.Lines()
	x.Story, err = story.Gather(ctx, x.stage.client, x.Verdict)
	return err
}

// runProgram returns when the program has ended and the sandbox has settled.
func (x *round) runProgram(ctx context.Context) (exit trial.Exit, err error) {
	limited, cancel := context.WithTimeout(ctx, x.config.Timeout)
	passed := make(chan error, 1)
	go func() { passed <- x.trial.Pass(limited) }()
	var watching sync.WaitGroup
	watching.Go(func() { x.watchHang(limited) })
	x.ExitCode, x.Restarts, err = x.program.run(limited, x.env.command(x.config.Command))
	cancel()
	watching.Wait()
	if err := <-passed; err != nil {
		return exit, err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		x.TimedOut, exit.StoppedAt = true, time.Now()
		x.program.stop()
	case err != nil && x.baseline == nil:
		return exit, &WiringError{Problem: fmt.Sprintf("could not be started: %v", err), Advice: startAdvice}
	case err != nil:
		return exit, fmt.Errorf("starting the program under %s: %w", x.Scenario.Name, err)
	}
	exit.Code = x.ExitCode
	return exit, x.trial.Settle(ctx)
}

// noteSilence tells of a happy path whose webhooks all came to nothing.
func (x *round) noteSilence(ctx context.Context) error {
	if x.baseline != nil {
		return nil
	}
	var why string
	for delivery, err := range x.trial.Webhooks(ctx) {
		if err != nil {
			return err
		}
		why = cmp.Or(why, delivery.Reason)
		for _, attempt := range delivery.Attempts {
			if attempt.Status != 0 {
				return nil
			}
			why = attempt.Error
		}
	}
	if why != "" {
		x.Notes = append(x.Notes, "No webhook reached a receiver: "+why)
	}
	return nil
}

func (x *round) keepEvidence(ctx context.Context) (err error) {
	if !x.config.KeepEvidence {
		return nil
	}
	if x.Evidence.Faults, err = x.stage.client.Faults(ctx); err != nil {
		return err
	}
	if x.Evidence.Requests, err = trial.Collect(x.trial.Requests(ctx)); err != nil {
		return err
	}
	if x.Evidence.Operations, err = trial.Collect(x.trial.Operations(ctx)); err != nil {
		return err
	}
	x.Evidence.Webhooks, err = trial.Collect(x.trial.Webhooks(ctx))
	return err
}
