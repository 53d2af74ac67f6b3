package control

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Delivery is one webhook on its way to one URL, with every attempt to deliver it.
type Delivery struct {
	ID      string `json:"id"`
	API     string `json:"api"`
	Event   string `json:"event"`
	Payment string `json:"payment"`
	URL     string `json:"url"`
	Body    string `json:"body"`
	// State is "pending", "delivered", "failed" (out of attempts), "dropped" (by a fault) or
	// "refused" (by the target guard). Reason explains the last three.
	State  string `json:"state"`
	Reason string `json:"reason,omitzero"`
	// RetryAt is when, on the sandbox clock, the next attempt is due. It is set only between attempts.
	RetryAt time.Time `json:"retryAt,omitzero"`
	Faults  []Hit     `json:"faults,omitzero"`
	// CopyOf is set on a resend and on the extra copy that a fault sent. It names the original.
	CopyOf string `json:"copyOf,omitzero"`
	// Invalid is true for a forged or stale copy, which a receiver ought to refuse.
	Invalid  bool              `json:"invalid,omitzero"`
	Attempts []DeliveryAttempt `json:"attempts"`
	// CreatedAt is real time.
	CreatedAt time.Time `json:"createdAt"`
}

// DeliveryAttempt is one POST to a receiver.
type DeliveryAttempt struct {
	// SentAt is real time.
	SentAt  time.Time   `json:"sentAt"`
	Headers http.Header `json:"headers"`
	// Status and Answer are the receiver's. If it gave none, Error says why.
	Status int    `json:"status,omitzero"`
	Answer string `json:"answer,omitzero"`
	Error  string `json:"error,omitzero"`
}

// WebhookQuery filters the deliveries. Empty fields match everything.
type WebhookQuery struct {
	Page
	API, Payment, Event, State string
	// Wait is how long to wait, if need be, until the page has a delivery.
	Wait time.Duration
	// Drain is how long to wait, after that, until no attempt at all is due or under way. A delivery
	// that a fault holds, or whose retry is still ahead, is not waited for.
	Drain time.Duration
}

// Webhooks reads a page of the deliveries.
func (c *Client) Webhooks(ctx context.Context, query WebhookQuery) (List[Delivery], error) {
	values := query.values(url.Values{"api": {query.API}, "payment": {query.Payment}, "event": {query.Event}, "state": {query.State}})
	for name, span := range map[string]time.Duration{"wait": query.Wait, "drain": query.Drain} {
		if span != 0 {
			values.Set(name, span.String())
		}
	}
	return call[List[Delivery]](ctx, c, http.MethodGet, "/webhooks", values, nil)
}

// ResendWebhook queues a copy of a delivery, freshly signed, and returns the copy.
func (c *Client) ResendWebhook(ctx context.Context, id string) (Delivery, error) {
	return call[Delivery](ctx, c, http.MethodPost, "/webhooks/"+url.PathEscape(id)+"/resend", nil, nil)
}
