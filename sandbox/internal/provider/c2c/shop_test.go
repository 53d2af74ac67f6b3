package c2c_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/internal/testing/ruledocs"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestEveryRuleHasAGradeAndATest(t *testing.T) { ruledocs.Check(t, "../../../../docs/c2c.md") }

// shop is a merchant's view of a real sandbox, for the tests of the rules.
type shop struct {
	*harness.Sandbox
	t *testing.T
}

func openShop(t *testing.T) shop {
	t.Helper()
	t.Parallel()
	s := shop{harness.Start(t), t}
	s.Load(`c2c:
  merchants:
    - name: demo
      keys:
        - {key: mk_live_sandbox}
        - {key: mk_live_second}
        - {key: mk_live_signed, signingSecret: c2c_sandbox_secret}
        - {key: mk_live_off, disabled: true}
    - {name: strict, keys: [{key: mk_live_strict}], minAmount: 10, maxAmount: 2000.50, walletTypes: [Pix], currencies: [BRL]}`)
	return s
}

// fields is a body. Each value is JSON text, so that a test decides its exact spelling.
type fields map[string]string

func aDeposit() fields {
	return fields{
		"orderType": `"Deposit"`, "amount": "1500", "walletType": `"Pix"`, "currency": `"BRL"`,
		"merchantOrderRef": `"INV-1"`, "signature": `"any"`,
	}
}

func aWithdrawal() fields {
	return aDeposit().with("orderType", `"Withdrawal"`).with("customerAccountNumber", `"0300"`).with("customerAccountName", `"Ana"`)
}

// anotherOrder shares neither its reference nor its signed body with aDeposit.
func anotherOrder() fields { return aDeposit().with("merchantOrderRef", `"INV-2"`) }

// with returns a copy in which a field is set or, for "", left out.
func (f fields) with(name, value string) fields {
	changed := maps.Clone(f)
	if changed[name] = value; value == "" {
		delete(changed, name)
	}
	return changed
}

// resigned is the same order in a body that is no replay.
func (f fields) resigned() fields {
	return f.with("signature", strings.TrimSuffix(f["signature"], `"`)+`+"`)
}

// under is a create with that idempotency key.
func (f fields) under(key string) harness.Call {
	members := map[string]jsontext.Value{}
	for name, value := range f {
		members[name] = jsontext.Value(value)
	}
	body, err := json.Marshal(members, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		panic(err)
	}
	return harness.C2C(key, body)
}

func from(apiKey string, call harness.Call) harness.Call { return call.With("C2C-API-Key", apiKey) }

// padded lengthens a body with spaces.
func padded(call harness.Call, size int) harness.Call {
	call.Body = []byte(string(call.Body) + strings.Repeat(" ", size-len(call.Body)))
	return call
}

// creates requires a new order, and returns its id.
func (s shop) creates(call harness.Call) string {
	s.t.Helper()
	before := len(s.Payments())
	id := s.Do(call, 200).Field("data.orderId")
	if after := s.Payments(); len(after) != before+1 || after[before].ID != id {
		s.t.Fatalf("%s did not make one order with the id %q", call.Body, id)
	}
	return id
}

// replays requires that order, and no new one.
func (s shop) replays(call harness.Call, id string) harness.Reply {
	s.t.Helper()
	before := len(s.Payments())
	reply := s.Do(call, 200)
	s.shows(reply, "data.orderId", id)
	s.WantPayments(before)
	return reply
}

// refuses requires an error with a hint, and no new order.
func (s shop) refuses(call harness.Call, status int, code string) harness.Reply {
	s.t.Helper()
	before := len(s.Payments())
	reply := s.Do(call, status)
	s.shows(reply, "code", code, "success", "false", "data", "")
	if reply.Hint() == "" {
		s.t.Errorf("%s has no hint", code)
	}
	s.WantPayments(before)
	return reply
}

// shows checks pairs of a path in the body and its value.
func (s shop) shows(reply harness.Reply, pairs ...string) {
	s.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := reply.Field(pairs[i]); got != pairs[i+1] {
			s.t.Errorf("%s is %q, want %q, in %d %s (error %v)", pairs[i], got, pairs[i+1], reply.Status, reply.Body, reply.Err)
		}
	}
}

func (s shop) move(id, status, stage string) error {
	_, err := s.Control.SetStatus(s.t.Context(), id, control.StatusChange{Status: status, Stage: stage})
	return err
}

// overlap holds the first call in flight until all others wait too, and returns the replies in order.
func (s shop) overlap(first harness.Call, others ...harness.Call) []harness.Reply {
	s.t.Helper()
	hold := s.Arm("{at: in-flight, do: hold}")
	pending := []<-chan harness.Reply{s.Go(s.t.Context(), first)}
	s.AwaitHeld(1)
	for _, call := range others {
		pending = append(pending, s.Go(s.t.Context(), call))
	}
	s.AwaitHeld(len(pending))
	s.Release(hold)
	var replies []harness.Reply
	for _, reply := range pending {
		replies = append(replies, <-reply)
	}
	return replies
}
