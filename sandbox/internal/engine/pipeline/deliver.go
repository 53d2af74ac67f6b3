package pipeline

import (
	"cmp"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// dripParts is how many writes a dripped body takes, at most.
const dripParts = 20

// deliver puts the outcome on the wire. The attempt's end is journalled just before the last byte
// or the drop: any later, and a client that retries at once could overtake it.
func (x *exchange) deliver(decided outcome) {
	answer, firing := &decided.answer, decided.fault
	postponed := firing != nil && firing.CommitAfter != 0
	if !postponed {
		x.refusePendingThens()
	}
	x.hintRefusals(answer)
	var do control.Action
	if firing != nil {
		do = firing.Do
		x.record(func(entry *journal.Entry) { entry.Answer = *answer })
	}
	if postponed {
		x.postpone(firing)
	}

	var seen journal.Entry
	switch {
	case x.clientKilled, do == control.Close:
		x.end(&seen, answer, control.EndClosed)
		x.conn.Drop(false)
	case do == control.TCPReset:
		x.end(&seen, answer, control.EndReset)
		x.conn.Drop(true)
	case do == control.Hang:
		resume := x.markHeld(firing)
		firing.Wait(cmp.Or(time.Duration(firing.For), x.MaxHang), x.conn.Gone())
		resume()
		x.end(&seen, answer, control.EndClosed)
		x.conn.Drop(false)
	case do == control.Truncate:
		x.conn.Begin(answer)
		x.end(&seen, answer, control.EndTruncated)
		_ = x.conn.Write(answer.Body[:len(answer.Body)/2])
		x.conn.Drop(false)
	default:
		x.conn.Begin(answer)
		rest := answer.Body
		if do == control.Drip {
			rest = x.drip(firing, rest)
		}
		x.end(&seen, answer, control.EndAnswered)
		if x.conn.Write(rest) != nil {
			x.record(func(entry *journal.Entry) {
				entry.Ending, entry.EndMark = control.EndAbandoned, entry.ID
				seen = *entry
			})
		}
	}
	if x.Observe != nil {
		x.Observe(seen)
	}
}

// drip writes the start of a body slowly, and returns the rest, which is never empty.
func (x *exchange) drip(firing *fault.Firing, body []byte) []byte {
	defer x.markHeld(firing)()
	parts := min(dripParts, len(body))
	for left := parts; left > 1; left-- {
		size := len(body) / left
		_ = x.conn.Write(body[:size]) // a failure shows again on the last write
		body = body[size:]
		if !firing.Wait(max(1, time.Duration(firing.For)/time.Duration(parts-1)), x.conn.Gone()) {
			break
		}
	}
	return body
}

// end journals how the attempt ends, unless the client has left first, and copies the entry to seen.
func (x *exchange) end(seen *journal.Entry, answer *provider.Response, ending control.Ending) {
	left := x.clientKilled || !x.conn.Connected()
	x.Journal.Update(x.entry, func(entry *journal.Entry, latest journal.ID) {
		if answer.Status != 0 {
			entry.Answer = *answer
		}
		entry.Ending, entry.EndMark, entry.EndsAfter = ending, latest, x.elapsed()
		if left {
			entry.Ending, entry.EndMark = control.EndAbandoned, entry.ID
		}
		entry.Parts--
		*seen = *entry
	})
}
