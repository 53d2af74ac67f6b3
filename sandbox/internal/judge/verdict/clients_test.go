package verdict_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// retry makes attempts, with no pause, until one gets a definite answer.
func (s *shop) retry(attempts int, call func(attempt int) harness.Call) (reply harness.Reply) {
	for attempt := range attempts {
		reply = s.Send(s.t.Context(), call(attempt))
		if reply.Err == nil && reply.Status < 500 && reply.Status != http.StatusTooManyRequests && reply.Field("errorCode") != "ERR_IDEMPOTENCY_001" {
			break
		}
	}
	return reply
}

// pay is a correct client: it sends the same key and body up to three times.
func (s *shop) pay(call harness.Call) { s.retry(3, func(int) harness.Call { return call }) }

func atOnce(workers int, work func(worker int)) {
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() { work(worker) })
	}
	group.Wait()
}

// settle lands what the faults still hold.
func (s *shop) settle() {
	s.Check(s.Control.ClearFaults(s.t.Context()))
	s.in().Journal.Await(s.t.Context(), s.in().Journal.Idle)
}

func TestUnusualClientsSurviveTheStandardSet(t *testing.T) {
	t.Parallel()
	for name, client := range map[string]func(*shop){
		"a repeat buyer": func(s *shop) {
			for _, key := range []string{"a", "b", "c"} {
				s.pay(pix(key))
			}
		},
		"eight workers with equal orders": func(s *shop) {
			atOnce(8, func(worker int) {
				s.pay(pix(fmt.Sprint(worker)))
				s.pay(deposit(fmt.Sprint(worker), fmt.Sprint("INV-", worker)))
			})
		},
		"hedged requests": func(s *shop) {
			for _, call := range []harness.Call{pix("a"), pix("b"), deposit("a", "INV-7"), deposit("b", "INV-8")} {
				atOnce(2, func(int) { s.retry(100, func(int) harness.Call { return call }) })
			}
		},
		"both APIs, with one key": func(s *shop) { s.pay(pix("a")); s.pay(deposit("a", "INV-7")) },
		"invalid requests on purpose": func(s *shop) {
			s.pay(pix("a", invalid))
			s.pay(harness.Bob("b", []byte("{")))
			s.pay(pix("c").With("Authorization", "Bearer sk_test_wrong"))
			s.pay(deposit("d", ""))
			s.pay(pix("e"))
			s.pay(ignored(pix("e", dearer)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := open(t, func(c *server.Config) { c.MaxHang = time.Millisecond })
			client(s)
			usual := s.judge().Usage
			for _, standard := range scenario.Standard() {
				s.Check(s.Control.Reset(t.Context()))
				_, err := s.Control.LoadScenario(t.Context(), []byte(standard))
				s.Check(err)
				client(s)
				s.settle()
				// These clients never pause.
				s.query.Ignore = []string{"ignored-retry-after", "retried-rejection"}
				s.query.Baseline = usual
				s.wantClean(standard + ", with a baseline")
				// Only a baseline tells the order after one that was given up from its retry.
				if s.query.Baseline = nil; standard != "retries-exhausted" {
					s.wantClean(standard)
				}
			}
		})
	}
}

func (s *shop) wantClean(under string) {
	s.t.Helper()
	if found := s.judge(); summary(found) != "pass" {
		s.t.Errorf("under %s: got %q:\n%s", under, summary(found), prose(found))
	}
}

// The end of an attempt and the arrival of the next race on different connections.
func TestARetryWithNoPauseAlwaysGetsTheSameVerdict(t *testing.T) {
	t.Parallel()
	for _, do := range []string{"tcp-reset", "truncate", "gateway-error"} {
		t.Run(do, func(t *testing.T) {
			t.Parallel()
			s := open(t)
			s.Arm("{match: {idempotencyKey: '*-0'}, at: after-commit, times: always, do: " + do + "}")
			order := pix("")
			for round := range 500 {
				after := s.in().Journal.Latest()
				s.retry(2, func(attempt int) harness.Call {
					return order.With("Idempotency-Key", fmt.Sprintf("%d-%d", round, attempt))
				})
				if found := judge(s.evidence(), after); summary(found) != doubled || len(found.Reasons) > 0 {
					t.Fatalf("round %d: got %q:\n%s", round, summary(found), prose(found))
				}
			}
		})
	}
}
