package provider

import "time"

// NewPayment is a payment that a request is making, as a life cycle needs it.
type NewPayment struct {
	Request *Request
	Payment Steerable
	// Start is when, on the sandbox clock, the wait for its own settlement would begin.
	Start time.Time
	// Signed is true if its webhooks have a receiver and a signature.
	Signed bool
}

// Steerable is a payment that a life cycle can move. Its methods take the provider's lock, and their
// statuses are the API's own.
type Steerable interface {
	// Reach moves the payment as of an instant, webhooks included, and reports whether it has that
	// status now. With revive, it makes the move even though the provider's table lacks it.
	Reach(status string, at time.Time, revive bool) bool
	// Pretend returns the webhooks that a move would send, and neither moves nor sends anything.
	Pretend(status string, at time.Time) []Webhook
}

// Shared is a Steerable whose account shows its payments to everyone who uses it. Its methods take the
// provider's lock, and add no more payments than the ledger has room for.
type Shared interface {
	// AddForeign pays another site for the same product and amount, with the webhooks of any payment.
	AddForeign(at time.Time)
	// AddOtherBuyers adds payments that are paid already, with no webhooks.
	AddOtherBuyers(count int, at time.Time)
}
