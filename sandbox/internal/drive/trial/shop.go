package trial

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// pollInterval spaces the looks at a request that is under way.
const pollInterval = 5 * time.Millisecond

// freeze stops the clock, and remembers how to Thaw it.
func (t *Trial) freeze(ctx context.Context) error {
	before, err := t.sandbox.Clock(ctx)
	if err != nil || before.Frozen {
		return err
	}
	t.lead = new(time.Until(before.Now))
	_, err = t.sandbox.ChangeClock(context.WithoutCancel(ctx), control.ClockChange{Frozen: new(true)})
	return err
}

// Thaw lets a clock that Rounds stopped run again, and makes up for the time that it stood still.
func (t *Trial) Thaw(ctx context.Context) error {
	if t.lead == nil {
		return nil
	}
	stopped, err := t.sandbox.Clock(ctx)
	if err == nil {
		behind := max(0, *t.lead-time.Until(stopped.Now))
		_, err = t.sandbox.ChangeClock(ctx, control.ClockChange{Advance: control.Duration(behind), Frozen: new(false)})
	}
	return err
}

// quiet waits for the requests whose client is still connected, for the webhooks that are due, and
// for an app that was killed on one of them.
func (r *rounds) quiet(ctx context.Context) error {
	for _, wait := range []func(context.Context) error{r.awaitCalm, r.awaitWebhooks, r.Await, r.awaitCalm} {
		if wait == nil {
			continue
		}
		if err := wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *Trial) awaitWebhooks(ctx context.Context) error {
	_, err := t.drain(ctx)
	return err
}

func (t *Trial) awaitCalm(ctx context.Context) error {
	for wait := pollInterval; ; wait = min(2*wait, 10*pollInterval) {
		if calm, err := t.calm(ctx); err != nil || calm {
			return err
		}
		if err := pause(ctx, wait); err != nil {
			return err
		}
	}
}

// calm reports whether all that is left of the requests waits for a release.
func (t *Trial) calm(ctx context.Context) (bool, error) {
	if running, err := t.inState(ctx, "running"); err != nil || len(running) > 0 {
		return false, err
	}
	waiting, err := t.Waiting(ctx)
	return !slices.ContainsFunc(waiting, func(r control.Request) bool {
		return len(r.Faults) > 0 && r.Faults[len(r.Faults)-1].Do != control.Hold
	}), err
}

// runJob runs the recovery job, and notes which requests came meanwhile.
func (r *rounds) runJob(ctx context.Context) error {
	clock, err := r.sandbox.Clock(ctx)
	if err != nil {
		return err
	}
	mark := func() (id journal.ID) {
		newest, failure := r.newestRequest(ctx)
		id, _ = journal.ParseID(newest) // none is zero
		err = cmp.Or(err, failure)
		return id
	}
	from := mark()
	err = cmp.Or(err, r.Reconcile(ctx, clock.Now))
	r.jobs = append(r.jobs, journal.Span{From: from, To: mark()})
	return err
}

// ReadBooks gives Judge the books as they are now, with no rounds.
func (t *Trial) ReadBooks(ctx context.Context, shop Shop) error {
	_, err := t.observe(ctx, shop)
	return err
}

// observe reads the books, which it keeps for Judge, the ledger and the rules.
func (t *Trial) observe(ctx context.Context, shop Shop) (now state, err error) {
	var rows []control.BookRow
	if shop.Books != nil {
		if rows, err = shop.Books(ctx); err != nil {
			return now, err
		}
	}
	payments, err := Collect(t.Payments(ctx))
	if err != nil {
		return now, err
	}
	var statuses strings.Builder
	for _, p := range payments {
		statuses.WriteString(p.Status + ",")
	}
	now.payments, now.statuses = len(payments), statuses.String()
	if shop.Books != nil {
		if t.books, err = encode(shop.ownRows(rows, payments)); err != nil {
			return now, err
		}
		now.books = string(t.books)
	}
	faults, err := t.sandbox.Faults(ctx)
	for _, fault := range faults {
		now.fired += fault.Fired
	}
	return now, err
}
