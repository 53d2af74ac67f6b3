package control

import (
	"net/url"
	"strconv"
	"time"
)

// Page picks part of a listing. The zero value is the oldest 100 items.
type Page struct {
	Limit int
	// After is the ID of the last item of the page before.
	After string
	// Newest reverses the order.
	Newest bool
}

func (p Page) values(filters url.Values) url.Values {
	filters.Set("after", p.After)
	if p.Limit != 0 {
		filters.Set("limit", strconv.Itoa(p.Limit))
	}
	if p.Newest {
		filters.Set("order", "newest")
	}
	return filters
}

// RequestQuery filters the journal. Empty fields match everything.
type RequestQuery struct {
	Page
	API, Key string
	// Status is an HTTP status such as "409", or a class such as "5xx".
	Status string
	// State is "running", "held" or "done".
	State string
	// Text is looked for, in any letter case, in the path, key, bodies, hint and payment ID.
	Text string
	// Wait is how long to wait, if need be, until the page has an entry that is held or done.
	Wait time.Duration
}

// PaymentQuery filters the ledger. Empty fields match everything.
type PaymentQuery struct {
	Page
	API, Key, Status string
}
