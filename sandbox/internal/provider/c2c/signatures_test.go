package c2c_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const (
	day = 24 * time.Hour
	// canonicalDeposit is aDeposit in RFC 8785 form, written out so that the product's signer has no part in it.
	canonicalDeposit = `{"amount":1500,"currency":"BRL","merchantOrderRef":"INV-1","orderType":"Deposit","walletType":"Pix"}`
)

func signatureOf(canonical, secret string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(canonical))
	return fmt.Sprintf(`"%x"`, mac.Sum(nil))
}

func aSignedDeposit() fields {
	return aDeposit().with("signature", signatureOf(canonicalDeposit, "c2c_sandbox_secret"))
}

func TestC2C_SIG_1(t *testing.T) {
	s := openShop(t)
	for _, order := range []fields{
		aSignedDeposit().with("signature", ""),
		aSignedDeposit().with("amount", "1501"),
		aDeposit().with("signature", signatureOf(canonicalDeposit, "another secret")),
	} {
		s.refuses(from("mk_live_signed", order.under("a")), 401, "SIGNATURE_INVALID")
	}
	s.creates(from("mk_live_signed", aSignedDeposit().under("a")))
}

func TestC2C_SIG_2(t *testing.T) {
	for _, apiKey := range []string{"mk_live_sandbox", "mk_live_signed"} {
		t.Run(apiKey, func(t *testing.T) {
			s, order := openShop(t), aSignedDeposit()
			s.Freeze()
			id := s.creates(from(apiKey, order.under("a")))
			s.Advance(day - time.Nanosecond)
			s.refuses(from(apiKey, order.under("b")), 401, "SIGNATURE_REPLAYED")

			s.Check(s.move(id, "Failed", ""))
			s.refuses(from(apiKey, order.under("b")), 401, "SIGNATURE_REPLAYED")
			s.creates(from("mk_live_second", order.under("b")))
		})
	}
}

func TestC2C_SIG_3(t *testing.T) {
	s := openShop(t)
	s.creates(from("mk_live_strict", aDeposit().under("holder")))
	for status, order := range map[int]fields{
		400: anotherOrder().with("amount", "0"),
		409: aDeposit().resigned(),
		422: anotherOrder().with("amount", "1"),
	} {
		s.Do(from("mk_live_strict", order.under("a")), status)
		s.refuses(from("mk_live_strict", order.under("b")), 401, "SIGNATURE_REPLAYED")
		s.Do(from("mk_live_strict", order.under("a")), status)
	}
}

func TestC2C_SIG_4(t *testing.T) {
	s, call := openShop(t), from("mk_live_signed", aSignedDeposit().under("a"))
	id := s.creates(call)
	for _, pause := range []time.Duration{time.Second, day, 400 * day} {
		s.Advance(pause)
		s.replays(call, id)
	}
}

func TestC2C_SIG_5(t *testing.T) {
	s := openShop(t)
	for _, signature := range []string{"", "null", `""`, "7", "{}"} {
		s.refuses(aDeposit().with("signature", signature).under("a"), 401, "SIGNATURE_INVALID")
	}
	s.creates(aDeposit().with("signature", `"v2=bm90IGhleA=="`).under("a"))
}

func TestC2C_SIG_6(t *testing.T) {
	s := openShop(t)
	signature := signatureOf(`{"amount":1500.5,"currency":"BRL","merchantOrderRef":"ç<1>","metadata":{"a":[1e+21],"b":null},`+
		`"orderType":"Deposit","walletType":"Pix"}`, "c2c_sandbox_secret")
	order := aDeposit().with("amount", "1500.50").with("merchantOrderRef", `"\u00e7\u003c1>"`).with("metadata", `{"b":null,"a":[1E21]}`)

	wrong := order.with("signature", strings.ToUpper(signature))
	for _, key := range []string{"a", "b"} {
		hint := s.refuses(from("mk_live_signed", wrong.under(key)), 401, "SIGNATURE_INVALID").Hint()
		if strings.Contains(hint, "c2c_sandbox_secret") || strings.Contains(hint, strings.Trim(signature, `"`)) {
			t.Errorf("the hint gives the answer away: %s", hint)
		}
	}
	s.creates(from("mk_live_signed", order.with("signature", signature).under("a")))

	// The refused body was tied to no key: once the secret is gone, it gets as far as its reference.
	s.Load("c2c: {merchants: [{name: demo, keys: [{key: mk_live_signed}]}]}")
	s.refuses(from("mk_live_signed", wrong.under("c")), 409, "DUPLICATE_MERCHANT_ORDER_REF")
}

func TestC2C_SIG_7(t *testing.T) {
	s := openShop(t)
	s.creates(aDeposit().under("a"))
	respelled := `{ "walletType": "Pix", "signature": "\u0061ny", "orderType": "Deposit",
		"merchantOrderRef": "INV-1", "currency": "BRL", "amount": 1.5e3 }`
	s.refuses(harness.C2C("b", []byte(respelled)), 401, "SIGNATURE_REPLAYED")
	s.refuses(aDeposit().under("b"), 401, "SIGNATURE_REPLAYED")

	s.refuses(aDeposit().with("metadata", "1").under("b"), 409, "DUPLICATE_MERCHANT_ORDER_REF")
	s.creates(anotherOrder().under("b"))
}

func TestC2C_SIG_8(t *testing.T) {
	s := openShop(t)
	s.Freeze()
	id := s.creates(aDeposit().under("a"))
	s.Check(s.move(id, "Cancelled", ""))
	s.Advance(day - time.Nanosecond)
	s.replays(aDeposit().under("a"), id)
	s.refuses(aDeposit().under("b"), 401, "SIGNATURE_REPLAYED")
	s.Advance(time.Nanosecond)
	s.creates(aDeposit().under("b"))
	s.refuses(aDeposit().under("c"), 401, "SIGNATURE_REPLAYED")
}

func TestC2C_SIG_9(t *testing.T) {
	s := openShop(t)
	first := s.creates(aDeposit().under("a"))
	s.Check(s.move(first, "Expired", ""))
	s.Advance(day)
	second := s.creates(aDeposit().under("b"))
	s.replays(aDeposit().under("a"), first)
	s.replays(aDeposit().under("b"), second)
}
