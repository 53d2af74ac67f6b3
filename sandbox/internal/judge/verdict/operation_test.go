package verdict_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestLikeness(t *testing.T) {
	const apart = "fail orphaned-payment gave-up?"
	otherProduct := func(o *fixtures.BobTransaction) { o.Payment.Product = "Desk" }
	otherCustomer := func(o *fixtures.BobTransaction) { o.Customer = fixtures.New(2).BobTransaction().Customer }
	otherMethod := func(o *fixtures.BobTransaction) { o.PaymentMethod = "crypto" }
	cases{
		"another amount":   {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b", dearer)) }, apart, ""},
		"another product":  {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b", otherProduct)) }, apart, ""},
		"another customer": {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b", otherCustomer)) }, apart, ""},
		"another method":   {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b", otherMethod)) }, apart, ""},
		"another project": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("b").With("Authorization", "Bearer sk_test_other")) }, apart, "",
		},
		"another reference and amount": {func(s *shop) { s.under(lostAnswer, deposit("a", "INV-7"), deposit("b", "INV-8", larger)) }, apart, ""},
		"other details do not matter":  {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b", otherEmail)) }, doubled, ""},
		"other orders in between":      {func(s *shop) { s.under(lostAnswer, pix("a"), pix("x", dearer), pix("b")) }, doubled, "cites req_1 req_3."},
		"the key comes back":           {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b"), pix("a")) }, "pass", ""},
		"the key comes back, in vain": {
			func(s *shop) {
				s.under("{at: after-commit, do: close, times: 2, sameKey: true}", pix("a"), pix("b"), pix("a"))
			}, apart, "",
		},
		"the other came before the end": {
			func(s *shop) {
				finish := s.hold("on-arrival", pix("a"))
				s.send(pix("b"))
				s.Arm(lostAnswer)
				finish()
			}, apart, "",
		},
		"a list makes it unsure": {func(s *shop) { s.under(lostAnswer, pix("a")); s.list(); s.send(pix("b")) }, "pass duplicate-payment? key-changed? orphaned-payment?", "req_2 (GET /api/v1/transactions) showed the first payment"},
		"closed by a read":       {func(s *shop) { s.under(lostAnswer, pix("a")); s.send(s.read(), pix("b")) }, "pass", ""},
		"closed for good":        {func(s *shop) { s.send(pix("a")); s.under(lostAnswer, pix("a"), pix("b")) }, "pass", ""},
		"a read afterwards is too late": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("b")); s.send(s.read()) }, "fail duplicate-payment key-changed", "",
		},
		"one successor": {func(s *shop) { s.under(lostAnswer, pix("a"), pix("b"), pix("c")) }, doubled, "charged twice"},
		"two successors fit": {
			func(s *shop) {
				s.under(lostAnswer, pix("a"))
				finish := s.hold("in-flight", pix("b"))
				s.send(pix("c"))
				finish()
			}, "fail orphaned-payment duplicate-payment? key-changed?", "may have been charged twice",
		},
		"two open operations fit": {
			func(s *shop) {
				finish := s.hold("on-arrival", pix("a"))
				s.under("{at: after-commit, do: close, times: 2}", pix("b"))
				finish()
				s.send(pix("c"))
			}, "fail orphaned-payment orphaned-payment duplicate-payment? key-changed? gave-up?", "other requests fit as well",
		},
		"two open operations, each with its own look": {
			func(s *shop) {
				s.under("{at: on-arrival, do: close, times: 2}", pix("a"), pix("x", dearer), pix("b"), pix("y", dearer))
			}, "fail key-changed key-changed", "cites req_2 req_4.",
		},
	}.run(t)
}

func TestOperationHeader(t *testing.T) {
	cases{
		"keeps equal orders apart": {func(s *shop) { s.under(lostRequest, named("1", pix("a")), named("2", pix("b"))) }, "pass gave-up?", ""},
		"joins unlike attempts": {
			func(s *shop) { s.under(lostAnswer, named("cart-1", pix("a")), named("cart-1", pix("b", dearer))) }, doubled, "cart-1 was charged twice",
		},
		"shows a double click":    {func(s *shop) { s.send(named("1", pix("a")), named("1", pix("b"))) }, "fail duplicate-payment", ""},
		"shows a swallowed order": {func(s *shop) { s.send(named("1", pix("a")), named("2", pix("a"))) }, "fail key-reused", "That order was never placed"},
		"shows an order that takes a key in doubt": {
			func(s *shop) { s.under(lostRequest, named("1", pix("a")), named("2", pix("a"))) }, "fail key-reused gave-up?", "named another operation (2)",
		},
		"on one attempt of a key":   {func(s *shop) { s.under(lostAnswer, pix("a"), named("1", pix("a")), pix("a")) }, "pass", ""},
		"a new key after a refusal": {func(s *shop) { s.send(named("1", pix("a", invalid)), named("1", pix("b"))) }, "pass", ""},
		"failing over after a refusal": {
			func(s *shop) { s.send(named("1", pix("a", invalid)), named("1", deposit("a", "INV-7"))) }, "pass", "",
		},
		"failing over in doubt": {
			func(s *shop) {
				s.under("{match: {api: bob}, at: after-commit, do: close}", named("1", pix("a")), named("1", deposit("a", "INV-7")))
			},
			doubled, "went to C2C instead of Bob Payments",
		},
	}.run(t)
}

