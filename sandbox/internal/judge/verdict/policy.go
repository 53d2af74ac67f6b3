package verdict

import (
	"cmp"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// errorIDs holds the findings that mean lost or doubled money.
var errorIDs = []string{
	finding.DuplicatePayment, finding.KeyChanged, finding.BodyChanged, finding.KeyReused, finding.OrphanedPayment,
	finding.MissingPayment, finding.Expectation, finding.PaidNotBooked, finding.BookedNotPaid, finding.BookedTwice, finding.WrongAmount,
}

// severity is an error only where the evidence is sure.
func severity(id string, unsure bool) control.Severity {
	if unsure || !slices.Contains(errorIDs, id) {
		return control.SeverityWarning
	}
	return control.SeverityError
}

// trustBooks lets the books, if there are any, say what the shop knows. A payment that is booked rightly
// was neither orphaned nor given up. Where all is booked rightly, a missing payment lost no money.
func trustBooks(records *history.Books, facts []fact) []fact {
	if records == nil {
		return facts
	}
	wrong := map[*history.Order]bool{}
	for _, f := range facts {
		// A stale order is untidy, and has no money in it.
		if finding.OfBooks(f.id) && f.id != finding.StaleOrder {
			wrong[f.order] = true
		}
	}
	for i := range facts {
		facts[i].unsure = facts[i].unsure || facts[i].id == finding.MissingPayment && len(wrong) == 0
	}
	return slices.DeleteFunc(facts, func(f fact) bool {
		if f.payment == nil {
			return false
		}
		order := records.OrderOf(f.payment.Payment)
		return order != nil && !wrong[order] && (f.payment.Now.Standing != ledger.Open || order.Status == books.Pending)
	})
}

// Policy says which findings count. All excuses are here. The sandbox applies it with Strict and
// Ignore alone; whoever ran the client knows the rest, and applies it again.
type Policy struct {
	Strict bool
	// Ignore holds finding IDs, in their exact spelling.
	Ignore []string

	// ExitCode is the client's. For one that is no process, 1 means that it failed.
	ExitCode int
	// Stopped is true if the client ran out of time. What it left undone then says nothing.
	Stopped bool
	// Exhausted is true if the client may give up, and did so fairly.
	Exhausted bool
	// Killed is true if the runner killed the app that the client was waiting for.
	Killed bool
	// Jobs holds when the runner ran the recovery job, which it does sooner than any timer would.
	Jobs []journal.Span
}

// GiveUpIDs returns the findings that a correct client gets when its attempts run out. None of them
// is needed to catch a client that goes on to pay again.
func GiveUpIDs() []string {
	return []string{finding.OrphanedPayment, finding.MissingPayment, finding.ClientFailed, finding.GaveUp}
}

// Exhausted reports whether a client gave up, and only ever after a fair number of attempts with one
// key or after it had heard of the payment.
func Exhausted(operations []control.Operation) bool {
	exhausted := false
	for _, op := range operations {
		switch {
		case op.State != string(history.Open) && op.State != string(history.Throttled):
		case op.Tries >= history.FairAttempts:
			exhausted = true
		case !slices.ContainsFunc(op.Payments, func(p control.OperationPayment) bool { return p.HeardBy != "" }):
			return false
		}
	}
	return exhausted
}

// SkipsCheck reports whether a check of the merchant's own must be left out: the client gave up where
// a scenario with those ignored findings lets it, so its records cannot match the ledger yet.
func (p Policy) SkipsCheck(scenarioIgnores []string) bool {
	judged := func(id string) bool { return !slices.Contains(scenarioIgnores, id) }
	return p.Exhausted || p.ExitCode != 0 && !slices.ContainsFunc(GiveUpIDs(), judged)
}

// ExcusedIfGivingUp reports whether a scenario that ignores the GiveUpIDs would lose this finding.
func (p Policy) ExcusedIfGivingUp(id string) bool {
	return slices.Contains(GiveUpIDs(), id) || id == finding.Expectation && p.SkipsCheck(GiveUpIDs())
}

// excuses reports whether a finding is left out.
func (p Policy) excuses(f control.Finding) bool {
	givingUp := slices.Contains(GiveUpIDs(), f.ID)
	unfinished := slices.Contains([]string{finding.Expectation, finding.PaidNotBooked, finding.BookedNotPaid, finding.StaleOrder}, f.ID)
	return slices.Contains(p.Ignore, f.ID) ||
		p.Stopped && (givingUp || unfinished) ||
		p.Exhausted && givingUp && f.ID != finding.GaveUp ||
		p.Killed && f.ID == finding.ClientFailed ||
		f.ID == finding.IgnoredRetryAfter && p.duringJob(f.Requests[len(f.Requests)-1])
}

func (p Policy) duringJob(request string) bool {
	id, _ := journal.ParseID(request)
	return slices.ContainsFunc(p.Jobs, func(job journal.Span) bool { return job.Holds(id) })
}

// fails reports whether a finding that is kept fails the verdict.
func (p Policy) fails(f control.Finding) bool {
	return f.Severity == control.SeverityError || p.Strict && (!p.Exhausted || f.ID != finding.GaveUp)
}

// Apply takes the excused findings out of a verdict, orders the others, and sets the result.
func (p Policy) Apply(found control.Verdict) control.Verdict {
	kept := slices.DeleteFunc(append([]control.Finding{}, found.Findings...), p.excuses)
	if failed := clientFailed(p.ExitCode); len(kept) == 0 && p.ExitCode != 0 && !p.excuses(failed) {
		kept = append(kept, failed)
	}
	ids := finding.IDs()
	slices.SortStableFunc(kept, func(a, b control.Finding) int {
		// "error" sorts before "warning".
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), slices.Index(ids, a.ID)-slices.Index(ids, b.ID))
	})
	found.Findings = kept
	switch {
	case slices.ContainsFunc(kept, p.fails):
		found.Result = control.Fail
	case len(found.Reasons) > 0:
		found.Result = control.Inconclusive
	default:
		found.Result = control.Pass
	}
	return found
}
