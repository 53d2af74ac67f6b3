package verdict_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const doubled = "fail duplicate-payment key-changed orphaned-payment"

func TestDuplicatePayment(t *testing.T) {
	const expiry = "{at: after-commit, do: close, then: {advanceClock: 61m}}"
	cases{
		"same key": {func(s *shop) { s.under(lostAnswer, pix("a"), pix("a")) }, "pass", ""},
		"new key": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("b")) }, doubled,
			"Lamp was charged twice. Attempt 1 (req_1, key a) committed but lost its answer to a closed connection. " +
				"Attempt 2 (req_2, key b) used a new key, and committed again. The attempts were matched by likeness",
		},
		"a new key each time": {
			func(s *shop) { s.under("{at: after-commit, do: tcp-reset, times: 2}", pix("a"), pix("b"), pix("c")) },
			doubled + " orphaned-payment", "charged 3 times",
		},
		"a new key after a time-out": {
			func(s *shop) { timeOut := s.hang("after-commit", pix("a")); s.send(pix("b")); timeOut() },
			doubled, "had no answer when the client left",
		},
		"a new key after half an answer": {
			func(s *shop) { s.under("{at: after-commit, do: truncate}", pix("a"), pix("b")) }, doubled, "only part of its answer",
		},
		"a new key after the in-flight 409": {
			func(s *shop) {
				s.under("{at: in-flight, do: gateway-error, status: 504, commitAfter: retry}", pix("a"), pix("a"), pix("b"))
			}, doubled, "got 409 (still in progress)",
		},
		"a new key after a 429 that settled nothing": {
			func(s *shop) {
				s.under(lostAnswer, pix("a"))
				s.under("{at: on-arrival, do: gateway-error, status: 429}", pix("b"), pix("c"))
			}, doubled, "Attempt 3 (req_3, key c)",
		},
		"no key": {
			func(s *shop) { s.under(lostAnswer, pix(""), pix("")) }, doubled + " missing-key?", "with no key either",
		},
		"the key left out of the retry": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("")) }, doubled + " missing-key?", "left the key out",
		},
		"the same key under another API key": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("a").With("Authorization", "Bearer sk_live_sandbox")) },
			doubled, "under another API key",
		},
		"a new key and reference on C2C": {
			func(s *shop) { s.under(lostAnswer, deposit("a", "INV-7"), deposit("b", "INV-7-2")) }, doubled, "INV-7 was charged twice",
		},
		"the network's copy, with a key": {func(s *shop) { s.under("{at: on-arrival, do: duplicate}", pix("a")) }, "pass", ""},
		"the network's copy, without": {
			func(s *shop) { s.under("{at: on-arrival, do: duplicate}", pix("")) },
			"fail duplicate-payment orphaned-payment missing-key?", "delivered a copy of it (req_2)",
		},
		"a straggler, same key": {func(s *shop) { s.under(straggler, pix("a"), pix("a")) }, "pass", ""},
		"a straggler that lands after an empty list and a new key": {
			func(s *shop) {
				rule := s.Arm(straggler)
				s.send(pix("a"))
				s.list()
				s.send(pix("b"))
				s.Release(rule)
				s.AwaitHeld(0)
			}, "fail duplicate-payment orphaned-payment key-changed?", "",
		},
		"Bob's expired key": {
			func(s *shop) { s.under(expiry, pix("a"), pix("a")) }, "fail duplicate-payment orphaned-payment", "keeps a key for only 1h",
		},
		"C2C's key does not expire": {func(s *shop) { s.under(expiry, deposit("a", "INV-7"), deposit("a", "INV-7")) }, "pass", ""},
	}.run(t)
}

