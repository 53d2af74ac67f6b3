package bob_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// IDEM-2 to 6 are the five rows of the table on Bob's idempotency page. The tests at the end of the
// file cover the rest of that page.

func TestBOB_IDEM_1_KeyIsOptional(t *testing.T) {
	c := newClient(t)
	c.create("").fresh()
	c.create("").fresh()
	c.WantPayments(2)
}

func TestBOB_IDEM_1_KeyHasUpTo256Characters(t *testing.T) {
	c := newClient(t)
	for _, key := range []string{"k", "pedido-8f14e45f", "0b9c1f6e-52c1-4a3e-9d57-0d1f3c7a9b21", strings.Repeat("k", 256)} {
		first := c.create(key).fresh()
		c.create(key).replays(first)
	}
}

func TestBOB_IDEM_1_ScopeIsTheProject(t *testing.T) {
	c := newClient(t)
	c.Load(`{version: 1, bob: {projects: [{name: demo, keys: [{key: sk_test_sandbox}, {key: sk_test_second}]}]}}`)
	first := c.create("k").fresh()
	c.other().create("k", amount(500)).fresh()
	c.as("sk_test_second").create("k").replays(first)
	c.WantPayments(2)
}

func TestBOB_IDEM_2(t *testing.T) {
	c := newClient(t)
	first := c.create("k").fresh()
	c.create("other").fresh()
	c.Advance(time.Hour - time.Millisecond)
	c.create("k").replays(first)
	c.Advance(time.Millisecond)
	second := c.create("k").fresh()
	c.create("k").replays(second)
	c.create("other", amount(500)).fresh()
	c.WantPayments(4)
}

func TestBOB_IDEM_3(t *testing.T) {
	c := newClient(t)
	first := c.create("k").fresh()
	c.create("k").replays(first)
	c.send(c.postCall(transactionsPath+"/", "k", edited(pixOrder))).replays(first)
	c.WantPayments(1)
}

func TestBOB_IDEM_4(t *testing.T) {
	c := newClient(t)
	finish := c.hold(c.createCall("k"))
	c.create("k").refused(409, "ERR_IDEMPOTENCY_001")
	c.Advance(2 * time.Hour) // a claim never expires
	c.create("k").refused(409, "ERR_IDEMPOTENCY_001")
	c.WantPayments(0)
	first := finish().fresh()
	c.create("k").replays(first)
	c.WantPayments(1)
}

func TestBOB_IDEM_4_SimultaneousRequestsCommitOnce(t *testing.T) {
	c := newClient(t)
	var replies []<-chan harness.Reply
	for range 32 {
		replies = append(replies, c.Go(t.Context(), c.createCall("k")))
	}
	var firsts int
	for _, reply := range replies {
		if got := (answer{<-reply, t}); got.Status != 409 && got.is(201).Header.Get("X-Idempotent-Replayed") == "" {
			firsts++
		}
	}
	if c.WantPayments(1); firsts != 1 {
		t.Errorf("%d answers were first ones", firsts)
	}
}

func TestBOB_IDEM_5(t *testing.T) {
	c := newClient(t)
	c.create("k").fresh()
	c.create("k", amount(1991)).refused(422, "ERR_IDEMPOTENCY_002").hints("payment.amountCents changed")
	c.create("k", set{"customer.address.city": "Santos"}).refused(422, "ERR_IDEMPOTENCY_002").hints("customer.address.city changed")
	c.create("k", set{"note": "x"}).refused(422, "ERR_IDEMPOTENCY_002").hints("note is new")
	c.WantPayments(1)
	c.create("new", amount(1991)).fresh()
}

func TestBOB_IDEM_6(t *testing.T) {
	c := newClient(t)
	c.create("400", amount(0)).is(400)
	c.create("422", set{"paymentMethod": "boleto"}).is(422)
	c.Arm("{at: in-flight, do: provider-error}")
	c.create("500").is(500)
	c.WantPayments(0)
	for _, key := range []string{"400", "422", "500"} {
		c.create(key).fresh()
	}
	c.WantPayments(3)
}

func TestBOB_IDEM_7_TokenizationSessions(t *testing.T) {
	c := newClient(t)
	c.tokenize("").invalid("headers", "idempotency-key")
	c.tokenize("k", set{"currency": "USD"}).is(400)
	finish := c.hold(c.postCall(tokenizationsPath, "k", edited(tokenizationOrder)))
	c.tokenize("k").refused(409, "ERR_IDEMPOTENCY_001")
	first := finish().fresh()
	c.tokenize("k").replays(first)
	c.tokenize("k", set{"amount_cents": 5}).refused(422, "ERR_IDEMPOTENCY_002")
	c.Advance(time.Hour)
	c.tokenize("k").fresh()
}

func TestBOB_IDEM_7_RecordsAreSeparate(t *testing.T) {
	c := newClient(t)
	c.create("k").fresh()
	c.live().create("k").fresh()
	c.tokenize("k").fresh()
	for range 2 {
		c.send(c.postCall(sessionsPath, "k", []byte(`{"amountCents":100}`))).fresh()
	}
	c.WantPayments(4)
}

