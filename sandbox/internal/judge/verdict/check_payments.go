package verdict

import (
	"iter"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// duplicatePayments finds the operations with more than one payment.
func duplicatePayments(h *history.History) (facts []fact) {
	for _, op := range h.Operations {
		payments := op.Own()
		if len(payments) < 2 {
			continue
		}
		// The story is about the first two payments that surely belong together, if any do.
		repeats, second := sureRepeats(payments), 1
		if len(repeats) > 0 {
			second = repeats[0]
		}
		facts = append(facts, fact{unsure: len(repeats) == 0, tell: func() control.Finding {
			return tellDuplicate(h, op, payments, payments[second-1], payments[second])
		}})
	}
	return facts
}

// sureRepeats returns the positions of the payments that surely repeat the one before.
func sureRepeats(payments []*history.Payment) (positions []int) {
	for i := 1; i < len(payments); i++ {
		if history.Sure(payments[i-1].By, payments[i].By) {
			positions = append(positions, i)
		}
	}
	return positions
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
		if heard := h.Hearing(p.Payment); heard.Webhook != nil || !heard.Announced {
			facts = append(facts, fact{unsure: heard.Heard() || h.LacksWebhooks(), tell: func() control.Finding { return tellOrphan(h, op, p) }})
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
				if h.Hearing(p.Payment).Shown == nil && !yield(op, p) {
					return
				}
			}
		}
	}
}
