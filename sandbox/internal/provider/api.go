// Package provider is the contract between the core and an emulated API. A provider maps plain
// requests to plain answers: it never touches a socket, waits, or knows of fault rules.
package provider

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
)

// API describes one emulated API. It holds no state, and its functions are pure.
type API struct {
	// Name is the API's word in rules, fixtures and listings, such as "bob". Title is for people.
	Name, Title string
	// Prefix starts the path of every route that the real provider has.
	Prefix string
	Routes []Route
	// MaxBody is the largest body, in bytes, that the provider reads.
	MaxBody int
	// KeyLifetime is how long a key stays bound. Zero means for ever.
	KeyLifetime time.Duration
	// KeyBusyStatus answers a retry while its key is in flight. It is zero if such a retry waits.
	KeyBusyStatus int
	// Throttles is true if the provider documents a 429.
	Throttles bool
	// Statuses lists every status that Payment.Move knows.
	Statuses []string
	// Standings says what each of those means for the money.
	Standings map[string]ledger.Standing
	// Steps maps the words of a life cycle, such as "paid", to the API's statuses.
	Steps map[string]string
	// UniqueReferences is true if a payment's reference is the merchant's own name for it.
	UniqueReferences bool
	// Settles is true if a test payment is paid by itself.
	Settles bool
	// Events maps each webhook event to the status that fires it, or to "" if creation does.
	Events map[string]string
	// Variants maps the provider's own in-flight faults, without the "name." that rules put first, to a
	// sentence on what each does.
	Variants map[string]string
	// Variables names what Service.Variables returns, the API key first.
	Variables []string

	// Credential returns the API key of a request or, on a route that takes none, its token.
	// The request's Route is nil if its path is unknown.
	Credential func(*Request) string
	// Error renders, in the provider's envelope, an error that the core raises: an unknown route, a
	// gateway's status, a provider-error fault, a sandbox limit. The core sets Outcome and Hint,
	// and the Retry-After header if retryAfter, in seconds, is not zero.
	Error func(request *Request, status int, retryAfter int64) Response
	// Describe reads any body that was sent to the Create route, valid or not.
	Describe func(body []byte) Order
	// Terms returns what the provider compares when such a body is retried, by dotted field name, each
	// value in a form that is equal exactly when the provider finds it equal. It returns nil if the
	// body is no JSON object. It is apart from Describe because it is slow, and seldom needed.
	Terms func(body []byte) map[string]string
	// SameTerms reports whether two such bodies have the same Terms.
	SameTerms func(a, b []byte) bool
	// ParseFixtures checks the API's section of a fixtures file. The result is never changed, so
	// many namespaces can load it.
	ParseFixtures func(section document.Node) (Fixtures, error)
	// Open makes the API's empty state in one namespace.
	Open func(Env) Service
}

// URLVariable names the environment variable that holds the API's origin.
func (a *API) URLVariable() string { return strings.ToUpper(a.Name) + "_BASE_URL" }

// Route is one method and path.
type Route struct {
	// Name is the provider's own word for the route.
	Name   string
	Method string
	// Path has no trailing slash, and at most one parameter, written as {id}.
	Path string
	Kind Kind
}

// Kind is what a route means to fault rules and to the verdict.
type Kind uint8

// The kinds.
const (
	Other   Kind = iota
	Create       // makes a payment, and takes an idempotency key
	Read         // any GET but List
	List         // lists payments
	Session      // starts a payment that a buyer completes, and takes no key
	Browser      // a buyer's browser calls it, from any origin: it meets no rule and is not journalled
)

func (k Kind) String() string {
	return [...]string{"other", "create", "read", "list", "session", "browser"}[k]
}

// Fixtures is what an API's ParseFixtures hands to its own Service.Load.
type Fixtures any

// Env is what a namespace lends to a provider.
type Env struct {
	Clock  *clock.Clock
	Ledger *ledger.Ledger
	// Rand is this provider's own stream, to be used under its lock. All ids come from it.
	Rand *rand.Rand
	// Suffix must end every API key and token that the provider shows, so that it leads back to
	// this namespace. The router takes it off Request.Credential again. It is "" in `default`.
	Suffix string
	// WebhookURL, if set, is where the default account's events go.
	WebhookURL string
	// ForwardURL, if set, returns where the default account's events go now if they have no other
	// receiver, or "". It is safe under the provider's lock.
	ForwardURL func() string
	// Notify queues a webhook. It never blocks or calls back, so it is safe under the provider's lock.
	Notify func(Webhook)
	// Steer is told of each payment that a request makes, and reports whether a life cycle takes the place
	// of its own settlement. It never blocks or calls back, so it is safe under the provider's lock.
	Steer func(NewPayment) bool
	// NoteChange is called, under the provider's lock, for each change of status but another buyer's.
	NoteChange func()
}

// Service is one API's state in one namespace. It is safe for concurrent use.
type Service interface {
	// Identify returns whose API key this is, disabled or not, or nil.
	Identify(credential string) *Caller
	// Handle runs every check up to the claim of the key. It may be called again with the same request.
	Handle(*Request) Step
	// Load checks fixtures against the present state and changes nothing. The apply it returns cannot
	// fail, and adds that many payments. Calls of Load and apply never overlap with other such calls.
	Load(Fixtures) (apply func(), payments int, err error)
	// Variables returns the default account's credentials by environment variable, without base URLs.
	Variables() map[string]string
}

// Caller is the owner of an API key. It is never changed once returned.
type Caller struct {
	Account string
	// Scope is equal for callers that share idempotency keys.
	Scope string
}

// Order is a create's body as the verdict needs it.
type Order struct {
	// Label names the order for people, such as "INV-7". It may be empty.
	Label string
	// Customer, Amount and Currency are for people too. Amount is in the currency's main unit.
	Customer, Amount, Currency string
	// Likeness holds fingerprints. Two orders that share one look like attempts at the same purchase.
	Likeness []string
}
