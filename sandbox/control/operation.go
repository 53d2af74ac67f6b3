package control

import (
	"context"
	"net/url"
)

// Operation is the attempts at one purchase, and what the client knows of it. The verdict rests on
// the same grouping.
type Operation struct {
	// ID is that of the first attempt's request.
	ID  string `json:"id"`
	API string `json:"api"`
	// Name is the X-Sandbox-Operation header or, without one, the order in the books.
	Name string `json:"name,omitzero"`
	// Reference, Customer, Amount and Currency are what the first attempt's body says, where it does.
	Reference string `json:"reference,omitzero"`
	Customer  string `json:"customer,omitzero"`
	Amount    string `json:"amount,omitzero"`
	Currency  string `json:"currency,omitzero"`
	// State is "waiting" (an attempt has not ended), "open" (the client cannot know the outcome),
	// "throttled" (it was only told to come back later) or "closed".
	State string `json:"state"`
	// Tries counts the attempts with the last attempt's key.
	Tries    int                `json:"tries"`
	Attempts []OperationAttempt `json:"attempts"`
	Payments []OperationPayment `json:"payments"`
}

// OperationAttempt is one create that the client sent.
type OperationAttempt struct {
	Request string `json:"request"`
	// Link says what ties it to the attempts before it: "key", "header", "books" or "likeness". The first has none.
	Link string `json:"link,omitzero"`
	// Unsure is true for a link by likeness that has an innocent reading too.
	Unsure bool `json:"unsure,omitzero"`
	// Copies holds the requests that a duplicate fault made of it.
	Copies []string `json:"copies,omitzero"`
}

// OperationPayment is a payment that an operation made.
type OperationPayment struct {
	ID string `json:"id"`
	// Request made it: an attempt, or a copy of one.
	Request string `json:"request"`
	// HeardBy is the surest way in which the client learned of it: "answer", "read", "list" or
	// "webhook". HeardIn is the ID of that request or delivery. Both are empty if it never did.
	HeardBy string `json:"heardBy,omitzero"`
	HeardIn string `json:"heardIn,omitzero"`
}

// OperationQuery filters the operations. Empty fields match everything.
type OperationQuery struct {
	Page
	// Since, Baseline and Books are a VerdictQuery's After, Baseline and Books.
	Books    []byte
	Since    string
	Baseline map[string]Usage
	// State may name several states, with commas between them.
	State string
	// Requests keeps the operations that hold one of these requests, or the payment that it shows.
	Requests []string
}

// Operations reads a page of the operations, in order of their first attempt.
func (c *Client) Operations(ctx context.Context, query OperationQuery) (List[Operation], error) {
	values := query.values(url.Values{
		"since": {query.Since}, "baseline": baselineValues(query.Baseline), "state": {query.State}, "request": query.Requests,
	})
	return withBooks[List[Operation]](ctx, c, "/operations", values, query.Books)
}
