package c2c_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestC2C_AUTH_1(t *testing.T) {
	s := openShop(t)
	s.creates(aDeposit().under("a"))
	s.creates(from("mk_live_strict", aDeposit().under("a")))
	if made := s.Payments(); made[0].Account != "demo" || made[1].Account != "strict" {
		t.Errorf("got %+v, want an order of demo and one of strict", made)
	}
	for _, apiKey := range []string{"", "mk_live_unknown", "MK_LIVE_SANDBOX", "sk_test_sandbox"} {
		s.refuses(from(apiKey, anotherOrder().under("b")), 401, "API_KEY_INVALID")
	}
	s.refuses(from("", anotherOrder().under("b")).With("Authorization", "Bearer mk_live_sandbox"), 401, "API_KEY_INVALID")
}

func TestC2C_IDEM_1(t *testing.T) {
	s := openShop(t)
	s.refuses(aDeposit().under(""), 400, "IDEMPOTENCY_KEY_REQUIRED")
	s.refuses(aWithdrawal().under(""), 400, "IDEMPOTENCY_KEY_REQUIRED")
}

func TestC2C_IDEM_2(t *testing.T) {
	s := openShop(t)
	for _, key := range []string{
		"x", "X", "INV-10045", "0b9f6f0e-6f1d-4a53-9d0c-1f6c1f0f3a11", `a b/c?"d",*`, "pedido-ção",
		strings.Repeat("k", 100), strings.Repeat("k", 99) + "j",
	} {
		call := aDeposit().with("merchantOrderRef", `"`+strings.ReplaceAll(key, `"`, "")+`"`).under(key)
		s.replays(call, s.creates(call))
	}
}

func TestC2C_IDEM_3(t *testing.T) {
	s := openShop(t)
	s.creates(aDeposit().under("a"))
	s.creates(aWithdrawal().with("merchantOrderRef", `"OUT-1"`).under("b"))
	if made := s.Payments(); made[0].Key != "a" || made[0].Method != "Deposit" || made[1].Key != "b" || made[1].Method != "Withdrawal" {
		t.Errorf("got %+v", made)
	}
}

func TestC2C_IDEM_4(t *testing.T) {
	s, call := openShop(t), aDeposit().under("a")
	first := s.Do(call, 200)
	id, reference := first.Field("data.orderId"), first.Field("data.orderReference")
	if reference == "" {
		t.Fatalf("no orderReference in %s", first.Body)
	}
	for _, now := range [][2]string{{"Processing", "Review"}, {"Completed", "Paid out"}} {
		s.Check(s.move(id, now[0], now[1]))
		s.shows(s.replays(call, id), "data.orderReference", reference, "data.status", now[0], "data.stage", now[1])
	}
}

func TestC2C_IDEM_5(t *testing.T) {
	s := openShop(t)
	id := s.creates(aDeposit().under("a"))
	reply := s.refuses(anotherOrder().under("a"), 422, "IDEMPOTENCY_KEY_REUSED")
	s.shows(reply, "message", "This Idempotency-Key was already used for a different order request.")
	if strings.Contains(string(reply.Body)+reply.Hint(), id) {
		t.Errorf("the refusal shows the order: %s, %s", reply.Body, reply.Hint())
	}
	s.replays(aDeposit().under("a"), id)
}

func TestC2C_IDEM_6(t *testing.T) {
	s, order := openShop(t), aWithdrawal().with("metadata", `{"cart":1}`)
	id := s.creates(order.under("a"))
	for term, value := range (fields{
		"orderType": `"Deposit"`, "amount": "1501", "walletType": `"Bank"`, "currency": `"USD"`,
		"merchantOrderRef": `"INV-2"`, "customerAccountNumber": `"0301"`, "customerAccountName": `"Bia"`,
	}) {
		reply := s.refuses(order.with(term, value).under("a"), 422, "IDEMPOTENCY_KEY_REUSED")
		if want := term + " was " + order[term] + " and is now " + value + "."; !strings.Contains(reply.Hint(), want) {
			t.Errorf("the hint %q lacks %q", reply.Hint(), want)
		}
	}
	for other, value := range (fields{"callbackUrl": `"http://127.0.0.1/"`, "metadata": `{"cart":2}`, "signature": `"new"`, "note": "1"}) {
		s.shows(s.replays(order.with(other, value).under("a"), id), "data.metadata", `{"cart":1}`)
	}
}

func TestC2C_IDEM_7(t *testing.T) {
	const apiKey = "mk_live_strict"
	taken := aDeposit().with("merchantOrderRef", `"TAKEN"`)
	for code, c := range map[string]struct {
		status int
		call   harness.Call
	}{
		"VALIDATION_FAILED":            {400, aDeposit().with("amount", "0").under("a")},
		"INVALID_JSON":                 {400, harness.C2C("a", []byte("{"))},
		"SIGNATURE_INVALID":            {401, aDeposit().with("signature", "").under("a")},
		"SIGNATURE_REPLAYED":           {401, taken.under("a")},
		"DUPLICATE_MERCHANT_ORDER_REF": {409, taken.resigned().under("a")},
		"PAYLOAD_TOO_LARGE":            {413, padded(aDeposit().under("a"), 64<<10+1)},
		"AMOUNT_OUT_OF_RANGE":          {422, aDeposit().with("amount", "1").under("a")},
	} {
		t.Run(code, func(t *testing.T) {
			s := openShop(t)
			s.creates(from(apiKey, taken.under("taken")))
			s.refuses(from(apiKey, c.call), c.status, code)
			s.creates(from(apiKey, anotherOrder().under("a")))
		})
	}
	t.Run("API_KEY_DISABLED", func(t *testing.T) {
		s := openShop(t)
		s.refuses(from("mk_live_off", aDeposit().under("a")), 403, "API_KEY_DISABLED")
		s.Load("c2c: {merchants: [{name: demo, keys: [{key: mk_live_off}]}]}")
		s.creates(from("mk_live_off", anotherOrder().under("a")))
	})
}

