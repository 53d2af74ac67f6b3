package trial

import (
	"cmp"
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
	// drainTime outlasts several attempts on a receiver that never answers.
	drainTime = time.Minute
)

// Settle follows the client's end. It releases the requests that are held, lands the stragglers,
// and waits Options.Settle. Then it releases the webhooks, and waits for the attempts that are due.
func (t *Trial) Settle(ctx context.Context) error {
	// A webhook is held for the sake of what happens meanwhile, so it has to sit out the wait.
	if t.options.FastForward || t.options.Settle > 0 {
		if _, err := t.release(ctx, func(fault control.Fault) bool { return fault.At != control.AtWebhook }); err != nil {
			return err
		}
		waiting, cancel := context.WithTimeout(ctx, t.options.Settle)
		defer cancel()
		if err := cmp.Or(t.Pass(waiting), t.runOut(ctx)); err != nil {
			return err
		}
	}
	if _, err := t.release(ctx, func(control.Fault) bool { return true }); err != nil {
		return err
	}
	return t.runOut(ctx)
}

// runOut waits for the webhook attempts that are due and, with Options.FastForward, for all that can
// be made due. It stops at a receiver that is down, which most likely ended with the client.
func (t *Trial) runOut(ctx context.Context) (err error) {
	if !t.options.FastForward {
		return t.awaitWebhooks(ctx)
	}
	for taken := moved; taken == moved && err == nil; {
		taken, err = t.skip(ctx, t.idle, down)
	}
	return err
}

// drain waits until no webhook attempt is due or under way, and returns the newest deliveries that
// have one still to come.
func (t *Trial) drain(ctx context.Context) ([]control.Delivery, error) {
	pending, err := t.sandbox.Webhooks(ctx, control.WebhookQuery{Page: control.Page{Limit: 10, Newest: true}, State: "pending", Drain: drainTime})
	return pending.Items, err
}

// release lets go of what the picked rules hold, and reports whether that was anything.
func (t *Trial) release(ctx context.Context, picks func(control.Fault) bool) (released bool, _ error) {
	for range releaseRounds {
		faults, err := t.sandbox.Faults(ctx)
		holding := slices.DeleteFunc(faults, func(fault control.Fault) bool { return fault.Held == 0 || !picks(fault) })
		if err != nil || len(holding) == 0 {
			return released, err
		}
		waiting, err := t.Waiting(ctx)
		if err == nil && len(waiting) > 0 {
			err = pause(ctx, hangUpTime)
		}
		if err != nil {
			return released, err
		}
		released = true
		for _, fault := range holding {
			if _, err := t.sandbox.ReleaseFault(ctx, fault.ID); err != nil {
				return released, err
			}
		}
	}
	return released, nil
}

// Waiting returns the held requests whose client, for all the sandbox knows, still waits for an answer.
func (t *Trial) Waiting(ctx context.Context) ([]control.Request, error) {
	held, err := t.inState(ctx, "held")
	return slices.DeleteFunc(held, func(r control.Request) bool { return r.Ending != "" || r.CopyOf != "" }), err
}

func pause(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
