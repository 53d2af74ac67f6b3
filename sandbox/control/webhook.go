package control

import (
	"net/http"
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
	// State is "pending", "delivered", "failed" (out of attempts), "dropped" (by a fault or a full
	// queue) or "refused" (by the target guard). Reason explains the last three.
	State  string `json:"state"`
	Reason string `json:"reason,omitzero"`
	Faults []Hit  `json:"faults,omitzero"`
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
