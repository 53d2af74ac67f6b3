package verdict

import (
	"iter"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// duplicatePayments finds the operations that paid more than once.
func duplicatePayments(h *history.History) (facts []fact) {
	for _, op := range h.Operations {
		all := repeats(op)
		if len(all) == 0 {
			continue
		}
		// The story is about the first two payments that surely belong together, if any do.
		told := all[max(0, slices.IndexFunc(all, repeat.sure))]
		facts = append(facts, fact{unsure: !told.sure(), tell: func() control.Finding { return tellDuplicate(h, op, all, told) }})
	}
	return facts
}

// repeat is a payment that its operation had made already.
type repeat struct{ first, second *history.Payment }

func (r repeat) sure() bool { return history.Sure(r.first.By, r.second.By) }

// repeats leaves out a payment that follows one which ended unpaid, or was refunded by then. A shop may
// also offer a new payment for an order on purpose, so there it takes both to be paid.
func repeats(op *history.Operation) (all []repeat) {
	var last *history.Payment
	for _, p := range op.Own() {
		switch {
		case last == nil, last.Now.Standing == ledger.Unpaid, last.EndedBefore(p.Now.Created):
		case !history.Fresh(last.By, p.By), last.Now.Standing == ledger.Paid && p.Now.Standing == ledger.Paid:
			all = append(all, repeat{last, p})
		case last.Now.Standing == ledger.Paid:
			continue
		}
		last = p
	}
	return all
}

// providerDuplicates finds the payments that the provider forgot, and made again for a correct retry.
func providerDuplicates(h *history.History) (facts []fact) {
	for _, op := range h.Operations {
		for _, p := range op.Payments {
			if p.Again != nil {
				facts = append(facts, fact{tell: func() control.Finding { return tellProviderDuplicate(op, p) }})
			}
		}
	}
	return facts
}

// orphanedPayments finds the payments that no answer or read showed to the client.
func orphanedPayments(h *history.History) (facts []fact) {
	for op, p := range unshownPayments(h) {
		if heard := p.Hearing; heard.Webhook != nil || !heard.Announced {
			facts = append(facts, fact{payment: p, unsure: heard.Heard() || h.LacksWebhooks(), tell: func() control.Finding { return tellOrphan(h, op, p) }})
		}
	}
	return facts
}

// unshownPayments leaves out the operations whose client still waits for an answer, or may have had one.
func unshownPayments(h *history.History) iter.Seq2[*history.Operation, *history.Payment] {
	return func(yield func(*history.Operation, *history.Payment) bool) {
		for _, op := range h.Operations {
			if op.Partial || op.State() == history.Waiting {
				continue
			}
			for _, p := range op.Own() {
				if p.Hearing.Shown == nil && !yield(op, p) {
					return
				}
			}
		}
	}
}