func TestC2C_IDEM_8(t *testing.T) {
	s, mine, theirs := openShop(t), aDeposit().under("a"), from("mk_live_second", anotherOrder().under("a"))
	first, second := s.creates(mine), s.creates(theirs)
	s.replays(mine, first)
	s.replays(theirs, second)
}

func TestC2C_IDEM_9(t *testing.T) {
	s := openShop(t)
	id := s.creates(aDeposit().under("a"))
	s.Advance(10 * 365 * 24 * time.Hour)
	s.replays(aDeposit().under("a"), id)
	s.refuses(anotherOrder().under("a"), 422, "IDEMPOTENCY_KEY_REUSED")
}

func TestC2C_IDEM_10(t *testing.T) {
	s, call := openShop(t), aDeposit().under("a")
	replies := s.overlap(call, call, call, aDeposit().resigned().under("a"))
	s.WantPayments(1)
	for _, reply := range replies {
		s.shows(reply, "data.orderId", s.Payments()[0].ID)
	}
}

func TestC2C_IDEM_10_withNoFaultToLineThemUp(t *testing.T) {
	s := openShop(t)
	var pending []<-chan harness.Reply
	for range 50 {
		pending = append(pending, s.Go(t.Context(), aDeposit().under("a")))
	}
	for _, arriving := range pending {
		reply := <-arriving
		s.WantPayments(1)
		s.shows(reply, "data.orderId", s.Payments()[0].ID)
	}
}

func TestC2C_IDEM_11(t *testing.T) {
	s := openShop(t)
	s.Load(`c2c: {merchants: [{name: demo, keys: [{key: mk_live_sandbox}], orders: [
	  &old {idempotencyKey: old, legacy: true, orderType: Deposit, amount: 7, walletType: Bank, currency: PKR, merchantOrderRef: OLD},
	  {<<: *old, idempotencyKey: new, legacy: false, merchantOrderRef: NEW}]}]}`)
	s.shows(s.replays(aWithdrawal().under("old"), s.Payments()[0].ID), "data.orderType", "Deposit", "data.amount", "7")
	s.refuses(aDeposit().under("new"), 422, "IDEMPOTENCY_KEY_REUSED")
}

func TestC2C_IDEM_12(t *testing.T) {
	s := openShop(t)
	for _, blank := range []string{"", "  ", "\u00a0"} {
		s.refuses(aDeposit().under("").With("Idempotency-Key", blank), 400, "IDEMPOTENCY_KEY_REQUIRED")
	}
	s.refuses(aDeposit().under(strings.Repeat("k", 101)), 400, "IDEMPOTENCY_KEY_INVALID")

	call := aDeposit().under(strings.Repeat("😀", 100))
	first := s.Do(call, 200)
	again := s.replays(call, first.Field("data.orderId"))
	if was, is := slices.Sorted(maps.Keys(first.Header)), slices.Sorted(maps.Keys(again.Header)); !slices.Equal(was, is) {
		t.Errorf("a replay has the headers %v, and a first answer %v", is, was)
	}
}

func TestC2C_IDEM_13_leaderCommits(t *testing.T) {
	s := openShop(t)
	replies := s.overlap(aDeposit().under("a"), anotherOrder().under("a"))
	s.shows(replies[0], "data.merchantOrderRef", "INV-1")
	s.shows(replies[1], "code", "IDEMPOTENCY_KEY_REUSED")
	s.WantPayments(1)
}

func TestC2C_IDEM_13_leaderIsRefused(t *testing.T) {
	s := openShop(t)
	hold := s.Arm("{at: in-flight, do: hold}")
	leader := s.Go(t.Context(), aDeposit().under("a"))
	s.AwaitHeld(1)
	waiter := s.Go(t.Context(), anotherOrder().under("a"))
	s.AwaitHeld(2)
	s.creates(aDeposit().resigned().under("takes the leader's reference"))
	s.Release(hold)
	s.shows(<-leader, "code", "DUPLICATE_MERCHANT_ORDER_REF")
	s.shows(<-waiter, "data.merchantOrderRef", "INV-2")
	s.WantPayments(2)
}

// The loop that C2C recommends sends one body under one key until it gets a status below 500.
func TestTheRecommendedRetryLoopMakesOneOrder(t *testing.T) {
	for name, rule := range map[string]string{
		"request lost":        "{at: on-arrival, do: close, times: 3}",
		"error before commit": "{at: in-flight, do: provider-error, times: 3}",
		"still in flight":     "{at: in-flight, do: gateway-error, status: 504, commitAfter: retry}",
		"answer never comes":  "{at: after-commit, do: hang, for: 1ms, times: 3}",
		"error after commit":  "{at: after-commit, do: provider-error}",
		"resumed days later":  "{at: after-commit, do: tcp-reset, then: {advanceClock: 72h}}",
	} {
		t.Run(name, func(t *testing.T) {
			s, call := openShop(t), aWithdrawal().under("a")
			s.Arm(rule)
			var reply harness.Reply
			attempts := 0
			for ; attempts < 4 && (attempts == 0 || reply.Err != nil || reply.Status >= 500); attempts++ {
				reply = s.Send(t.Context(), call)
			}
			if attempts == 1 {
				t.Error("the fault did not fire")
			}
			s.WantPayments(1)
			s.shows(reply, "data.orderId", s.Payments()[0].ID)
		})
	}
}
