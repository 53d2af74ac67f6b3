package lifecycle_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func pix(key string) harness.Call { return harness.Bob(key, fixtures.New(1).BobTransaction().JSON()) }

func deposit(key string) harness.Call { return harness.C2C(key, fixtures.New(1).C2CDeposit().JSON()) }

func session() harness.Call {
	call := harness.Bob("", []byte(`{"amountCents": 1000}`))
	call.Path = "/api/v1/checkout-sessions"
	return call
}

func move(settings string) string { return "{at: payment, do: move, " + settings + "}" }

func start(t *testing.T, adjust ...func(*server.Config)) *harness.Sandbox {
	sb := harness.Start(t, adjust...)
	sb.Freeze()
	return sb
}

// history words a payment's statuses with their age, such as "Pending 0s, Completed 5s".
func history(payment control.Payment) string {
	var words []string
	for _, reached := range payment.History {
		words = append(words, fmt.Sprint(reached.Status, " ", reached.At.Sub(payment.CreatedAt)))
	}
	return strings.Join(words, ", ")
}

func fired(t *testing.T, sb *harness.Sandbox) int {
	faults, err := sb.Control.Faults(t.Context())
	sb.Check(err)
	return faults[0].Fired
}

func TestEachStepHasItsOwnInstantUnderOneJump(t *testing.T) {
	for name, c := range map[string]struct {
		call            harness.Call
		to, other, want string
	}{
		"a Pix":       {pix("k"), "processing, paid, refunded", "", "waiting_payment 0s, processing 5s, paid 10s, refunded 15s"},
		"a deposit":   {deposit("k"), "processing, paid", "", "Pending 0s, Processing 5s, Completed 10s"},
		"a session":   {session(), "cancelled", "", "waiting_payment 0s, cancelled 5s"},
		"a 202":       {pix("k"), "paid, refunded", "{at: in-flight, do: bob.unpersisted}", "waiting_payment 0s, paid 1m5s, refunded 1m10s"},
		"a lost one":  {pix("k"), "failed", "{at: in-flight, do: close}", "waiting_payment 0s, failed 5s"},
		"a copy":      {pix("k"), "failed", "{at: on-arrival, do: duplicate}", "waiting_payment 0s, failed 5s"},
		"there early": {pix("k"), "paid, refunded", "{at: after-commit, do: close, then: {setStatus: paid}}", "waiting_payment 0s, paid 0s, refunded 10s"},
		"out of reach": {
			deposit("k"), "paid", "{match: {api: c2c}, at: after-commit, do: close, then: {setStatus: Failed}}", "Pending 0s, Failed 0s",
		},
		"expired by another": {pix("k"), "paid", "{at: after-commit, do: close, then: {setStatus: expired}}", "waiting_payment 0s, expired 0s"},
		"ended another way": {
			pix("k"), "expired, paid", "{at: after-commit, do: close, then: {setStatus: cancelled}}", "waiting_payment 0s, cancelled 0s",
		},
		"a step that C2C lacks": {deposit("k"), "paid, refunded", "", "Pending 0s"},
		"an ignored request":    {pix("k").With(control.HeaderIgnore, "1"), "failed", "", "waiting_payment 0s, paid 5s"},
	} {
		t.Run(name, func(t *testing.T) {
			sb := start(t)
			sb.Arm(move("to: [" + c.to + "]"))
			if c.other != "" {
				sb.Arm(c.other)
			}
			sb.Send(t.Context(), c.call)
			sb.Advance(48 * time.Hour)
			sb.WantPayments(1)
			if got := history(sb.Payments()[0]); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestALateCommitGetsItsLifeCycle(t *testing.T) {
	sb := start(t)
	sb.Arm(move("to: [failed]"))
	late := sb.Arm("{at: on-arrival, do: close, commitAfter: 1h}")
	sb.Send(t.Context(), deposit("k"))
	if fired(t, sb) != 0 {
		t.Fatal("the rule fired before there was a payment")
	}
	sb.Release(late)
	sb.Do(deposit("k"), http.StatusOK)
	sb.Advance(time.Minute)
	if got := history(sb.Payments()[0]); got != "Pending 0s, Failed 5s" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyANewPaymentUsesTheRuleAndItLeavesNoHit(t *testing.T) {
	sb := start(t)
	sb.Arm(move("to: [failed], times: always"))
	sb.Do(harness.Bob("bad", []byte("{}")), http.StatusBadRequest)
	sb.Do(pix("k"), http.StatusCreated)
	sb.Do(pix("k"), http.StatusCreated)
	if got := fired(t, sb); got != 1 {
		t.Errorf("it fired %d times", got)
	}
	if hits := sb.Requests()[1].Faults; len(hits) > 0 {
		t.Errorf("the create has the hits %v", hits)
	}
}

func TestAfterChangeWaitsForAChangeOfOurOwn(t *testing.T) {
	for name, call := range map[string]harness.Call{"bob": pix("k"), "c2c": deposit("k")} {
		t.Run(name, func(t *testing.T) {
			sb := start(t)
			sb.Arm(move("match: {api: bob}, before: foreign-paid, to: [paid], then: {otherBuyers: 2}"))
			sb.Arm(move("to: [processing]"))
			sb.Arm("{match: {kind: read, afterChange: true}, at: on-arrival, do: gateway-error}")
			sb.Send(t.Context(), call)
			if name == "bob" {
				sb.Advance(5 * time.Second)
				sb.WantPayments(4)
			}
			sb.Do(harness.BobGet("/api/v1/transactions"), http.StatusOK)
			sb.Advance(5 * time.Second)
			sb.Do(harness.BobGet("/api/v1/transactions"), http.StatusBadGateway)
		})
	}
}
