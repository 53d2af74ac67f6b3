package trial

import (
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

const (
	// skipInterval gives a client a moment between one event and the next.
	skipInterval = 20 * time.Millisecond
	// comebackTime is what a receiver that is down gets for each retry, as it may be starting.
	comebackTime = time.Second
	// firstRespite is what a receiver that refused a webhook gets before the first retry, as it may
	// not have saved the order yet. It triples with each retry, which makes four seconds in all.
	firstRespite = 100 * time.Millisecond
	// maxSkipInDoubt is how far the clock may skip while the client does not know how a create ended.
	// It is well inside any key's life, so that no skip turns a good retry into a second payment.
	maxSkipInDoubt = 10 * time.Minute
)

// forward is what fast-forwarding remembers.
type forward struct {
	lastRead string
	skipped  time.Duration
	// inDoubt holds, for each operation whose outcome the client lacks, how much was skipped before it.
	inDoubt map[string]time.Duration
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
		if _, err := t.skip(ctx, respite); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// respite reports whether a delivery's receiver needs more real time before the clock goes to next.
func respite(d control.Delivery, next time.Time) bool {
	if len(d.Attempts) == 0 {
		return false
	}
	since := time.Since(d.Attempts[len(d.Attempts)-1].SentAt)
	if down(d, next) {
		return since < comebackTime
	}
	return !d.RetryAt.After(next) && since < firstRespite*time.Duration(math.Pow(3, float64(len(d.Attempts)-1)))
}

// down reports whether a delivery's last attempt got no answer.
func down(d control.Delivery, _ time.Time) bool {
	return len(d.Attempts) > 0 && d.Attempts[len(d.Attempts)-1].Status == 0
}

// skip moves the clock to the next event, unless a request is under way or a pending delivery holds it back.
func (t *Trial) skip(ctx context.Context, holds func(d control.Delivery, next time.Time) bool) (moved bool, err error) {
	resting, err := t.drain(ctx)
	if err != nil {
		return false, err
	}
	clock, err := t.sandbox.Clock(ctx)
	if err != nil || clock.Next.IsZero() || slices.ContainsFunc(resting, func(d control.Delivery) bool { return holds(d, clock.Next) }) {
		return false, err
	}
	if idle, err := t.readOn(ctx); err != nil || !idle {
		return false, err
	}
	jump := max(0, clock.Next.Sub(clock.Now))
	for _, before := range t.forward.inDoubt {
		if t.forward.skipped+jump-before > maxSkipInDoubt {
			return false, nil
		}
	}
	t.forward.skipped += jump
	// A jump that was cancelled could still land, in the middle of whatever comes next.
	_, err = t.sandbox.Advance(context.WithoutCancel(ctx), jump)
	return true, err
}

// readOn reads the journal up to its first request that is under way, and reports whether there is none.
func (t *Trial) readOn(ctx context.Context) (idle bool, err error) {
	f := &t.forward
	for request, err := range t.requestsAfter(ctx, f.lastRead) {
		if err != nil || request.State != "done" {
			return false, err
		}
		f.lastRead = request.ID
		if request.Kind != provider.Create.String() || request.CopyOf != "" {
			continue
		}
		if _, known := f.inDoubt[request.Operation]; !known {
			f.inDoubt[request.Operation] = f.skipped
		}
		if request.Delivered && request.Answer != nil && isFinal(request.Answer.Status) {
			delete(f.inDoubt, request.Operation)
		}
	}
	return true, nil
}

func isFinal(status int) bool {
	return status < http.StatusInternalServerError && status != http.StatusConflict && status != http.StatusTooManyRequests
}
