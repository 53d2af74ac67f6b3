package c2c_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestC2C_REF_1(t *testing.T) {
	s := openShop(t)
	id := s.creates(aDeposit().under("a"))
	s.refuses(aWithdrawal().under("b"), 409, "DUPLICATE_MERCHANT_ORDER_REF")
	for _, status := range []string{"Processing", "Completed"} {
		s.Check(s.move(id, status, ""))
		s.refuses(aWithdrawal().under("b"), 409, "DUPLICATE_MERCHANT_ORDER_REF")
	}
}

func TestC2C_REF_1_atOnce(t *testing.T) {
	s := openShop(t)
	hold := s.Arm("{at: in-flight, do: hold, times: always}")
	var pending []<-chan harness.Reply
	for i := range 20 {
		pending = append(pending, s.Go(t.Context(), aDeposit().with("metadata", fmt.Sprint(i)).under(fmt.Sprint(i))))
	}
	s.AwaitHeld(20)
	s.Release(hold)
	statuses := map[int]int{}
	for _, reply := range pending {
		statuses[(<-reply).Status]++
	}
	if !maps.Equal(statuses, map[int]int{200: 1, 409: 19}) {
		t.Errorf("got the statuses %v", statuses)
	}
	s.WantPayments(1)
}

func TestC2C_REF_2(t *testing.T) {
	for _, status := range []string{"Failed", "Cancelled", "Expired"} {
		t.Run(status, func(t *testing.T) {
			s, sibling := openShop(t), from("mk_live_second", aDeposit().under("b"))
			id := s.creates(aDeposit().under("a"))
			s.refuses(sibling, 409, "DUPLICATE_MERCHANT_ORDER_REF")
			s.creates(from("mk_live_strict", aDeposit().under("a")))

			s.Check(s.move(id, status, ""))
			s.creates(sibling)
			s.shows(s.replays(aDeposit().under("a"), id), "data.status", status)
		})
	}
}

// Each request fails its own check and every later one that it can.
func TestC2C_ORDER_1(t *testing.T) {
	s := openShop(t)
	strict := func(order fields, key string) harness.Call { return from("mk_live_strict", order.under(key)) }
	id := s.creates(strict(aDeposit(), "used"))
	broken, tooSmall := harness.C2C("", []byte("{")), aDeposit().with("amount", "1")
	invalid := tooSmall.with("currency", "")
	s.Do(strict(invalid, "binds the body"), 400)

	s.refuses(from("unknown", padded(broken, 64<<10+1)), 413, "PAYLOAD_TOO_LARGE")
	s.refuses(from("unknown", broken), 401, "API_KEY_INVALID")
	s.refuses(from("mk_live_off", broken), 403, "API_KEY_DISABLED")
	s.refuses(broken, 400, "IDEMPOTENCY_KEY_REQUIRED")
	s.refuses(broken.With("Idempotency-Key", strings.Repeat("k", 101)), 400, "IDEMPOTENCY_KEY_INVALID")
	s.refuses(broken.With("Idempotency-Key", "used"), 400, "INVALID_JSON")
	s.refuses(strict(invalid.with("signature", ""), "used"), 401, "SIGNATURE_INVALID")
	s.refuses(strict(invalid, "used"), 401, "SIGNATURE_REPLAYED")
	s.refuses(strict(invalid.resigned(), "used"), 400, "VALIDATION_FAILED")
	s.refuses(strict(tooSmall, "used"), 422, "IDEMPOTENCY_KEY_REUSED")
	s.refuses(strict(tooSmall.resigned(), "new"), 409, "DUPLICATE_MERCHANT_ORDER_REF")
	s.refuses(strict(tooSmall.with("merchantOrderRef", `"INV-2"`), "new"), 422, "AMOUNT_OUT_OF_RANGE")

	s.Load("c2c: {merchants: [{name: strict, keys: [{key: mk_live_strict}], maxAmount: 5}]}")
	s.replays(strict(aDeposit(), "used"), id)
}

