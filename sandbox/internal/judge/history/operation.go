package history

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Operation is the attempts at one purchase.
type Operation struct {
	// Name is the X-Sandbox-Operation header.
	Name string
	// Order is the order in the books, if they tie the attempts together.
	Order *Order
	// Attempts and Payments are oldest first.
	Attempts []*Attempt
	Payments []*Payment
	// Heard is true if the client heard, in any way, of a payment that an attempt made or replayed.
	Heard bool
	// Partial is true if a request that the journal dropped may have told the client the outcome.
	Partial bool

	doubt doubt
	// payment is the latest that an attempt made.
	payment string
	// known and glimpsed are the earliest such marks of its payments. ended is when the last attempt ended.
	known, glimpsed, ended journal.ID
	// resumed is true if the order was only throttled, and came again under another key.
	resumed bool
}

// State is what the client can say of an operation.
type State string

// The states.
const (
	Waiting   State = "waiting"   // an attempt has not ended
	Open      State = "open"      // the client cannot know whether it has paid
	Throttled State = "throttled" // it was told to come back later, and has not
	Closed    State = "closed"    // it knows of the payment, or that there is none
)

// States lists what Operation.State may return.
func States() []State { return []State{Waiting, Open, Throttled, Closed} }

// State returns where the operation stands at the end of the history.
func (op *Operation) State() State {
	switch {
	case op.ended == Never:
		return Waiting
	case op.known != Never || op.Partial:
		return Closed
	case op.doubt.about != nil:
		return Open
	case Told(op.Last().Entry) == provider.Throttled && !op.resumed:
		return Throttled
	default:
		return Closed
	}
}

// Abandoned reports whether the client stopped at an outcome that called for another attempt.
func (op *Operation) Abandoned() bool {
	state := op.State()
	return state == Throttled || state == Open && (op.doubt.about == op.Last() || Told(op.Last().Entry) == provider.Throttled)
}

// First returns the oldest attempt.
func (op *Operation) First() *Attempt { return op.Attempts[0] }

// Last returns the newest attempt.
func (op *Operation) Last() *Attempt { return op.Attempts[len(op.Attempts)-1] }

// Tries returns the attempts with the last attempt's key.
func (op *Operation) Tries() []*Attempt {
	last := op.Last()
	return slices.DeleteFunc(slices.Clone(op.Attempts), func(a *Attempt) bool { return a != last && !a.SharesKey(last) })
}

// openAt reports whether the client was in doubt when it sent that request.
func (op *Operation) openAt(id journal.ID) bool {
	return op.doubt.about != nil && op.known >= id && !op.Partial
}

// group makes an operation of each purchase.
func (h *History) group() {
	partial := h.partialPurchases()
	for _, a := range h.Attempts {
		p := a.purchase
		switch {
		case p.operation == nil:
			p.operation = &Operation{Name: p.name, Order: p.order, Partial: partial[p], known: Never, glimpsed: Never}
			h.Operations = append(h.Operations, p.operation)
		case p.name != "" && !a.SharesKey(p.operation.Last()):
			a.Link = ByHeader
		case p.order != nil && !a.SharesKey(p.operation.Last()):
			a.Link = ByBooks
		default:
			a.Link = ByKey
		}
		h.extend(p.operation, a)
	}
}

// extend adds an operation's next attempt.
func (h *History) extend(op *Operation, a *Attempt) {
	a.Number, a.Abandons = len(op.Attempts)+1, nil
	if op.openAt(a.ID) && !a.SharesKey(op.doubt.about) && !h.heardItEnd(op, a) {
		a.Abandons = op.doubt.about
	}
	op.Attempts, op.doubt = append(op.Attempts, a), op.doubt.after(a)
	if op.ended = max(op.ended, a.EndMark); a.Ending == "" {
		op.ended = Never
	}
	if a.Committed {
		op.payment = a.Payment
	}
	op.learn(h.Hearing(a.Payment))
	for _, twin := range a.Copies {
		op.learn(h.Hearing(twin.Payment))
	}
}

// heardItEnd reports whether the operation's payment had ended unpaid before an attempt, and the client
// had heard of it. A new key is then the right thing.
func (h *History) heardItEnd(op *Operation, a *Attempt) bool {
	if op.payment == "" || !h.Hearing(op.payment).Heard() {
		return false
	}
	brief := h.brief(op.payment)
	return brief.Standing == ledger.Unpaid && !brief.Changed.After(a.Arrived.Add(a.ClockLead))
}

func (op *Operation) learn(heard *Hearing) {
	op.known, op.glimpsed = min(op.known, heard.known), min(op.glimpsed, heard.glimpsed)
	op.Heard = op.Heard || heard.Heard()
}
