package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
)

// runProgram returns when CMD has ended, or has been stopped.
func (x *execution) runProgram(ctx context.Context) (exit trial.Exit, err error) {
	limited, cancel := context.WithTimeout(ctx, x.config.Timeout)
	passed := make(chan error, 1)
	go func() { passed <- x.trial.Pass(limited) }()
	var watching sync.WaitGroup
	watching.Go(func() { x.watchHang(limited) })
	err = x.runCommand(limited)
	cancel()
	watching.Wait()
	if err := <-passed; err != nil {
		return exit, err
	}
	_, wiring := errors.AsType[*WiringError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		x.TimedOut, exit.StoppedAt = true, time.Now()
		x.program.stop()
		x.again.stop()
	case wiring:
		return exit, err
	case err != nil && x.baseline == nil:
		return exit, &WiringError{Subject: theProgram, Problem: fmt.Sprintf("could not be started: %v", err), Advice: startAdvice}
	case err != nil:
		return exit, fmt.Errorf("starting the program under %s: %w", x.Scenario.Name, err)
	}
	exit.Code, exit.Killed = x.ExitCode, x.apps.restartCount() > 0
	return exit, nil
}

// runCommand runs CMD, twice if the scenario says so. It is enough that one of two succeeds: a shop
// may well refuse the other.
func (x *execution) runCommand(ctx context.Context) (err error) {
	command := x.env.command(x.config.Command, x.config.CommandDir)
	first := func() { x.ExitCode, x.Restarts, err = x.program.run(ctx, command) }
	if x.played.RepeatCommand == "" {
		first()
		return err
	}
	var running sync.WaitGroup
	running.Go(first)
	if x.played.RepeatCommand == scenario.After {
		running.Wait()
		if err = cmp.Or(err, x.awaitApps(ctx)); err != nil {
			return err
		}
	}
	code, restarts, secondErr := x.again.run(ctx, command)
	running.Wait()
	x.ExitCode, x.Restarts = min(x.ExitCode, code), x.Restarts+restarts
	return cmp.Or(err, secondErr)
}
