package control

// Result is the outcome of a verdict.
type Result string

// The results.
const (
	Pass         Result = "pass"
	Fail         Result = "fail"
	Inconclusive Result = "inconclusive"
)

// Severity says whether a finding fails the verdict.
type Severity string

// The severities. A warning fails only a strict verdict.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Verdict is the judgement on a client's traffic.
type Verdict struct {
	Result Result `json:"result"`
	// Findings lists errors before warnings.
	Findings []Finding `json:"findings"`
	// Reasons says why the evidence is not enough for a pass.
	Reasons []string `json:"reasons,omitzero"`
	// Usage holds the counts for each API that was called, by name.
	Usage map[string]Usage `json:"usage"`
}

// Finding is one thing that went wrong.
type Finding struct {
	// ID names the kind of finding, such as "duplicate-payment".
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	// Message tells the story, and Fix what to change. Their wording is not stable.
	Message string `json:"message"`
	Fix     string `json:"fix,omitzero"`
	// Requests, Payments and Webhooks hold the IDs of the evidence, oldest first.
	Requests []string `json:"requests"`
	Payments []string `json:"payments,omitzero"`
	Webhooks []string `json:"webhooks,omitzero"`
	// Order names the order in the books that the finding is about, and Rows holds its first rows.
	Order string    `json:"order,omitzero"`
	Rows  []BookRow `json:"rows,omitzero"`
	// Ledger holds such a finding's Payments, each with its status history.
	Ledger []Payment `json:"ledger,omitzero"`
}

// BookRow is a row of a shop's books, as it was understood.
type BookRow struct {
	Order string `json:"order"`
	// Status is "pending", "paid", "failed" or "refunded".
	Status  string `json:"status"`
	Payment string `json:"payment,omitzero"`
	Key     string `json:"key,omitzero"`
	// Amount is an exact decimal in the currency's main unit.
	Amount string `json:"amount,omitzero"`
	// Fulfilled and Reversed count how often the order's value was handed over, and taken back.
	Fulfilled *int `json:"fulfilled,omitzero"`
	Reversed  *int `json:"reversed,omitzero"`
}

// Usage counts what the judged requests did on one API.
type Usage struct {
	// Payments counts the payments made by creates, less those that the provider itself doubled.
	Payments int `json:"payments"`
	// Keys counts the idempotency keys that creates used. Each keyless attempt counts as one.
	Keys       int `json:"keys"`
	Operations int `json:"operations"`
	// Untouched counts the operations that met no fault.
	Untouched int `json:"untouched"`
	// Sessions counts checkout sessions, which take no idempotency key.
	Sessions int `json:"sessions"`
}

// VerdictQuery adjusts a verdict. The zero value judges the whole journal.
type VerdictQuery struct {
	// After is the ID of a request. Only what followed it is judged.
	After string
	// Strict fails on warnings too.
	Strict bool
	// Ignore mutes findings by ID.
	Ignore []string
	// Baseline is the Usage of the same program's run without faults. More payments than there is
	// a duplicate-payment, and fewer a missing-payment.
	Baseline map[string]Usage
	// Books, unless nil, is the shop's own records as JSON or a table. They are held against the ledger.
	Books []byte
}
