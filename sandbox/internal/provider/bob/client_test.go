package bob_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const (
	transactionsPath  = "/api/v1/transactions"
	sessionsPath      = "/api/v1/checkout-sessions"
	tokenizationsPath = "/api/v1/card-tokenization-sessions"
	customersPath     = "/api/v1/customers"
	storePath         = "/api/v1/store"

	pixOrder = `{"customer":{"name":"Ana Souza","email":"ana@example.com","document":"123.456.789-00","documentType":"CPF",` +
		`"address":{"street":"Rua A","streetNumber":"1","neighborhood":"Centro","zipCode":"01001-000","city":"São Paulo","state":"SP"}},` +
		`"payment":{"amountCents":1990,"product":"Curso"},"originDomain":"loja.example.com"}`
	tokenizationOrder = `{"amount_cents":1990,"currency":"BRL","origin":"https://loja.example.com"}`
)

// set holds changes to a JSON body, by dotted path. A nil value removes the member.
type set map[string]any

func edited(body string, changes ...set) []byte {
	var root any
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		panic(err)
	}
	for _, change := range changes {
		for path, value := range change {
			root = put(root, strings.Split(path, "."), value)
		}
	}
	encoded, err := json.Marshal(root)
	if err != nil {
		panic(err)
	}
	return encoded
}

func put(parent any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if array, ok := parent.([]any); ok {
		i, _ := strconv.Atoi(path[0])
		array[i] = put(array[i], path[1:], value)
		return array
	}
	object, ok := parent.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	if object[path[0]] = put(object[path[0]], path[1:], value); object[path[0]] == nil {
		delete(object, path[0])
	}
	return object
}

func amount(cents int) set { return set{"payment.amountCents": cents} }

// client calls Bob with one API key.
type client struct {
	*harness.Sandbox
	t   *testing.T
	key string
	// watch, if set, sees each call and its reply.
	watch func(harness.Call, harness.Reply)
}

// newClient makes the test parallel, and starts a sandbox with a frozen clock. The settings are
// members of the demo project, in YAML.
func newClient(t *testing.T, settings ...string) client {
	t.Helper()
	t.Parallel()
	c := startClient(t)
	if len(settings) > 0 {
		c.configure(settings...)
	}
	return c
}

func startClient(t *testing.T, adjust ...func(*server.Config)) client {
	t.Helper()
	c := client{Sandbox: harness.Start(t, adjust...), t: t, key: "sk_test_sandbox"}
	c.Freeze()
	return c
}

func (c client) configure(settings ...string) {
	c.t.Helper()
	c.Load(`{version: 1, bob: {projects: [{name: demo, methods: [pix, credit_card, crypto], ` +
		`keys: [{key: sk_test_sandbox}, {key: sk_live_sandbox}, {key: sk_test_revoked, disabled: true}], ` + strings.Join(settings, ", ") + `}]}}`)
}

func (c client) as(key string) client { c.key = key; return c }
func (c client) live() client         { return c.as("sk_live_sandbox") }
func (c client) other() client        { return c.as("sk_test_other") }

// answer is a reply that the test can hold to what it should say.
type answer struct {
	harness.Reply
	t *testing.T
}

func (c client) send(call harness.Call) answer {
	c.t.Helper()
	reply := c.Send(c.t.Context(), call)
	c.Check(reply.Err)
	if c.watch != nil {
		c.watch(call, reply)
	}
	return answer{reply, c.t}
}

func (c client) getCall(path string) harness.Call {
	return harness.BobGet(path).With("Authorization", "Bearer "+c.key)
}

func (c client) postCall(path, key string, body []byte) harness.Call {
	call := harness.Bob(key, body).With("Authorization", "Bearer "+c.key)
	call.Path = path
	return call
}

func (c client) createCall(key string, changes ...set) harness.Call {
	return c.postCall(transactionsPath, key, edited(pixOrder, changes...))
}

func (c client) get(path string) answer { return c.send(c.getCall(path)) }
func (c client) read(id string) answer  { return c.get(transactionsPath + "/" + id) }

func (c client) create(key string, changes ...set) answer {
	return c.send(c.createCall(key, changes...))
}

// charge makes a payment without a key, and returns its id.
func (c client) charge(changes ...set) string {
	c.t.Helper()
	return c.create("", changes...).is(201).id()
}

func (c client) pay(id string) answer {
	return c.send(c.postCall("/api/v1/sandbox/transactions/"+id+"/pay", "", nil))
}

func (c client) checkout(changes ...set) answer {
	return c.send(c.postCall(sessionsPath, "", edited(`{"amountCents":1902}`, changes...)))
}

// sessionStatus asks, without a key, about the session that an answer made.
func (c client) sessionStatus(session answer) answer {
	return c.send(harness.Call{Method: http.MethodGet, Path: sessionsPath + "/" + session.Field("data.checkoutToken") + "/status"})
}

func (c client) tokenize(key string, changes ...set) answer {
	return c.send(c.postCall(tokenizationsPath, key, edited(tokenizationOrder, changes...)))
}

