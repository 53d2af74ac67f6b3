package verdict_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestBaseline(t *testing.T) {
	const thrice = "{at: after-commit, do: close, times: 3}"
	cases{
		"as many":  {func(s *shop) { s.baseline("bob", 1, 1); s.under(lostAnswer, pix("a"), pix("a")) }, "pass", ""},
		"one more": {func(s *shop) { s.baseline("bob", 1, 1); s.send(pix("a"), pix("b", dearer)) }, "fail duplicate-payment", "2 payments on Bob Payments, against 1"},
		"charged again after a failed read": {
			func(s *shop) {
				s.baseline("bob", 1, 1)
				s.under("{match: {kind: read}, at: on-arrival, do: gateway-error}", pix("a"))
				s.send(s.read(), pix("b"))
			}, "fail duplicate-payment", "cites req_1 req_2 req_3.",
		},
		"charged again though a list showed it": {
			func(s *shop) { s.baseline("bob", 1, 1); s.under(lostAnswer, pix("a")); s.list(); s.send(pix("b")) },
			"fail duplicate-payment duplicate-payment? key-changed? orphaned-payment?", "seems to have been charged twice",
		},
		"a duplicate is told once": {func(s *shop) { s.baseline("bob", 1, 1); s.under(lostAnswer, pix("a"), pix("b")) }, doubled, ""},
		"one fewer": {
			func(s *shop) { s.baseline("bob", 1, 1); s.under(lostRequest, pix("a")) }, "fail missing-payment gave-up?", "Lamp made no payment",
		},
		"the next order was never sent": {
			func(s *shop) { s.baseline("bob", 2, 2); s.under(lostAnswer, pix("a"), pix("a")) }, "fail missing-payment", "never sent",
		},
		"each API is counted alone": {
			func(s *shop) { s.baseline("c2c", 1, 1); s.send(pix("a")) }, "fail duplicate-payment missing-payment", "",
		},
		"too few proves nothing while a request runs": {
			func(s *shop) { s.baseline("bob", 1, 1); s.hold("in-flight", pix("a")) }, "inconclusive", "still at work",
		},
		"gives up, then places an equal order": {
			func(s *shop) {
				s.baseline("bob", 2, 2)
				s.query.Ignore = verdict.GiveUpIDs()
				s.under(thrice, pix("a"), pix("a"), pix("a"), pix("b"))
			}, "pass", "",
		},
		"gives up, then sends the order again": {
			func(s *shop) {
				s.baseline("bob", 1, 1)
				s.query.Ignore = verdict.GiveUpIDs()
				s.under(thrice, pix("a"), pix("a"), pix("a"), pix("b"))
			}, "fail duplicate-payment key-changed", "",
		},
		"a keyless attempt counts as a key": {
			func(s *shop) { s.baseline("bob", 1, 1); s.under(lostRequest, pix(""), pix("")) }, "fail key-changed missing-key?", "",
		},
	}.run(t)
}

func TestExpect(t *testing.T) {
	cases{
		"met": {
			func(s *shop) {
				s.expect(`{payments: 2, totals: {brl: "44.9900"}}`)
				s.send(pix("a"), pix("a"), deposit("b", "INV-7"))
			}, "pass", "",
		},
		"a swallowed order": {func(s *shop) { s.expect("{payments: 2}"); s.send(pix("a"), pix("a")) }, "fail expectation", "expects 2 payments, and the client made 1"},
		"one too many":      {func(s *shop) { s.expect("{payments: 0}"); s.send(pix("a")) }, "fail expectation", ""},
		"a lost cent":       {func(s *shop) { s.expect(`{totals: {BRL: "20"}}`); s.send(pix("a")) }, "fail expectation", "come to 19.99"},
		"another currency":  {func(s *shop) { s.expect(`{totals: {PKR: "19.99"}}`); s.send(pix("a")) }, "fail expectation", "come to 0.00"},
		"not yet":           {func(s *shop) { s.expect("{payments: 1}"); s.hold("in-flight", pix("a")) }, "inconclusive", ""},
		"a checkout session": {
			func(s *shop) { s.expect(`{payments: 1, totals: {BRL: "19.99"}}`); s.session() }, "pass", "",
		},
	}.run(t)
}

func (s *shop) session() {
	call := harness.Bob("", []byte(`{"amountCents":1999,"customer":{"name":"Ana Lima","email":"ana@example.com","document":"52998224725","documentType":"CPF"}}`))
	call.Path = "/api/v1/checkout-sessions"
	s.Do(call, http.StatusCreated)
}

