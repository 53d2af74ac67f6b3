package accounts_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func storedFile(tb testing.TB) string {
	tb.Helper()
	stored, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	return string(stored)
}

func TestAStoredVersion1FileOpensWhole(t *testing.T) {
	t.Parallel()
	file, err := accounts.Load("testdata/v1.yaml", apis.All())
	if err != nil {
		t.Fatal(err)
	}
	s := harness.Start(t, func(config *server.Config) { config.Fixtures = []accounts.File{file} })
	s.WantPayments(7)
	shows := func(reply harness.Reply, want ...string) {
		t.Helper()
		for _, part := range want {
			if !strings.Contains(string(reply.Body), part) {
				t.Errorf("no %s in %s", part, reply.Body)
			}
		}
	}

	bob := func(key string, call harness.Call) harness.Call { return call.With("Authorization", "Bearer "+key) }
	charge := func(change func(*fixtures.BobTransaction)) harness.Call {
		return bob("sk_test_shop", harness.Bob("", fixtures.New(1).BobTransaction(change).JSON()))
	}
	shows(s.Do(bob("sk_live_shop", harness.BobGet("/api/v1/transactions")), 200),
		`"id":"cm0shop000000000000000001"`, `"status":"refunded"`, `"paymentMethod":"credit_card"`,
		`"amountCents":1999`, `"product":"Café"`, `"quantity":2`, `"customerName":"João Araújo"`)
	shows(s.Do(bob("sk_test_shop", harness.BobGet("/api/v1/customers")), 200),
		`"zipCode":"05422000"`, `"name":"Caio Lima"`, `"blockedReason":"chargeback"`)
	s.Do(bob("sk_test_revoked", harness.BobGet("/api/v1/transactions")), 401)
	s.Do(charge(func(c *fixtures.BobTransaction) { c.Payment.AmountCents = 500000 }), 201)
	for name, change := range map[string]func(*fixtures.BobTransaction){
		"over the cap":    func(c *fixtures.BobTransaction) { c.Payment.AmountCents = 500001 },
		"method left out": func(c *fixtures.BobTransaction) { c.PaymentMethod = "crypto" },
	} {
		if reply := s.Send(t.Context(), charge(change)); reply.Status/100 != 4 {
			t.Errorf("%s: got %d %s", name, reply.Status, reply.Body)
		}
	}

	order := func(apiKey, key string, change func(*fixtures.C2COrder)) harness.Call {
		return harness.C2C(key, fixtures.New(1).C2CDeposit(change).JSON()).With("C2C-API-Key", apiKey)
	}
	signed := func(o *fixtures.C2COrder) { o.SigningSecret = "shop_secret" }
	shows(s.Do(order("mk_live_shop_signed", "OLD-1", signed), 200),
		`"status":"Processing","stage":"Review","orderType":"Withdrawal","amount":250.75,"walletType":"BankTransfer","currency":"BRL",`+
			`"merchantOrderRef":"INV-1","customerAccountNumber":"03001234567","customerAccountName":"Ana Conceição","metadata":{"cart":7}`)
	s.Do(order("mk_live_shop_signed", "a", func(*fixtures.C2COrder) {}), 401)
	s.Do(order("mk_live_revoked", "a", signed), 403)
	s.Do(order("mk_live_shop", "a", func(o *fixtures.C2COrder) { o.Amount = "9.99" }), 422)
	s.Do(order("mk_live_shop", "a", func(o *fixtures.C2COrder) { o.Amount = "5000.51" }), 422)
	s.Do(order("mk_live_shop", "a", func(o *fixtures.C2COrder) { o.Currency = "USD" }), 400)
	s.Do(order("mk_live_shop", "a", func(o *fixtures.C2COrder) { o.WalletType = "Cash" }), 400)
	s.Do(order("mk_live_shop", "a", func(o *fixtures.C2COrder) { o.Amount = "5000.50" }), 200)
}

