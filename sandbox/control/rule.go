package control

// Point is how far a request has got when a fault strikes.
type Point string

// The fault points.
const (
	OnArrival   Point = "on-arrival"   // before the provider gets the request
	InFlight    Point = "in-flight"    // between the claim of the key and the commit
	AfterCommit Point = "after-commit" // before a 2xx goes out, a replay's too
	AtWebhook   Point = "webhook"      // a webhook is about to be sent
	AtPayment   Point = "payment"      // a payment has just been made
)

// Action is what a fault does.
type Action string

// The actions on requests. Delay, Hold and Duplicate also apply to webhooks.
const (
	Delay          Action = "delay"
	Hold           Action = "hold"
	Hang           Action = "hang"
	TCPReset       Action = "tcp-reset"
	Close          Action = "close"
	GatewayError   Action = "gateway-error"
	ProviderError  Action = "provider-error"
	Truncate       Action = "truncate"
	Drip           Action = "drip"
	Duplicate      Action = "duplicate"
	BobUnpersisted Action = "bob.unpersisted"
)

// The actions on webhooks alone.
const (
	Drop       Action = "drop"
	Reorder    Action = "reorder"
	Early      Action = "early"
	Reformat   Action = "reformat"
	Forge      Action = "forge"
	Stale      Action = "stale"
	Deliver    Action = "deliver"
	Repeat     Action = "repeat"
	Burst      Action = "burst"
	DuringRead Action = "during-read"
)

// Move gives a payment a life cycle, in place of its own settlement.
const Move Action = "move"

// Rule says which requests fail, where and how. Only At and Do are required.
type Rule struct {
	Match Match  `json:"match,omitzero"`
	At    Point  `json:"at"`
	Do    Action `json:"do"`

	// For is the length of a delay or a drip (default 2s), and the longest a hang or a hold lasts.
	For Duration `json:"for,omitzero"`
	// Status is the HTTP status of a gateway-error (default 502) or a provider-error (default 500).
	Status int `json:"status,omitzero"`
	// RetryAfter adds a Retry-After header to an error.
	RetryAfter Duration `json:"retryAfter,omitzero"`
	// Body is "html" for a gateway's error page in place of the provider's envelope.
	Body string `json:"body,omitzero"`
	// CommitAfter lets the work of a request whose answer is lost land later.
	CommitAfter Lag `json:"commitAfter,omitzero"`
	// Copies is how many webhooks a burst sends (default 8).
	Copies int `json:"copies,omitzero"`
	// To is where a move takes the payment, one step each 5 s on the sandbox clock.
	To Steps `json:"to,omitzero"`
	// Before is a first step of a move that leaves the payment as it is: "forged-paid" or "foreign-paid".
	Before string `json:"before,omitzero"`

	// Times is how often the rule fires on each API. Zero means once.
	Times Times `json:"times,omitzero"`
	// Skip is how many matching requests pass on each API before the rule fires.
	Skip int `json:"skip,omitzero"`
	// Probability is the chance, from 0 to 1, that a matching request fires the rule. Nil means 1.
	Probability *float64 `json:"probability,omitzero"`
	Window      Window   `json:"window,omitzero"`
	// SameKey narrows a rule that has fired to the idempotency key it fired on.
	SameKey bool `json:"sameKey,omitzero"`
	// Optional lets the verdict pass even if the rule never fires.
	Optional bool `json:"optional,omitzero"`

	Then Then `json:"then,omitzero"`
}

// Match picks requests or webhooks. The zero value picks creates on both APIs, or any webhook.
type Match struct {
	API string `json:"api,omitzero"`
	// Kind is "create", "read" or "any". It defaults to "create", or to "any" beside Method or Path.
	Kind string `json:"kind,omitzero"`
	// IdempotencyKey is a glob.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	Method         string `json:"method,omitzero"`
	// Path is a glob, or a route as the docs write it, such as /api/v1/transactions/{id}.
	Path string `json:"path,omitzero"`
	// Event picks a webhook event, such as transaction.paid.
	Event string `json:"event,omitzero"`
	// AfterChange picks only the requests that come after a payment's status has changed.
	AfterChange bool `json:"afterChange,omitzero"`
}

// Window is a span of real time, counted from a rule's first match. A zero Until never ends.
type Window struct {
	From  Duration `json:"from,omitzero"`
	Until Duration `json:"until,omitzero"`
}

// Then is what happens when a rule fires, before the client sees the fault.
type Then struct {
	AdvanceClock Duration `json:"advanceClock,omitzero"`
	// SetStatus moves the request's payment.
	SetStatus string `json:"setStatus,omitzero"`
	// RestartClient kills the program under test and starts it again. Only `paysandbox run` can.
	RestartClient bool `json:"restartClient,omitzero"`
	// OtherBuyers adds that many paid payments of other buyers after the one that a move takes.
	OtherBuyers int `json:"otherBuyers,omitzero"`
}

// Fault is an armed rule.
type Fault struct {
	ID string `json:"id"`
	Rule
	// Fired counts the times the rule has fired, on all APIs together.
	Fired int `json:"fired"`
	// Held counts the requests, delayed commits and webhooks that wait on the rule now.
	Held int `json:"held"`
}

// Hit records that a rule fired on a request or a webhook.
type Hit struct {
	// Fault is the ID of the rule.
	Fault string `json:"fault"`
	At    Point  `json:"at"`
	Do    Action `json:"do"`
	// Refused says why the rule's Then was not carried out, if it was not.
	Refused string `json:"refused,omitzero"`
}
