package lifecycle_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestAForgedWebhookSaysPaidAndMeetsNoRule(t *testing.T) {
	receiver := harness.Receive(t, nil)
	sb := start(t, receiver.AsWebhookURL)
	rule := sb.Arm(move("before: forged-paid, to: [expired]"))
	sb.Arm("{match: {event: transaction.paid}, at: webhook, do: drop}")
	id := sb.Do(pix("k"), http.StatusCreated).Field("data.id")
	receiver.Next()
	sb.Advance(5 * time.Second)
	if hook := receiver.Next(); hook.Field("event") != "transaction.paid" || hook.Field("data.transactionId") != id {
		t.Errorf("got %s", hook.Body)
	}
	want := []control.Hit{{Fault: rule, At: control.AtPayment, Do: control.Move}}
	if forged := sb.Webhooks()[1]; !forged.Invalid || !slices.Equal(forged.Faults, want) {
		t.Errorf("got %+v", forged)
	}
	sb.Advance(time.Minute)
	if got := history(sb.Payments()[0]); got != "waiting_payment 0s, expired 10s" {
		t.Errorf("got %s", got)
	}
}

func TestAForgedCallbackHasAWrongSignature(t *testing.T) {
	receiver := harness.Receive(t, nil)
	sb := start(t)
	sb.Arm(move("before: forged-paid, to: [paid]"))
	order := fixtures.New(1).C2CDeposit()
	order.CallbackURL = receiver.URL
	sb.Do(harness.C2C("k", order.JSON()).With("C2C-API-Key", "mk_live_signed"), http.StatusOK)
	for _, wantValid := range []bool{false, true} {
		sb.Advance(5 * time.Second)
		hook := receiver.Next()
		signature, err := c2csign.Sign(hook.Body, order.SigningSecret)
		sb.Check(err)
		if hook.Field("status") != "Completed" || (signature == hook.Field("signature")) != wantValid {
			t.Errorf("got %s, want a Completed whose signature's validity is %v", hook.Body, wantValid)
		}
	}
}

func TestARuleDoesNotMatchWhatCannotCarryItOut(t *testing.T) {
	unsigned := fixtures.New(1).C2CDeposit()
	unsigned.CallbackURL = harness.Receive(t, nil).URL
	for name, c := range map[string]struct {
		call     harness.Call
		settings string
	}{
		"no receiver":         {pix("k"), "before: forged-paid"},
		"no signature":        {harness.C2C("k", unsigned.JSON()), "before: forged-paid"},
		"no other site":       {deposit("k"), "before: foreign-paid"},
		"no list to be shown": {deposit("k"), "then: {otherBuyers: 1}"},
	} {
		t.Run(name, func(t *testing.T) {
			sb := start(t)
			sb.Arm(move("to: [expired], " + c.settings))
			sb.Send(t.Context(), c.call)
			if sb.WantPayments(1); fired(t, sb) != 0 {
				t.Error("the rule fired")
			}
		})
	}
}

func TestAnotherSiteIsPaidForTheSameThing(t *testing.T) {
	receiver := harness.Receive(t, nil)
	sb := start(t, receiver.AsWebhookURL)
	sb.Arm(move("before: foreign-paid, to: [expired], times: always"))
	sb.Do(pix("k"), http.StatusCreated)
	ourDomain := receiver.Next().Field("data.originDomain")
	sb.Advance(time.Hour)
	sb.WantPayments(2)
	ours, foreign := sb.Payments()[0], sb.Payments()[1]
	if foreign.Origin != control.FromOthers || foreign.Key != "" || foreign.Amount != ours.Amount || foreign.Reference != ours.Reference ||
		foreign.Customer == ours.Customer || foreign.CreatedAt.Sub(ours.CreatedAt) != 5*time.Second ||
		history(foreign) != "waiting_payment 0s, paid 0s" || history(ours) != "waiting_payment 0s, expired 10s" {
		t.Errorf("ours is %+v, and the other %+v", ours, foreign)
	}
	var events []string
	for _, d := range sb.Webhooks() {
		if d.Payment == foreign.ID && !d.Invalid && !strings.Contains(d.Body, ourDomain) {
			events = append(events, d.Event)
		}
	}
	if !slices.Equal(events, []string{"transaction.created", "transaction.paid"}) {
		t.Errorf("the other site's webhooks are %v", events)
	}
}

func TestOtherBuyersPushOursOffTheFirstPage(t *testing.T) {
	var runs [2][]string
	for i := range runs {
		sb := start(t, harness.Receive(t, nil).AsWebhookURL, func(config *server.Config) { config.Seed = new(int64(7)) })
		sb.Arm(move("to: [paid], then: {otherBuyers: 120}, times: always"))
		id := sb.Do(pix("k"), http.StatusCreated).Field("data.id")
		var page struct {
			Data []struct {
				ID string `json:"id"`
			} `json:"data"`
		}
		sb.Do(harness.BobGet("/api/v1/transactions?limit=100&page=2"), http.StatusOK).Decode(t, &page)
		if len(page.Data) != 21 || page.Data[20].ID != id {
			t.Fatalf("the second page is %v, and ours %s", page.Data, id)
		}
		for _, other := range sb.Payments()[1:] {
			if other.Origin != control.FromOthers || other.Key != "" || history(other) != "paid 0s" {
				t.Fatalf("got %+v", other)
			}
			runs[i] = append(runs[i], other.ID+other.Customer+other.Amount)
		}
		if hooks := sb.Webhooks(); len(hooks) != 1 {
			t.Errorf("got %d webhooks, want ours alone", len(hooks))
		}
	}
	if !slices.Equal(runs[0], runs[1]) {
		t.Error("one seed gave two sets of buyers")
	}
}

func TestOtherBuyersStopAtTheLimit(t *testing.T) {
	sb := start(t, func(config *server.Config) { config.Limits.Payments = 5 })
	sb.Arm(move("before: foreign-paid, to: [paid], then: {otherBuyers: 120}"))
	sb.Do(pix("k"), http.StatusCreated)
	sb.Advance(time.Minute)
	sb.WantPayments(5)
}
