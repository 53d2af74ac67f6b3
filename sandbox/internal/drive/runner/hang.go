package runner

import (
	"context"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
)

// longHang is how long a person watches a hung request before wondering why nothing happens.
const longHang = 3 * time.Second

// meetsMaxHang reports whether the scenario has a hang that only the client or --max-hang ends.
func (x *execution) meetsMaxHang() bool {
	return slices.ContainsFunc(x.Scenario.View().Faults, func(rule control.Rule) bool { return rule.Do == control.Hang && rule.For == 0 })
}

// watchHang calls Config.Hanging if a request hangs for long before the context ends.
func (x *execution) watchHang(ctx context.Context) {
	if x.config.Hanging == nil || !x.meetsMaxHang() {
		return
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(longHang / 6):
		}
		waiting, _ := x.trial.Waiting(ctx) // a sandbox that is gone shows in the verdict
		if slices.ContainsFunc(waiting, func(r control.Request) bool { return trial.Hung(r) && time.Since(r.ArrivedAt) > longHang }) {
			x.config.Hanging(x.Scenario.Name)
			return
		}
	}
}

// noteHang tells of a client that only got on because the sandbox gave up first.
func (x *execution) noteHang(ctx context.Context) error {
	if x.TimedOut || !x.meetsMaxHang() {
		return nil
	}
	for request, err := range x.trial.Requests(ctx) {
		if err != nil {
			return err
		}
		if trial.Hung(request) && request.Ending == control.EndClosed {
			x.Notes = append(x.Notes, "The client never timed out a hung request, and went on only when --max-hang closed it.")
			break
		}
	}
	return nil
}
