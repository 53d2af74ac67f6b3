package webhook_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const (
	created    = "transaction.created"
	paid       = "transaction.paid"
	settlement = 5 * time.Second
)

// shop is a sandbox with a frozen clock whose demo project has one receiver.
type shop struct {
	*harness.Sandbox
	*harness.Receiver
	t *testing.T
}

func openShop(t *testing.T, answer func(harness.Hook) int, adjust ...func(*server.Config)) shop {
	receiver := harness.Receive(t, answer)
	s := shop{harness.Start(t, append(adjust, receiver.AsWebhookURL)...), receiver, t}
	s.Freeze()
	return s
}

func (s shop) play(scenario string) {
	s.t.Helper()
	_, err := s.Control.LoadScenario(s.t.Context(), []byte(scenario))
	s.Check(err)
}

func purchase(key string) harness.Call {
	return harness.Bob(key, fixtures.New(1).BobTransaction(func(b *fixtures.BobTransaction) { b.Payment.Product = "Café 1/2 🍰 " + key }).JSON())
}

func (s shop) buy(key string) (payment string) {
	s.t.Helper()
	return s.Do(purchase(key), http.StatusCreated).Field("data.id")
}

// deposit makes a C2C order whose callbacks go to a URL.
func deposit(s *harness.Sandbox, apiKey, key, callbackURL string) (payment string) {
	body := fixtures.New(1).C2CDeposit(func(o *fixtures.C2COrder) {
		o.MerchantOrderRef, o.CallbackURL, o.Metadata = key, callbackURL, map[string]string{"note": `ação \/ "🍰"`}
	})
	return s.Do(harness.C2C(key, body.JSON()).With("C2C-API-Key", apiKey), http.StatusOK).Field("data.orderId")
}

func (s shop) wantEvents(want ...string) (hooks []harness.Hook) {
	s.t.Helper()
	var got []string
	for range want {
		hooks = append(hooks, s.Next())
		got = append(got, hooks[len(hooks)-1].Field("event"))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the receiver got %v, want %v", got, want)
	}
	return hooks
}