// card returns the changes that pay an amount with a new card token.
func (c client) card(cents int, outcome control.CardOutcome) set {
	c.t.Helper()
	session := c.tokenize(fmt.Sprint("card-", len(c.Requests())), set{"amount_cents": cents}).is(201)
	minted, err := c.Control.CreateCardToken(c.t.Context(), control.Card{ClientSecret: session.Field("client_secret"), Outcome: outcome})
	c.Check(err)
	return set{"paymentMethod": "credit_card", "card.token": minted.Token, "payment.amountCents": cents}
}

// hold starts a call that stays in flight until finish, which returns its answer.
func (c client) hold(call harness.Call) (finish func() answer) {
	c.t.Helper()
	rule := c.Arm(fmt.Sprintf("{match: {path: %s}, at: in-flight, do: hold}", call.Path))
	reply := c.Go(c.t.Context(), call)
	c.AwaitHeld(1)
	return func() answer {
		c.Release(rule)
		return answer{<-reply, c.t}
	}
}

func (c client) move(id, status string) {
	c.t.Helper()
	_, err := c.Control.SetStatus(c.t.Context(), id, control.StatusChange{Status: status})
	c.Check(err)
}

func (c client) wantStatus(id, status string) {
	c.t.Helper()
	c.read(id).is(200).has("data.status", status)
}

// wantEvents checks the events that a payment has fired, in order, without their "transaction.".
func (c client) wantEvents(payment string, want ...string) {
	c.t.Helper()
	var got []string
	for _, delivery := range c.Webhooks() {
		if delivery.Payment == payment {
			got = append(got, strings.TrimPrefix(delivery.Event, "transaction."))
		}
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("%s fired %v, want %v", payment, got, want)
	}
}

func (c client) lastPayment() control.Payment {
	payments := c.Payments()
	return payments[len(payments)-1]
}

func (c client) now() time.Time {
	c.t.Helper()
	clock, err := c.Control.Clock(c.t.Context())
	c.Check(err)
	return clock.Now.UTC()
}

// in returns the time that far ahead on the sandbox clock, as Bob writes it.
func (c client) in(d time.Duration) string { return c.now().Add(d).Format("2006-01-02T15:04:05.000Z") }

// wantListed checks a list's ids, in order.
func (c client) wantListed(path, query string, want ...string) answer {
	c.t.Helper()
	listed := c.get(path + "?" + strings.NewReplacer(" ", "%20", "+", url.QueryEscape("+")).Replace(query)).is(200)
	if got := listed.ids("data"); !slices.Equal(got, want) {
		c.t.Errorf("?%s lists %v, want %v", query, got, want)
	}
	return listed
}

func (a answer) id() string { return a.Field("data.id") }

func (a answer) ids(path string) (ids []string) {
	var items []struct{ ID string }
	_ = json.Unmarshal([]byte(a.Field(path)), &items)
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

func (a answer) is(status int) answer {
	a.t.Helper()
	if a.Status != status {
		a.t.Fatalf("got %d %.600s (hint %q, error %v), want %d", a.Status, a.Body, a.Hint(), a.Err, status)
	}
	return a
}

// has takes pairs of a path and its value. The value "" stands for an absent or null member too.
func (a answer) has(pairs ...string) answer {
	a.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := a.Field(pair[0]); got != pair[1] {
			a.t.Errorf("%s is %q, want %q", pair[0], got, pair[1])
		}
	}
	return a
}

func (a answer) matches(path, pattern string) answer {
	a.t.Helper()
	if got := a.Field(path); !regexp.MustCompile(pattern).MatchString(got) {
		a.t.Errorf("%s is %q, want a match of %s", path, got, pattern)
	}
	return a
}

// holds checks the body's very bytes, which tell null, "" and absent apart.
func (a answer) holds(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(a.Body), part) {
			a.t.Errorf("%s is not in %s", part, a.Body)
		}
	}
	return a
}

func (a answer) header(name, want string) answer {
	a.t.Helper()
	if got := a.Header.Get(name); got != want {
		a.t.Errorf("the header %s is %q, want %q", name, got, want)
	}
	return a
}

func (a answer) hints(part string) answer {
	a.t.Helper()
	if !strings.Contains(a.Hint(), part) {
		a.t.Errorf("the hint %q lacks %q", a.Hint(), part)
	}
	return a
}

// refused checks for Bob's error envelope, and for a hint.
func (a answer) refused(status int, code string) answer {
	a.t.Helper()
	a.is(status).has("type", code, "errorCode", code, "status", strconv.Itoa(status))
	if a.Hint() == "" {
		a.t.Errorf("%s came without a hint", a.Body)
	}
	return a
}

// invalid checks for a validation error whose first issue is at a path.
func (a answer) invalid(context, path string) answer {
	a.t.Helper()
	return a.refused(400, "ERR_VALIDATION_001").has("details.context", context, "details.issues[0].path", path)
}

// fresh checks for a 201 that is no replay.
func (a answer) fresh() answer {
	a.t.Helper()
	return a.is(201).header("X-Idempotent-Replayed", "")
}

func (a answer) replays(first answer) answer {
	a.t.Helper()
	if a.is(first.Status).header("X-Idempotent-Replayed", "true"); string(a.Body) != string(first.Body) {
		a.t.Errorf("got %s, want the first answer: %s", a.Body, first.Body)
	}
	return a
}
