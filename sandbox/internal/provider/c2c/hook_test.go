package c2c_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestC2C_HOOK_1(t *testing.T) {
	s, receiver := openShop(t), harness.Receive(t, nil)
	s.Move(s.creates(anotherOrder().under("silent")), "Completed")
	create := aDeposit().with("callbackUrl", strconv.Quote(receiver.URL+"/c2c?order=1")).under("k")
	id := s.creates(create)
	for _, status := range []string{"Processing", "Completed"} {
		s.Move(id, status)
		hook := receiver.Next()
		if hook.Method != http.MethodPost || hook.Target != "/c2c?order=1" || hook.Header.Get("Content-Type") != "application/json" {
			t.Errorf("got %+v", hook)
		}
		s.shows(harness.Reply{Body: hook.Body}, "orderId", id, "status", status, "merchantOrderRef", "INV-1", "amount", "1500", "signature", "")
	}
	if all := s.Webhooks(); len(all) != 2 {
		t.Errorf("got %+v, want one callback for each move", all)
	}
}

func TestC2C_HOOK_1_signed(t *testing.T) {
	s, receiver := openShop(t), harness.Receive(t, nil)
	body := fixtures.New(1).C2CDeposit(func(o *fixtures.C2COrder) { o.CallbackURL = receiver.URL }).JSON()
	s.Move(s.creates(from("mk_live_signed", harness.C2C("k", body))), "Failed")
	hook := receiver.Next()
	want, err := c2csign.Sign(hook.Body, "c2c_sandbox_secret")
	s.Check(err)
	s.shows(harness.Reply{Body: hook.Body}, "status", "Failed", "signature", want)
}

func TestC2C_HOOK_2(t *testing.T) {
	s := openShop(t)
	s.Freeze()
	for _, status := range []int{http.StatusNoContent, http.StatusServiceUnavailable} {
		receiver := harness.Receive(t, func(harness.Hook) int { return status })
		order := aDeposit().with("merchantOrderRef", strconv.Quote(receiver.URL)).with("callbackUrl", strconv.Quote(receiver.URL))
		s.Move(s.creates(order.under(receiver.URL)), "Completed")
	}
	for made, pause := range []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 24 * time.Hour} {
		s.Advance(pause - time.Millisecond)
		if all := s.Webhooks(); len(all[0].Attempts) != 1 || len(all[1].Attempts) != made+1 {
			t.Fatalf("just before the pause of %v was over: %+v", pause, all)
		}
		s.Advance(time.Millisecond)
	}
	if all := s.Webhooks(); all[0].State != "delivered" || all[1].State != "failed" || len(all[1].Attempts) != 5 {
		t.Errorf("got %+v", all)
	}
}
