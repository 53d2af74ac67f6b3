package pipeline

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/then"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// pendingThen is what is left to do of one fired rule's `then`.
type pendingThen struct {
	control.Then
	// hit is the rule's index in the journal entry's Faults.
	hit int
}

// applyThens carries out each rule's `then`, in the order the rules fired. A status stays pending
// until there is a payment. The client restarts once, after them all.
func (x *exchange) applyThens() {
	restart := false
	for i := range x.thens {
		left := &x.thens[i]
		if refusal := then.Apply(&left.Then, x.Ledger.Find(x.payment), x.Clock); refusal != "" {
			x.recordRefusal(left.hit, refusal)
		}
		restart = restart || left.RestartClient
		left.RestartClient = false
	}
	if restart {
		x.RestartClient()
		x.clientKilled = true
	}
}

// refusePendingThens records what is still pending once the request can do no more.
func (x *exchange) refusePendingThens() {
	for _, left := range x.thens {
		switch {
		case left.SetStatus != "" && x.payment == "":
			x.recordRefusal(left.hit, "the request ended with no payment to move")
		case left.Then != control.Then{}:
			x.recordRefusal(left.hit, "the request failed inside the sandbox first")
		}
	}
	x.thens = nil
}

// recordRefusal writes a reason on a rule's hit.
func (x *exchange) recordRefusal(hit int, reason string) {
	x.refusals = then.Join(x.refusals, reason)
	x.record(func(entry *journal.Entry) { entry.Faults = then.Refuse(entry.Faults, hit, reason) })
}

// hintRefusals adds the refusals so far to an answer's hint.
func (x *exchange) hintRefusals(answer *provider.Response) {
	if x.refusals != "" {
		answer.Hint = then.Join(answer.Hint, "the rule's `then` failed: "+x.refusals)
	}
}
