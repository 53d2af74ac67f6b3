package verdict

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// look is one of an order's fingerprints. Orders look alike only within an account.
type look struct {
	account
	fingerprint string
}

// candidate is an open operation whose attempts had all ended at the mark since.
type candidate struct {
	op    *operation
	since journal.ID
	taken bool
}

// lineUp holds the candidates with one look, the latest on top.
type lineUp struct {
	candidates []*candidate
	// contested is the latest request that fitted several, all those before it here among them.
	contested journal.ID
	// joined is the latest join made here.
	joined *join
}

// join makes an operation the successor of an open one.
type join struct {
	// attempt is the successor's first.
	attempt  *attempt
	doubtful bool
}

// matcher finds the open operation that a new one continues.
type matcher struct {
	lineUps map[look]*lineUp
	// open counts the candidates that were not taken, so that most bodies need never be read.
	open map[account]int
	// busyUntil marks the end of the last attempt that was joined.
	busyUntil journal.ID
	// described is the attempt whose looks are in looks: neighbours often have the same body.
	described *attempt
	looks     []look
}

// joinAlike appends to each open operation the one that looks like its retry under another key.
func (t *trial) joinAlike() {
	subjects := slices.DeleteFunc(slices.Clone(t.operations), func(op *operation) bool {
		// A header says outright which attempts belong together. And a client that used no more keys
		// than it does without faults made none for a retry.
		api := op.first().API.Name
		return op.name != "" || t.Baseline != nil && t.usage[api].Keys <= t.Baseline[api].Keys
	})
	// An operation becomes a candidate once its last attempt has ended, so its key never comes back.
	ending := make([]*candidate, len(subjects))
	for i, op := range subjects {
		ending[i] = &candidate{op: op, since: op.ended}
	}
	slices.SortStableFunc(ending, func(a, b *candidate) int { return cmp.Compare(a.since, b.since) })

	m := matcher{lineUps: map[look]*lineUp{}, open: map[account]int{}}
	var joins []*join
	heads := map[*operation]*operation{} // by successor
	for _, op := range subjects {
		arrival := op.first()
		for ; len(ending) > 0 && ending[0].since < arrival.ID; ending = ending[1:] {
			next := ending[0]
			next.op = cmp.Or(heads[next.op], next.op)
			if next.op.openAt(arrival.ID) {
				m.offer(next)
			}
		}
		if head, made := m.match(arrival); head != nil {
			heads[op], joins = head, append(joins, made)
			head.guesses++
			for _, a := range op.attempts {
				t.extend(head, a)
			}
		}
	}
	if len(joins) == 0 {
		return
	}
	t.operations = slices.DeleteFunc(t.operations, func(op *operation) bool { return heads[op] != nil })
	t.markDoubtful(joins)
}

// markDoubtful runs last, because a rival can come after the join that it puts in doubt.
func (t *trial) markDoubtful(joins []*join) {
	doubtful := map[*attempt]bool{}
	for _, made := range joins {
		// A dropped webhook may have closed the operation.
		if made.doubtful || t.lacksWebhooks() {
			doubtful[made.attempt] = true
		}
	}
	for _, op := range t.operations {
		count := 0
		for _, a := range op.attempts {
			if doubtful[a] {
				count++
			}
			a.doubtful = count
		}
	}
}

// looksOf returns an attempt's looks, the closest first: all its fingerprints at once, then each.
func (m *matcher) looksOf(a *attempt) []look {
	if m.described != nil && accountOf(m.described.Entry) == accountOf(a.Entry) && bytes.Equal(m.described.Body, a.Body) {
		return m.looks
	}
	fingerprints := a.API.Describe(a.Body).Likeness
	m.described, m.looks = a, nil
	if len(fingerprints) > 1 {
		m.looks = append(m.looks, look{accountOf(a.Entry), strings.Join(fingerprints, "\x00")})
	}
	for _, fingerprint := range fingerprints {
		m.looks = append(m.looks, look{accountOf(a.Entry), fingerprint})
	}
	return m.looks
}

func (m *matcher) offer(c *candidate) {
	m.open[accountOf(c.op.doubt.Entry)]++
	for _, l := range m.looksOf(c.op.doubt) {
		if m.lineUps[l] == nil {
			m.lineUps[l] = &lineUp{}
		}
		m.lineUps[l].candidates = append(m.lineUps[l].candidates, c)
	}
}

// match returns the operation that an attempt with a new key continues, or nil.
func (m *matcher) match(a *attempt) (*operation, *join) {
	if m.open[accountOf(a.Entry)] == 0 && a.ID > m.busyUntil {
		return nil, nil
	}
	var lines []*lineUp
	var chosen *candidate
	for _, l := range m.looksOf(a) {
		if line := m.lineUps[l]; line != nil {
			lines = append(lines, line)
			chosen = cmp.Or(chosen, line.top(a.ID))
		}
	}
	if chosen == nil {
		// Had it come a moment sooner, this one would have been the successor.
		for _, line := range lines {
			if line.joined != nil && a.ID <= line.joined.attempt.EndMark {
				line.joined.doubtful = true
			}
		}
		return nil, nil
	}

	chosen.taken = true
	m.open[accountOf(a.Entry)]--
	m.busyUntil = max(m.busyUntil, a.EndMark)
	made := &join{attempt: a}
	for _, line := range lines {
		if line.top(a.ID) != nil {
			line.contested = a.ID
		}
		made.doubtful = made.doubtful || chosen.since < line.contested
		line.joined = made
	}
	return chosen.op, made
}

// top returns the latest candidate that is open for that request. Requests come in order, so one
// that is not will never be again.
func (l *lineUp) top(id journal.ID) *candidate {
	for ; len(l.candidates) > 0; l.candidates = l.candidates[:len(l.candidates)-1] {
		if c := l.candidates[len(l.candidates)-1]; !c.taken && c.op.openAt(id) {
			return c
		}
	}
	return nil
}
