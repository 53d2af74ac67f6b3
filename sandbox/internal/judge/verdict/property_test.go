package verdict_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties()
	m.Run()
}

// survivable draws a rule that retries with one key and one body survive.
func survivable(t *rapid.T) string {
	at := rapid.SampledFrom([]string{"after-commit", "in-flight", "on-arrival"}).Draw(t, "at")
	losses := []string{"close", "tcp-reset", "hang, for: 1ms", "gateway-error", "gateway-error, status: 504, body: html"}
	actions := append(slices.Clone(losses), "delay, for: 1ms")
	switch at {
	case "after-commit":
		actions = append(actions, "truncate", "drip, for: 1ms")
	case "in-flight":
		actions = append(actions, "provider-error", "close, commitAfter: retry", "gateway-error, commitAfter: retry")
	default:
		actions = append(actions, "duplicate", "gateway-error, status: 429", "close, commitAfter: retry", "tcp-reset, commitAfter: 1ms")
	}
	return fmt.Sprintf("{at: %s, do: %s, skip: %d, times: %d}", at, rapid.SampledFrom(actions).Draw(t, "do"),
		rapid.IntRange(0, 2).Draw(t, "skip"), rapid.IntRange(1, 3).Draw(t, "times"))
}

// purchase is one order of the model client. There are so few kinds that many look alike.
type purchase struct{ C2C, Dear bool }

// model is a client, and the faults that it meets.
type model struct {
	Purchases []purchase
	Rules     []string
	// Parallel clients place all their orders at once.
	Parallel bool
	// Receiver is "none", "accepts" (it answers 200 to everything) or "reads" (it first reads the payment).
	Receiver string
	// Lists is true if the client lists its payments before each retry, and Reads if it reads each one that it made.
	Lists, Reads bool
	// Wraps is true if the journal is too short for the traffic.
	Wraps bool
}

func drawModel(t *rapid.T) model {
	return model{
		Purchases: rapid.SliceOfN(rapid.Make[purchase](), 1, 5).Draw(t, "purchases"),
		Rules:     rapid.SliceOfN(rapid.Custom(survivable), 1, 5).Draw(t, "rules"),
		Parallel:  rapid.Bool().Draw(t, "parallel"),
		Receiver:  rapid.SampledFrom([]string{"accepts", "none", "reads"}).Draw(t, "receiver"),
		Lists:     rapid.Bool().Draw(t, "lists"),
		Reads:     rapid.Bool().Draw(t, "reads"),
		Wraps:     rapid.IntRange(0, 3).Draw(t, "wraps") == 3,
	}
}

// stage holds a sandbox for each kind of receiver and journal.
type stage struct {
	t     *testing.T
	shops map[string]*shop
	// between, if set, runs before each retry.
	between func(*shop)
}

func newStage(t *testing.T) *stage { return &stage{t: t, shops: map[string]*shop{}} }

func (st *stage) shopFor(m model) *shop {
	name := fmt.Sprint(m.Receiver, m.Wraps)
	if st.shops[name] != nil {
		return st.shops[name]
	}
	s := &shop{t: st.t}
	receiver := harness.Receive(st.t, func(hook harness.Hook) int {
		if id := hook.Field("data.transactionId"); m.Receiver == "reads" && id != "" {
			s.send(harness.BobGet("/api/v1/transactions/" + id))
		}
		return http.StatusOK
	})
	s.Sandbox = harness.Start(st.t, func(c *server.Config) {
		if m.Receiver != "none" {
			receiver.AsWebhookURL(c)
		}
		if m.Wraps {
			c.Limits.JournalEntries = 5
		}
	})
	st.shops[name] = s
	return s
}

// play runs the client. Key returns the key for an attempt at an order, and C2C's reference follows it.
func (st *stage) play(m model, attempts int, key func(order, attempt int) string) *shop {
	s := st.shopFor(m)
	s.Check(s.Control.Reset(s.t.Context()))
	s.Freeze()
	s.query = control.VerdictQuery{}
	for _, rule := range m.Rules {
		s.Arm(rule)
	}
	place := func(order int) {
		made := s.retry(attempts, func(attempt int) harness.Call {
			if attempt > 0 {
				s.Webhooks() // the receiver hears of a lost payment before the retry
				if m.Lists {
					s.list()
				}
				if st.between != nil {
					st.between(s)
				}
			}
			return m.Purchases[order].call(key(order, attempt))
		})
		if id := made.Field("data.id"); m.Reads && id != "" {
			s.send(harness.BobGet("/api/v1/transactions/" + id))
		}
	}
	if m.Parallel {
		atOnce(len(m.Purchases), place)
	} else {
		for order := range m.Purchases {
			place(order)
		}
	}
	s.settle()
	s.Webhooks()
	return s
}

