package pipeline

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

var (
	errNoPayment = errors.New("the request ended with no payment to move")
	errCutShort  = errors.New("the request failed inside the sandbox first")
)

// pendingThen is what is left to do of one fired rule's `then`.
type pendingThen struct {
	control.Then
	// hit is the rule's index in the journal entry's Faults.
	hit int
}

// applyThens carries out each rule's `then`, in the order the rules fired. A status stays pending
// until there is a payment. It is set before the rule's clock jump, which could otherwise settle the
// payment first. The client restarts last, so that its next request finds all the rest done.
func (x *exchange) applyThens() {
	restart := false
	for i := range x.thens {
		then := &x.thens[i]
		if then.SetStatus != "" && x.payment != "" {
			x.recordRefusal(then.hit, setStatus(x.Ledger.Find(x.payment), then.SetStatus))
			then.SetStatus = ""
		}
		if then.AdvanceClock != 0 {
			x.recordRefusal(then.hit, x.Clock.Advance(time.Duration(then.AdvanceClock)))
			then.AdvanceClock = 0
		}
		restart = restart || then.RestartClient
		then.RestartClient = false
	}
	if restart {
		x.RestartClient()
		x.clientKilled = true
	}
}

// setStatus accepts a payment that has the status already, as when a rule fires again on a replay.
func setStatus(payment ledger.Payment, status string) error {
	err := payment.Move(control.StatusChange{Status: status})
	if err != nil && strings.EqualFold(payment.Brief().Status, status) {
		return nil
	}
	return err
}

// refusePendingThens records what is still pending once the request can do no more.
func (x *exchange) refusePendingThens() {
	for _, then := range x.thens {
		switch {
		case then.SetStatus != "" && x.payment == "":
			x.recordRefusal(then.hit, errNoPayment)
		case then.Then != control.Then{}:
			x.recordRefusal(then.hit, errCutShort)
		}
	}
	x.thens = nil
}

// recordRefusal writes an error, if there is one, on a rule's hit.
func (x *exchange) recordRefusal(hit int, err error) {
	if err == nil {
		return
	}
	x.refusals = joinReasons(x.refusals, err.Error())
	x.record(func(entry *journal.Entry) {
		entry.Faults = slices.Clone(entry.Faults) // snapshots share the old slice
		entry.Faults[hit].Refused = joinReasons(entry.Faults[hit].Refused, err.Error())
	})
}

// hintRefusals adds the refusals so far to an answer's hint.
func (x *exchange) hintRefusals(answer *provider.Response) {
	if x.refusals != "" {
		answer.Hint = joinReasons(answer.Hint, "the rule's `then` failed: "+x.refusals)
	}
}

func joinReasons(earlier, added string) string {
	if earlier == "" {
		return added
	}
	return earlier + "; " + added
}
