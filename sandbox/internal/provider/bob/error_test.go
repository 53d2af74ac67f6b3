package bob_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestBOB_ERR_1(t *testing.T) {
	newClient(t).get(transactionsPath+"/c123456?x=1").refused(404, "ERR_TRANSACTION_001").
		has("instance", transactionsPath+"/c123456").matches("title", ".").matches("detail", ".").
		header("Content-Type", "application/json; charset=utf-8")
}

func TestBOB_ERR_2(t *testing.T) {
	newClient(t).create("", set{"originDomain": nil, "paymentMethod": 1}).has("title", "Erro de Validação").holds(`"details":{"context":"body","issues":[` +
		`{"path":"originDomain","message":"is required"},{"path":"paymentMethod","message":"must be a string, not a number"}]}`)
}

func TestBOB_ERR_3(t *testing.T) {
	c := newClient(t)
	c.create("", set{"customer.address.state": "SPX"}).invalid("body", "customer.address.state")
	c.checkout(set{"items": []set{{"name": "Caneca"}}}).invalid("body", "items.0.quantity")
	c.get(transactionsPath+"?limit=0").invalid("querystring", "limit")
	c.read("42").invalid("params", "id")
	c.create(strings.Repeat("k", 257)).invalid("headers", "idempotency-key")
}

func TestBOB_ERR_4_Bodies(t *testing.T) {
	c := newClient(t)
	first := c.create("bound").fresh()
	deep := strings.Repeat("[", 100_000)
	bodies := []string{"", " ", "null", "[]", `"text"`, "{}", pixOrder + "x", pixOrder[:40], "\xef\xbb\xbf" + pixOrder, "amountCents=1990", `{"a":` + deep}
	for _, cents := range []string{"19.9", `"1990"`, "null", "-1", "1e999", "9999999999999999999999", "0x10", "NaN"} {
		bodies = append(bodies, strings.Replace(pixOrder, "1990", cents, 1))
	}
	for _, body := range bodies {
		for _, call := range []harness.Call{
			c.postCall(transactionsPath, "bound", []byte(body)), c.postCall(transactionsPath, "free", []byte(body)),
			c.postCall(sessionsPath, "", []byte(body)), c.postCall(tokenizationsPath, "free", []byte(body)),
		} {
			c.send(call).refused(400, "ERR_VALIDATION_001")
		}
	}
	c.create("", set{"customer.phone": json.RawMessage("null")}).invalid("body", "customer.phone")
	c.WantPayments(1)
	c.create("bound").replays(first)
	c.create("free").fresh()
}

func TestBOB_ERR_4_Queries(t *testing.T) {
	c := newClient(t)
	for _, query := range []string{
		"page=0", "page=1.5", "page=NaN", "page=1e99", "limit=ten", "limit=", "limit=1&limit=2", "search=", "search=%zz",
		"dateFrom=2026-02-30", "dateFrom=31/08/2026", "dateTo=2026-08-31T12:00:00", "dateTo=2026-08-31T12:00:00+03:00",
	} {
		c.get(transactionsPath+"?"+query).refused(400, "ERR_VALIDATION_001")
		c.get(customersPath+"?"+query).refused(400, "ERR_VALIDATION_001")
	}
}

func TestBOB_ERR_5(t *testing.T) {
	c := newClient(t, "sandboxMode: true")
	c.as("sk_test_nobody").create("").refused(401, "ERR_AUTH_009")
	c.live().create("").refused(403, "ERR_AUTHZ_001")
}

func TestBOB_ERR_6(t *testing.T) {
	c := newClient(t)
	c.read("c123456").refused(404, "ERR_TRANSACTION_001")
	c.pay("c123456").refused(404, "ERR_TRANSACTION_001")
}

func TestBOB_ERR_7(t *testing.T) {
	other := newClient(t).other()
	other.create("", byCrypto).refused(422, "ERR_INTEGRATION_006").has("title", "Método não disponível")
	other.tokenize("k").refused(422, "ERR_INTEGRATION_006")
}

func TestBOB_ERR_8(t *testing.T) {
	newClient(t).get(customersPath+"/c123456").refused(404, "ERR_CUSTOMER_001")
}

func TestBOB_ERR_9(t *testing.T) {
	c := newClient(t)
	for _, status := range []string{"paid", "processing", "expired"} {
		id := c.charge()
		c.move(id, status)
		c.pay(id).refused(400, "ERR_TRANSACTION_002")
		c.wantStatus(id, status)
	}
}

func TestBOB_ERR_10(t *testing.T) {
	c := newClient(t)
	c.pay(c.live().charge()).refused(400, "ERR_SANDBOX_002")
}

func TestBOB_ERR_11(t *testing.T) {
	c := newClient(t, "pixDeduplication: true", "rateLimits: {create: {limit: 2}}", `blockedCustomers: [{document: "98765432100"}]`)
	c.move(c.charge(), "processing")
	c.create("").refused(409, "ERR_TRANSACTION_010").has("title", "Transação Duplicada")
	c.create("").refused(429, "ERR_RATE_LIMIT_001").has("title", "Rate Limit Excedido")
	c.create("", bruno).refused(403, "FRAUD_DETECTED")
}

