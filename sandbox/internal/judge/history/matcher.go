package history

import (
	"cmp"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// candidate is an open operation whose attempts had all ended at the mark since.
type candidate struct {
	op    *Operation
	since journal.ID
	taken bool
}

// stack holds the candidates with one look, the latest on top.
type stack struct {
	candidates []*candidate
	// contested is the latest request that fitted several, all those before it here among them.
	contested journal.ID
	// matched is the latest attempt that took a candidate from here.
	matched *Attempt
}

// matcher finds the open operation that a new one continues.
type matcher struct {
	// The candidates with an order in the books are kept apart, since two orders are two purchases.
	unbooked, booked map[look]*stack
	// open counts the candidates that were not taken, so that most bodies need never be read.
	open map[account]int
	// busyUntil marks the end of the last attempt that was matched.
	busyUntil journal.ID
}

func (m *matcher) offer(c *candidate) {
	about := c.op.doubt.about
	m.open[accountOf(about.Entry)]++
	stacks := m.unbooked
	if c.op.Order != nil {
		stacks = m.booked
	}
	for _, l := range looksOf(about) {
		if stacks[l] == nil {
			stacks[l] = &stack{}
		}
		stacks[l].candidates = append(stacks[l].candidates, c)
	}
}

// match returns the operation that an attempt with a new key continues, or nil. Where several
// requests fit, it sets Unsure: on this attempt, or on an earlier one that this one rivals.
func (m *matcher) match(a *Attempt, booked bool) *Operation {
	if m.open[accountOf(a.Entry)] == 0 && a.ID > m.busyUntil {
		return nil
	}
	var stacks []*stack
	var chosen *candidate
	for _, l := range looksOf(a) {
		fitting := [...]*stack{m.unbooked[l], m.booked[l]}
		if booked {
			fitting[1] = nil
		}
		for _, s := range fitting {
			if s != nil {
				stacks, chosen = append(stacks, s), cmp.Or(chosen, s.top(a.ID))
			}
		}
	}
	if chosen == nil {
		// Had it come a moment sooner, this one would have been the successor.
		for _, s := range stacks {
			if s.matched != nil && a.ID <= s.matched.EndMark {
				s.matched.Unsure = true
			}
		}
		return nil
	}

	chosen.taken = true
	m.open[accountOf(a.Entry)]--
	m.busyUntil = max(m.busyUntil, a.EndMark)
	for _, s := range stacks {
		if s.top(a.ID) != nil {
			s.contested = a.ID
		}
		a.Unsure, s.matched = a.Unsure || chosen.since < s.contested, a
	}
	return chosen.op
}

// top returns the latest candidate that is open for that request. Requests come in order, so one
// that is not will never be again.
func (s *stack) top(id journal.ID) *candidate {
	for ; len(s.candidates) > 0; s.candidates = s.candidates[:len(s.candidates)-1] {
		if c := s.candidates[len(s.candidates)-1]; !c.taken && c.op.openAt(id) {
			return c
		}
	}
	return nil
}