func TestC2C_ORDER_2(t *testing.T) {
	s, thirty := openShop(t), strings.Repeat("9", 30)
	notText := []string{"", "null", `""`, "7", "true", "[]"}
	invalid := func(call harness.Call, field string) {
		t.Helper()
		var body struct {
			Errors map[string][]string `json:"errors"`
		}
		s.refuses(call, 400, "VALIDATION_FAILED").Decode(t, &body)
		if len(body.Errors) != 1 || len(body.Errors[field]) != 1 {
			t.Errorf("%s: got %v, want one error, of %s", call.Body, body.Errors, field)
		}
	}
	for field, values := range map[string][]string{
		"orderType":  {"", `"deposit"`, `"Refund"`, "1"},
		"amount":     {"", "null", "0", "-0", "0.00", "0e5", "-1", `"1500"`, "{}", "1" + thirty, "0." + thirty + "1", "1e30", "1e-31", "1e999999999"},
		"walletType": notText, "currency": notText, "merchantOrderRef": notText,
		"customerAccountNumber": notText, "customerAccountName": notText,
		"callbackUrl": {"7"},
	} {
		for _, value := range values {
			invalid(aWithdrawal().with(field, value).under("a"), field)
		}
	}
	invalid(aDeposit().with("customerAccountNumber", "300").under("a"), "customerAccountNumber")
	invalid(aDeposit().with("amount", "").with("Amount", "1500").under("a"), "amount")
	invalid(from("mk_live_strict", aDeposit().with("walletType", `"pix"`).under("a")), "walletType")
	invalid(from("mk_live_strict", aDeposit().with("currency", `"USD"`).under("a")), "currency")

	for i, change := range [][2]string{
		{"amount", thirty + "." + thirty}, {"amount", "1e29"}, {"amount", "1e-30"}, {"amount", "1." + strings.Repeat("0", 99)},
		{"walletType", `"Anything"`}, {"currency", `"xyz"`}, {"callbackUrl", "null"}, {"unknown", "[1]"},
	} {
		s.creates(aDeposit().with(change[0], change[1]).with("merchantOrderRef", fmt.Sprintf(`"%d"`, i)).under(fmt.Sprint(i)))
	}
}

func TestC2C_ORDER_3(t *testing.T) {
	s, order := openShop(t), aDeposit().with("amount", "1500.00")
	id := s.creates(order.under("a"))
	for _, same := range [][2]string{
		{"amount", "1500"}, {"amount", "1.5e3"}, {"amount", "150000E-2"}, {"currency", `"\u0042RL"`}, {"customerAccountName", "null"},
	} {
		s.shows(s.replays(order.with(same[0], same[1]).under("a"), id), "data.amount", "1500")
	}
	for _, other := range [][2]string{
		{"amount", "1500.0000000000001"}, {"currency", `"brl"`}, {"currency", `"BRL "`}, {"customerAccountName", `""`},
	} {
		s.refuses(order.with(other[0], other[1]).under("a"), 422, "IDEMPOTENCY_KEY_REUSED")
	}
	const long = "12345678901234567890.000000001"
	s.shows(s.Do(anotherOrder().with("amount", long).under("b"), 200), "data.amount", long)
}

func TestC2C_ORDER_4(t *testing.T) {
	s := openShop(t)
	of := func(amount string) harness.Call {
		return from("mk_live_strict", aDeposit().with("amount", amount).with("merchantOrderRef", `"`+amount+`"`).under(amount))
	}
	s.creates(of("10"))
	s.creates(of("2000.5"))
	s.refuses(of("9.99999999999999999999"), 422, "AMOUNT_OUT_OF_RANGE")
	s.refuses(of("2000.50000000000000000001"), 422, "AMOUNT_OUT_OF_RANGE")

	s.refuses(padded(aDeposit().under("a"), 64<<10+1), 413, "PAYLOAD_TOO_LARGE")
	s.creates(padded(aDeposit().under("a"), 64<<10))
}

func TestC2C_ORDER_5(t *testing.T) {
	s := openShop(t)
	final := []string{"Completed", "Failed", "Cancelled", "Expired"}
	next := map[string][]string{"Pending": append([]string{"Processing"}, final...), "Processing": final}
	stages := map[string]string{
		"Pending": "Created", "Processing": "AwaitingConfirmation",
		"Completed": "Closed", "Failed": "Closed", "Cancelled": "Closed", "Expired": "Closed",
	}
	for start := range stages {
		for target := range stages {
			call := aDeposit().with("merchantOrderRef", `"`+start+target+`"`).under(start + target)
			id, want := s.Do(call, 200).Field("data.orderId"), start
			if start != "Pending" {
				s.Check(s.move(id, start, ""))
			}
			allowed := slices.Contains(next[start], target)
			if err := s.move(id, target, ""); (err == nil) != allowed {
				t.Errorf("from %s to %s: got %v", start, target, err)
			}
			if allowed {
				want = target
			}
			s.shows(s.Do(call, 200), "data.status", want, "data.stage", stages[want])
		}
	}
}

func TestC2C_ORDER_5_movesOnlyWhenTold(t *testing.T) {
	s, call := openShop(t), aDeposit().under("a")
	id := s.creates(call)
	s.Advance(365 * day)
	s.shows(s.replays(call, id), "data.status", "Pending", "data.stage", "Created")
	s.Check(s.move(id, "Pending", "Waiting for <agent>"))
	s.shows(s.replays(call, id), "data.status", "Pending", "data.stage", "Waiting for <agent>")

	s.Arm("{at: after-commit, do: gateway-error, then: {setStatus: Completed}}")
	s.Do(call, 502)
	s.shows(s.replays(call, id), "data.status", "Completed", "data.stage", "Closed")
}

