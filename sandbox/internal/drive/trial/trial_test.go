package trial_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func begin(t *testing.T, name string, options trial.Options) (*harness.Sandbox, *trial.Trial) {
	s := harness.Start(t)
	loaded, err := scenario.Builtin(name, apis.All())
	s.Check(err)
	begun, err := trial.Begin(t.Context(), s.Control, loaded, options)
	s.Check(err)
	return s, begun
}

func order() harness.Call { return harness.Bob("a", fixtures.New(1).BobTransaction().JSON()) }

func TestSettleLandsAStraggler(t *testing.T) {
	t.Parallel()
	s, begun := begin(t, "late-request", trial.Options{})
	s.Send(t.Context(), order())
	s.WantPayments(0)
	s.Check(begun.Settle(t.Context()))
	judged, err := begun.Judge(t.Context(), nil, trial.Exit{Code: 1})
	if s.Check(err); judged.Result != control.Fail || judged.Findings[0].ID != "orphaned-payment" {
		t.Errorf("got %+v", judged)
	}
}

func TestAClientThatResetsTheSandboxDoesNotPass(t *testing.T) {
	t.Parallel()
	s, begun := begin(t, "reset-after-commit", trial.Options{})
	s.Check(s.Control.Reset(t.Context()))
	s.Do(order(), http.StatusCreated)
	judged, err := begun.Judge(t.Context(), nil, trial.Exit{})
	if s.Check(err); judged.Result != control.Inconclusive {
		t.Errorf("got %+v", judged)
	}
}

func TestFastForwardNeverOutrunsAKeyInDoubt(t *testing.T) {
	t.Parallel()
	s, begun := begin(t, "reset-after-commit", trial.Options{FastForward: true})
	s.Freeze()
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	start := in.Clock.Now()
	in.Clock.At(start.Add(2*time.Hour), clock.Progress, clock.Func(func(time.Time) {}))
	wantSkipped := func(want time.Duration) {
		t.Helper()
		s.Check(begun.Settle(t.Context()))
		if got := in.Clock.Now().Sub(start).Round(time.Second); got != want {
			t.Errorf("skipped %v, want %v", got, want)
		}
	}

	s.Send(t.Context(), order())
	wantSkipped(5 * time.Second)
	s.Do(order(), http.StatusCreated)
	s.WantPayments(1)
	wantSkipped(2 * time.Hour)
}

func TestFastForwardWaitsForARequestUnderWay(t *testing.T) {
	t.Parallel()
	s, begun := begin(t, "timeout-after-commit", trial.Options{FastForward: true})
	s.Freeze()
	s.Go(t.Context(), order())
	s.AwaitHeld(1)
	while, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	s.Check(begun.Pass(while))
	if status := s.Payments()[0].Status; status != "waiting_payment" {
		t.Errorf("the payment is %s", status)
	}
}

func TestOverall(t *testing.T) {
	const pass, fail, unsure, skipped = control.Pass, control.Fail, control.Inconclusive, trial.Skipped
	// Each row is the wanted result, the happy path's, and the others'.
	for _, row := range [][]control.Result{
		{pass, pass}, {pass, pass, pass, skipped}, {unsure, pass, skipped}, {unsure, pass, pass, unsure},
		{fail, fail, pass}, {fail, pass, unsure, fail},
	} {
		if got := trial.Overall(row[1], row[2:]); got != row[0] {
			t.Errorf("%v gives %s, want %s", row[1:], got, row[0])
		}
	}
}

func TestFastForwardGivesARefusingReceiverTimeToCatchUp(t *testing.T) {
	t.Parallel()
	receiver := harness.Receive(t, func(hook harness.Hook) int {
		if hook.Field("event") == "transaction.paid" {
			return http.StatusNotFound
		}
		return http.StatusOK
	})
	s := harness.Start(t, receiver.AsWebhookURL)
	s.Freeze()
	happyPath, err := scenario.Builtin(scenario.HappyPath, apis.All())
	s.Check(err)
	begun, err := trial.Begin(t.Context(), s.Control, happyPath, trial.Options{FastForward: true})
	s.Check(err)
	s.Do(order(), http.StatusCreated)
	while, cancel := context.WithCancel(t.Context())
	passed := make(chan error)
	go func() { passed <- begun.Pass(while) }()
	for range 4 { // the created event, and three attempts at the paid one
		receiver.Next()
	}
	cancel()
	s.Check(<-passed)
	attempts := s.Webhooks()[1].Attempts
	for i, least := range []time.Duration{100 * time.Millisecond, 300 * time.Millisecond} {
		if got := attempts[i+1].SentAt.Sub(attempts[i].SentAt); got < least {
			t.Errorf("retry %d came after %v, want at least %v", i+1, got, least)
		}
	}
}

func TestFastForwardGoesOnAfterARefusal(t *testing.T) {
	t.Parallel()
	s, begun := begin(t, scenario.HappyPath, trial.Options{FastForward: true})
	s.Freeze()
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	due := in.Clock.Now().Add(2 * time.Hour)
	in.Clock.At(due, clock.Progress, clock.Func(func(time.Time) {}))
	taken := func(o *fixtures.C2COrder) { o.MerchantOrderRef = "INV-7" }
	s.Do(harness.C2C("a", fixtures.New(1).C2CDeposit(taken).JSON()), http.StatusOK)
	s.Do(harness.C2C("b", fixtures.New(2).C2CDeposit(taken).JSON()), http.StatusConflict)
	if s.Check(begun.Settle(t.Context())); in.Clock.Now().Before(due) {
		t.Errorf("the clock stopped %v short", due.Sub(in.Clock.Now()))
	}
}
