package trial

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

const (
	// skipInterval gives a client a moment between one event and the next.
	skipInterval = 20 * time.Millisecond
	// restartTime is what a receiver that is down gets for each retry, as it may be starting.
	restartTime = time.Second
	// firstGrace is what a receiver that refused a webhook gets before the first retry, as it may
	// not have saved the order yet. It triples with each retry, which makes four seconds in all.
	firstGrace = 100 * time.Millisecond
	// maxSkipInDoubt is how far the clock may skip while the client does not know how a create ended.
	// It is well inside any key's life, so that no skip turns a good retry into a second payment.
	maxSkipInDoubt = 10 * time.Minute
)

// forward is what fast-forwarding remembers.
type forward struct {
	skipped time.Duration
	// before holds, for each open operation, how much was skipped before it opened.
	before map[string]time.Duration
}

// Pass lets time pass until the context ends. With Options.FastForward, it skips the clock to the
// next settlement or webhook retry whenever nothing is under way.
func (t *Trial) Pass(ctx context.Context) error {
	if !t.options.FastForward {
		<-ctx.Done()
		return nil
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(skipInterval):
		}
		if _, err := t.skip(ctx, t.idle, needsTime); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// needsTime reports whether a delivery's receiver needs more real time before the clock goes to next.
func needsTime(d control.Delivery, next time.Time) bool {
	if len(d.Attempts) == 0 {
		return false
	}
	since := time.Since(d.Attempts[len(d.Attempts)-1].SentAt)
	if down(d, next) {
		return since < restartTime
	}
	return !d.RetryAt.After(next) && since < firstGrace*time.Duration(math.Pow(3, float64(len(d.Attempts)-1)))
}

// down reports whether a delivery's last attempt got no answer.
func down(d control.Delivery, _ time.Time) bool {
	return len(d.Attempts) > 0 && d.Attempts[len(d.Attempts)-1].Status == 0
}

// step is what came of an attempt to move the clock.
type step int

const (
	stuck   step = iota // nothing lies ahead that the clock may go to
	waiting             // something does, but it is too soon
	moved
)

// skip moves the clock to the next event, unless the requests are not ready or a pending delivery holds it back.
func (t *Trial) skip(ctx context.Context, ready func(context.Context) (bool, error), holds func(d control.Delivery, next time.Time) bool) (step, error) {
	resting, err := t.drain(ctx)
	if err != nil {
		return stuck, err
	}
	clock, err := t.sandbox.Clock(ctx)
	if err != nil || clock.Next.IsZero() {
		return stuck, err
	}
	if slices.ContainsFunc(resting, func(d control.Delivery) bool { return holds(d, clock.Next) }) {
		return waiting, nil
	}
	if ok, err := ready(ctx); err != nil || !ok {
		return waiting, err
	}
	jump := max(0, clock.Next.Sub(clock.Now))
	if allowed, err := t.mayJump(ctx, jump); err != nil || !allowed {
		return stuck, err
	}
	t.forward.skipped += jump
	// A jump that was cancelled could still land, in the middle of whatever comes next.
	_, err = t.sandbox.Advance(context.WithoutCancel(ctx), jump)
	return moved, err
}

// idle reports whether none of the trial's requests is under way.
func (t *Trial) idle(ctx context.Context) (bool, error) {
	for _, state := range []string{"running", "held"} {
		if found, err := t.inState(ctx, state); err != nil || len(found) > 0 {
			return false, err
		}
	}
	return true, nil
}

// mayJump reports whether every open operation can bear the jump.
func (t *Trial) mayJump(ctx context.Context, jump time.Duration) (bool, error) {
	open, err := Collect(t.Operations(ctx, history.Open, history.Waiting))
	if err != nil {
		return false, err
	}
	f, allowed := &t.forward, true
	before := make(map[string]time.Duration, len(open))
	for _, op := range open {
		skipped, seen := f.before[op.ID]
		if !seen {
			skipped = f.skipped
		}
		before[op.ID], allowed = skipped, allowed && f.skipped+jump-skipped <= maxSkipInDoubt
	}
	f.before = before
	return allowed, nil
}
