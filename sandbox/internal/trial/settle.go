package trial

import (
	"context"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

const (
	// hangUpTime lets the server see that a client's sockets have closed. Released any sooner, a held
	// answer would be written to a dead socket and count as delivered.
	hangUpTime = 50 * time.Millisecond
	// releaseRounds is one for each fault point, since a released request may be held again at the next.
	releaseRounds = 3
)

// Settle follows the client's end. It releases what is held, lands the stragglers, and waits Options.Settle.
func (t *Trial) Settle(ctx context.Context) error {
	if err := t.release(ctx); err != nil || t.options.Settle == 0 {
		return err
	}
	if err := pause(ctx, t.options.Settle); err != nil {
		return err
	}
	return t.release(ctx)
}

func (t *Trial) release(ctx context.Context) error {
	for range releaseRounds {
		faults, err := t.sandbox.Faults(ctx)
		holding := slices.DeleteFunc(faults, func(fault control.Fault) bool { return fault.Held == 0 })
		if err != nil || len(holding) == 0 {
			return err
		}
		waiting, err := t.Waiting(ctx)
		if err == nil && len(waiting) > 0 {
			err = pause(ctx, hangUpTime)
		}
		if err != nil {
			return err
		}
		for _, fault := range holding {
			if _, err := t.sandbox.ReleaseFault(ctx, fault.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// Waiting returns the held requests whose client, for all the sandbox knows, still waits for an answer.
func (t *Trial) Waiting(ctx context.Context) ([]control.Request, error) {
	held, err := t.sandbox.Requests(ctx, control.RequestQuery{Page: control.Page{After: t.lastRequest}, State: "held"})
	return slices.DeleteFunc(held.Items, func(r control.Request) bool { return r.Ending != "" || r.CopyOf != "" }), err
}

func pause(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
