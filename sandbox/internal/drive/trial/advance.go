package trial

import (
	"context"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// readTime is how long a status, or a webhook that is to race a read, waits for a shop that polls.
const readTime = 2 * time.Second

// advance moves the clock to the next event or, if none lies ahead, releases what the faults hold.
func (r *rounds) advance(ctx context.Context, resolved bool) (step, error) {
	newest, err := r.newestRequest(ctx)
	if err != nil {
		return stuck, err
	}
	// A receiver that refuses an event gets real time, in which a worker may catch up.
	taken, err := r.skip(ctx, r.mayMoveOn, func(d control.Delivery, next time.Time) bool {
		return !resolved && !down(d, next) && needsTime(d, next)
	})
	if taken == moved {
		r.last = move{at: time.Now(), before: r.state, request: newest}
	}
	if err != nil || taken != stuck {
		return taken, err
	}
	awaitsRead := false
	released, err := r.release(ctx, func(fault control.Fault) bool {
		if fault.Do == control.DuringRead && !resolved && time.Since(r.changed) < min(readTime, r.Patience) {
			awaitsRead = true
			return false
		}
		r.unraced = r.unraced || fault.Do == control.DuringRead
		// A client that waits on any other fault will be answered, or will time out.
		return fault.At == control.AtWebhook || fault.CommitAfter != 0 || fault.Do == control.Hold || fault.Do == control.Delay
	})
	switch {
	case released:
		return moved, err
	case awaitsRead:
		return waiting, err
	default:
		return stuck, err
	}
}

// move is one step of the clock: when it was taken, and the state and the latest request before it.
type move struct {
	at      time.Time
	before  state
	request string
}

// mayMoveOn reports whether the clock may take its next step. A worker that polls has no round of its
// own, so a new status stays until the shop has read something or its books have changed.
func (r *rounds) mayMoveOn(ctx context.Context) (bool, error) {
	unseen := r.polls && r.state.statuses != r.last.before.statuses && r.state.books == r.last.before.books
	if !unseen || time.Since(r.last.at) >= min(readTime, r.Patience) {
		return r.calm(ctx)
	}
	since, err := r.sandbox.Requests(ctx, control.RequestQuery{Page: control.Page{After: r.last.request}, Status: "2xx"})
	if err != nil || len(since.Items) == 0 {
		return false, err
	}
	return r.calm(ctx)
}
