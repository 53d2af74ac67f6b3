package trial

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

const (
	// A round that can only wait is followed by a pause, which grows from the first to the longest.
	firstPause, longestPause = 20 * time.Millisecond, 400 * time.Millisecond
	// doubledRounds ends the rounds for a shop that pays again in each.
	doubledRounds = 3
)

// Shop is the parts of a shop that the rounds drive. Each function may be nil.
type Shop struct {
	// Await returns once the apps serve.
	Await func(context.Context) error
	// Reconcile runs the recovery job, at that time on the sandbox clock.
	Reconcile func(context.Context, time.Time) error
	// Books reads the rows. Earlier holds those that were there before the client began.
	Books   func(context.Context) ([]control.BookRow, error)
	Earlier []control.BookRow
	// Patience is how long nothing may change while something is unresolved.
	Patience time.Duration
}

// state is all that starts patience again when it changes.
type state struct {
	payments, fired int
	statuses, books string
}

// rounds is what one round leaves for the next.
type rounds struct {
	*Trial
	Shop
	state state
	// changed is when the state last changed, or the runner moved or released something.
	changed time.Time
	// still counts the rounds since then, resolved those running that found nothing amiss, and doubled
	// those running that found a duplicate payment.
	still, resolved, doubled int
	// polls is true if the client reads payments without faults. last is the clock's latest move.
	polls   bool
	last    move
	unraced bool
}

// Rounds takes the place of Settle for a shop. From here on only the trial moves the clock, until Thaw.
// Each round lets traffic end, runs the job, reads the books and takes one step on the clock.
func (t *Trial) Rounds(ctx context.Context, baseline *Baseline, shop Shop) (ending Ending, err error) {
	t.compareWith(baseline)
	r := &rounds{Trial: t, Shop: shop, changed: time.Now(), polls: baseline != nil && baseline.saw(subject.isRead)}
	if err := t.freeze(ctx); err != nil {
		return ending, err
	}
	impatient, err := r.play(ctx)
	return Ending{impatient, r.unraced}, err
}

// Ending is how the rounds ended.
type Ending struct {
	// Impatient is true if patience ran out. Unraced is true if a webhook waited in vain for a read.
	Impatient, Unraced bool
}

func (r *rounds) play(ctx context.Context) (impatient bool, err error) {
	if r.state, err = r.observe(ctx, Shop{}); err != nil {
		return false, err
	}
	for first := true; ; first = false {
		appeared, err := r.round(ctx, first)
		if err != nil {
			return false, err
		}
		found, err := r.assess(ctx)
		if err != nil || found.final {
			return false, err
		}
		if appeared {
			continue // the job has yet to see it
		}
		switch step, err := r.advance(ctx, found.resolved); {
		case err != nil:
			return false, err
		case step == moved:
			r.restart()
			continue
		case step == waiting:
		case r.doubled > 0:
			return false, nil
		case found.resolved:
			if r.resolved++; r.resolved < 2 {
				continue
			}
			if time.Since(r.changed) >= r.options.Settle {
				return false, nil
			}
		case r.still >= 2 && time.Since(r.changed) >= r.Patience:
			return true, nil
		}
		if err := pause(ctx, min(longestPause, firstPause<<min(r.still, 5))); err != nil {
			return false, err
		}
	}
}

func (r *rounds) restart() { r.changed, r.still, r.resolved = time.Now(), 0, 0 }

// round lets the shop catch up, and reports whether a payment appeared meanwhile.
func (r *rounds) round(ctx context.Context, first bool) (appeared bool, err error) {
	if err := r.quiet(ctx); err != nil {
		return false, err
	}
	if late := time.Duration(r.scenario.ReconcileAfter); first && late > 0 {
		if _, err := r.sandbox.Advance(ctx, late); err != nil {
			return false, err
		}
		return r.round(ctx, false)
	}
	if r.Reconcile != nil {
		if err := cmp.Or(r.runJob(ctx), r.quiet(ctx)); err != nil {
			return false, err
		}
	}
	now, err := r.observe(ctx, r.Shop)
	if r.still++; now != r.state {
		r.restart()
	}
	appeared, r.state = now.payments > r.state.payments, now
	return appeared, err
}

// assessment is what a round found.
type assessment struct {
	// final is true for a finding that no waiting can undo.
	resolved, final bool
}

func (r *rounds) assess(ctx context.Context) (found assessment, err error) {
	// The verdict would wait for a late commit, and nothing is resolved before that lands.
	if held, err := r.inState(ctx, "held"); err != nil || len(held) > 0 {
		r.resolved = 0
		return found, err
	}
	judged, err := r.sandbox.Verdict(ctx, r.query())
	if err != nil {
		return found, err
	}
	usage, doubled := Total(judged.Usage), false
	found.resolved = usage.Payments+usage.Sessions > 0
	for _, f := range judged.Findings {
		counts := f.Severity == control.SeverityError && !slices.Contains(r.options.Ignore, f.ID)
		found.resolved = found.resolved && !finding.OfBooks(f.ID)
		found.final = found.final || counts && (f.ID == finding.WrongAmount || f.ID == finding.BookedTwice)
		doubled = doubled || counts && f.ID == finding.DuplicatePayment
	}
	if r.doubled++; !doubled {
		r.doubled = 0
	}
	found.final = found.final || r.doubled >= doubledRounds
	if r.Books == nil {
		unfinished, err := Collect(r.Operations(ctx, history.Waiting, history.Open, history.Throttled))
		if err != nil {
			return found, err
		}
		found.resolved = found.resolved && len(unfinished) == 0
	}
	if !found.resolved {
		r.resolved = 0
	}
	return found, nil
}
