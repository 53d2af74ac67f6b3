package c2c

import (
	"maps"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

func merchants(list string) string { return "c2c:\n  merchants: [" + list + "]" }

func (s *service) mustLoad(t *testing.T, list string) {
	t.Helper()
	if err := s.loadFile(merchants(list)); err != nil {
		t.Fatal(err)
	}
}

func TestBadFixturesAreRefusedWhole(t *testing.T) {
	const shop = "name: shop, keys: [{key: k}], "
	order := func(more string) string { return "{" + validFields + ", " + more + "}" }
	for merchant, want := range map[string]string{
		"keys: [{key: k}]":                                   "name: is required",
		"name: shop":                                         "keys: is required",
		"name: good, keys: [{key: k}]":                       `name: the merchant "good" is listed twice`,
		"name: shop, keys: [{key: a b}]":                     "keys[0].key: is required, in ASCII",
		"name: shop, keys: [{key: k, signingSecrte: s}]":     `keys[0].signingSecrte: the field "signingSecrte" is unknown; did you mean "signingSecret"?`,
		"name: shop, keys: [{key: k}, {key: k}]":             `keys[1].key: already belongs to the merchant "shop"`,
		"name: shop, keys: [{key: mk_live_signed}]":          `keys[0].key: already belongs to the merchant "demo"`,
		shop + "minAmount: '1,50'":                           `minAmount: "1,50" is not an amount`,
		shop + "minAmount: 0":                                "minAmount: 0 must be greater than zero",
		shop + "maxAmount: 1e999999999":                      "maxAmount: 1e999999999 must have at most 30 digits",
		shop + "minAmount: 5, maxAmount: 4":                  "maxAmount: is below the minAmount of 5",
		shop + "currencies: []":                              "currencies: must list names",
		shop + "generate: -1":                                "generate: must be a count",
		shop + "orders: [{orderType: Depost}]":               `orders[0].orderType: "Depost" is unknown; did you mean "Deposit"?`,
		shop + "orders: [{orderType: deposit}]":              "orders[0].amount: is required",
		shop + "orders: [" + order("status: Canceled") + "]": `orders[0].status: "Canceled" is unknown; did you mean "Cancelled"?`,
		shop + "orders: [" + order("apiKey: x") + "]":        "orders[0].apiKey: is not one of this merchant's keys",
		shop + "orders: [" + order("legacy: true") + "]":     "orders[0].idempotencyKey: is required beside legacy",

		shop + "orders: [" + order("idempotencyKey: "+strings.Repeat("k", 101)) + "]":  "orders[0].idempotencyKey: must have at most 100",
		shop + "orders: [&o " + order("status: Completed") + ", *o]":                   "orders[1].merchantOrderRef: is held by an order listed above",
		shop + "orders: [&o " + order("status: Failed, idempotencyKey: old") + ", *o]": "orders[1].idempotencyKey: belongs to an order listed above",
	} {
		s := newService(t, 9)
		err := s.loadFile(merchants("{name: good, keys: [{key: good}], generate: 1}, {" + merchant + "}"))
		if want = "f.yaml:2: c2c.merchants[1]." + want; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", merchant, err, want)
		}
		if s.Identify("good") != nil || len(s.env.Ledger.All()) > 0 {
			t.Errorf("%s: the merchant before it was loaded", merchant)
		}
	}
}

func TestLoadingTwice(t *testing.T) {
	for orders, want := range map[string]string{
		"orders: [{" + validFields + "}]":                                    "merchantOrderRef: is held by an order in the sandbox",
		"orders: [{" + validFields + ", status: Failed, idempotencyKey: a}]": "idempotencyKey: belongs to an order in the sandbox",
	} {
		s, shop := newService(t, 9), "{name: shop, keys: [{key: k}], generate: 2, "+orders+"}"
		s.mustLoad(t, shop)
		if err := s.loadFile(merchants(shop)); err == nil || !strings.Contains(err.Error(), want) || len(s.env.Ledger.All()) != 3 {
			t.Errorf("got %v and %d orders, want %s and 3", err, len(s.env.Ledger.All()), want)
		}
	}
}