func TestBOB_ERR_12(t *testing.T) {
	c := newClient(t)
	c.Arm("{at: in-flight, do: provider-error, status: 503}")
	c.create("").refused(503, "ERR_ALL_GATEWAYS_FAILED").has("details", "")
}

func TestBOB_ERR_13(t *testing.T) {
	c := newClient(t)
	c.Arm("{at: in-flight, do: provider-error, status: 503, retryAfter: 29500ms}")
	c.create("").is(503).holds(`"details":{"retryAfterSeconds":30}`).header("Retry-After", "30")
}

func TestBOB_ERR_14(t *testing.T) {
	c := newClient(t, "maxAmountCents: 2000")
	finish := c.hold(c.createCall("k"))
	c.create("k").refused(409, "ERR_IDEMPOTENCY_001").has("details", "")
	finish()
	c.create("k", amount(5)).refused(422, "ERR_IDEMPOTENCY_002").has("details", "")
	c.create("", amount(2001)).refused(422, "ERR_AMOUNT_LIMIT").has("details", "")
	c.create("", set{"paymentMethod": "credit_card", "card.token": "btk_x"}).refused(422, "ERR_CARD_TOKEN").has("details", "")
	c.get("/api/v1/stores").refused(404, "ERR_NOT_FOUND").has("details", "").hints(storePath)
	c.get(sessionsPath+"/cs_unknown/status").refused(404, "ERR_NOT_FOUND")
	c.Arm("{at: in-flight, do: provider-error}")
	c.create("").refused(500, "ERR_INTERNAL").has("details", "")
}

func TestBOB_ERR_15(t *testing.T) {
	c := newClient(t, "sandboxMode: true", `blockedCustomers: [{document: "98765432100"}]`)
	for _, key := range []string{"", "sk_test_nobody", "sk_test_revoked"} {
		c.as(key).create("").refused(401, "ERR_AUTH_009")
	}
	c.live().create("").refused(403, "ERR_AUTHZ_001")
	c.create("", bruno).refused(403, "FRAUD_DETECTED")
	c.create("", set{"originDomain": "anywhere.example.net"}).is(201)
}

func TestBOB_LIMIT_1(t *testing.T) {
	c := newClient(t, "rateLimits: {create: {limit: 1, window: 10s}}")
	c.charge()
	c.Advance(2500 * time.Millisecond)
	c.create("k").is(429).header("Retry-After", "8")
	c.Advance(8 * time.Second)
	c.create("k").fresh()
}

func TestBOB_LIMIT_2(t *testing.T) {
	c := newClient(t, "rateLimits: {create: {limit: 2}}")
	reset := strconv.FormatInt((c.now().UnixMilli()+60_999)/1000, 10)
	for i, status := range []int{201, 201, 429} {
		c.create("").is(status).header("X-RateLimit-Limit", "2").header("X-RateLimit-Remaining", strconv.Itoa(max(0, 1-i))).header("X-RateLimit-Reset", reset)
	}
	c.create("", bruno).is(201).header("X-RateLimit-Remaining", "1")
	c.other().create("").is(201)
}

func TestBOB_LIMIT_3(t *testing.T) {
	c := newClient(t, "rateLimits: {checkoutStatus: {}}")
	session := c.checkout()
	for range 120 {
		c.sessionStatus(session).is(200)
	}
	c.sessionStatus(session).refused(429, "ERR_RATE_LIMIT_001").header("Retry-After", "60")
}

func TestBOB_LIMIT_4(t *testing.T) {
	c := newClient(t)
	session := c.checkout()
	for range 121 {
		c.sessionStatus(session).is(200)
		c.create("").is(201).header("X-RateLimit-Limit", "")
	}
	c.configure("rateLimits: {create: {limit: 2}}")
	c.charge()
	c.Advance(time.Minute - time.Millisecond)
	c.charge()
	c.create("").is(429)
	c.Advance(time.Millisecond)
	c.create("").is(201).header("X-RateLimit-Remaining", "1")
}

func TestBOB_LIMIT_5(t *testing.T) {
	c := newClient(t)
	padded := func(size int) harness.Call {
		return harness.Bob("big", fmt.Append(nil, pixOrder, strings.Repeat(" ", size-len(pixOrder))))
	}
	c.send(padded(1<<20+1)).refused(413, "ERR_VALIDATION_001")
	c.send(padded(1 << 20)).fresh()
	c.send(padded(1<<20 + 1)).is(413)

	first := c.send(c.createCall("k").With("Content-Type", "Application/JSON; charset=utf-8")).fresh()
	for _, media := range []string{"", "text/plain", "application/x-www-form-urlencoded"} {
		c.send(c.createCall("k").With("Content-Type", media)).refused(415, "ERR_VALIDATION_001").hints("application/json")
	}
	c.create("k").replays(first)
}

func TestAFullLedgerRefusesAndFreesTheKey(t *testing.T) {
	t.Parallel()
	c := startClient(t, func(config *server.Config) { config.Limits.Payments = 1 })
	first := c.create("first").fresh()
	for range 2 {
		c.create("second").is(507).hints("--max-payments")
	}
	c.checkout().is(507)
	c.create("first").replays(first)
}
