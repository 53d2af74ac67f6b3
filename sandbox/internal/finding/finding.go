// Package finding names the kinds of finding. Scenario files, flags and the judge share the names.
package finding

import "slices"

// The IDs of the findings.
const (
	DuplicatePayment   = "duplicate-payment"
	KeyChanged         = "key-changed"
	BodyChanged        = "body-changed"
	KeyReused          = "key-reused"
	OrphanedPayment    = "orphaned-payment"
	PaidNotBooked      = "paid-not-booked"
	BookedNotPaid      = "booked-not-paid"
	BookedTwice        = "booked-twice"
	WrongAmount        = "wrong-amount"
	StaleOrder         = "stale-order"
	MissingPayment     = "missing-payment"
	Expectation        = "expectation"
	ProviderDuplicate  = "provider-duplicate"
	ClientFailed       = "client-failed"
	MissingKey         = "missing-key"
	GaveUp             = "gave-up"
	RetriedRejection   = "retried-rejection"
	IgnoredRetryAfter  = "ignored-retry-after"
	AcceptedBadWebhook = "accepted-bad-webhook"
	RefusedGoodWebhook = "refused-good-webhook"
)

// IDs returns the ID of every finding, the gravest first.
func IDs() []string {
	return []string{
		DuplicatePayment, PaidNotBooked, BookedNotPaid, BookedTwice, WrongAmount,
		KeyChanged, BodyChanged, KeyReused, OrphanedPayment, MissingPayment, Expectation,
		ProviderDuplicate, StaleOrder, ClientFailed, MissingKey, GaveUp, RetriedRejection, IgnoredRetryAfter,
		AcceptedBadWebhook, RefusedGoodWebhook,
	}
}

// OfBooks reports whether a finding says that the books and the ledger disagree.
func OfBooks(id string) bool {
	return slices.Contains([]string{PaidNotBooked, BookedNotPaid, BookedTwice, WrongAmount, StaleOrder}, id)
}
