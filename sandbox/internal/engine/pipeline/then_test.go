package pipeline_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestEachRulesThenIsCarriedOutOrRefused(t *testing.T) {
	const (
		slow     = "do: delay, for: 1ms, "
		tooFar   = "advanceClock: 900000h"
		noRefund = "cannot go from waiting_payment to refunded"
	)
	for name, c := range map[string]struct {
		rules []string
		// refused holds a part of each rule's reason, or "" for none.
		refused []string
		// status is "" if no payment is made.
		status string
	}{
		"two moves": {
			[]string{"at: in-flight, " + slow + "then: {setStatus: paid}", "at: after-commit, do: close, then: {setStatus: refunded}"},
			[]string{"", ""}, "refunded"},
		"three moves": {
			[]string{"at: on-arrival, " + slow + "then: {setStatus: processing}", "at: in-flight, " + slow + "then: {setStatus: paid}",
				"at: after-commit, " + slow + "then: {setStatus: refunded}"},
			[]string{"", "", ""}, "refunded"},
		"two moves on late work": {
			[]string{"at: on-arrival, " + slow + "then: {setStatus: paid}", "at: in-flight, do: close, commitAfter: 1ms, then: {setStatus: refunded}"},
			[]string{"", ""}, "refunded"},
		"the same move twice": {
			[]string{"at: in-flight, " + slow + "then: {setStatus: paid}", "at: after-commit, do: close, then: {setStatus: paid}"},
			[]string{"", ""}, "paid"},
		"the first move is refused": {
			[]string{"at: in-flight, " + slow + "then: {setStatus: refunded}", "at: after-commit, do: close, then: {setStatus: paid}"},
			[]string{noRefund, ""}, "paid"},
		"the second rule's jump is refused": {
			[]string{"at: in-flight, " + slow + "then: {setStatus: paid}", "at: after-commit, do: close, then: {" + tooFar + "}"},
			[]string{"", "100 years"}, "paid"},
		"a move on late work is refused": {
			[]string{"at: on-arrival, do: close, commitAfter: 1ms, then: {setStatus: refunded}"},
			[]string{noRefund}, "waiting_payment"},
		"a later rule prevents the payment": {
			[]string{"at: on-arrival, " + slow + "then: {setStatus: paid}", "at: in-flight, do: provider-error, status: 500"},
			[]string{"no payment to move", ""}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			sb := harness.Start(t)
			sb.Freeze()
			for _, rule := range c.rules {
				sb.Arm("{" + rule + "}")
			}
			sb.Send(t.Context(), bob.order("k", 1))
			wantRefusals(t, sb, c.refused...)
			status := ""
			for _, payment := range sb.Payments() {
				status += payment.Status
			}
			if status != c.status {
				t.Errorf("the payment is %q, want %q", status, c.status)
			}
		})
	}
}

func TestARefusedRequestHasNoPaymentToMove(t *testing.T) {
	for _, do := range []string{"delay, for: 1ms", "close, commitAfter: 1ms"} {
		onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
			sb.Arm("{at: on-arrival, do: " + do + ", then: {setStatus: expired}}")
			invalid := api.order("k", 1)
			invalid.Body = []byte("{")
			sb.Send(t.Context(), invalid)
			wantRefusals(t, sb, "no payment to move")
		})
	}
}

func TestARefusalLeavesEarlierSnapshotsAlone(t *testing.T) {
	sb := harness.Start(t)
	rule := sb.Arm("{at: in-flight, do: hold, then: {setStatus: refunded}}")
	reply := sb.Go(t.Context(), bob.order("k", 1))
	sb.AwaitHeld(1)
	in, err := sb.Namespaces.Get(namespace.Default)
	sb.Check(err)
	before := in.Journal.Snapshot()
	sb.Release(rule)
	if got := <-reply; got.Status != http.StatusCreated {
		t.Fatalf("the client saw %s", saw(got))
	}
	wantRefusals(t, sb, "refunded")
	if got := before.Entries[0].Faults[0].Refused; got != "" {
		t.Errorf("the earlier snapshot now says %q", got)
	}
}

// wantRefusals checks each hit and the hint of the first request, once all work has ended.
func wantRefusals(t *testing.T, sb *harness.Sandbox, want ...string) {
	t.Helper()
	sb.AwaitHeld(0)
	request := sb.Requests()[0]
	if len(request.Faults) != len(want) {
		t.Fatalf("got the hits %+v, want %d", request.Faults, len(want))
	}
	for i, hit := range request.Faults {
		if (hit.Refused == "") != (want[i] == "") || !strings.Contains(hit.Refused, want[i]) {
			t.Errorf("rule %d was refused with %q, want %q", i+1, hit.Refused, want[i])
		}
		if !strings.Contains(request.Hint, want[i]) {
			t.Errorf("the hint %q lacks %q", request.Hint, want[i])
		}
	}
}
