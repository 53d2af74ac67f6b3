// Package then carries out a fault rule's `then`, for requests and webhooks alike. The caller chooses
// the moment, and restarts the client afterwards, so that its next request finds all the rest done.
package then

import (
	"slices"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
)

// Apply sets the status and moves the clock, and clears each part that it has tried. It returns why
// any was refused, or "". The caller must hold no lock.
//
// Without a payment, the status is left for later. It is set before the jump, which could otherwise
// settle the payment first.
func Apply(left *control.Then, payment ledger.Payment, c *clock.Clock) (refusal string) {
	if left.SetStatus != "" && payment != nil {
		err := payment.Move(control.StatusChange{Status: left.SetStatus})
		// The payment may have the status already, as when a rule fires again on a replay.
		if err != nil && !strings.EqualFold(payment.Brief().Status, left.SetStatus) {
			refusal = err.Error()
		}
		left.SetStatus = ""
	}
	if left.AdvanceClock != 0 {
		if err := c.Advance(time.Duration(left.AdvanceClock)); err != nil {
			refusal = Join(refusal, err.Error())
		}
		left.AdvanceClock = 0
	}
	return refusal
}

// Refuse returns the hits with a reason added to one. It copies them, since snapshots share the old slice.
func Refuse(hits []control.Hit, index int, reason string) []control.Hit {
	hits = slices.Clone(hits)
	hits[index].Refused = Join(hits[index].Refused, reason)
	return hits
}

// Join adds a reason to those before it, if there are any.
func Join(earlier, added string) string {
	if earlier == "" {
		return added
	}
	return earlier + "; " + added
}
