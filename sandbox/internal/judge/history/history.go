// Package history is the one model of which attempts belong to one purchase, and of what the client
// knows of it. The verdict, the runner, the search and the inspector all read it.
//
// Build goes through these steps, each in a file of its own:
//
//	sort.go       what each request and webhook is
//	hearing.go    how the client heard of each payment
//	books.go      which order in the books each payment belongs to
//	keys.go       which order each attempt under a key was for
//	operation.go  operations, from keys, headers and the books
//	likeness.go   retries under a new key
//
// Nothing changes a history once Build has returned it. docs/findings.md states the rules.
package history

import (
	"math"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/evidence"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Never is the mark of what did not happen. A mark is the ID of the latest arrival at some instant, so
// a request came after that instant exactly if its ID is greater.
const Never journal.ID = math.MaxUint64

// Options say what to make of the evidence.
type Options struct {
	// After limits the history to what followed that request.
	After journal.ID
	// Baseline is the same program's Usage without faults, or nil.
	Baseline map[string]control.Usage
	// Rows is the shop's books, or nil.
	Rows []control.BookRow
}

// History is what a client did, and what it knows.
type History struct {
	evidence.Evidence
	Options

	// Requests holds every request of the client's. Each of these lists is oldest first.
	Requests   []*journal.Entry
	Attempts   []*Attempt
	Operations []*Operation
	Keys       []*Key
	// Sessions holds the checkout sessions that were accepted.
	Sessions   []*journal.Entry
	Deliveries []*webhook.Record
	// Books is nil without Rows.
	Books *Books
	// Usage holds the counts for each API that was called, by name.
	Usage map[string]*Usage

	// Running counts the requests that are not over, and Unidentified the creates with an unknown credential.
	Running, Unidentified int
	// OverLimit is the first request that one of the sandbox's own limits refused, or zero.
	OverLimit journal.ID

	hearings map[string]*Hearing
	// lists holds the lists of payments that the client read, oldest first.
	lists map[account][]journal.ID
	// ignored holds the payments that ignored requests made.
	ignored map[string]bool
}

// Usage is what the client did on one API.
type Usage struct {
	control.Usage
	API *provider.API
}

// Build returns the history. Its time grows in line with the evidence.
func Build(recorded evidence.Evidence, options Options) *History {
	h := &History{Evidence: recorded, Options: options, Usage: map[string]*Usage{}}
	h.sortRequests()
	h.sortWebhooks()
	h.readHearings()
	h.readBooks()
	h.readKeys()
	h.group()
	h.joinAlike()
	h.findResumed()
	h.listPayments()
	return h
}

// Complete reports whether every payment that the client tried to make can be counted.
func (h *History) Complete() bool {
	return h.Running == 0 && h.OverLimit == 0 && !h.LacksRequests()
}

// LacksRequests reports whether the journal dropped a request that belongs in the history.
func (h *History) LacksRequests() bool { return h.Journal.Dropped > h.After }

// LacksWebhooks is LacksRequests for the deliveries.
func (h *History) LacksWebhooks() bool {
	return h.Webhooks.Dropped && (h.After == 0 || h.Webhooks.DroppedAt > h.After)
}

// Ignores reports whether a payment is not the client's: a request with X-Sandbox-Ignore made it, or
// another buyer.
func (h *History) Ignores(payment string) bool {
	return h.ignored[payment] || h.brief(payment).Origin == control.FromOthers
}

func (h *History) brief(payment string) ledger.Brief {
	if found := h.Ledger.Find(payment); found != nil {
		return found.Brief()
	}
	return ledger.Brief{}
}