func TestReplacingAMerchantKeepsItsOrders(t *testing.T) {
	s, raw := newService(t, 9), fixtures.New(1).C2CDeposit().JSON()
	first := s.create(anyKey, "a", raw)

	s.mustLoad(t, "{name: other, keys: [{key: mk_live_sandbox}]}, {name: demo, keys: [{key: new}]}")
	if s.Identify(signedKey) != nil || s.Identify(anyKey).Account != "other" {
		t.Error("demo still has its old keys")
	}
	if got := s.create("new", "a", raw); got.Status != http.StatusConflict {
		t.Errorf("demo's reference is no longer held: %s", got.Body)
	}
	if got := s.create(anyKey, "a", raw); got.Outcome != provider.Created {
		t.Errorf("the key's new merchant got %s", got.Body)
	}

	s.mustLoad(t, "{name: other, keys: [{key: o}]}, {name: demo, keys: [{key: mk_live_sandbox}]}")
	if got := s.create(anyKey, "a", raw); got.Payment != first.Payment {
		t.Errorf("the key came back without its order: %s", got.Body)
	}
}

func TestListedOrderKeepsWhatWasTyped(t *testing.T) {
	s := newService(t, 9)
	s.mustLoad(t, `{name: shop, keys: [{key: a}, {key: b}], orders: [{orderType: WITHDRAWAL, amount: 0.10000000000000001,
	  walletType: Pix, currency: BRL, merchantOrderRef: 007, customerAccountNumber: 03001234567, customerAccountName: Zoë,
	  metadata: {n: 1.50}, status: processing, stage: Review, apiKey: b, idempotencyKey: old}]}`)
	got := s.create("b", "old", []byte(`{"orderType":"Withdrawal","amount":0.10000000000000001,"walletType":"Pix","currency":"BRL",
	  "merchantOrderRef":"007","customerAccountNumber":"03001234567","customerAccountName":"Zoë","signature":"s"}`))
	for _, want := range []string{`"status":"Processing","stage":"Review"`, `"metadata":{"n":1.50}`} {
		if got.Outcome != provider.Replayed || !strings.Contains(string(got.Body), want) {
			t.Errorf("got %s %s, want a replay with %s", got.Body, got.Hint, want)
		}
	}
}

func TestGeneratedOrdersFitTheMerchantAndRepeat(t *testing.T) {
	generate := func() (views []control.Payment) {
		s := newService(t, 99)
		s.mustLoad(t, "{name: shop, keys: [{key: k}], minAmount: 1000, maxAmount: 1999, currencies: [PKR], generate: 40}")
		for _, payment := range s.env.Ledger.All() {
			view := payment.View()
			view.CreatedAt, view.History[0].At = instant(0), instant(0)
			views = append(views, view)
		}
		return views
	}
	views, methods := generate(), map[string]bool{}
	for _, view := range views {
		methods[view.Method] = true
		if whole := numberValue(view.Amount).decimal().IntPart(); whole < 1000 || whole > 1999 || view.Currency != "PKR" || view.Origin != control.FromFixtures {
			t.Errorf("generated %+v", view)
		}
	}
	if len(views) != 40 || len(methods) != 2 || !reflect.DeepEqual(views, generate()) {
		t.Errorf("got %d orders of the types %v; want 40 of both, the same each time", len(views), methods)
	}
}

func TestVariables(t *testing.T) {
	for keys, want := range map[string]map[string]string{
		"{key: a, signingSecret: s}, {key: b, disabled: true}, {key: c}": {"C2C_API_KEY": "c.ns", "C2C_SIGNING_SECRET": "s"},
		"{key: a, signingSecret: s}, {key: b, signingSecret: t}":         {"C2C_API_KEY": "a.ns", "C2C_SIGNING_SECRET": "s"},
		"{key: a}":                 {"C2C_API_KEY": "a.ns", "C2C_SIGNING_SECRET": "unverified"},
		"{key: a, disabled: true}": {},
	} {
		s := newService(t, 9)
		s.env.Suffix = ".ns"
		s.mustLoad(t, "{name: demo, keys: ["+keys+"]}")
		if got := s.Variables(); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", keys, got, want)
		}
	}
}
