package webhook_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestTheListShowsEachAttempt(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	sent := make(chan http.Header, 3)
	receiver := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		sent <- request.Header
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			http.Error(writer, "try later \xff", http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(receiver.Close)
	s := harness.Start(t, func(c *server.Config) { c.WebhookURL = receiver.URL })
	s.Freeze()
	id := s.Do(purchase("a"), http.StatusCreated).Field("data.id")
	now, err := s.Control.Clock(t.Context())
	s.Check(err)
	if d := s.Webhooks()[0]; !d.RetryAt.Equal(now.Now.Add(time.Second)) {
		t.Errorf("at %v, got %+v", now.Now, d)
	}

	s.Advance(3 * time.Second) // past both pauses
	wantStates(t, s.Webhooks(), "delivered 0 503 200")
	d := s.Webhooks()[0]
	if d.ID != "wh_1" || d.API != "bob" || d.Event != created || d.Payment != id || d.URL != receiver.URL || !d.RetryAt.IsZero() ||
		d.Attempts[0].Error != "EOF" || !strings.HasPrefix(d.Attempts[1].Answer, "try later") {
		t.Errorf("got %+v", d)
	}
	for _, attempt := range d.Attempts {
		header := <-sent
		if _, right := signedAt(harness.Hook{Header: header, Body: []byte(d.Body)}); !right ||
			header.Get("X-Webhook-Timestamp") != attempt.Headers.Get("X-Webhook-Timestamp") {
			t.Errorf("%v was sent, and the list shows %+v", header, attempt)
		}
	}
}

func TestFiltersAndPages(t *testing.T) {
	t.Parallel()
	s := openShop(t, nil)
	s.play("webhook-drop")
	first, _ := s.buy("a"), s.buy("b")
	s.Advance(settlement)
	s.Move(deposit(s.Sandbox, "mk_live_sandbox", "c", harness.Receive(t, nil).URL), "Failed")
	for want, query := range map[string]control.WebhookQuery{
		"2 3 of 5":   {Page: control.Page{After: "wh_1", Limit: 2}},
		"2 1 of 5":   {Page: control.Page{After: "wh_3", Newest: true}},
		"1 3 of 2":   {Payment: first},
		"3 of 1":     {State: "Dropped"},
		"3 4 of 2":   {Event: paid},
		"5 of 1":     {API: "c2c"},
		"1 2 4 of 3": {API: "bob", State: "delivered"},
		"of 0":       {State: "failed", Wait: time.Millisecond},
	} {
		query.Drain = harness.Patience
		list, err := s.Control.Webhooks(t.Context(), query)
		s.Check(err)
		got := ""
		for _, d := range list.Items {
			got += strings.TrimPrefix(d.ID, "wh_") + " "
		}
		if got += "of " + strconv.Itoa(list.Total); got != want {
			t.Errorf("%+v: got %s, want %s", query, got, want)
		}
	}
	for query, want := range map[string]string{
		"state=sent": "choose from pending", "event=transaction.payed": `did you mean "transaction.paid"`,
		"after=7": "such as wh_1", "drain=soon": "drain: ", "wait=6m": "limit of 5m",
	} {
		if got := s.Do(harness.Call{Path: "/_sandbox/webhooks?" + query}, http.StatusBadRequest).Field("detail"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", query, got)
		}
	}
}

func TestWaitingForADelivery(t *testing.T) {
	t.Parallel()
	s := openShop(t, nil)
	reply := s.Go(t.Context(), harness.Call{Path: "/_sandbox/webhooks?event=transaction.paid&state=delivered&wait=1m"})
	id := s.buy("a")
	s.Advance(settlement)
	if got := <-reply; got.Field("items[0].payment") != id {
		t.Errorf("got %s, %v", got.Body, got.Err)
	}
}

func TestResend(t *testing.T) {
	t.Parallel()
	s := openShop(t, careful)
	s.Arm("{at: webhook, do: drop}")
	s.Arm("{at: webhook, do: forge, times: always}")
	s.buy("a")
	s.buy("b")
	for _, id := range []string{"wh_1", "wh_3"} {
		if again, err := s.Control.ResendWebhook(t.Context(), id); err != nil || again.CopyOf != id || again.Invalid != (id == "wh_3") {
			t.Errorf("got %+v, %v", again, err)
		}
	}
	wantStates(t, s.Webhooks(), "dropped", "delivered 200", "failed 401", "delivered 200", "failed 401")
	for _, id := range []string{"wh_0", "wh_6", "1"} {
		s.Do(harness.Call{Method: http.MethodPost, Path: "/_sandbox/webhooks/" + id + "/resend"}, http.StatusNotFound)
	}
}

func TestAFullListOwnsUpToWhatItDropped(t *testing.T) {
	t.Parallel()
	s := openShop(t, nil, func(c *server.Config) { c.Limits.Webhooks = 2 })
	s.Arm("{at: webhook, do: delay, for: 1h}")
	for _, key := range []string{"a", "b", "c"} {
		s.buy(key)
	}
	list, err := s.Control.Webhooks(t.Context(), control.WebhookQuery{Page: control.Page{After: "wh_1"}, Drain: harness.Patience})
	s.Check(err)
	rules, err := s.Control.Faults(t.Context())
	if s.Check(err); list.Dropped != 1 || len(list.Items) != 2 || list.Items[0].ID != "wh_2" || rules[0].Held != 0 {
		t.Errorf("got %+v and %+v", list, rules)
	}
	for after, want := range map[string]control.Result{"": control.Inconclusive, s.Requests()[0].ID: control.Pass} {
		got, err := s.Control.Verdict(t.Context(), control.VerdictQuery{After: after})
		named := slices.ContainsFunc(got.Reasons, func(reason string) bool { return strings.Contains(reason, "--max-webhooks") })
		if s.Check(err); got.Result != want || named != (want == control.Inconclusive) {
			t.Errorf("after %q: got %+v", after, got)
		}
	}
}

func TestASilentReceiverHoldsUpNoAnswerAndNoReset(t *testing.T) {
	t.Parallel()
	s := openShop(t, func(harness.Hook) int { <-t.Context().Done(); return http.StatusOK })
	s.Arm("{at: webhook, do: reorder, for: 1h}")
	for i := range 20 {
		s.buy(strconv.Itoa(i))
	}
	s.Next()
	list, err := s.Control.Webhooks(t.Context(), control.WebhookQuery{})
	s.Check(err)
	wantStates(t, list.Items, slices.Repeat([]string{"pending"}, 20)...)
	s.Check(s.Control.Reset(t.Context()))
	wantStates(t, s.Webhooks())
}
