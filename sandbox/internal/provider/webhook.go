package provider

import (
	"net/http"
	"time"
)

// Webhook is one event for one URL.
type Webhook struct {
	// Event is one of the API's Events.
	Event   string
	Payment string
	URL     string
	// Body renders the event as it was when it happened, the same each time, and takes no lock. It is
	// called late so that a clock jump need not render every event that it causes.
	Body    func() []byte
	Channel Channel
	// Forged is true if the event never happened. It goes out with a wrong signature, and meets no rule.
	Forged bool
}

// Channel is how a provider signs and retries the webhooks of one receiver. Its methods take no lock.
type Channel interface {
	// Seal returns the bytes and headers to send for a body, which may have been re-spaced, at a real
	// instant. With forged, the signature is well formed and wrong.
	Seal(body []byte, at time.Time, forged bool) ([]byte, http.Header)
	// Signed reports whether Seal signs at all, and Timestamped whether the signature covers the instant.
	Signed() bool
	Timestamped() bool
	// Accepts reports whether a receiver's status ends the retries.
	Accepts(status int) bool
	// Backoff lists the pause, on the sandbox clock, before each retry.
	Backoff() []time.Duration
}
