package journal

import (
	"cmp"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Loss sums up the entries that a full journal dropped.
type Loss struct {
	// Creates counts the client's creates, Payments those that committed, and Unanswered the payments
	// whose 2xx did not reach the client.
	Creates, Payments, Unanswered int
	// FirstUnanswered is the ID of the oldest such payment.
	FirstUnanswered string
	// Until is the latest arrival that a dropped request's answer came after.
	Until ID
}

func (l *Loss) add(entry *Entry) {
	l.Until = max(l.Until, entry.EndMark)
	if entry.Kind != provider.Create || entry.Ignored {
		return
	}
	if entry.CopyOf == 0 {
		l.Creates++
	}
	if !entry.Committed {
		return
	}
	l.Payments++
	if !entry.Delivered() || !entry.Answer.Outcome.Succeeded() {
		l.Unanswered++
		l.FirstUnanswered = cmp.Or(l.FirstUnanswered, entry.Payment)
	}
}
