package webhook

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// Snapshot is the deliveries at one instant, without their bodies.
type Snapshot struct {
	// Records is oldest first.
	Records []Record
	// Dropped is true if Records lacks the oldest deliveries. DroppedAt is the Queued of the newest of those.
	Dropped   bool
	DroppedAt journal.ID
}

// Record is what became of one webhook on its way to one URL.
type Record struct {
	ID, API, Event, Payment string
	// Invalid is true for a forged or stale copy, which a receiver ought to refuse.
	Invalid bool
	Faults  []control.Hit
	// Pending is true while an attempt is under way or still to come.
	Pending bool
	// Answers holds the receiver's status for each attempt that is over, or 0 where it gave none.
	Answers []int
	// Queued is the journal's latest ID when the delivery was queued.
	Queued journal.ID
	// Spans holds when each of those attempts was under way.
	Spans []journal.Span
}

// Accepted reports whether the receiver ever answered 2xx.
func (r *Record) Accepted() bool {
	return slices.ContainsFunc(r.Answers, func(status int) bool { return status/100 == 2 })
}

// Reached reports whether the receiver ever answered.
func (r *Record) Reached() bool {
	return slices.ContainsFunc(r.Answers, func(status int) bool { return status != 0 })
}

// Met reports whether a rule with that action fired on the delivery.
func (r *Record) Met(action control.Action) bool {
	return slices.ContainsFunc(r.Faults, func(hit control.Hit) bool { return hit.Do == action })
}

// Snapshot returns the present deliveries.
func (s *Sender) Snapshot() Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot := Snapshot{Records: make([]Record, len(s.deliveries)), Dropped: int(s.last) > len(s.deliveries), DroppedAt: s.droppedAt}
	for i, d := range s.deliveries {
		answers, spans := make([]int, len(d.attempts)), make([]journal.Span, len(d.attempts))
		for i, a := range d.attempts {
			answers[i], spans[i] = a.status, a.span
		}
		snapshot.Records[i] = Record{
			ID: d.ID.String(), API: d.API.Name, Event: d.Event, Payment: d.Payment, Invalid: d.invalid(), Faults: d.faults,
			Pending: d.state == pending, Answers: answers, Queued: d.queued, Spans: spans,
		}
	}
	return snapshot
}
