package runner

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
)

// execution is one scenario on its way.
type execution struct {
	*Runner
	Outcome
	// played is the scenario as this run arms it.
	played *scenario.Scenario
	stage  *stage
	trial  *trial.Trial
	env    environment
	// order is PAYSANDBOX_ORDER.
	order string

	// program is CMD, and again its second run. job is the recovery job.
	program, again, job program
	apps                *apps
	// booksOutput is what --books last printed.
	booksOutput []byte
	ending      trial.Ending
}

func (r *Runner) try(ctx context.Context, s *scenario.Scenario) (Outcome, error) {
	if why := r.skips(s); why != "" {
		skipped := control.Verdict{Result: trial.Skipped, Reasons: []string{why}}
		return Outcome{Scenario: s, Judgement: trial.Judgement{Verdict: skipped}}, nil
	}
	if r.config.Begun != nil {
		defer r.config.Begun(s.Name)()
	}
	// Each scenario draws its own seed, so that a database which outlives them never meets an id twice.
	seed := cmp.Or(r.config.Sandbox.Seed, s.Seed, new(namespace.RandomSeed()))
	// Nine digits fit any route and any integer column.
	order := strconv.Itoa(100_000_000 + rand.IntN(900_000_000))
	x := &execution{Runner: r, Outcome: Outcome{Scenario: s, Seed: *seed}, played: r.adapt(s), order: order}
	x.played.Seed = seed
	began := time.Now()
	err := x.setUp(ctx)
	x.Duration = time.Since(began)
	if wiring, ok := errors.AsType[*WiringError](err); ok && r.baseline != nil {
		wiring.Subject = "under " + s.Name + ", " + wiring.Subject
	}
	if ctx.Err() != nil {
		err = ErrInterrupted
	}
	return x.Outcome, err
}

// skips says why a scenario is not worth running, or returns "" if it is.
func (r *Runner) skips(s *scenario.Scenario) string {
	if r.baseline == nil {
		return ""
	}
	return r.baseline.Skips(r.adapt(s))
}

// setUp gives the scenario its folder, port and sandbox, plays it, and leaves nothing behind.
func (x *execution) setUp(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "paysandbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	ours, port := map[string]string{runDirVariable: folder, orderVariable: x.order}, inherited(x.config.Environment, portName)
	if len(x.config.Apps) > 0 {
		var release func()
		if port, release, err = reservePort(); err != nil {
			return err
		}
		defer release()
		ours[portName] = port
	}
	x.apps = newApps(x.config, port)
	if x.stage, err = openStage(x.config, x.Seed, port, x.crash); err != nil {
		return err
	}
	defer func() { x.stage.close(ctx, x.trial) }()
	if x.trial, err = trial.Begin(ctx, x.stage.client, x.played, x.config.Trial); err != nil {
		return err
	}
	if x.env, err = x.stage.environment(ctx, ours); err != nil {
		return err
	}
	defer x.stopAll()
	return x.play(ctx)
}

func (x *execution) play(ctx context.Context) error {
	shop, err := x.openShop(ctx)
	if err != nil {
		return err
	}
	exit, err := x.runProgram(ctx)
	if err != nil {
		return err
	}
	if x.config.IsShop() {
		x.TimedOut, err = x.playRounds(ctx, shop)
	} else {
		err = x.trial.Settle(ctx)
	}
	if err != nil {
		return err
	}
	if x.TimedOut && exit.StoppedAt.IsZero() {
		exit.StoppedAt = time.Now()
	}
	x.Restarts += x.apps.restartCount()
	if x.Judgement, err = x.trial.Judge(ctx, x.baseline, exit); err != nil {
		return err
	}
	// The check comes after the verdict, so that its own requests tell the client nothing, and before
	// the program's helpers are stopped, so that it can ask them.
	for _, step := range []func(context.Context) error{x.noteShop, x.takeBaseline, x.noteHang, x.noteSilence, x.keepEvidence, x.verify} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	// What the apps say as they are stopped is of no interest.
	x.Others = slices.Concat(x.apps.outputs(), []Output{{"--reconcile", x.job.output.Lines()}}, x.Others)
	x.stopAll()
	x.Output = append(x.program.output.Lines(), x.again.output.Lines()...)
	x.Story, err = story.Gather(ctx, x.stage.client, x.Verdict)
	return err
}

// crash carries out restartClient: on the apps or, if there are none, on CMD. A job dies with them.
func (x *execution) crash() {
	x.job.crash(true)
	if len(x.config.Apps) > 0 {
		x.apps.crash()
		return
	}
	x.program.crash(x.config.IsShop())
	x.again.crash(x.config.IsShop())
}

func (x *execution) stopAll() {
	x.apps.stop()
	x.program.stop()
	x.again.stop()
}

// noteSilence tells of a happy path whose webhooks all came to nothing.
func (x *execution) noteSilence(ctx context.Context) error {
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

func (x *execution) keepEvidence(ctx context.Context) (err error) {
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