func TestWhatPeopleTypeReadsTheSame(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	s.Load("\ufeffVersion: 1.0\r\n\r\n" + `BOB:
  Projects:
  - Name: ' shop '
    Keys: [{Key: ' sk_test_shop '}]
    Methods: [PIX, Credit Card]
    blocked_customers: [{document: 012.345.678-90, for: 30 days}]
    Payments: [{Count: 02, Status: PAID, Request: {Payment: {amount_cents: 01999, Product: 2026-01-02}}}]
C2C:
  Merchants:
  - Name: shop
    Keys: [{Key: mk_live_shop, Disabled: No}]
    Orders:
    - {order_type: DEPOSIT, Amount: 010.50, Wallet Type: Pix, Currency: ' BRL ', merchant-order-ref: 007, Status: completed}
---
`)
	var got []string
	for _, payment := range s.Payments() {
		got = append(got, fmt.Sprintln(payment.Account, payment.Status, payment.Amount, payment.Currency, payment.Reference))
	}
	const charge = "shop paid 19.99 BRL 2026-01-02\n"
	if want := []string{charge, charge, "shop Completed 10.5 BRL 007\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABadFileIsRefusedWhole(t *testing.T) {
	t.Parallel()
	const good = "version: 1\nbob: {projects: [{name: shop, keys: [{key: sk_test_shop}], payments: [{count: 1}]}]}\n"
	const merchant = good + "c2c:\n  merchants:\n    - name: shop\n      "
	s := harness.Start(t, func(config *server.Config) { config.Limits.Payments = 10 })
	for source, want := range map[string]string{
		"\n":                     "the fixtures are empty",
		"novelty: 1\nversion: 2": "line 2: version: this paysandbox reads version 1, not 2",
		good + "c2v: {}":         `line 3: c2v: the field "c2v" is unknown; did you mean "c2c"?`,
		good + "Bob: {}":         "line 3: Bob: is given twice",
		good + "c2c: [shop]":     "line 3: c2c: must be a set of fields",

		merchant + "kyes: []":                                                   `line 6: c2c.merchants[0].kyes: the field "kyes" is unknown; did you mean "keys"?`,
		merchant + "keys: [{key: mk_live_sandbox}]":                             `line 6: c2c.merchants[0].keys[0].key: already belongs to the merchant "demo"`,
		merchant + "keys: [{key: k}]\n      maxAmount: 5.000":                   "line 7: c2c.merchants[0].maxAmount: 5.000 can be read in two ways",
		merchant + "keys: [{key: k}]\n      generate: 10":                       "pass the limit of 10 payments",
		merchant + "keys: " + strings.Repeat("[", 70) + strings.Repeat("]", 70): "passes the limit of 64 levels",
	} {
		if err := s.Control.LoadFixtures(t.Context(), []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q\n got %v\nwant %s", source, err, want)
		}
		s.WantPayments(0)
		s.Do(harness.BobGet("/api/v1/transactions").With("Authorization", "Bearer sk_test_shop"), 401)
	}
}

func TestLoadRefusesAFileOverTheLimit(t *testing.T) {
	t.Parallel()
	huge, err := os.CreateTemp(t.TempDir(), "*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	defer huge.Close()
	if err := huge.Truncate(2 * document.MaxBytes); err != nil {
		t.Fatal(err)
	}
	if _, err := accounts.Load(huge.Name(), apis.All()); err == nil || err.Error() != huge.Name()+": is larger than the limit of 16 MiB" {
		t.Errorf("got %v", err)
	}
}

// FuzzParse holds any file to this: it is refused in one printable line that names it, or a namespace
// takes all of its payments or none, and can show them.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		storedFile(f), string(fixtures.Default()),
		`{"bob":{"projects":[{"name":"a","keys":[{"key":"sk_live_a"}],"payments":[{"count":3,"status":"waiting_payment","live":true}]}]}}`,
		"c2c: {merchants: [&m {name: a, keys: [{key: k}], minAmount: 1e-30, generate: 2}, {<<: *m, name: b}]}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, err := accounts.Parse("f.yaml", []byte(source), apis.All())
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yaml:") || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("got the error %q", err)
			}
			return
		}
		s := harness.Start(t, func(config *server.Config) { config.Limits.Payments = 50 })
		in, err := s.Namespaces.Get(namespace.Default)
		s.Check(err)
		if err := in.LoadFixtures(file); err != nil && len(in.Ledger.All()) > 0 {
			t.Errorf("payments were loaded in spite of: %v", err)
		}
		for _, payment := range in.Ledger.All() {
			if view := payment.View(); view.ID == "" || view.Amount == "" || view.Status == "" {
				t.Errorf("got the payment %+v", view)
			}
		}
	})
}
