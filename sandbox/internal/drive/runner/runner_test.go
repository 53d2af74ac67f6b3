package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// TestMain lets the test binary stand in for a merchant's program.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "pay":
		pay()
	case "pay-and-await":
		pay()
		for sandbox := control.NewClient(os.Getenv("PAYSANDBOX_URL")); ; time.Sleep(5 * time.Millisecond) {
			if paid, err := sandbox.Payments(context.Background(), control.PaymentQuery{Status: "paid"}); err != nil || paid.Total > 0 {
				break
			}
		}
	case "app":
		serveApp()
	case "/pay", "/reconcile":
		callApp(os.Args[len(os.Args)-1])
	case "idle":
		time.Sleep(harness.Patience)
	case "flood":
		_, _ = os.Stdout.Write(make([]byte, books.MaxBytes+1))
	default:
		os.Exit(m.Run())
	}
	os.Exit(0)
}

// pay makes up to three attempts with one key, and has no time-out.
func pay() {
	call := harness.Bob(rand.Text(), fixtures.New(1).BobTransaction().JSON())
	call = call.With("Authorization", "Bearer "+os.Getenv("BOB_API_KEY"))
	for range 3 {
		if reply := call.Send(context.Background(), http.DefaultClient, os.Getenv("BOB_BASE_URL")); reply.Err == nil && reply.Status < 300 {
			return
		}
	}
	os.Exit(1)
}

func configFor(role string) Config {
	return Config{Command: []string{os.Args[0], role}, Environment: testkit.Environ(), Timeout: harness.Patience, KeepEvidence: true}
}

func load(t testing.TB, documents ...string) (scenarios []*scenario.Scenario) {
	t.Helper()
	for _, document := range documents {
		parsed, err := scenario.Parse("", []byte(document), apis.All())
		if err != nil {
			t.Fatal(err)
		}
		scenarios = append(scenarios, parsed)
	}
	return scenarios
}

func run(t *testing.T, config Config, documents ...string) []Outcome {
	t.Helper()
	summary, err := Run(t.Context(), config, load(t, documents...), func(Outcome) {})
	if err != nil {
		t.Fatal(err)
	}
	return summary.Outcomes
}

// want checks an outcome's result and findings, and that it gives a reason with those words.
func want(t *testing.T, got Outcome, result control.Result, reason string, findings ...string) {
	t.Helper()
	var ids []string
	for _, finding := range got.Findings {
		ids = append(ids, finding.ID)
	}
	if got.Result != result || !slices.Equal(ids, findings) || !strings.Contains(strings.Join(got.Reasons, " "), reason) {
		t.Errorf("%s: got %s %v %q, want %s %v and %q", got.Scenario.Name, got.Result, ids, got.Reasons, result, findings, reason)
	}
}

func TestATimeOutIsInconclusiveAndNamesTheHungRequest(t *testing.T) {
	t.Parallel()
	r, _, err := New(t.Context(), configFor("pay"))
	if err != nil {
		t.Fatal(err)
	}
	// On a loaded machine, a short time-out may come before the request does.
	for r.config.Timeout = 200 * time.Millisecond; ; r.config.Timeout *= 2 {
		got, err := r.try(t.Context(), load(t, "timeout-after-commit")[0])
		if err != nil {
			t.Fatal(err)
		}
		if len(got.Evidence.Requests) > 0 {
			want(t, got, control.Inconclusive, "never timed out a hung request (req_1)")
			return
		}
	}
}