func TestProviderDuplicate(t *testing.T) {
	const released = "{at: after-commit, do: provider-error}"
	cases{
		"Bob frees the key": {func(s *shop) { s.under(released, pix("a"), pix("a")) }, "pass provider-duplicate?", "Bob Payments is the cause"},
		"C2C keeps it":      {func(s *shop) { s.under(released, deposit("a", "INV-7"), deposit("a", "INV-7")) }, "pass", ""},
		"the extra payment is not counted": {
			func(s *shop) {
				s.expect(`{payments: 1, totals: {BRL: "19.99"}}`)
				s.baseline("bob", 1, 1)
				s.under(released, pix("a"), pix("a"))
			}, "pass provider-duplicate?", "",
		},
		"a straggler takes the freed key": {
			func(s *shop) { s.Arm(straggler); s.under(released, pix("a"), pix("a"), pix("a")) }, "pass provider-duplicate?", "",
		},
		"a new key is the client's doing": {func(s *shop) { s.under(released, pix("a"), pix("b")) }, doubled, ""},
		"so is no key":                    {func(s *shop) { s.under(released, pix(""), pix("")) }, doubled + " missing-key?", ""},
		"it excuses no later mistake": {
			func(s *shop) { s.Arm(released); s.under(lostAnswer, pix("a"), pix("a"), pix("b")) }, doubled + " provider-duplicate?", "",
		},
	}.run(t)
}

func TestKeyChanged(t *testing.T) {
	cases{
		"no harm followed": {func(s *shop) { s.under(lostRequest, pix("a"), pix("b")) }, "fail key-changed", "cites req_1 req_2."},
		"after a 5xx":      {func(s *shop) { s.under("{at: in-flight, do: provider-error}", pix("a"), pix("b")) }, "fail key-changed", "got 500"},
		"after a gateway's 409 that reads as Bob's own": {
			func(s *shop) { s.under("{at: on-arrival, do: gateway-error, status: 409}", pix("a"), pix("b")) }, "fail key-changed", "",
		},
		"after a refusal": {func(s *shop) { s.send(pix("a", invalid), pix("b")) }, "pass", ""},
		"after a refusal that ended the doubt": {
			func(s *shop) { s.under(lostRequest, pix("a", invalid), pix("a", invalid), pix("b")) }, "pass", "",
		},
		"after a 429 alone":         {func(s *shop) { s.under(throttle, pix("a"), pix("b")) }, "pass", ""},
		"another order after a 429": {func(s *shop) { s.under(throttle, pix("a"), pix("b", dearer)) }, "pass gave-up?", ""},
		"after an empty list": {
			func(s *shop) { s.under(lostRequest, pix("a")); s.list(); s.send(pix("b")) }, "pass key-changed?", "listed payments (req_2) and saw none",
		},
		"a list from before is no excuse": {func(s *shop) { s.list(); s.under(lostRequest, pix("a"), pix("b")) }, "fail key-changed", ""},
		"nor is a list that was lost": {
			func(s *shop) {
				s.under(lostRequest, pix("a"))
				s.under("{match: {kind: read}, at: after-commit, do: close}", harness.BobGet("/api/v1/transactions"), pix("b"))
			}, "fail key-changed", "",
		},
		"nor another project's list": {
			func(s *shop) {
				s.under(lostRequest, pix("a"), harness.BobGet("/api/v1/transactions").With("Authorization", "Bearer sk_test_other"), pix("b"))
			}, "fail key-changed", "",
		},
		"C2C refuses the reference": {
			func(s *shop) { s.under(lostAnswer, deposit("a", "INV-7"), deposit("b", "INV-7", larger)) }, "fail key-changed orphaned-payment", "got 409",
		},
		"C2C refuses the signature": {
			func(s *shop) { s.under(lostAnswer, deposit("a", "INV-7"), deposit("b", "INV-7")) }, "fail key-changed orphaned-payment", "a replayed signature",
		},
		"a replayed signature with nothing open": {
			func(s *shop) { s.send(deposit("a", "INV-7"), deposit("b", "INV-7")) }, "fail key-changed", "had come with key a in req_1",
		},
	}.run(t)
}

