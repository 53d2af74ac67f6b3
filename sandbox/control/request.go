package control

import (
	"net/http"
	"time"
)

// Request is one entry of the journal: what a client sent, what the provider did, and what the
// client saw. Its times are real time, not the sandbox clock's.
type Request struct {
	ID  string `json:"id"`
	API string `json:"api"`
	// Kind is "create", "read", "list", "session" or "other".
	Kind string `json:"kind"`
	// Operation is equal for attempts that share an X-Sandbox-Operation header or, without one, a key.
	Operation string `json:"operation"`
	Account   string `json:"account,omitzero"`
	Key       string `json:"key,omitzero"`
	// Ignored is true if the request carried X-Sandbox-Ignore.
	Ignored bool `json:"ignored,omitzero"`
	// CopyOf is set on the copy that a duplicate fault delivered. It names the original.
	CopyOf string `json:"copyOf,omitzero"`

	Request Message `json:"request"`
	// Answer is what was sent or, if the answer was lost, what would have been. It is nil until
	// there is one.
	Answer *Message `json:"answer,omitzero"`
	Hint   string   `json:"hint,omitzero"`
	Faults []Hit    `json:"faults,omitzero"`

	// Payment is the ID of the payment that the request made, replayed or read.
	Payment string `json:"payment,omitzero"`
	// Committed is true if this request made a payment.
	Committed bool `json:"committed"`
	// Replayed is true if the provider answered with a payment that an earlier request made.
	Replayed bool `json:"replayed"`
	// Delivered is true if the client stayed until the answer's last byte was sent.
	Delivered bool `json:"delivered"`
	// Ending is empty while the client is still waiting.
	Ending Ending `json:"ending,omitzero"`
	// State is "running", "held" (by a fault, or behind another request with its key) or "done".
	State string `json:"state"`

	ArrivedAt   time.Time `json:"arrivedAt"`
	ClaimedAt   time.Time `json:"claimedAt,omitzero"`
	CommittedAt time.Time `json:"committedAt,omitzero"`
	EndedAt     time.Time `json:"endedAt,omitzero"`
}

// Message is a raw HTTP request or answer.
type Message struct {
	Method string `json:"method,omitzero"`
	// Path includes the query.
	Path    string      `json:"path,omitzero"`
	Status  int         `json:"status,omitzero"`
	Headers http.Header `json:"headers"`
	Body    string      `json:"body"`
	// BodyBase64 holds the exact bytes of a body that is not valid UTF-8.
	BodyBase64 []byte `json:"bodyBase64,omitzero"`
}

// Ending is how an attempt ended for the client.
type Ending string

// The endings.
const (
	EndAnswered  Ending = "answered"  // the whole answer was written
	EndAbandoned Ending = "abandoned" // the client left first
	EndClosed    Ending = "closed"    // the connection was closed with no answer
	EndReset     Ending = "reset"     // the connection was reset with no answer
	EndTruncated Ending = "truncated" // the connection was closed inside the body
)
