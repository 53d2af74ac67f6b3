// Package ledger indexes the payments of every API in a namespace, in the order they were made.
// Each provider keeps a payment's fields; the ledger keeps only the pointer, and never evicts one.
package ledger

import (
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Payment is a provider's own record. Its methods take the provider's lock.
type Payment interface {
	// Brief is cheap enough to call on every payment.
	Brief() Brief
	// Amount is the View's, at less cost.
	Amount() string
	// Aliases is the View's, at less cost.
	Aliases() []string
	View() control.Payment
	// Move changes the status as the provider would, webhooks included, or says why it would not.
	Move(control.StatusChange) error
}

// Brief is what listings filter on, and what books are held against.
type Brief struct {
	ID, API, Status, Key string
	Standing             Standing
	Origin               control.Origin
	// Reference is the merchant's own name for the payment, where the provider keeps it unique.
	Reference string
	// Payout is true if the money leaves the merchant.
	Payout bool
	// Created and Changed, the latest change of status, are on the sandbox clock.
	Created, Changed time.Time
}

// Standing is what a status means for the money.
type Standing uint8

// The standings.
const (
	Open     Standing = iota // it can still be paid
	Paid                     // the money has moved
	Unpaid                   // it ended, and no money moved
	Refunded                 // the money moved, and went back
)

// Ledger is safe for concurrent use. It calls no Payment method, so a provider may use it while
// holding its own lock.
type Ledger struct {
	limit int

	mu       sync.RWMutex
	payments []Payment
	index    map[string]int
}

// New returns a ledger with room for limit payments.
func New(limit int) *Ledger {
	return &Ledger{limit: limit, index: map[string]int{}}
}

// Add records a payment under an ID that no other has. Callers check Room first.
func (l *Ledger) Add(id string, payment Payment) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.index[id] = len(l.payments)
	l.payments = append(l.payments, payment)
}

// Find returns the payment with that ID, or nil.
func (l *Ledger) Find(id string) Payment {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if position, ok := l.index[id]; ok {
		return l.payments[position]
	}
	return nil
}

// Position returns a payment's index in All.
func (l *Ledger) Position(id string) (int, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	position, ok := l.index[id]
	return position, ok
}

// All returns the payments so far, oldest first. The slice is shared: do not change it.
func (l *Ledger) All() []Payment {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.payments[:len(l.payments):len(l.payments)]
}

// Limit returns the most payments the ledger takes.
func (l *Ledger) Limit() int { return l.limit }

// Room returns how many more payments fit.
func (l *Ledger) Room() int { return l.limit - len(l.All()) }
