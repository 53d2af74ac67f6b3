package ledger

import (
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Trail is the statuses that a payment had between its first and its present one, newest first. It is
// nil for a payment with one move or none, and is never changed.
type Trail struct {
	left    control.StatusAt
	earlier *Trail
}

// With returns the trail with one more status. One that is its newest already keeps its time.
func (t *Trail) With(status string, since time.Time) *Trail {
	if t != nil && t.left.Status == status {
		return t
	}
	return &Trail{control.StatusAt{Status: status, At: since}, t}
}

// History lists each status once, oldest first, with the time it was reached.
func (t *Trail) History(first, present control.StatusAt) []control.StatusAt {
	history := append(make([]control.StatusAt, 0, 2), present)
	for ; t != nil; t = t.earlier {
		history = append(history, t.left)
	}
	history = append(history, first)
	slices.Reverse(history)
	return slices.CompactFunc(history, func(a, b control.StatusAt) bool { return a.Status == b.Status })
}