func TestBOB_IDEM_8(t *testing.T) {
	c := newClient(t)
	first := c.create("k").fresh() // with sorted members, unlike pixOrder
	var spaced bytes.Buffer
	c.Check(json.Indent(&spaced, []byte(pixOrder), "", "\t"))
	for _, body := range []string{pixOrder, spaced.String(), strings.NewReplacer("1990", "19.9e2", "ã", `\u00e3`).Replace(pixOrder)} {
		c.send(harness.Bob("k", []byte(body))).replays(first)
	}
	c.create("k", set{"paymentMethod": "pix"}).refused(422, "ERR_IDEMPOTENCY_002")
}

func TestBOB_IDEM_9(t *testing.T) {
	c := newClient(t)
	for _, key := range []string{"", strings.Repeat("k", 257), strings.Repeat("ç", 257)} {
		c.send(c.createCall("").With("Idempotency-Key", key)).invalid("headers", "idempotency-key")
	}
	for _, key := range []string{strings.Repeat("ç", 256), "key", "KEY", `"key"`} {
		c.create(key).fresh()
	}
	c.WantPayments(4)
}

func TestBOB_IDEM_10(t *testing.T) {
	c := newClient(t)
	finish := c.hold(c.createCall("k"))
	c.Advance(30 * time.Minute)
	first := finish().fresh()
	c.Advance(59 * time.Minute)
	c.create("k").replays(first)
	c.Advance(time.Minute)
	c.create("k").fresh()
}

func TestBOB_IDEM_11(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	created := c.create("created").fresh()
	c.Arm("{at: in-flight, do: bob.unpersisted}")
	accepted := c.create("accepted").is(202).header("X-Idempotent-Replayed", "")
	c.Advance(10 * time.Minute)
	c.wantStatus(created.id(), "paid")
	c.create("created").replays(created).has("data.status", "waiting_payment")
	c.create("accepted").replays(accepted).holds(`"id":null`)
	c.wantEvents(created.id(), "created", "paid")
}

func TestBOB_IDEM_12(t *testing.T) {
	c := newClient(t, "rateLimits: {create: {limit: 2}}", "pixDeduplication: true")
	bad, boleto := amount(0), set{"paymentMethod": "boleto"}
	finish := c.hold(c.createCall("k"))
	c.as("sk_test_nobody").create("k", bad).is(401)
	c.create("k", bad).is(400)
	c.create("k", boleto).is(409)
	first := finish().fresh()
	c.create("k", bad).is(400)

	c.create("second", boleto).refused(422, "ERR_INTEGRATION_006") // uses up the quota
	c.create("k").replays(first)
	c.create("k", boleto).refused(422, "ERR_IDEMPOTENCY_002")
	c.create("third", boleto).is(429)

	c.configure("maxAmountCents: 100", "pixDeduplication: true")
	c.create("repeat").refused(422, "ERR_AMOUNT_LIMIT")
}

func TestBOB_IDEM_13(t *testing.T) {
	c := newClient(t)
	rule := c.Arm("{at: in-flight, do: hold}")
	ctx, leave := context.WithCancel(t.Context())
	gone := c.Go(ctx, c.createCall("k"))
	c.AwaitHeld(1)
	leave()
	<-gone
	c.create("k", amount(0)).is(400)
	c.create("k", amount(500)).is(409)
	c.create("k").is(409)
	c.Release(rule)
	c.AwaitHeld(0)

	c.create("k", amount(0)).is(400)
	c.create("k", amount(500)).is(422)
	c.create("k").is(201).header("X-Idempotent-Replayed", "true").has("data.id", c.lastPayment().ID)
	c.WantPayments(1)
}

func TestBOB_IDEM_14(t *testing.T) {
	c := newClient(t)
	c.Arm("{at: after-commit, do: provider-error}")
	c.create("k").refused(500, "ERR_INTERNAL")
	c.wantStatus(c.lastPayment().ID, "waiting_payment")
	c.create("k").fresh()
	c.WantPayments(2)
}

func TestRetryingWithOneKeyIsSafe(t *testing.T) {
	c := newClient(t)
	for i, rule := range []string{
		"{at: after-commit, do: hang, for: 1ms}",
		"{at: after-commit, do: tcp-reset}",
		"{at: on-arrival, do: close}",
		"{at: on-arrival, do: gateway-error, status: 429}",
		"{at: after-commit, do: gateway-error, status: 504}",
		"{at: in-flight, do: provider-error, status: 503}",
	} {
		key := fmt.Sprint("pedido-", i)
		c.Arm(rule)
		if first := c.Send(t.Context(), c.createCall(key)); first.Status == 201 {
			t.Fatalf("%s did not fire", rule)
		}
		c.create(key).is(201).has("data.id", c.lastPayment().ID)
		c.WantPayments(i + 1)
	}
}

func TestRetryingWithoutTheKeyChargesTwice(t *testing.T) {
	c := newClient(t)
	for _, keys := range [][2]string{{"", ""}, {"first", "second"}} {
		c.Arm("{at: after-commit, do: close}")
		c.Send(t.Context(), c.createCall(keys[0]))
		c.create(keys[1]).fresh()
	}
	c.WantPayments(4)
}

func TestAFixedKeyLosesEveryLaterOrder(t *testing.T) {
	c := newClient(t)
	first := c.create("fixed").fresh()
	c.create("fixed").replays(first)
	c.create("fixed", set{"payment.product": "Livro"}).is(422)
	c.WantPayments(1)
}