func TestIgnoreHeader(t *testing.T) {
	cases{
		"a deliberate misuse": {func(s *shop) { s.send(pix("a"), ignored(pix("a", dearer)), ignored(pix(""))) }, "pass", ""},
		"it meets no rule":    {func(s *shop) { s.under(lostAnswer, ignored(pix("a")), pix("b"), pix("b")) }, "pass", ""},
		"its payments are not counted": {
			func(s *shop) { s.expect("{payments: 1}"); s.baseline("bob", 1, 1); s.send(ignored(pix("a")), pix("b")) }, "pass", "",
		},
		"it is no evidence": {func(s *shop) { s.send(ignored(pix("a"))) }, "inconclusive", "nothing to judge"},
	}.run(t)
}

func TestHedging(t *testing.T) {
	cases{
		"the second gets Bob's 409": {
			func(s *shop) { finish := s.hold("in-flight", pix("a")); s.send(pix("a")); finish(); s.send(pix("b")) }, "pass", "",
		},
		"the second wins": {
			func(s *shop) {
				timeOut := s.hang("after-commit", pix("a"))
				s.send(pix("a"))
				timeOut()
				s.send(pix("b"))
			}, "pass", "",
		},
		"the first wins": {
			func(s *shop) {
				finish := s.hold("after-commit", deposit("a", "INV-7"))
				timeOut := s.hang("on-arrival", deposit("a", "INV-7"))
				finish()
				timeOut()
				s.send(deposit("b", "INV-8"))
			}, "pass", "",
		},
		"the first is refused, and the order corrected under a new key": {
			func(s *shop) { hedgeRefused(s); s.send(pix("b")) }, "pass", "",
		},
		"the first is refused, and the order corrected under its key": {
			func(s *shop) { hedgeRefused(s); s.send(pix("a")) }, "pass", "",
		},
		"two keys": {
			func(s *shop) { timeOut := s.hang("after-commit", pix("a")); s.send(pix("b")); timeOut() }, doubled, "",
		},
	}.run(t)
}

// hedgeRefused sends an invalid order twice at once, and drops the second when the first is refused.
func hedgeRefused(s *shop) {
	finish := s.hold("on-arrival", pix("a", invalid))
	timeOut := s.hang("on-arrival", pix("a", invalid))
	finish()
	timeOut()
}

func TestOperationsShowLinksAndHearings(t *testing.T) {
	t.Parallel()
	s := open(t, harness.Receive(t, nil).AsWebhookURL)
	s.Freeze()
	s.under("{at: after-commit, do: close, times: 2}", pix("a"), pix("a"), pix("b"))
	s.send(named("cart", pix("c", invalid)), named("cart", pix("d", dearer)))
	s.under(lostRequest, deposit("e", "INV-7"))
	s.Webhooks()
	var got []string
	for _, op := range s.operations() {
		line := fmt.Sprint(op.ID, " ", op.Reference, " ", op.Amount, " ", op.State, " ", op.Tries, ":")
		for _, a := range op.Attempts {
			line += " " + a.Request + "/" + a.Link
		}
		for _, p := range op.Payments {
			line += fmt.Sprintf(", %s by %s in %s", p.Request, p.HeardBy, p.HeardIn)
		}
		got = append(got, line)
	}
	want := []string{
		"req_1 Lamp 19.99 closed 1: req_1/ req_2/key req_3/likeness, req_1 by webhook in wh_1, req_3 by answer in req_3",
		"req_4 Lamp 19.99 closed 1: req_4/ req_5/header, req_5 by answer in req_5",
		"req_6 INV-7 25 open 1: req_6/",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	s.send(s.read())
	for want, query := range map[string]control.OperationQuery{
		"req_1": {Requests: []string{"req_7"}}, "req_6": {State: "open"}, "req_4": {Page: control.Page{After: "req_1", Limit: 1}},
	} {
		list, err := s.Control.Operations(t.Context(), query)
		if s.Check(err); len(list.Items) != 1 || list.Items[0].ID != want {
			t.Errorf("%+v: got %+v, want %s", query, list.Items, want)
		}
	}
}