// wantStates compares the deliveries with lines such as "delivered 500 200".
func wantStates(t *testing.T, deliveries []control.Delivery, want ...string) {
	t.Helper()
	var got []string
	for _, d := range deliveries {
		line := d.State
		for _, attempt := range d.Attempts {
			line += " " + strconv.Itoa(attempt.Status)
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the deliveries are %q, want %q", got, want)
	}
}

// signedAt returns the instant in a v2 signature, and whether the signature is right.
func signedAt(hook harness.Hook) (time.Time, bool) {
	stamp, signature, _ := strings.Cut(strings.TrimPrefix(hook.Header.Get("X-Webhook-Signature"), "t="), ",v1=")
	mac := hmac.New(sha256.New, []byte("whsec_sandbox"))
	fmt.Fprintf(mac, "%s.%s", stamp, hook.Body)
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	return time.Unix(seconds, 0), signature == fmt.Sprintf("%x", mac.Sum(nil))
}

func careful(hook harness.Hook) int {
	if at, right := signedAt(hook); !right || time.Since(at).Abs() > 5*time.Minute {
		return http.StatusUnauthorized
	}
	return http.StatusOK
}

func carefulC2C(hook harness.Hook) int {
	if want, _ := c2csign.Sign(hook.Body, "c2c_sandbox_secret"); hook.Field("signature") != want {
		return http.StatusUnauthorized
	}
	return http.StatusOK
}

func TestDelay(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	rule := s.Arm("{match: {event: transaction.paid}, at: webhook, do: delay, for: 1h}")
	s.buy("a")
	s.Advance(2 * time.Hour) // a fault's wait is real time
	wantStates(t, s.Webhooks(), "delivered 200", "pending")
	if rules, err := s.Control.Faults(t.Context()); err != nil || rules[0].Held != 1 {
		t.Fatalf("got %+v, %v, want one held", rules, err)
	}
	s.Release(rule)
	wantStates(t, s.Webhooks(), "delivered 200", "delivered 200")
	s.wantEvents(created, paid)

	s.Arm("{at: webhook, do: delay, for: 50ms}")
	s.buy("b")
	s.wantEvents(created)
	if late := s.Webhooks()[2]; late.Attempts[0].SentAt.Sub(late.CreatedAt) < 50*time.Millisecond {
		t.Errorf("sent too soon: %+v", late)
	}
}

func TestDrop(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.play("webhook-drop")
	s.buy("a")
	s.Advance(time.Hour)
	all := s.Webhooks()
	wantStates(t, all, "delivered 200", "dropped")
	if all[1].Reason != "rule fault_1 dropped it" || all[1].Faults[0].Do != control.Drop {
		t.Errorf("got %+v", all[1])
	}
}

func TestDuplicate(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.play("webhook-duplicate")
	s.buy("a")
	s.Advance(settlement)
	hooks, all := s.wantEvents(created, paid, paid), s.Webhooks()
	wantStates(t, all, "delivered 200", "delivered 200", "delivered 200")
	if !bytes.Equal(hooks[1].Body, hooks[2].Body) || all[2].CopyOf != all[1].ID {
		t.Errorf("%+v is no copy of %+v", all[2], all[1])
	}
}

func TestReorder(t *testing.T) {
	t.Parallel()
	t.Run("a new payment's event waits for that payment's next", func(t *testing.T) {
		s := openShop(t, careful)
		s.play("webhook-reorder")
		first := s.buy("a")
		s.buy("b")
		wantStates(t, s.Webhooks(), "pending", "delivered 200")
		s.Move(first, "paid")
		s.wantEvents(created, paid, created)
	})
	t.Run("another event waits for any", func(t *testing.T) {
		s := openShop(t, careful)
		first, second := s.buy("a"), s.buy("b")
		s.Arm("{match: {event: transaction.paid}, at: webhook, do: reorder, for: 1h}")
		s.Webhooks()
		s.Advance(settlement)
		hooks := s.wantEvents(created, created, paid, paid)
		if hooks[2].Field("data.transactionId") != second || hooks[3].Field("data.transactionId") != first {
			t.Error("the payments were announced in order")
		}
	})
	t.Run("with nothing to overtake it, it is only late", func(t *testing.T) {
		s := openShop(t, careful)
		s.Arm("{at: webhook, do: reorder, for: 1ms}")
		s.buy("a")
		s.wantEvents(created)
	})
}

func TestEarly(t *testing.T) {
	t.Parallel()
	for rule, events := range map[string][]string{
		"{at: webhook, do: early, for: 1h}":                                   {created},
		"{at: webhook, do: early, for: 1h, match: {event: transaction.paid}}": {created, paid},
	} {
		answer := make(chan int)
		s := openShop(t, func(harness.Hook) int { return <-answer })
		s.Arm(rule)
		reply := s.Go(t.Context(), purchase("a"))
		for _, event := range events {
			s.wantEvents(event)
			s.AwaitHeld(1)
			answer <- http.StatusOK
		}
		if got := <-reply; got.Status != http.StatusCreated || got.Field("data.status") != "waiting_payment" {
			t.Errorf("%s: got %d %s", rule, got.Status, got.Body)
		}
		if all := s.Webhooks(); len(all) != len(events) || all[len(all)-1].Faults[0].Do != control.Early {
			t.Errorf("%s: got %+v", rule, all)
		}
	}
}

func TestEarlyGivesUpOnAReceiverThatWaitsForTheAnswer(t *testing.T) {
	t.Parallel()
	answer := make(chan int)
	s := openShop(t, func(harness.Hook) int { return <-answer })
	s.Arm("{at: webhook, do: early, for: 1ms}")
	s.buy("a")
	answer <- http.StatusOK
}

func TestEarlyLeavesAPaymentWithoutAReceiverAlone(t *testing.T) {
	t.Parallel()
	s, receiver := harness.Start(t), harness.Receive(t, nil)
	s.Freeze()
	s.Arm("{at: webhook, do: early, match: {event: transaction.paid}}")
	s.Arm("{at: webhook, do: early, match: {event: order.completed}, for: 1h}")
	s.Do(purchase("a"), http.StatusCreated)
	deposit(s, "mk_live_sandbox", "b", "")
	deposit(s, "mk_live_sandbox", "c", receiver.URL)
	var got []string
	for _, payment := range s.Payments() {
		got = append(got, payment.Status)
	}
	if want := []string{"waiting_payment", "Pending", "Completed"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantStates(t, s.Webhooks(), "delivered 200")
}

func TestReformat(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.play("webhook-reformat")
	s.buy("a")
	s.Advance(settlement)
	hook := s.wantEvents(created, paid)[1]
	wantStates(t, s.Webhooks(), "delivered 200", "delivered 200")
	if want := `"product": "Caf\u00E9 1\/2 \uD83C\uDF70 a",` + "\n"; !strings.Contains(string(hook.Body), want) || !json.Valid(hook.Body) {
		t.Errorf("want %s in %s", want, hook.Body)
	}
}

func TestInvalidCopies(t *testing.T) {
	t.Parallel()
	for scenario, stale := range map[string]bool{"webhook-forge": false, "webhook-stale": true} {
		s := openShop(t, careful)
		s.play(scenario)
		s.buy("a")
		s.Advance(settlement)
		hooks := s.wantEvents(created, paid, paid)
		if at, right := signedAt(hooks[1]); right != stale || time.Since(at) > 30*time.Minute != stale {
			t.Errorf("%s: the copy was signed at %v, rightly: %v", scenario, at, right)
		}
		s.Webhooks()
		s.Advance(time.Hour) // a refused copy is not retried
		all := s.Webhooks()
		wantStates(t, all, "delivered 200", "delivered 200", "failed 401")
		if all[1].Invalid || !all[2].Invalid || all[2].CopyOf != all[1].ID {
			t.Errorf("%s: got %+v", scenario, all)
		}
	}
}

func TestARefusalOfCopyAndOriginalAlikeProvesNothing(t *testing.T) {
	t.Parallel()
	var saved atomic.Bool
	s := openShop(t, func(hook harness.Hook) int { // checks no signature
		if hook.Field("event") == paid && !saved.Load() {
			return http.StatusNotFound
		}
		return http.StatusOK
	})
	s.play("webhook-forge")
	s.buy("a")
	s.Advance(settlement)
	s.Webhooks()
	saved.Store(true)
	s.Advance(time.Hour)
	wantStates(t, s.Webhooks(), "delivered 200", "delivered 404 200", "failed 404", "delivered 200")
	judged, err := s.Control.Verdict(t.Context(), control.VerdictQuery{})
	if s.Check(err); len(judged.Findings) != 1 || judged.Findings[0].ID != "accepted-bad-webhook" {
		t.Errorf("got %+v", judged)
	}
}

func TestFaultsOnC2C(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		do, apiKey string
		want       []string
	}{
		{"reformat", "mk_live_signed", []string{"delivered 200"}},
		{"forge", "mk_live_signed", []string{"delivered 200", "failed 401"}},
		// There is no signature to forge, and never a timestamp to age.
		{"forge", "mk_live_sandbox", []string{"pending 401"}},
		{"stale", "mk_live_signed", []string{"delivered 200"}},
	} {
		s, receiver := harness.Start(t), harness.Receive(t, carefulC2C)
		s.Arm("{at: webhook, do: " + test.do + "}")
		s.Move(deposit(s, test.apiKey, "a", receiver.URL), "Completed")
		wantStates(t, s.Webhooks(), test.want...)
		if note := receiver.Next().Field("metadata.note"); note != `ação \/ "🍰"` {
			t.Errorf("%s: the note became %s", test.do, note)
		}
	}
}
