package history

import (
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
)

// Payment is a payment that an operation made.
type Payment struct {
	// Entry committed it. That is the attempt By, or the network's copy of it.
	*journal.Entry
	By *Attempt
	// Now is the payment in the ledger.
	Now     ledger.Brief
	Hearing *Hearing
	// Again is set if the provider failed after this commit and forgot the key. It is the payment that
	// a correct retry then made, and the only one of the two that the client answers for.
	Again *Payment
}

// EndedBefore reports whether the payment had ended, unpaid or refunded, by that time on the sandbox clock.
func (p *Payment) EndedBefore(instant time.Time) bool {
	return (p.Now.Standing == ledger.Unpaid || p.Now.Standing == ledger.Refunded) && !p.Now.Changed.After(instant)
}

// Own returns the operation's payments, less those that the provider itself doubled.
func (op *Operation) Own() []*Payment {
	doubled := func(p *Payment) bool { return p.Again != nil }
	if !slices.ContainsFunc(op.Payments, doubled) {
		return op.Payments
	}
	return slices.DeleteFunc(slices.Clone(op.Payments), doubled)
}

// listPayments gives each operation its payments, and counts both.
func (h *History) listPayments() {
	for _, op := range h.Operations {
		for _, a := range op.Attempts {
			if a.Committed {
				op.Payments = append(op.Payments, &Payment{Entry: a.Entry, By: a, Now: h.brief(a.Payment), Hearing: h.Hearing(a.Payment)})
			}
			for _, twin := range a.Copies {
				if twin.Committed {
					op.Payments = append(op.Payments, &Payment{Entry: twin, By: a, Now: h.brief(twin.Payment), Hearing: h.Hearing(twin.Payment)})
				}
			}
		}
		if len(op.Payments) > 1 {
			findForgotten(op.Payments)
		}
		for _, p := range op.Own() {
			h.Usage[p.API.Name].Payments++
		}
		usage := h.Usage[op.First().API.Name]
		usage.Operations++
		if !slices.ContainsFunc(op.Attempts, func(a *Attempt) bool { return len(a.Faults) > 0 }) {
			usage.Untouched++
		}
	}
}

// findForgotten sets Again.
func findForgotten(payments []*Payment) {
	// A late request commits after attempts that arrived later.
	committed := func(p *Payment) time.Time { return p.Arrived.Add(p.CommitAfter) }
	latest := map[scopedKey]*Payment{}
	for _, p := range payments {
		if other := latest[p.By.scopedKey()]; other == nil || !committed(p).Before(committed(other)) {
			latest[p.By.scopedKey()] = p
		}
	}
	freesKey := func(hit control.Hit) bool { return hit.At == control.AfterCommit && hit.Do == control.ProviderError }
	for _, p := range payments {
		if again := latest[p.By.scopedKey()]; again != p && p.Key != "" && slices.ContainsFunc(p.Faults, freesKey) {
			p.Again = again
		}
	}
}
