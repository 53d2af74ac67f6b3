package webhook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// wantRefusal checks that one hit has a refusal with those words or, given none, that no hit has any.
func (s shop) wantRefusal(want string) {
	s.t.Helper()
	var got []string
	for _, record := range s.sender().Snapshot().Records {
		for _, hit := range record.Faults {
			if hit.Refused != "" {
				got = append(got, hit.Refused)
			}
		}
	}
	if len(got) != min(1, len(want)) || !strings.Contains(strings.Join(got, ""), want) {
		s.t.Fatalf("the refusals are %q, want %q", got, want)
	}
}

func (s shop) wantStatus(want string) {
	s.t.Helper()
	s.Webhooks()
	if got := s.Payments()[0].Status; got != want {
		s.t.Fatalf("the payment is %s, want %s", got, want)
	}
}

func TestThenRunsAtOnceOrAfterTheAcknowledgement(t *testing.T) {
	t.Parallel()
	for do, atOnce := range map[string]bool{
		"delay, for: 1h": true, "hold": true, "drop": true, "reorder": true, "during-read": true,
		"deliver": false, "duplicate": false, "repeat": false, "burst": false, "reformat": false, "forge": false, "stale": false,
	} {
		t.Run(do, func(t *testing.T) {
			t.Parallel()
			var up atomic.Bool
			s := openShop(t, func(hook harness.Hook) int {
				if _, right := signedAt(hook); right && !up.Load() && careful(hook) == http.StatusOK {
					return http.StatusServiceUnavailable
				}
				return careful(hook)
			})
			s.Arm(onPaid + "do: " + do + ", then: {setStatus: refunded}}")
			s.buy("a")
			s.Advance(settlement)
			if !atOnce {
				s.wantStatus("paid")
				up.Store(true)
				s.Advance(time.Second)
			}
			s.wantStatus("refunded")
			s.wantRefusal("")
		})
	}
}

func TestARefundOvertakesItsPayment(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.Arm(onPaid + "do: reorder, for: 1h, then: {setStatus: refunded}}")
	s.buy("a")
	s.Advance(settlement)
	wantStates(t, s.Webhooks(), "delivered 200", "delivered 200", "delivered 200")
	s.wantEvents(created, refunded, paid)
}

func TestThenMovesTheClockFromInsideAJump(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.Arm(onPaid + "do: drop, then: {advanceClock: 5s}}")
	s.buy("a")
	s.Advance(settlement - time.Second)
	s.buy("b")
	s.Advance(time.Second)
	wantStates(t, s.Webhooks(), "delivered 200", "delivered 200", "dropped", "delivered 200")
}

func TestARefusedThenIsOnRecord(t *testing.T) {
	t.Parallel()
	const never = "never acknowledged"
	for _, c := range []struct {
		rule   string
		status int
		want   string
	}{
		{"hold, then: {setStatus: refunded}", 200, "cannot go from waiting_payment to refunded"},
		{"deliver, then: {advanceClock: 900000h}", 200, "100 years"},
		{"deliver, then: {setStatus: paid}", 500, never},
		{"burst, then: {setStatus: paid}", 500, never},
		{"forge, then: {setStatus: paid}", 500, never},
	} {
		s := openShop(t, func(harness.Hook) int { return c.status })
		s.Arm("{at: webhook, do: " + c.rule + "}")
		s.buy("a")
		s.Webhooks()
		s.Advance(time.Minute)
		s.Webhooks()
		s.wantRefusal(c.want)
	}
}

func TestARestartFollowsTheStatusAndPrecedesAnyOtherWebhook(t *testing.T) {
	t.Parallel()
	var arrived, restarts atomic.Int32
	killing, dead := make(chan struct{}), make(chan struct{})
	receiver := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		if arrived.Add(1) == 1 {
			_ = http.NewResponseController(writer).Flush()
			<-dead // the body does not end before the program does
		}
	}))
	t.Cleanup(receiver.Close)
	s := shop{t: t, Sandbox: harness.Start(t, func(config *server.Config) {
		config.WebhookURL = receiver.URL
		config.RestartClient = func() {
			restarts.Add(1)
			close(killing)
			<-dead
		}
	})}
	s.Freeze()
	s.Arm("{at: webhook, do: deliver, then: {setStatus: paid, restartClient: true}}")
	s.buy("a")
	<-killing
	s.buy("b")
	s.Arm("{match: {kind: read}, at: on-arrival, do: delay, for: 50ms}")
	s.Do(harness.BobGet("/api/v1/transactions"), http.StatusOK) // time for a webhook that ought not to come
	if idle := s.sender().Idle(); idle || arrived.Load() != 1 {
		t.Errorf("during the restart, idle is %t and %d webhooks have come", idle, arrived.Load())
	}
	close(dead)
	wantStates(t, s.Webhooks(), "delivered 200", "delivered 200", "delivered 200")
	if all := s.Webhooks(); restarts.Load() != 1 || all[0].Faults[0].Refused != "" {
		t.Errorf("got %d restarts and %+v", restarts.Load(), all[0].Faults)
	}
}

func TestTheSenderIsBusyWhileAThenRuns(t *testing.T) {
	t.Parallel()
	dead := make(chan struct{})
	s := openShop(t, careful, func(config *server.Config) { config.RestartClient = func() { <-dead } })
	s.Arm("{at: webhook, do: drop, then: {restartClient: true}}")
	s.buy("a")
	if s.sender().Idle() {
		t.Error("the sender is idle before the program is dead")
	}
	close(dead)
	wantStates(t, s.Webhooks(), "dropped")
}