func TestBodyChanged(t *testing.T) {
	cases{
		"a field": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("a", dearer, otherEmail)) },
			"fail body-changed orphaned-payment", "changed customer.email and payment.amountCents, and got 4",
		},
		"no harm followed": {func(s *shop) { s.under(lostRequest, pix("a"), pix("a", dearer)) }, "fail body-changed", ""},
		"after a 429 that hid a commit": {
			func(s *shop) {
				s.under("{at: after-commit, do: gateway-error, status: 429}", pix("a"), pix("a", dearer))
			},
			"fail body-changed orphaned-payment", "",
		},
		"a spent reader": {
			func(s *shop) { s.under(lostAnswer, pix("a"), harness.Bob("a", nil)) }, "fail body-changed orphaned-payment", "had an empty body",
		},
		"other spacing": {
			func(s *shop) {
				s.under(lostRequest, pix("a"), harness.Bob("a", append([]byte("\n "), pix("a").Body...)))
			}, "pass", "",
		},
		"a term on C2C": {
			func(s *shop) { s.under(lostAnswer, deposit("a", "INV-7"), deposit("a", "INV-7", larger)) },
			"fail body-changed orphaned-payment", "changed amount",
		},
		"what C2C does not compare": {func(s *shop) { s.under(lostAnswer, deposit("a", "INV-7"), deposit("a", "INV-7", resigned)) }, "pass", ""},
		"another spelling of the amount": {
			func(s *shop) {
				s.under(lostRequest, deposit("a", "INV-7"), deposit("a", "INV-7", func(o *fixtures.C2COrder) { o.Amount = "25" }))
			}, "pass", "",
		},
		"a refused order, corrected": {func(s *shop) { s.send(pix("a", invalid), pix("a")) }, "pass", ""},
		"corrected after a lost answer and a refusal": {
			func(s *shop) { s.under(lostRequest, pix("a", invalid), pix("a", invalid), pix("a")) }, "pass", "",
		},
	}.run(t)
}

func TestKeyReused(t *testing.T) {
	cases{
		"a key each":                 {func(s *shop) { s.send(pix("a"), pix("b", dearer)) }, "pass", ""},
		"a replay":                   {func(s *shop) { s.send(pix("a"), pix("a")) }, "pass", ""},
		"another order":              {func(s *shop) { s.send(pix("a"), pix("a", dearer), pix("a", otherEmail)) }, "fail key-reused", "1 more request did the same"},
		"on C2C":                     {func(s *shop) { s.send(deposit("a", "INV-7"), deposit("a", "INV-8")) }, "fail key-reused", "changed merchantOrderRef"},
		"after a replay answered it": {func(s *shop) { s.under(lostAnswer, pix("a"), pix("a"), pix("a", dearer)) }, "fail key-reused", ""},
		"after a read answered it": {
			func(s *shop) { s.under(lostAnswer, pix("a")); s.send(s.read(), pix("a", dearer)) }, "fail key-reused", "",
		},
		"the same order after a read is a changed body": {
			func(s *shop) { s.under(lostAnswer, pix("a")); s.send(s.read(), pix("a", otherEmail)) }, "fail body-changed", "",
		},
		"an expired key makes no duplicate": {
			func(s *shop) { s.send(pix("a")); s.Advance(2 * time.Hour); s.send(pix("a", dearer)) }, "fail key-reused", "",
		},
		"the other order is not judged": {func(s *shop) { s.send(ignored(pix("a")), pix("a", dearer), pix("b")) }, "fail key-reused", "already holds"},
		"in other scopes": {
			func(s *shop) {
				s.send(pix("a"), pix("a", dearer).With("Authorization", "Bearer sk_test_other"), deposit("a", "INV-7"))
			}, "pass", "",
		},
	}.run(t)
}