func TestQuery(t *testing.T) {
	naive := func(s *shop) { s.under(lostAnswer, pix("a"), pix("b")) }
	cases{
		"after a mistake":  {func(s *shop) { naive(s); s.send(pix("c")); s.query.After = "req_2" }, "pass", ""},
		"before a mistake": {func(s *shop) { s.send(pix("c")); naive(s); s.query.After = "req_1" }, doubled, ""},
		"after everything": {func(s *shop) { naive(s); s.query.After = "req_9" }, "inconclusive", "nothing to judge"},
		"after, between a request and its copy": {
			func(s *shop) { s.under("{at: on-arrival, do: duplicate}", pix(""), pix("a")); s.query.After = "req_1" }, "pass", "",
		},
		"after, earlier payments are not counted": {
			func(s *shop) { s.expect("{payments: 1}"); s.send(pix("a"), pix("b")); s.query.After = "req_1" }, "pass", "",
		},
		"after an answer, its lost replay opens nothing": {
			func(s *shop) { s.send(pix("a")); s.under(lostAnswer, pix("a"), pix("b")); s.query.After = "req_1" }, "pass", "",
		},
		"after an answer, nor does a retry that is turned away": {
			func(s *shop) { s.send(pix("a")); s.under(lostRequest, pix("a"), pix("b")); s.query.After = "req_1" }, "pass", "",
		},
		"after a lost answer, its lost replay stays open": {
			func(s *shop) {
				s.Arm(lostAnswer)
				s.under(lostAnswer, pix("a"), pix("a"), pix("b"))
				s.query.After = "req_1"
			}, "fail key-changed", "",
		},
		"strict":           {func(s *shop) { s.send(pix("")); s.query.Strict = true }, "fail missing-key?", ""},
		"strict and clean": {func(s *shop) { s.send(pix("a")); s.query.Strict = true }, "pass", ""},
		"ignore":           {func(s *shop) { naive(s); s.query.Ignore = []string{"key-changed"} }, "fail duplicate-payment orphaned-payment", ""},
		"a scenario's ignore": {
			func(s *shop) {
				_, err := s.Control.LoadScenario(s.t.Context(), []byte("retries-exhausted"))
				s.Check(err)
				s.send(pix("a"), pix("a"), pix("a"))
			}, "pass", "",
		},
	}.run(t)
}

func TestInconclusive(t *testing.T) {
	cases{
		"no request":      {func(*shop) {}, "inconclusive", "No create was accepted or faulted"},
		"only reads":      {(*shop).list, "inconclusive", "No create was accepted or faulted"},
		"only refusals":   {func(s *shop) { s.send(pix("a", invalid)) }, "inconclusive", "req_1, got 400"},
		"a wrong API key": {func(s *shop) { s.send(pix("a").With("Authorization", "Bearer sk_test_x")) }, "inconclusive", "did not know the API key"},
		"only sessions":   {(*shop).session, "inconclusive", "only checkout sessions"},
		"a rule that never fired": {
			func(s *shop) { s.under("{at: after-commit, do: close, skip: 1}", pix("a")) }, "inconclusive", "fault_1 (close at after-commit) never fired",
		},
		"a then that the provider refused": {
			func(s *shop) {
				s.under("{at: after-commit, do: close, then: {setStatus: refunded}}", pix("a"), pix("a"))
			},
			"inconclusive", "cannot go from waiting_payment to refunded",
		},
		"a rule of chance need not":     {func(s *shop) { s.under("{at: after-commit, do: close, probability: 0.000000001}", pix("a")) }, "pass", ""},
		"a rule with a window need not": {func(s *shop) { s.under("{at: after-commit, do: close, window: {from: 1h}}", pix("a")) }, "pass", ""},
		"a held answer":                 {func(s *shop) { s.hold("after-commit", pix("a")) }, "inconclusive", "still at work on 1 request"},
		"a straggler still to land":     {func(s *shop) { s.under(straggler, pix("a")) }, "inconclusive gave-up?", "still at work"},
		"a retry still to be answered": {
			func(s *shop) { s.under(lostAnswer, pix("a")); s.hold("on-arrival", pix("a")); s.send(pix("b")) }, "inconclusive", "",
		},
		"an error needs no more evidence": {func(s *shop) {
			s.Arm("{match: {api: c2c}, at: on-arrival, do: close}")
			s.under(lostAnswer, pix("a"), pix("b"))
		}, doubled, "never fired"},
	}.run(t)
}

