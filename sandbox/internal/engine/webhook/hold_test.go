package webhook_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const (
	refunded = "transaction.refunded"
	onPaid   = "{match: {event: transaction.paid}, at: webhook, "
)

func (s shop) sender() *webhook.Sender {
	s.t.Helper()
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	return in.Webhooks
}

// wantHeld checks how many deliveries the first rule holds.
func (s shop) wantHeld(want int) {
	s.t.Helper()
	if rules, err := s.Control.Faults(s.t.Context()); err != nil || rules[0].Held != want {
		s.t.Fatalf("got %+v, %v, want %d held", rules, err, want)
	}
}

// wantMet checks that the judge sees an action on that many deliveries.
func (s shop) wantMet(action control.Action, want int) {
	s.t.Helper()
	got := 0
	for _, record := range s.sender().Snapshot().Records {
		if record.Met(action) {
			got++
		}
	}
	if got != want {
		s.t.Fatalf("%d deliveries met %s, want %d", got, action, want)
	}
}

func TestAHeldWebhookWaitsForItsRelease(t *testing.T) {
	t.Parallel()
	for do, before := range map[control.Action][]string{
		control.Hold:       {"pending"},
		control.DuringRead: {"pending"},
		control.Repeat:     {"delivered 200", "pending"},
	} {
		s := openShop(t, careful)
		rule := s.Arm("{at: webhook, do: " + string(do) + "}")
		s.buy("a")
		wantStates(t, s.Webhooks(), before...)
		s.wantHeld(1)
		s.Release(rule)
		wantStates(t, s.Webhooks(), []string{"delivered 200", "delivered 200"}[:len(before)]...)
		s.wantHeld(0)
		s.wantMet(do, len(before))
		if unread := s.sender().Unread(); unread != 0 {
			t.Errorf("%s: reads still look for %s", do, unread)
		}
	}
}

func TestForEndsAHold(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.Arm("{at: webhook, do: hold, for: 1ms}")
	s.Arm("{at: webhook, do: repeat, for: 1ms}")
	s.buy("a")
	s.wantEvents(created)
	s.Advance(settlement)
	s.wantEvents(paid, paid)
}

func TestAReadSetsOffTheWebhookWithItsNews(t *testing.T) {
	t.Parallel()
	for _, list := range []bool{false, true} {
		// The receiver does not answer until the read has, as when both need one lock.
		answered := make(chan struct{})
		s := openShop(t, func(hook harness.Hook) int {
			if hook.Field("event") == paid {
				<-answered
			}
			return http.StatusOK
		})
		s.Arm(onPaid + "do: during-read}")
		payment := s.buy("a")
		read := harness.BobGet("/api/v1/transactions/" + payment)
		if list {
			read = harness.BobGet("/api/v1/transactions")
		}
		s.Do(read, http.StatusOK)
		s.Advance(settlement)
		other := s.buy("b")
		s.Webhooks()
		s.wantEvents(created, created)

		s.Do(harness.BobGet("/api/v1/transactions/"+other), http.StatusOK)
		s.Do(read.With(control.HeaderIgnore, "1"), http.StatusOK)
		s.Do(purchase("a"), http.StatusCreated)
		s.Arm("{match: {kind: read}, at: after-commit, do: gateway-error}")
		s.Do(read, http.StatusBadGateway)
		s.wantHeld(1)

		began := time.Now()
		s.Do(read, http.StatusOK)
		if waited := time.Since(began); waited < 100*time.Millisecond {
			t.Errorf("the read waited only %v for the webhook", waited)
		}
		s.wantEvents(paid)
		close(answered)
		wantStates(t, s.Webhooks(), "delivered 200", "delivered 200", "delivered 200")
	}
}

func TestAnAnswerOlderThanTheNewsSetsNothingOff(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.Arm(onPaid + "do: during-read, times: 2}")
	s.Move(s.buy("other"), "paid")
	payment := s.buy("a")
	s.Arm("{match: {kind: read}, at: after-commit, do: delay, for: 1ms, then: {setStatus: paid}}")
	if status := s.Do(harness.BobGet("/api/v1/transactions/"+payment), http.StatusOK).Field("data.status"); status == "paid" {
		t.Fatal("the read has the news already")
	}
	s.wantHeld(2)
}