func TestAHappyPathThatNeverEndsIsAWiringError(t *testing.T) {
	t.Parallel()
	config := configFor("pay-and-await")
	config.Timeout = time.Millisecond
	_, _, err := New(t.Context(), config)
	if wiring, ok := errors.AsType[*WiringError](err); !ok || !strings.Contains(wiring.Problem, "still running after 1ms") {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptLeavesNoFaultBehindAndIsNoPass(t *testing.T) {
	t.Parallel()
	s, config := harness.Start(t), configFor("pay")
	config.Remote = &Remote{Client: s.Control}
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = s.Control.Requests(ctx, control.RequestQuery{State: "held", Wait: harness.Patience})
		interrupt()
	}()
	summary, err := Run(ctx, config, load(t, "double-failure", "timeout-after-commit", "late-request"), func(Outcome) {})
	if !errors.Is(err, ErrInterrupted) || summary.Result != control.Inconclusive || len(summary.Outcomes) != 2 {
		t.Errorf("got %s after %d scenarios, and %v", summary.Result, len(summary.Outcomes), err)
	}
	if faults, err := s.Control.Faults(t.Context()); err != nil || len(faults) > 0 {
		t.Errorf("got %v, %v, want no faults", faults, err)
	}
}

func TestARemoteNamespaceGetsThePaymentsAndIsFastForwarded(t *testing.T) {
	t.Parallel()
	s, config := harness.Start(t), configFor("pay")
	_, err := s.Control.CreateNamespace(t.Context(), "shop")
	s.Check(err)
	config.Remote, config.Trial.FastForward = &Remote{Client: s.Control.In("shop"), Namespace: "shop"}, true
	want(t, run(t, config, "reset-after-commit")[1], control.Pass, "")
	s.WantPayments(0)
	if paid, err := config.Remote.Client.Payments(t.Context(), control.PaymentQuery{Status: "paid"}); err != nil || paid.Total != 2 {
		t.Errorf("got %d paid, %v, want 2", paid.Total, err)
	}
}

func TestWebhookScenariosAreSkippedWithTheReason(t *testing.T) {
	t.Parallel()
	config := configFor("pay")
	for _, got := range run(t, config, "webhook-duplicate", "webhook-early")[1:] {
		want(t, got, trial.Skipped, "there is no target (--webhook-url")
	}
	config.Sandbox.WebhookURL = harness.Receive(t, nil).URL
	got := run(t, config, "{version: 1, faults: [{at: webhook, do: drop, match: {event: transaction.expired}}]}", "webhook-early")
	want(t, got[1], trial.Skipped, "no transaction.expired webhook was sent")
	want(t, got[2], control.Pass, "")
}

func TestFastForwardSettlesPaymentsAndRunsRetries(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"pay", "pay-and-await"} {
		var calls atomic.Int32
		config := configFor(role)
		config.Trial.FastForward = true
		config.Sandbox.WebhookURL = harness.Receive(t, func(hook harness.Hook) int {
			if hook.Field("event") == "transaction.paid" && calls.Add(1) <= 4 {
				return http.StatusServiceUnavailable
			}
			return http.StatusOK
		}).URL
		got := run(t, config, "webhook-forge", "webhook-reorder", "webhook-delay")
		want(t, got[0], control.Pass, "")
		if paid := got[0].Evidence.Webhooks[1]; paid.State != "delivered" || len(paid.Attempts) != 5 {
			t.Errorf("%s: got %s after %d attempts, want delivered after 5", role, paid.State, len(paid.Attempts))
		}
		want(t, got[1], control.Pass, "", "accepted-bad-webhook")
		if hooks := got[2].Evidence.Webhooks; !hooks[1].Attempts[0].SentAt.Before(hooks[0].Attempts[0].SentAt) {
			t.Errorf("%s: the reordered webhook was released before it was overtaken", role)
		}
		want(t, got[3], control.Pass, "")
	}
}

func TestAReceiverThatIsGoneIsNotedAndNotBlamed(t *testing.T) {
	t.Parallel()
	config := configFor("pay")
	config.Trial.FastForward = true
	config.Sandbox.WebhookURL = harness.Receive(t, func(harness.Hook) int { panic(http.ErrAbortHandler) }).URL
	got := run(t, config)[0]
	want(t, got, control.Pass, "")
	if len(got.Notes) != 1 || !strings.HasPrefix(got.Notes[0], "No webhook reached a receiver") {
		t.Errorf("got the notes %q", got.Notes)
	}
}

func TestALongHangIsToldOfWhileItLasts(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var hanging string
	config := configFor("pay")
	config.Hanging = func(name string) {
		hanging = name
		interrupt()
	}
	_, err := Run(ctx, config, load(t, "reset-after-commit", "timeout-after-commit"), func(Outcome) {})
	if hanging != "timeout-after-commit" || !errors.Is(err, ErrInterrupted) {
		t.Errorf("got %q and %v", hanging, err)
	}
}

func TestEachKeepsTheOrderAndStopsWhenTold(t *testing.T) {
	t.Parallel()
	var running atomic.Int32
	config := configFor("pay")
	config.Parallel = 3
	config.Begun = func(string) func() {
		if running.Add(1) > 3 {
			t.Error("more than 3 run at once")
		}
		return func() { running.Add(-1) }
	}
	r, _, err := New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"double-failure", "read-fails", "late-request", "timeout-after-commit", "timeout-after-commit"}
	var got []string
	for outcome, err := range r.Each(t.Context(), load(t, names...)) {
		if err != nil {
			t.Fatal(err)
		}
		if got = append(got, outcome.Scenario.Name); len(got) == 3 {
			break
		}
	}
	if !slices.Equal(got, names[:3]) || running.Load() != 0 {
		t.Errorf("got %v, with %d left running", got, running.Load())
	}
}

// BenchmarkScenario times a scenario, and the same program started bare. The runner adds the difference.
func BenchmarkScenario(b *testing.B) {
	config := configFor("pay")
	config.KeepEvidence = false
	b.Run("run", func(b *testing.B) {
		r, _, err := New(b.Context(), config)
		if err != nil {
			b.Fatal(err)
		}
		lost := load(b, "reset-after-commit")[0]
		for b.Loop() {
			if got, err := r.try(b.Context(), lost); err != nil || got.Result != control.Pass {
				b.Fatal(got.Result, err)
			}
		}
	})
	b.Run("bare", func(b *testing.B) {
		s := harness.Start(b)
		for b.Loop() {
			bare := exec.Command(config.Command[0], config.Command[1:]...)
			bare.Env = slices.Concat(config.Environment, []string{"BOB_BASE_URL=" + s.URL, "BOB_API_KEY=sk_test_sandbox"})
			s.Check(bare.Run())
		}
	})
}
