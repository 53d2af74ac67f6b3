package c2c_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

func TestC2C_ORDER_6(t *testing.T) {
	for name, taken := range map[string]bool{"a free reference": false, "one that another holds": true} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t)
			s.Freeze()
			s.Arm("{at: payment, do: move, to: [expired, paid]}")
			id := s.creates(aDeposit().under("a"))
			s.Advance(5 * time.Second)
			successor := ""
			if taken {
				successor = s.creates(aDeposit().resigned().under("b"))
			}
			s.Advance(5 * time.Second)
			s.shows(s.replays(aDeposit().under("a"), id), "data.status", "Completed")
			third := from("mk_live_second", aDeposit().under("c"))
			s.refuses(third, 409, "DUPLICATE_MERCHANT_ORDER_REF")
			if taken {
				s.Check(s.move(successor, "Failed", ""))
				s.creates(third)
			}
		})
	}
}

func TestAChangeOfStageAloneIsNoPartOfTheHistory(t *testing.T) {
	s := openShop(t)
	s.Freeze()
	id := s.creates(aDeposit().under("a"))
	for i, status := range []string{"Pending", "Processing", "Processing", "Processing", "Completed"} {
		s.Advance(time.Second)
		s.Check(s.move(id, status, fmt.Sprint("stage ", i)))
	}
	got := s.Payments()[0]
	want := []control.StatusAt{
		{Status: "Pending", At: got.CreatedAt}, {Status: "Processing", At: got.CreatedAt.Add(2 * time.Second)},
		{Status: "Completed", At: got.CreatedAt.Add(5 * time.Second)},
	}
	if !slices.Equal(got.History, want) {
		t.Errorf("got %v, want %v", got.History, want)
	}
}

func TestTheLedgerNamesThePayerOrTheBeneficiary(t *testing.T) {
	s := openShop(t)
	s.creates(anotherOrder().with("customerAccountName", `"Ana Lima"`).under("a"))
	s.creates(aWithdrawal().with("customerAccountName", `"Rui Melo"`).with("customerAccountNumber", `"123"`).under("b"))
	in, out := s.Payments()[0], s.Payments()[1]
	if in.Customer != "Ana Lima" || in.Beneficiary != "" || out.Customer != "" || out.Beneficiary != "Rui Melo, 123" {
		t.Errorf("got %+v and %+v", in, out)
	}
}
