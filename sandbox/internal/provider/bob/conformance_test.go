package bob_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// lacking holds the only exceptions to Bob's spec: the statuses that Bob's pages promise and the spec
// leaves out. They must still have the spec's error envelope. See Contradictions in docs/bob.md.
var lacking = map[string][]int{
	"POST /api/v1/transactions/":                   {409, 422, 429},
	"GET /api/v1/transactions/":                    {400},
	"GET /api/v1/transactions/{id}":                {400},
	"GET /api/v1/checkout-sessions/{token}/status": {400},
	"GET /api/v1/customers/":                       {401},
	"GET /api/v1/customers/{id}":                   {401},
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// operation is one of the spec's, with the statuses that a test has seen it answer.
type operation struct {
	routers.Route
	seen map[int]bool
}

func (o *operation) String() string { return o.Method + " " + o.Path }

type spec []*operation

func loadSpec(t *testing.T) (operations spec) {
	t.Helper()
	path := os.Getenv("BOB_OPENAPI_SPEC")
	if path == "" {
		need.Skip(t, "set BOB_OPENAPI_SPEC to the path of Bob's OpenAPI file")
	}
	loaded, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		t.Fatal(err)
	}
	envelope := loaded.Paths.Value("/api/v1/store/").Get.Responses.Status(500).Value
	for path, item := range loaded.Paths.Map() {
		for method, described := range item.Operations() {
			o := &operation{routers.Route{Spec: loaded, Path: path, PathItem: item, Method: method, Operation: described}, map[int]bool{}}
			for _, status := range lacking[o.String()] {
				if described.Responses.Status(status) != nil {
					t.Errorf("%s has a %d now, and needs no exception", o, status)
				}
				described.AddResponse(status, envelope)
			}
			operations = append(operations, o)
		}
	}
	return operations
}

// validate checks a reply against the operation that its call names.
func (s spec) validate(t *testing.T, call harness.Call, reply harness.Reply) error {
	path, _, _ := strings.Cut(call.Path, "?")
	i := slices.IndexFunc(s, func(o *operation) bool {
		pattern := "^" + pathParameter.ReplaceAllString(strings.TrimSuffix(o.Path, "/"), "[^/]+") + "/?$"
		return o.Method == call.Method && regexp.MustCompile(pattern).MatchString(path)
	})
	if i < 0 {
		return fmt.Errorf("the spec has no %s %s", call.Method, path)
	}
	s[i].seen[reply.Status] = true
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: &http.Request{Method: call.Method}, Route: &s[i].Route},
		Status:                 reply.Status, Header: reply.Header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}
	return openapi3filter.ValidateResponse(t.Context(), input.SetBodyBytes(reply.Body))
}

// conforming returns a client whose every answer is checked against the spec.
func conforming(t *testing.T) (client, spec) {
	t.Helper()
	operations, c := loadSpec(t), newClient(t)
	c.watch = func(call harness.Call, reply harness.Reply) {
		if err := operations.validate(t, call, reply); err != nil {
			t.Errorf("%s %.200s answered %d: %.600s", call.Method, call.Path, reply.Status, err)
		}
	}
	return c, operations
}

func TestRoutesAreTheSpecs(t *testing.T) {
	t.Parallel()
	var want, got []string
	for _, o := range loadSpec(t) {
		want = append(want, pathParameter.ReplaceAllString(strings.TrimSuffix(o.String(), "/"), "{id}"))
	}
	for _, route := range bob.API().Routes {
		if !strings.HasPrefix(route.Path, "/_sandbox/") {
			got = append(got, route.Method+" "+route.Path)
		}
	}
	if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnswersConformToTheSpec(t *testing.T) {
	c, operations := conforming(t)
	exerciseSuccesses(c)
	exerciseRefusals(c)
	for _, o := range operations {
		c.send(o.call(c.as("sk_test_nobody"), nil))
		for code := range o.Operation.Responses.Map() {
			// Some errors, such as a 500 or a missing project, come only from a fault rule.
			if status, _ := strconv.Atoi(code); status >= 400 {
				call := o.call(c, nil)
				c.Arm(fmt.Sprintf("{match: {path: %s}, at: on-arrival, do: gateway-error, status: %d, retryAfter: 1s}", call.Path, status))
				c.send(call).is(status)
			} else if !o.seen[status] {
				t.Errorf("%s never answered %d", o, status)
			}
		}
	}
}

func exerciseSuccesses(c client) {
	c.configure(`blockedCustomers: [{document: "11122233344", reason: chargeback, for: 1h}]`, "maxAmountCents: 100000", "payments: [{count: 5}]")
	c.Arm("{at: in-flight, do: bob.unpersisted}")
	c.create("").is(202)
	c.Advance(time.Minute)
	for _, moves := range []string{"", "processing", "paid", "paid refunded", "expired", "cancelled", "failed"} {
		before := len(c.Payments())
		for _, kind := range []set{bruno, {"customer.address.complement": "ap 1"}, byCrypto, c.card(1990, ""), c.card(1990, control.Card3DS)} {
			c.charge(kind)
		}
		sessions := []answer{c.checkout().is(201), c.checkout(set{"customer.document": "55566677788", "webhookVersion": "v2"}).is(201)}
		for _, payment := range c.Payments()[before:] {
			for move := range strings.FieldsSeq(moves) {
				c.move(payment.ID, move)
			}
			c.get(customersPath + "/" + c.customerOf(payment.ID)).is(200)
		}
		for _, session := range sessions {
			c.sessionStatus(session).is(200)
		}
	}
	c.pay(c.charge()).is(200)
	for _, path := range []string{transactionsPath + "?limit=100", transactionsPath + "?page=99", customersPath + "?limit=100", storePath} {
		c.get(path).is(200)
		c.other().get(path).is(200)
	}
}

func exerciseRefusals(c client) {
	c.configure(`blockedCustomers: [{document: "98765432100"}]`, "rateLimits: {create: {limit: 1}, checkoutStatus: {limit: 1}}")
	finish := c.hold(c.createCall("k"))
	c.create("k").is(409)
	id := finish().id()
	c.create("k").is(201)
	c.create("k", amount(5)).is(422)
	c.create("").is(429)
	c.create("", bruno).is(403)
	c.checkout(set{"customer.document": "98765432100"}).is(403)
	c.other().checkout(set{"paymentMethods": []string{"crypto"}}).is(422)
	session := c.checkout()
	c.sessionStatus(session).is(200)
	c.sessionStatus(session).is(429)
	c.other().tokenize("k").is(422)
	c.other().read(id).is(404)
	c.live().pay(id).is(403)
	c.pay(id).is(200)
	c.pay(id).is(400)
	c.configure("sandboxMode: false")
}

func TestConformanceCanFail(t *testing.T) {
	c, operations := conforming(t)
	good := c.get(storePath).Reply
	for name, spoil := range map[string]func(*harness.Reply){
		"an unlisted status": func(r *harness.Reply) { r.Status = 418 },
		"an extra member":    func(r *harness.Reply) { r.Body = edited(string(r.Body), set{"data.name": "demo"}) },
		"a missing member":   func(r *harness.Reply) { r.Body = edited(string(r.Body), set{"data.id": nil}) },
		"another media type": func(r *harness.Reply) { r.Header = http.Header{"Content-Type": {"application/problem+json"}} },
	} {
		bad := good
		if spoil(&bad); operations.validate(t, c.getCall(storePath), bad) == nil {
			t.Errorf("%s passed", name)
		}
	}
}
