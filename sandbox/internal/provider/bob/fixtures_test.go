package bob_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

func TestListedPayments(t *testing.T) {
	c, _ := subscribed(t, "v2", 200, `payments: [
		{id: corder0007, request: {customer: {name: Ana, document: "01234567890", documentType: CPF}, payment: {amountCents: 1990, product: Curso}}},
		{id: corder0008, status: Waiting Payment, request: {payment: {amountCents: 500}}},
		{id: corder0009, status: refunded, live: true, request: {paymentMethod: credit_card}}]`)
	c.read("corder0007").has("data.status", "paid", "data.paidAt", c.in(0), "data.amountCents", "1990",
		"data.product", "Curso", "data.customer.name", "Ana", "data.customer.document", "01234567890")
	c.live().read("corder0009").has("data.status", "refunded", "data.paymentMethod", "credit_card")
	c.Advance(time.Minute) // no amount settles a pre-loaded payment
	c.wantListed(transactionsPath, "status=waiting_payment", "corder0008")
	c.pay("corder0008").is(200)
	c.wantEvents("corder0007")
	c.wantEvents("corder0008", "paid")
	if got := c.lastPayment().Origin; got != control.FromFixtures {
		t.Errorf("the origin is %s", got)
	}
}

func TestGeneratedPaymentsFollowTheSeed(t *testing.T) {
	t.Parallel()
	generate := func(seed int64) (made []string) {
		c := startClient(t, func(config *server.Config) { config.Seed = &seed })
		c.configure("payments: [{count: 30}, {count: 0}, {count: 20, status: expired, request: {payment: {product: Livro}}}]")
		c.get(transactionsPath+"?status=expired").has("meta.total", "20", "data[0].product", "Livro")
		c.get(customersPath).has("meta.total", "50")
		for _, payment := range c.Payments() {
			made = append(made, payment.ID+payment.Amount+payment.Reference)
		}
		return made
	}
	if first := generate(1); len(first) != 50 || !slices.Equal(first, generate(1)) || slices.Equal(first, generate(2)) {
		t.Errorf("seed 1 gave %v, which must be 50 payments, repeat, and differ from seed 2's", first)
	}
}

func TestReloadingReplacesSettingsAndKeepsState(t *testing.T) {
	c := newClient(t)
	first := c.create("k").fresh()
	c.Load(`{version: 1, bob: {projects: [{name: shop, keys: [{key: sk_test_sandbox}]}, {name: demo, keys: [{key: sk_test_new}]}]}}`)
	c.as("sk_test_new").create("k").replays(first)
	c.as("sk_test_new").create("", byCrypto).is(422)
	c.live().get(storePath).is(401)
	c.wantListed(transactionsPath, "")
}

// shopFile has a good project, and then one whose last line, the ninth, is given.
func shopFile(line string) string {
	return `version: 1
bob:
  projects:
    - name: good
      keys: [{key: sk_test_good}]
      payments: [{id: cgood01}]
    - name: shop
      keys: [{key: sk_test_shop}]
      ` + line + "\n"
}

func TestBadFixturesNameTheFileLineAndField(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"pixDeduplicaton: true":                                 "pixDeduplication",
		"methods: [pix, credit-crad]":                           "credit_card",
		"methods: [boleto]":                                     "methods[0]",
		"maxAmountCents: 0":                                     "maxAmountCents",
		"maxAmountCents: 19.99":                                 "maxAmountCents",
		"feeCents: -1":                                          "feeCents",
		"pixExpirationMinutes: 4":                               "from 5 to 1440",
		"pixExpirationMinutes: 1441":                            "from 5 to 1440",
		"rateLimits: {create: {window: 1m}}":                    "create.limit",
		"rateLimits: {create: {limit: 1, window: 5ms}}":         "create.window",
		"webhooks: [{url: localhost:3000}]":                     "webhooks[0].url",
		"webhooks: [null]":                                      "webhooks[0]",
		"webhooks: [{url: 'http://127.0.0.1', version: v3}]":    "webhooks[0].version",
		"blockedCustomers: [{document: 123}]":                   "blockedCustomers[0].document",
		"blockedCustomers: [{document: 12345678900, for: -1h}]": "blockedCustomers[0].for",
		"payments: [{count: -1}]":                               "payments[0].count",
		"payments: [{count: 2, id: c123456}]":                   "payments[0].id",
		"payments: [{id: order-7}]":                             "payments[0].id",
		"payments: [{status: payed}]":                           "paid",
		"payments: [{request: {payment: {amountCents: 0}}}]":    "payment.amountCents",
		"payments: [{request: {customer: {emial: a@b.com}}}]":   "email",
		"payments: [{request: {paymentMethod: boleto}}]":        "boleto",
	} {
		_, err := accounts.Parse("shop.yaml", []byte(shopFile(line)), apis.All())
		if err == nil || !strings.Contains(err.Error(), "shop.yaml:9") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want shop.yaml:9 and %q", line, err, want)
		}
	}
}

func TestFixturesAreAllOrNothing(t *testing.T) {
	c := newClient(t, "payments: [{id: ctaken01}]")
	withKeys := func(keys string) string {
		return strings.Replace(shopFile(""), "[{key: sk_test_shop}]", keys, 1)
	}
	for file, want := range map[string]string{
		shopFile("pixExpirationMinutes: 0"):                  "line 9",
		shopFile("payments: [{id: ctaken01}]"):               "another payment",
		shopFile("payments: [{id: cgood01}]"):                "another payment",
		shopFile("payments: [{count: 2000000}]"):             "--max-payments",
		withKeys("[]"):                                       "keys: is required",
		withKeys("[{key: pk_shop}]"):                         "must start with sk_test_",
		withKeys("[{key: sk_test_a b}]"):                     "without spaces",
		withKeys("[{key: sk_test_other}]"):                   `project "other"`,
		withKeys("[{key: sk_test_good}]"):                    `project "good"`,
		strings.Replace(shopFile(""), ": shop", ": good", 1): "twice",
	} {
		if err := c.Control.LoadFixtures(t.Context(), []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for\n%s", err, want, file)
		}
		c.as("sk_test_good").get(storePath).is(401)
		c.WantPayments(1)
	}
	c.Load(shopFile(""))
	c.as("sk_test_good").read("cgood01").is(200)
}

func TestFixturesAsPeopleTypeThem(t *testing.T) {
	c := newClient(t)
	typed := shopFile(`Methods: [PIX, Credit Card]

      max_amount_cents: 5000
      payments: [{id: " cshop01 ", status: PAID, request: {paymentMethod: PIX, customer: {documentType: cpf, document: 01234567890}}}]`)
	c.Load("\xef\xbb\xbf" + strings.ReplaceAll(typed, "\n", "\r\n"))
	shop := c.as("sk_test_shop")
	shop.get(storePath).has("data.maxTransactionAmountCents", "5000")
	shop.read("cshop01").has("data.customer.document", "01234567890")
	shop.tokenize("k").is(201)
}

func TestAPreloadedDocumentBringsItsType(t *testing.T) {
	c := newClient(t, "payments: [{count: 20, request: {customer: {document: 12ABC34501DE35}}}]")
	c.get(customersPath).has("meta.total", "1", "data[0].document", "12ABC34501DE35")
}
