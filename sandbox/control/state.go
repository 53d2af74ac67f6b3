package control

import (
	"fmt"
	"time"
)

// List is one page of a listing. Total counts every item that passes the filters, on any page.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
	// Dropped counts the oldest webhooks, which a full list of them no longer holds.
	Dropped int `json:"dropped,omitzero"`
}

// Health is the answer of a sandbox that is ready.
type Health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
}

// Clock is a namespace's time.
type Clock struct {
	Now    time.Time `json:"now"`
	Frozen bool      `json:"frozen"`
	// Next is when the next settlement or webhook retry is due, if one is. It is never an expiry.
	Next time.Time `json:"next,omitzero"`
}

// ClockChange freezes, thaws or advances a clock. A nil Frozen leaves it as it is.
type ClockChange struct {
	Advance Duration `json:"advance,omitzero"`
	Frozen  *bool    `json:"frozen,omitzero"`
}

// Namespace is an isolated set of accounts, payments, faults, journal and clock.
type Namespace struct {
	Name string `json:"name"`
	// Env holds the URLs and credentials that lead a merchant's code to this namespace, under the
	// names that `paysandbox run` uses, such as BOB_BASE_URL and BOB_API_KEY.
	Env map[string]string `json:"env"`
	// KeySuffix, added to any API key of the start-up fixtures, makes it lead to this namespace.
	KeySuffix string `json:"keySuffix"`
}

// Scenario describes a scenario.
type Scenario struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Standard is true for the built-in scenarios that every correct client survives.
	Standard bool `json:"standard"`
	// Shop is true for those that a run of a whole shop takes by default.
	Shop   bool   `json:"shop,omitzero"`
	Faults []Rule `json:"faults"`
}

// Problem is an error answer of the control API.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return fmt.Sprintf("%s (HTTP %d)", p.Detail, p.Status) }
