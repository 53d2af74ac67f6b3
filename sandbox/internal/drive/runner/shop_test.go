//go:build unix

package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func line(role string) string { return shellquote.Join(os.Args[0], role) }

// shopConfig is for the test app, with books that the shell prints by itself.
func shopConfig(t testing.TB, habits string) Config {
	config := configFor("/pay")
	config.Environment = testkit.Environ("HABITS="+habits, "SEEN="+filepath.Join(t.TempDir(), "seen"))
	config.Apps, config.Reconcile = []string{line("app")}, line("/reconcile")
	config.Books = `read -r row <"${DATA:-$PAYSANDBOX_RUN_DIR}/books.json"; echo "$row"`
	config.Sandbox.WebhookURL, config.Trial.Strict = "http://127.0.0.1:${PORT}/hook", true
	// A shop that is resolved never waits this long.
	config.Patience = time.Hour
	return config
}

func TestACorrectShopPassesWithoutWaitingOutItsPatience(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "leaves-it-to-the-job")
	config.Parallel = 2
	for _, got := range run(t, config, "crash-after-commit", "crash-after-webhook", "double-click", "buyer-retries", "late-request",
		"rate-limited", "read-fails", "webhook-drop", "webhook-during-read", "payment-expires", "refund-before-paid", "busy-account") {
		want(t, got, control.Pass, "")
		if crashes := strings.HasPrefix(got.Scenario.Name, "crash"); crashes != (got.Restarts == 1) {
			t.Errorf("%s: %d restarts", got.Scenario.Name, got.Restarts)
		}
	}
}

func TestTheJobSeesEachStatus(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "")
	seen := inherited(config.Environment, "SEEN")
	r, _, err := New(t.Context(), config)
	testkit.Check(t, errors.Join(err, os.Remove(seen)))
	got, err := r.try(t.Context(), load(t, "faults: [{at: payment, do: move, to: [processing, paid, refunded]}]")[0])
	testkit.Check(t, err)
	want(t, got, control.Pass, "")
	log, _ := os.ReadFile(seen)
	if statuses := strings.Join(slices.Compact(strings.Fields(string(log))), " "); statuses != "waiting_payment processing paid refunded" {
		t.Errorf("the job saw %s", statuses)
	}
}

func TestAShopThatStaysWrongFailsAfterItsPatience(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "")
	config.Reconcile, config.Patience, config.FailFast = "", 50*time.Millisecond, true
	got := run(t, config, "webhook-drop", "payment-slow")
	want(t, got[1], control.Fail, "", "paid-not-booked")
	if len(got) != 2 || !strings.Contains(strings.Join(got[1].Notes, " "), "raise --patience") {
		t.Errorf("got %d outcomes, and the notes %q", len(got), got[1].Notes)
	}
	for _, part := range []string{"was paid, and your books say pending", "YOUR BOOKS", "+5s    paid", "drop webhook", "Fix: Webhooks get lost"} {
		if !strings.Contains(got[1].Story.String(), part) {
			t.Errorf("%q is not in:\n%s", part, got[1].Story)
		}
	}
}

func TestSomeFindingsDoNotWaitForPatience(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "credits-repeats")
	config.Reconcile = ""
	want(t, run(t, config, "webhook-duplicate")[1], control.Fail, "", "booked-twice")
	got := run(t, shopConfig(t, "new-key"), "reset-after-commit")[1]
	want(t, got, control.Fail, "", "duplicate-payment", "paid-not-booked", "key-changed", "orphaned-payment")
}

func TestAScenarioThatTheShopCannotMeetIsSkipped(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "")
	config.Books, config.Reconcile, config.Sandbox.WebhookURL = "", "", ""
	reasons := map[string]string{
		"double-click": "neither CMD nor the books hold $PAYSANDBOX_ORDER", "failed-on-replay": "no c2c create",
		"forged-paid": "no webhook was sent", "late-reconcile": "add --reconcile",
	}
	for _, got := range run(t, config, slices.Collect(maps.Keys(reasons))...)[1:] {
		want(t, got, trial.Skipped, reasons[got.Scenario.Name])
	}
}

func TestARaceThatDidNotHappenIsNoted(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "reads-once")
	config.Reconcile, config.Books = "", ""
	if got := run(t, config, "webhook-during-read")[1]; !strings.Contains(strings.Join(got.Notes, " "), "never raced") {
		t.Errorf("got %s and the notes %q", got.Result, got.Notes)
	}
}

func TestAnAppThatDiesIsNoPass(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "dies-on-refund")
	config.Books, config.Trial.Strict = "", false
	got := run(t, config, "payment-refunded")[1]
	want(t, got, control.Inconclusive, "exited by itself, with status 9", "refused-good-webhook")
	if !slices.Contains(got.Others[0].Lines, "no refunds here") {
		t.Errorf("got the output %q", got.Others)
	}
}

