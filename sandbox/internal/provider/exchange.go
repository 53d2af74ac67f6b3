package provider

import "net/http"

// Request is a provider request with its body read. Nothing changes it after routing, so a provider
// may keep its Body and strings.
type Request struct {
	Route  *Route
	Method string
	// Path is decoded. Query is raw, without the "?". Param is the value of the route's parameter.
	Path, Query, Param string
	Header             http.Header
	Body               []byte
	// TooLarge is true if the body passed the API's MaxBody. Body then holds only its start.
	TooLarge bool
	// Credential is what API.Credential found, less the namespace's suffix.
	Credential string
	// Key is the Idempotency-Key header. HasKey tells an empty one from none.
	Key    string
	HasKey bool
	// Scheme and Host are where the client reached the sandbox, for the URLs in an answer.
	Scheme, Host string
}

// Response is an answer, and what it means. Its slices may be shared, and are never changed.
type Response struct {
	Status int
	// Header includes Content-Type. Names are in canonical form.
	Header []Field
	Body   []byte
	// Hint is the sandbox's own help. Every refusal has one. It may hold any text.
	Hint    string
	Outcome Outcome
	// Announced is true if the request made a payment whose webhooks have a receiver.
	Announced bool
	// Payment is the ID of the payment that the request made, or that the answer shows by itself.
	Payment string
	// Listed holds the IDs of the payments that the answer shows in a list.
	Listed []string
}

// Field is one header.
type Field struct {
	Name, Value string
}

// Outcome is the class of an answer.
type Outcome uint8

// The outcomes. The zero value means that there is no answer yet.
const (
	Created           Outcome = iota + 1 // 2xx, and this request made Response.Payment
	Replayed                             // 2xx, repeating the result of an earlier request
	Served                               // any other 2xx
	Refused                              // the request itself is refused
	KeyBusy                              // another request with this key is still running
	KeyMismatch                          // the key belongs to another order
	SignatureReplayed                    // the signed body belongs to another key
	Throttled                            // 429
	Failed                               // 5xx: the client cannot know what happened
	OverLimit                            // one of the sandbox's own limits was reached
)

// Succeeded reports whether the outcome is a 2xx.
func (o Outcome) Succeeded() bool { return o == Created || o == Replayed || o == Served }

// Step is how far Handle got. If Work and Wait are both nil, Response is the answer.
type Step struct {
	Response Response
	// Work is set when the request passed its checks and holds the claim on its key, if it has one.
	Work Work
	// SameBody, if set, equals the request's body and is stored anyway, so the journal can share it.
	// That halves the live heap after 60,000 Bob replays: 29 MiB against 56 MiB.
	SameBody []byte
	// Wait is set when the request must wait for another. Handle it again once the channel closes.
	Wait <-chan struct{}
}

// Work is a request in flight. The core calls exactly one of Commit and Abort, and Abort as well if
// Commit panics.
type Work interface {
	// Allows reports whether one of the API's Variants can apply to this request.
	Allows(variant string) bool
	// Commit does the work and settles the claim, in one step. It may still refuse, which frees the
	// key. The variant is "" for an ordinary commit.
	Commit(variant string) Response
	// Abort frees the key, with nothing done.
	Abort()
	// Fail follows a successful Commit whose answer becomes the provider's own 5xx. The payment stands.
	Fail()
}
