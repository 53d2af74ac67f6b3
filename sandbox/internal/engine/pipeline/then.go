package pipeline

import (
	"cmp"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// owed is the `then` of the rules that have fired, less what has been done.
type owed struct {
	control.Then
	// killed is true once the client was restarted, whether or not its socket shows it yet.
	killed bool
	// trouble says why a part could not be done.
	trouble error
}

func (o *owed) add(then control.Then) {
	o.AdvanceClock += then.AdvanceClock
	o.SetStatus = cmp.Or(then.SetStatus, o.SetStatus)
	o.RestartClient = o.RestartClient || then.RestartClient
}

// settleOwed does what can be done now. A status waits until there is a payment. It is set before
// the clock jumps, which could otherwise settle the payment first.
func (x *exchange) settleOwed() {
	o := &x.owed
	if o.SetStatus != "" && x.payment != "" {
		o.trouble = cmp.Or(x.Ledger.Find(x.payment).Move(control.StatusChange{Status: o.SetStatus}), o.trouble)
		o.SetStatus = ""
	}
	if o.AdvanceClock != 0 {
		o.trouble = cmp.Or(x.Clock.Advance(time.Duration(o.AdvanceClock)), o.trouble)
		o.AdvanceClock = 0
	}
	if o.RestartClient {
		x.RestartClient()
		o.RestartClient, o.killed = false, true
	}
}
