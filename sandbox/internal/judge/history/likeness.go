package history

import (
	"cmp"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// FairAttempts is how often a correct client tries one key before it may give up.
const FairAttempts = 3

// joinAlike appends to each open operation the one that looks like its retry under another key.
func (h *History) joinAlike() {
	subjects := slices.DeleteFunc(slices.Clone(h.Operations), func(op *Operation) bool {
		// A header says outright which attempts belong together. And a client that used no more keys
		// than it does without faults made none for a retry.
		api := op.First().API.Name
		return op.Name != "" || h.Baseline != nil && h.Usage[api].Keys <= h.Baseline[api].Keys
	})
	// Bodies are slow to read, and matter only from the first operation that stays open.
	if i := slices.IndexFunc(subjects, func(op *Operation) bool { return op.State() == Open }); i >= 0 {
		from, _ := slices.BinarySearchFunc(h.Attempts, subjects[i].First().ID, func(a *Attempt, id journal.ID) int { return cmp.Compare(a.ID, id) })
		readLooks(h.Attempts[from:])
	}
	// An operation becomes a candidate once its last attempt has ended, so its key never comes back.
	ending := make([]*candidate, len(subjects))
	for i, op := range subjects {
		ending[i] = &candidate{op: op, since: op.ended}
	}
	slices.SortStableFunc(ending, func(a, b *candidate) int { return cmp.Compare(a.since, b.since) })

	m := matcher{unbooked: map[look]*stack{}, booked: map[look]*stack{}, open: map[account]int{}}
	heads := map[*Operation]*Operation{} // by successor
	for _, op := range subjects {
		arrival := op.First()
		for ; len(ending) > 0 && ending[0].since < arrival.ID; ending = ending[1:] {
			next := ending[0]
			if next.op = cmp.Or(heads[next.op], next.op); next.op.openAt(arrival.ID) {
				m.offer(next)
			}
		}
		if head := m.match(arrival, op.Order != nil); head != nil {
			head.Order = cmp.Or(head.Order, op.Order)
			heads[op], arrival.purchase.operation, arrival.Link = head, head, ByLikeness
			// A client that recognised the payment has decided to buy again.
			arrival.Unsure = arrival.Unsure || head.glimpsed < arrival.ID
			for _, a := range op.Attempts {
				h.extend(head, a)
			}
		}
	}
	h.Operations = slices.DeleteFunc(h.Operations, func(op *Operation) bool { return heads[op] != nil })
	// This comes last, because a rival can arrive after the link that it makes unsure.
	for _, op := range h.Operations {
		op.countGuesses()
	}
}

func (op *Operation) countGuesses() {
	guesses, unsure, fresh := 0, 0, 0
	for _, a := range op.Attempts {
		if a.Link == ByLikeness {
			guesses++
		}
		if a.Unsure {
			unsure++
		}
		if a.Link == ByBooks && a.Abandons == nil {
			fresh++
		}
		a.guesses, a.unsure, a.fresh = guesses, unsure, fresh
	}
}

// findResumed finds the orders that were only throttled, so are safe to send under any key, and came
// again under another. A client that used up its attempts has given up whatever follows.
func (h *History) findResumed() {
	throttled := slices.DeleteFunc(slices.Clone(h.Operations), func(op *Operation) bool {
		return op.State() != Throttled || op.Name != "" || len(op.Attempts) >= FairAttempts
	})
	if len(throttled) == 0 {
		return
	}
	readLooks(h.Attempts)
	latest := map[look]journal.ID{}
	for _, a := range h.Attempts {
		for _, l := range looksOf(a) {
			latest[l] = a.ID
		}
	}
	for _, op := range throttled {
		op.resumed = slices.ContainsFunc(looksOf(op.Last()), func(l look) bool { return latest[l] > op.ended })
	}
}