func (p purchase) call(key string) harness.Call {
	switch {
	case p.C2C && p.Dear:
		return deposit(key, "INV-"+key, larger)
	case p.C2C:
		return deposit(key, "INV-"+key)
	case p.Dear:
		return pix(key, dearer)
	default:
		return pix(key)
	}
}

// useBaseline gives the verdict what the client does without faults.
func (m model) useBaseline(s *shop) {
	counts := map[bool]int{}
	for _, p := range m.Purchases {
		counts[p.C2C]++
	}
	s.baseline("bob", counts[false], counts[false])
	s.baseline("c2c", counts[true], counts[true])
}

func oneKey(order, _ int) string { return fmt.Sprint(order) }

// tireless is more attempts than a model's rules can spoil.
const tireless = 1000

func TestACorrectClientIsNeverFailed(t *testing.T) {
	t.Parallel()
	st := newStage(t)
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		s := st.play(m, tireless, oneKey)
		without := s.judge()
		m.useBaseline(s)
		for _, found := range []control.Verdict{without, s.judge()} {
			if got := summary(found); got != "pass" && (!m.Wraps || got != "inconclusive") {
				t.Fatalf("got %q:\n%s", got, prose(found))
			}
		}
	})
}

func TestAClientThatRunsOutOfAttemptsHasOnlyGivenUp(t *testing.T) {
	t.Parallel()
	st := newStage(t)
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		m.Wraps = false
		s := st.play(m, 3, oneKey)
		m.useBaseline(s)
		found := s.judge()
		if excused := (verdict.Policy{Strict: true, Exhausted: verdict.Exhausted(s.operations())}).Apply(found); excused.Result != control.Pass {
			t.Fatalf("got %q:\n%s", summary(found), prose(found))
		}
	})
}

// newKeys changes the key after that many attempts. With zero, Bob gets none.
func (m model) newKeys(keeps int) func(order, attempt int) string {
	return func(order, attempt int) string {
		if keeps == 0 && !m.Purchases[order].C2C {
			return ""
		}
		return fmt.Sprintf("%d-%d", order, attempt/max(1, keeps))
	}
}

// doubled reports whether a tireless client truly paid for some order twice.
func (m model) doubled(s *shop) bool { return len(s.Payments()) > len(m.Purchases) }

// hides reports whether a verdict passes with no word of a second payment.
func hides(found control.Verdict) bool {
	return found.Result == control.Pass && !slices.ContainsFunc(found.Findings, func(f control.Finding) bool {
		return f.ID == "duplicate-payment" || f.ID == "key-changed"
	})
}

func TestADoubleCommitIsNeverPassed(t *testing.T) {
	t.Parallel()
	st, doubles := newStage(t), 0
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		s := st.play(m, tireless, m.newKeys(rapid.IntRange(0, 3).Draw(t, "attempts with each key")))
		doubled, found := m.doubled(s), s.judge()
		named := slices.ContainsFunc(found.Findings, func(f control.Finding) bool {
			return f.ID == "duplicate-payment" && f.Severity == control.SeverityError
		})
		// Equal orders placed at once, a list, a read in the receiver or a short journal leave likeness unsure.
		sure := !m.Parallel && !m.Lists && m.Receiver != "reads" && !m.Wraps
		if doubled && hides(found) || named && !doubled && !m.Parallel || sure && named != doubled {
			t.Fatalf("doubled is %v, and got %q:\n%s", doubled, summary(found), prose(found))
		}
		if !doubled || m.Wraps {
			return
		}
		doubles++
		m.useBaseline(s)
		s.query.Ignore = append(verdict.GiveUpIDs(), "key-changed")
		if found := s.judge(); found.Result != control.Fail || found.Findings[0].ID != "duplicate-payment" {
			t.Fatalf("with a baseline, got %q:\n%s", summary(found), prose(found))
		}
	})
	if doubles < 15 {
		t.Errorf("only %d runs doubled a payment, so the property was hardly tried", doubles)
	}
}

// A judge that took an accepted webhook for knowledge would see what this client shows: a read of each
// payment as soon as its webhook is in. The property above must not hold for it.
func TestThePropertyFailsIfAWebhookCountsAsARead(t *testing.T) {
	t.Parallel()
	m := model{Purchases: []purchase{{}}, Rules: []string{lostAnswer}, Receiver: "accepts"}
	st := newStage(t)
	if s := st.play(m, tireless, m.newKeys(1)); !m.doubled(s) || hides(s.judge()) {
		t.Errorf("as it is, got %q", summary(s.judge()))
	}
	st.between = func(s *shop) { s.send(s.read()) }
	if s := st.play(m, tireless, m.newKeys(1)); !m.doubled(s) || !hides(s.judge()) {
		t.Errorf("with the webhook as a read, got %q", summary(s.judge()))
	}
}
