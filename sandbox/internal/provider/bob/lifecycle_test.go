package bob_test

import (
	"slices"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestBOB_TX_10(t *testing.T) {
	c := newClient(t)
	c.Arm("{at: payment, do: move, to: [processing, paid], times: always}")
	ids := []string{c.charge(amount(1901)), c.charge(amount(1902))}
	for _, outcome := range []control.CardOutcome{control.CardApprove, control.CardDecline, control.Card3DS} {
		ids = append(ids, c.charge(amount(1900), c.card(1900, outcome)))
	}
	for _, want := range []string{"processing", "paid"} {
		c.Advance(5 * time.Second)
		for _, id := range ids {
			c.wantStatus(id, want)
		}
	}
}

func TestBOB_TX_10_AnOpenEndExpires(t *testing.T) {
	c := newClient(t, "pixExpirationMinutes: 10")
	c.Arm("{at: payment, do: move, to: [processing], times: always}")
	saved := c.charge()
	c.Arm("{at: in-flight, do: bob.unpersisted}")
	c.create("").is(202)
	savedByAMove := c.lastPayment().ID
	c.move(savedByAMove, "processing")
	c.Advance(10*time.Minute - time.Millisecond)
	for _, want := range []string{"processing", "expired"} {
		c.wantStatus(saved, want)
		c.wantStatus(savedByAMove, want)
		c.Advance(time.Millisecond)
	}
}

func TestBOB_TX_10_TheExpiryIsNoStepAhead(t *testing.T) {
	c := newClient(t)
	c.Arm("{at: payment, do: move, to: [processing]}")
	c.charge()
	c.Advance(5 * time.Second)
	state, err := c.Control.Clock(t.Context())
	if c.Check(err); !state.Next.IsZero() {
		t.Errorf("something lies ahead at %s", state.Next)
	}
}

func TestBOB_TX_11(t *testing.T) {
	for _, end := range []string{"expired", "cancelled", "failed"} {
		t.Run(end, func(t *testing.T) {
			c := newClient(t)
			c.Arm("{at: payment, do: move, to: [" + end + ", paid]}")
			session := c.checkout(set{"webhookUrl": harness.Receive(t, nil).URL}).is(201)
			id := c.lastPayment().ID
			c.Advance(time.Minute)
			c.sessionStatus(session).has("data.status", "PAID", "data.paidAt", c.in(-50*time.Second))
			c.wantEvents(id, "created", end, "paid")
		})
	}
}

func TestTheLedgerNamesTheCustomerAndEachStatus(t *testing.T) {
	c := newClient(t)
	c.charge(set{"customer.name": "Ana Lima"})
	if got := c.lastPayment(); got.Customer != "Ana Lima" || got.Beneficiary != "" {
		t.Errorf("got %+v", got)
	}
	c.configure("payments: [{status: paid}]")
	c.Advance(time.Hour)
	c.move(c.lastPayment().ID, "refunded")
	got := c.lastPayment()
	want := []control.StatusAt{{Status: "paid", At: got.CreatedAt}, {Status: "refunded", At: got.CreatedAt.Add(time.Hour)}}
	if !slices.Equal(got.History, want) {
		t.Errorf("got %v, want %v", got.History, want)
	}
}