func TestPartsThatDoNotWorkAreNamed(t *testing.T) {
	t.Parallel()
	for says, change := range map[string]func(*Config){
		"exited by itself, with status 4\n\nIts last output:\n  | no database": func(c *Config) { c.Apps = append(c.Apps[:0], "echo no database; exit 4") },
		"/health after 200ms: dial tcp": func(c *Config) {
			c.Apps, c.Ready, c.Timeout = []string{line("idle")}, "http://127.0.0.1:$PORT/health", 200*time.Millisecond
		},
		"--books exited with status 3\n\nIts last output:\n  | no such table": func(c *Config) { c.Books = "echo no such table >&2; exit 3" },
		"--books exited with status 127":                                      func(c *Config) { c.Books = "no-such-program" },
		"shipped":                                                             func(c *Config) { c.Books = "echo order,status; echo 1,shipped" },
		"--books printed more than the":                                       func(c *Config) { c.Books = line("flood") },
		"1 row, and none names a payment":                                     func(c *Config) { c.Books, c.Patience = "echo order,status; echo 1,paid", time.Millisecond },
		"--reconcile was still running":                                       func(c *Config) { c.Reconcile, c.Timeout = line("idle"), 5*time.Second },
		"--reconcile exited with status 5":                                    func(c *Config) { c.Reconcile = "exit 5" },
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			config := shopConfig(t, "")
			change(&config)
			_, _, err := New(t.Context(), config)
			if _, ok := errors.AsType[*WiringError](err); !ok || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOrdersFromBeforeAreLeftOut(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "")
	config.Books = `echo '{"order": "old", "status": "paid", "amount": 1.234}'; ` + config.Books
	want(t, run(t, config)[0], control.Pass, "")
}

func TestAnOrderFromBeforeCannotBeShippedForNothing(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "seeds leaves-it-to-the-job ships-anyway")
	config.Reconcile, config.Patience = "", 50*time.Millisecond
	want(t, run(t, config, "error-before-commit")[1], control.Fail, "", "booked-not-paid", "missing-payment", "gave-up")
}

func TestScenariosAtOnceMustNotShareADatabase(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "")
	config.Environment, config.Parallel = append(config.Environment, "DATA="+t.TempDir()), 2
	if _, err := Run(t.Context(), config, load(t, "payment-slow"), func(Outcome) {}); !strings.Contains(fmt.Sprint(err), "share a database") {
		t.Errorf("got %v", err)
	}
}

func TestAWorkerThatPollsSeesEachStatus(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "polls fails-on-processing")
	config.Reconcile, config.Sandbox.WebhookURL = "", ""
	r, _, err := New(t.Context(), config)
	testkit.Check(t, err)
	r.config.Patience = 2 * time.Second
	got, err := r.try(t.Context(), load(t, "payment-slow")[0])
	testkit.Check(t, err)
	want(t, got, control.Fail, "", "paid-not-booked")
}

func TestARemoteShopGetsItsClockBack(t *testing.T) {
	t.Parallel()
	s, config := harness.Start(t), configFor("pay")
	config.Remote, config.Reconcile = &Remote{Client: s.Control}, "exit 0"
	got := run(t, config, "crash-after-commit", "payment-slow")
	want(t, got[1], trial.Skipped, "not ours to restart")
	want(t, got[2], control.Pass, "")
	clock, err := s.Control.Clock(t.Context())
	if s.Check(err); clock.Frozen || clock.Now.Before(time.Now()) || s.Payments()[1].Status != "paid" {
		t.Errorf("got %+v and %+v", clock, s.Payments())
	}
}

func TestAnInterruptEndsTheApps(t *testing.T) {
	t.Parallel()
	config := shopConfig(t, "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ports := make(chan string, 1)
	config.Sandbox.WebhookURL = harness.Receive(t, func(hook harness.Hook) int {
		interrupt()
		select {
		case ports <- strings.TrimPrefix(hook.Target, "/"):
		default:
		}
		return http.StatusOK
	}).URL + "/$PORT"
	if _, _, err := New(ctx, config); !errors.Is(err, ErrInterrupted) {
		t.Fatalf("got %v", err)
	}
	if conn, err := net.Dial("tcp", "127.0.0.1:"+<-ports); err == nil {
		t.Error("the app still listens", conn.Close())
	}
}

// BenchmarkShopScenario times a passing scenario of a shop that itself takes a few milliseconds, so the
// whole is the most that the runner adds.
func BenchmarkShopScenario(b *testing.B) {
	config := shopConfig(b, "")
	config.KeepEvidence = false
	r, _, err := New(b.Context(), config)
	testkit.Check(b, err)
	for _, s := range load(b, "reset-after-commit", "payment-refunded", "webhook-drop", "crash-after-webhook", "busy-account") {
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				if got, err := r.try(b.Context(), s); err != nil || got.Result != control.Pass {
					b.Fatal(got.Result, err)
				}
			}
		})
	}
}
