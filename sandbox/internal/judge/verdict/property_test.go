package verdict_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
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
}

func drawModel(t *rapid.T) model {
	return model{
		Purchases: rapid.SliceOfN(rapid.Make[purchase](), 1, 5).Draw(t, "purchases"),
		Rules:     rapid.SliceOfN(rapid.Custom(survivable), 1, 5).Draw(t, "rules"),
		Parallel:  rapid.Bool().Draw(t, "parallel"),
	}
}

// headerTruth tells the test, and not the verdict, which order a request is for.
const headerTruth = "X-Purchase"

// play runs the client. Key returns the key for an attempt at an order, and C2C's reference follows it.
func (m model) play(s *shop, attempts int, key func(order, attempt int) string) {
	s.Check(s.Control.Reset(s.t.Context()))
	s.query = control.VerdictQuery{}
	for _, rule := range m.Rules {
		s.Arm(rule)
	}
	place := func(order int) {
		s.retry(attempts, func(attempt int) harness.Call {
			return m.Purchases[order].call(key(order, attempt)).With(headerTruth, fmt.Sprint(order))
		})
	}
	if m.Parallel {
		atOnce(len(m.Purchases), place)
	} else {
		for order := range m.Purchases {
			place(order)
		}
	}
	s.settle()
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
	s := open(t)
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		m.play(s, tireless, oneKey)
		without := s.judge()
		m.useBaseline(s)
		for _, found := range []control.Verdict{without, s.judge()} {
			if summary(found) != "pass" {
				t.Fatalf("got %q:\n%s", summary(found), prose(found))
			}
		}
	})
}

func TestAClientThatRunsOutOfAttemptsHasOnlyGivenUp(t *testing.T) {
	t.Parallel()
	s := open(t)
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		m.play(s, 3, oneKey)
		m.useBaseline(s)
		found := s.judge()
		if summary(verdict.Policy{Strict: true, Ignore: verdict.GiveUpIDs()}.Apply(found)) != "pass" || verdict.Exhausted(s.operations()) != (len(found.Findings) > 0) {
			t.Fatalf("got %q:\n%s", summary(found), prose(found))
		}
	})
}

func TestADoubleCommitIsNeverPassed(t *testing.T) {
	t.Parallel()
	s, doubles := open(t), 0
	rapid.Check(t, func(t *rapid.T) {
		m, keeps := drawModel(t), rapid.IntRange(0, 3).Draw(t, "attempts with each key")
		m.play(s, tireless, func(order, attempt int) string {
			if keeps == 0 && !m.Purchases[order].C2C {
				return ""
			}
			return fmt.Sprintf("%d-%d", order, attempt/max(1, keeps))
		})
		doubled, found := s.doubled(), s.judge()
		named := slices.ContainsFunc(found.Findings, func(f control.Finding) bool {
			return f.ID == "duplicate-payment" && f.Severity == control.SeverityError
		})
		// Among equal orders placed at once, likeness may be unsure which were doubled.
		if doubled && found.Result != control.Fail || !m.Parallel && named != doubled {
			t.Fatalf("doubled is %v, and got %q:\n%s", doubled, summary(found), prose(found))
		}
		if !doubled {
			return
		}
		doubles++
		m.useBaseline(s)
		s.query.Ignore = append(verdict.GiveUpIDs(), "key-changed")
		if found := s.judge(); found.Result != control.Fail || found.Findings[0].ID != "duplicate-payment" {
			t.Fatalf("with a baseline, got %q:\n%s", summary(found), prose(found))
		}
	})
	if doubles < 20 {
		t.Errorf("only %d runs doubled a payment, so the property was hardly tried", doubles)
	}
}

// doubled reports whether some order was truly committed twice.
func (s *shop) doubled() bool {
	paid := map[string]bool{}
	for _, request := range s.Requests() {
		order := request.Request.Headers.Get(headerTruth)
		if request.Committed && paid[order] {
			return true
		}
		paid[order] = paid[order] || request.Committed
	}
	return false
}