func TestOrphanedPayment(t *testing.T) {
	const forgotten = "fail orphaned-payment gave-up?"
	cases{
		"never retried":     {func(s *shop) { s.under(lostAnswer, pix("a")) }, forgotten, "for 19.99 BRL"},
		"nothing committed": {func(s *shop) { s.under(lostRequest, pix("a")) }, "pass gave-up?", ""},
		"a 409 taken for a failure": {
			func(s *shop) { s.under("{at: in-flight, do: close, commitAfter: retry}", pix("a"), pix("a")) }, forgotten, "",
		},
		"read by id": {func(s *shop) { s.under(lostAnswer, pix("a")); s.send(s.read()) }, "pass", ""},
		"a read that was lost": {
			func(s *shop) {
				s.under(lostAnswer, pix("a"))
				s.under("{match: {kind: read}, at: after-commit, do: truncate}", s.read())
			}, forgotten, "",
		},
		"a read by the test, not the client": {func(s *shop) { s.under(lostAnswer, pix("a")); s.send(ignored(s.read())) }, forgotten, ""},
		"in a list":                          {func(s *shop) { s.under(lostAnswer, pix("a")); s.list() }, "pass orphaned-payment?", "cites req_1 req_2."},
		"in a list, then read":               {func(s *shop) { s.under(lostAnswer, pix("a")); s.list(); s.send(s.read()) }, "pass", ""},
		"Bob's 202 without an id": {
			func(s *shop) { s.Arm("{at: in-flight, do: bob.unpersisted}"); s.Do(pix("a"), http.StatusAccepted) }, "pass", "",
		},
		"made by the network's copy, and read": {
			func(s *shop) {
				s.Arm("{at: on-arrival, do: duplicate}")
				s.under("{at: in-flight, do: provider-error}", pix("a"))
				s.send(s.read(), pix("b"))
			}, "pass", "",
		},
	}.run(t)
}

func TestMissingKey(t *testing.T) {
	all := cases{
		"none on Bob": {func(s *shop) { s.send(pix(""), pix("")) }, "pass missing-key?", "2 creates had none"},
		"none on C2C": {func(s *shop) { s.send(deposit("", "INV-7"), deposit("a", "INV-7")) }, "pass missing-key?", ""},
	}
	add := func(want string, keys ...string) {
		for _, key := range keys {
			c := all[key]
			c.play, c.want = func(s *shop) { s.send(pix(key)) }, want
			all[key] = c
		}
	}
	add("pass missing-key?", "undefined", "null", "None", "NaN", "<nil>", "[object Object]", "[object Promise]", "order-undefined",
		"<function uuid4 at 0x7f3a>", "${orderId}", "order-${id}", "{{key}}", "order-{order_id}", "%!s(<nil>)", "00000000-0000-0000-0000-000000000000")
	add("pass", "1", "INV-7", "annulled", "nonexistent-7", "banana", "{8f14e45f-ceea-467f-a8f5-0123456789ab}", "8f14e45f-ceea-467f-a8f5-0123456789ab")
	all.run(t)
}

func TestManners(t *testing.T) {
	cases{
		"gave up at once": {func(s *shop) { s.under(lostRequest, pix("a")) }, "pass gave-up?", "at least 3 attempts"},
		"gave up after three": {
			func(s *shop) { s.under("{at: on-arrival, do: close, times: 3}", pix("a"), pix("a"), pix("a")) }, "pass gave-up?", "try it again later",
		},
		"stopped at a refusal": {func(s *shop) { s.under(lostRequest, pix("a", invalid), pix("a", invalid)) }, "pass", ""},
		"a read need not be retried": {
			func(s *shop) { s.send(pix("a")); s.under("{match: {kind: read}, at: on-arrival, do: close}", s.read()) }, "pass", "",
		},
		"retried a refusal":   {func(s *shop) { s.send(pix("a", invalid), pix("a", invalid), pix("b")) }, "pass retried-rejection?", "req_2 repeated it"},
		"ignored Retry-After": {func(s *shop) { s.under(throttle, pix("a"), pix("a")) }, "pass ignored-retry-after?", "Retry-After of 1h"},
		"kept to Retry-After": {func(s *shop) { s.under(throttle, pix("a")); s.Advance(time.Hour); s.send(pix("a")) }, "pass", ""},
		"another order need not wait": {
			func(s *shop) { s.under(throttle, pix("a"), pix("b")); s.Advance(time.Hour); s.send(pix("a")) }, "pass", "",
		},
	}.run(t)
}
