package webhook_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// judged returns the result and the findings' IDs, once the webhooks that are due have been tried.
func judged(t *testing.T, s *harness.Sandbox) string {
	t.Helper()
	s.Webhooks()
	got, err := s.Control.Verdict(t.Context(), control.VerdictQuery{Ignore: []string{"gave-up"}})
	s.Check(err)
	words := []string{string(got.Result)}
	for _, finding := range got.Findings {
		words = append(words, finding.ID)
	}
	return strings.Join(words, " ")
}

func always(status int) func(harness.Hook) int { return func(harness.Hook) int { return status } }

func TestAnAcknowledgedWebhookExcusesLittle(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		answer func(harness.Hook) int
		rule   string
		newKey bool
		want   string
	}{
		"acknowledged": {answer: careful, want: "pass orphaned-payment"},
		"refused":      {answer: always(500), want: "fail orphaned-payment refused-good-webhook"},
		"dropped":      {answer: careful, rule: "{at: webhook, do: drop}", want: "fail orphaned-payment"},
		"on its way":   {answer: careful, rule: "{at: webhook, do: delay, for: 1h}", want: "inconclusive"},
		// A 200 does not show that the receiver made anything of the event.
		"acknowledged, then a new key": {answer: careful, newKey: true, want: "fail duplicate-payment key-changed orphaned-payment"},
		"dropped, then a new key":      {answer: careful, rule: "{at: webhook, do: drop}", newKey: true, want: "fail duplicate-payment key-changed orphaned-payment"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, test.answer)
			s.Arm("{at: after-commit, do: gateway-error}")
			if test.rule != "" {
				s.Arm(test.rule)
			}
			s.Do(purchase("a"), http.StatusBadGateway)
			if s.Webhooks(); test.newKey {
				s.Do(purchase("a").With("Idempotency-Key", "b"), http.StatusCreated)
			}
			if got := judged(t, s.Sandbox); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestFindingsOnReceivers(t *testing.T) {
	t.Parallel()
	compactOnly := func(hook harness.Hook) int {
		if strings.Contains(string(hook.Body), "\n") {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	}
	for _, test := range []struct {
		scenario string
		answer   func(harness.Hook) int
		want     string
	}{
		{"webhook-forge", careful, "pass"},
		{"webhook-stale", careful, "pass"},
		{"webhook-reformat", careful, "pass"},
		{"webhook-forge", always(200), "pass accepted-bad-webhook"},
		{"webhook-stale", always(200), "pass accepted-bad-webhook"},
		{"webhook-reformat", compactOnly, "pass refused-good-webhook"},
	} {
		s := openShop(t, test.answer)
		s.play(test.scenario)
		s.buy("a")
		s.Advance(time.Minute)
		if got := judged(t, s.Sandbox); got != test.want {
			t.Errorf("%s: got %q, want %q", test.scenario, got, test.want)
		}
	}
}

func TestAFaultThatReachedNoReceiverProvesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, func(harness.Hook) int { panic(http.ErrAbortHandler) })
	s.play("webhook-forge")
	s.buy("a")
	s.Advance(settlement)
	if got := judged(t, s.Sandbox); got != "inconclusive" {
		t.Errorf("got %q", got)
	}
}
