package main

import (
	"crypto/rand"
	"encoding/json"
	"sync"
	"time"
)

// purchase is what a buyer asks for.
type purchase struct {
	ID          string          `json:"id"`
	AmountCents int64           `json:"amountCents"`
	Customer    json.RawMessage `json:"customer"`
}

type order struct {
	purchase
	// ExternalID is Bob's name for the charge. Unlike the transaction's id, even a 202 has one.
	ExternalID    string `json:"externalId"`
	PixCode       string `json:"pixCode"`
	CreditedCents int64  `json:"creditedCents"`

	idempotencyKey string
	placed         time.Time
}

// books stands in for your database, where each of its methods is one transaction.
type books struct {
	mu           sync.Mutex
	orders       map[string]*order
	byExternalID map[string]*order
	// paid holds the amount of each charge that Bob has called paid, whether or not it has an order yet.
	paid map[string]int64
}

func newBooks() *books {
	return &books{orders: map[string]*order{}, byExternalID: map[string]*order{}, paid: map[string]int64{}}
}

// open saves an order and its key before Bob hears of either, or returns the one that is saved.
func (b *books) open(wanted purchase) order {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.orders[wanted.ID] == nil {
		b.orders[wanted.ID] = &order{purchase: wanted, idempotencyKey: rand.Text(), placed: time.Now()}
	}
	return *b.orders[wanted.ID]
}

// attach ties an order to the charge that Bob made for it.
func (b *books) attach(id string, made transaction) order {
	b.mu.Lock()
	defer b.mu.Unlock()
	o := b.orders[id]
	o.ExternalID, o.PixCode = made.ExternalID, made.PixCode
	b.byExternalID[o.ExternalID] = o
	b.credit(o) // the webhook may have come before the answer did
	return *o
}

// notePaid takes the news of a payment, from a webhook or a list, any number of times.
func (b *books) notePaid(t transaction) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paid[t.ExternalID] = t.AmountCents
	if o := b.byExternalID[t.ExternalID]; o != nil {
		b.credit(o)
	}
}

// credit is the only place where money moves. In SQL, make the test and the change one statement:
// UPDATE orders SET credited_cents = $1 WHERE id = $2 AND credited_cents = 0.
func (b *books) credit(o *order) {
	if cents, isPaid := b.paid[o.ExternalID]; isPaid && o.CreditedCents == 0 {
		o.CreditedCents += cents
	}
}

// oldestUnpaid returns when the oldest order without a credit was placed.
func (b *books) oldestUnpaid() (placed time.Time, found bool) {
	for _, o := range b.all() {
		if o.CreditedCents == 0 && (!found || o.placed.Before(placed)) {
			placed, found = o.placed, true
		}
	}
	return placed, found
}

func (b *books) all() map[string]order {
	b.mu.Lock()
	defer b.mu.Unlock()
	orders := map[string]order{}
	for id, o := range b.orders {
		orders[id] = *o
	}
	return orders
}