func TestDroppedEvidence(t *testing.T) {
	t.Parallel()
	s := open(t, func(c *server.Config) { c.Limits.JournalEntries = 2 })
	s.send(pix("a"), pix("b"))
	s.want("pass", "")
	s.send(pix("c"))
	s.want("inconclusive", "dropped the requests up to req_1")
	s.query.After = "req_1"
	s.want("pass", "")
}

func TestADroppedAnswerIsNoGroundForAnError(t *testing.T) {
	t.Parallel()
	s := open(t, func(c *server.Config) { c.Limits.JournalEntries = 2 })
	s.send(pix("a"))
	s.under(lostAnswer, pix("a"), pix("b"))
	s.want("inconclusive", "up to req_1: 1 create, which made 1 payment.")
	s.query.After = "req_1"
	s.want("inconclusive", "up to req_1")
}

func TestADroppedHedgeIsNoGroundForAnError(t *testing.T) {
	t.Parallel()
	s := open(t, func(c *server.Config) { c.Limits.JournalEntries = 2 })
	finish := s.hold("on-arrival", pix("a"))
	s.under(lostAnswer, pix("a"))
	finish()
	s.send(pix("b"))
	s.want("inconclusive", "up to req_1")
}

func TestTheReasonSaysWhatWasDropped(t *testing.T) {
	t.Parallel()
	s := open(t, func(c *server.Config) { c.Limits.JournalEntries = 2 })
	s.under(lostAnswer, pix("a"), pix("b"), pix("x", dearer), pix("y", dearer))
	s.want("inconclusive", "2 creates, which made 2 payments. The answer was lost for 1 of those, the first being "+s.Payments()[0].ID)
}

func TestSandboxLimit(t *testing.T) {
	t.Parallel()
	s := open(t, func(c *server.Config) { c.Limits.Payments = 1 })
	s.baseline("bob", 2, 2)
	s.send(pix("a"), pix("b"))
	s.want("inconclusive", "req_2 was refused by one of the sandbox's own limits")
}

func TestUsage(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.under(lostAnswer, pix("a"), pix("a"), pix(""), pix("b", invalid), ignored(pix("c")))
	s.session()
	want := control.Usage{Payments: 2, Keys: 3, Operations: 3, Untouched: 2, Sessions: 1}
	if got := s.judge().Usage; len(got) != 1 || got["bob"] != want {
		t.Errorf("got %+v, want %+v on bob", got, want)
	}
}

func TestExhausted(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]bool{"": false, "aa": false, "aaa": true, "abc": false, "abbb": true} {
		s := open(t)
		s.Arm("{at: on-arrival, do: close, times: always}")
		for _, key := range keys {
			s.send(pix(string(key)))
		}
		if got := verdict.Exhausted(s.operations()); got != want {
			t.Errorf("after attempts with the keys %q: got %v", keys, got)
		}
	}
}

func TestClientFailed(t *testing.T) {
	t.Parallel()
	for want, got := range map[string]control.Verdict{
		"pass client-failed?": verdict.Policy{ExitCode: 7}.Apply(control.Verdict{}),
		"fail client-failed?": verdict.Policy{ExitCode: 7, Strict: true}.Apply(control.Verdict{}),
		"pass":                verdict.Policy{ExitCode: 7, Strict: true, Ignore: verdict.GiveUpIDs()}.Apply(control.Verdict{}),
	} {
		if summary(got) != want {
			t.Errorf("got %q, want %q", summary(got), want)
		}
	}
}

func TestTheClientsTextStaysText(t *testing.T) {
	t.Parallel()
	s := open(t)
	hostile := func(o *fixtures.C2COrder) { o.MerchantOrderRef = "\x1b[2J\r\n\u202e" + strings.Repeat("x", 10_000) }
	s.under(lostRequest, deposit("a\t\xff", "", hostile), deposit("b", "", hostile, resigned))
	found := s.judge()
	if len(found.Findings) == 0 {
		t.Fatal("no finding")
	}
	for _, finding := range found.Findings {
		if len(finding.Message) > 1000 || strings.ContainsFunc(finding.Message, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("got %q", finding.Message)
		}
	}
}

func TestTheDocsHaveEachFinding(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	for place, pattern := range map[string]string{"table": "(?m)^\\| \\[`([a-z-]+)`\\]", "sections": "(?m)^### ([a-z-]+)$"} {
		var ids []string
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1) {
			ids = append(ids, match[1])
		}
		if !slices.Equal(ids, finding.IDs()) {
			t.Errorf("the page's %s: got %q, want %q", place, ids, finding.IDs())
		}
	}
}
