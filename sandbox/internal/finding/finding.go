// Package finding names the kinds of finding. Scenario files, flags and the judge share the names.
package finding

// The IDs of the findings.
const (
	DuplicatePayment   = "duplicate-payment"
	KeyChanged         = "key-changed"
	BodyChanged        = "body-changed"
	KeyReused          = "key-reused"
	OrphanedPayment    = "orphaned-payment"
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
		DuplicatePayment, KeyChanged, BodyChanged, KeyReused, OrphanedPayment, MissingPayment, Expectation,
		ProviderDuplicate, ClientFailed, MissingKey, GaveUp, RetriedRejection, IgnoredRetryAfter,
		AcceptedBadWebhook, RefusedGoodWebhook,
	}
}