func TestC2C_BODY_1(t *testing.T) {
	s, call := openShop(t), aDeposit().with("metadata", `{"n":1.50}`).with("callbackUrl", `""`).under("a")
	s.Freeze()
	first := s.Do(call, 200)
	id, err := uuid.Parse(first.Field("data.orderId"))
	s.Check(err)
	created, err := time.Parse(time.RFC3339, first.Field("data.createdAt"))
	s.Check(err)
	s.Advance(time.Minute)
	s.Check(s.move(id.String(), "Processing", ""))

	const layout = "2006-01-02T15:04:05.000Z"
	want := fmt.Sprintf(`{"success":true,"data":{"orderId":"%s","orderReference":"%s","status":"Processing","stage":"AwaitingConfirmation",`+
		`"orderType":"Deposit","amount":1500,"walletType":"Pix","currency":"BRL","merchantOrderRef":"INV-1",`+
		`"customerAccountNumber":null,"customerAccountName":null,"metadata":{"n":1.50},"createdAt":"%s","updatedAt":"%s"}}`,
		id, first.Field("data.orderReference"), created.Format(layout), created.Add(time.Minute).Format(layout))
	for want, reply := range map[string]harness.Reply{
		want: s.Do(call, 200),
		`{"success":false,"code":"API_KEY_DISABLED","message":"The API key is disabled."}`: s.Do(from("mk_live_off", call), 403),
		`{"success":false,"code":"VALIDATION_FAILED","message":"One or more fields are not valid.",` +
			`"errors":{"amount":["amount is required."],"currency":["currency must be a string."]}}`: s.Do(aDeposit().with("amount", "").with("currency", "1").under("b"), 400),
	} {
		if string(reply.Body) != want || !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/json") {
			t.Errorf("got %s as %s\nwant %s", reply.Body, reply.Header.Get("Content-Type"), want)
		}
	}
}

func TestC2C_BODY_2(t *testing.T) {
	s, good := openShop(t), aDeposit().under("a")
	open := strings.TrimSuffix(string(good.Body), "}")
	for _, body := range []string{
		"", "null", "[]", open, open + "}{}", open + ",}",
		open + `,"amount":1500}`, open + `,"metadata":{"a":1,"a":1}}`, open + `,"note":"\ud800"}`, open + ",\"note\":\"\xff\"}",
	} {
		s.refuses(harness.C2C("a", []byte(body)), 400, "INVALID_JSON")
	}
	id := s.creates(good.With("Content-Type", "application/x-www-form-urlencoded"))
	s.replays(good.With("Content-Type", "application/json; charset=utf-8"), id)
}

func TestThereIsOneRoute(t *testing.T) {
	s, call := openShop(t), aDeposit().under("a")
	id := s.creates(call)
	call.Path += "/"
	s.replays(call, id)
	s.refuses(from("mk_live_sandbox", harness.Call{Method: "GET", Path: "/api/merchant/orders"}), 405, "METHOD_NOT_ALLOWED")
	s.refuses(from("mk_live_sandbox", harness.Call{Method: "GET", Path: "/api/merchant/orders/" + id}), 404, "NOT_FOUND")
}

func TestHintsNameTheLikelyMistake(t *testing.T) {
	s := openShop(t)
	s.creates(aDeposit().under("first"))
	for want, call := range map[string]harness.Call{
		"not from Authorization":             from("", aDeposit().under("a")).With("Authorization", "Bearer mk_live_sandbox"),
		"mk_live_sandbox":                    from("mk_live_typo", aDeposit().under("a")),
		"with no X- before it":               aDeposit().under("").With("X-Idempotency-Key", "a"),
		"used up the body's reader":          harness.C2C("a", nil),
		"not valid JSON at byte 5":           harness.C2C("a", []byte(`{"a":x}`)),
		`did you mean "signature"`:           aDeposit().with("signature", "").with("Signature", `"s"`).under("a"),
		`did you mean "walletType"`:          aDeposit().with("walletType", "").with("wallet_type", `"Pix"`).under("a"),
		canonicalDeposit:                     from("mk_live_signed", aDeposit().under("a")),
		`belongs to Idempotency-Key "first"`: aDeposit().under("a"),
		`order with Idempotency-Key "first"`: aWithdrawal().under("a"),
		"below the minAmount of 10":          from("mk_live_strict", aDeposit().with("amount", "1").under("a")),
	} {
		if hint := s.Send(t.Context(), call).Hint(); !strings.Contains(hint, want) || strings.Contains(hint, "mk_live_second") {
			t.Errorf("got the hint %q, want one with %q and no key from the fixtures", hint, want)
		}
	}
}
