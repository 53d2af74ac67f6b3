package verdict_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/evidence"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// Rules that many cases share.
const (
	lostAnswer  = "{at: after-commit, do: close}"
	lostRequest = "{at: on-arrival, do: close}"
	straggler   = "{at: on-arrival, do: close, commitAfter: retry}"
	throttle    = "{at: on-arrival, do: gateway-error, status: 429, retryAfter: 1h}"
)

// pix is a Bob create. Without changes, all are the same purchase of a Lamp for 19.99.
func pix(key string, changes ...func(*fixtures.BobTransaction)) harness.Call {
	order := fixtures.New(1).BobTransaction(func(o *fixtures.BobTransaction) {
		o.Payment = fixtures.BobPayment{AmountCents: 1999, Product: "Lamp"}
	})
	for _, change := range changes {
		change(&order)
	}
	return harness.Bob(key, order.JSON())
}

func dearer(o *fixtures.BobTransaction)     { o.Payment.AmountCents++ }
func otherEmail(o *fixtures.BobTransaction) { o.Customer.Email = "other@example.com" }
func invalid(o *fixtures.BobTransaction)    { o.Customer.Email = "" }

// deposit is a C2C create. Without changes, all have the same terms but the reference.
func deposit(key, reference string, changes ...func(*fixtures.C2COrder)) harness.Call {
	order := fixtures.C2COrder{
		OrderType: "Deposit", Amount: "25.00", WalletType: "Pix", Currency: "BRL", MerchantOrderRef: reference, SigningSecret: "any",
	}
	for _, change := range changes {
		change(&order)
	}
	return harness.C2C(key, order.JSON())
}

func larger(o *fixtures.C2COrder)   { o.Amount = "26.00" }
func resigned(o *fixtures.C2COrder) { o.Metadata = map[string]string{"sentAt": "later"} }

func named(operation string, call harness.Call) harness.Call {
	return call.With(control.HeaderOperation, operation)
}

func ignored(call harness.Call) harness.Call { return call.With(control.HeaderIgnore, "1") }

// shop plays a merchant against a real sandbox.
type shop struct {
	*harness.Sandbox
	t     *testing.T
	query control.VerdictQuery
	// webhooks, if set, stand in for the sandbox's own deliveries.
	webhooks []webhook.Record
}

func open(t *testing.T, adjust ...func(*server.Config)) *shop {
	t.Helper()
	return &shop{Sandbox: harness.Start(t, adjust...), t: t}
}

// send makes calls one after the other, whatever comes of them.
func (s *shop) send(calls ...harness.Call) {
	for _, call := range calls {
		s.Send(s.t.Context(), call)
	}
}

// under arms a rule, and sends.
func (s *shop) under(rule string, calls ...harness.Call) {
	s.t.Helper()
	s.Arm(rule)
	s.send(calls...)
}

// hold starts a call that a new rule holds at a point, until finish is called.
func (s *shop) hold(at string, call harness.Call) (finish func()) {
	rule := s.Arm("{do: hold, at: " + at + "}")
	_, reply := s.start(s.t.Context(), call)
	return func() { s.Release(rule); <-reply }
}

// hang starts a call that a new rule leaves unanswered at a point, until the client times out.
func (s *shop) hang(at string, call harness.Call) (timeOut func()) {
	s.Arm("{do: hang, at: " + at + "}")
	ctx, cancel := context.WithCancel(s.t.Context())
	id, _ := s.start(ctx, call)
	return func() {
		cancel()
		s.await(id, func(entry *journal.Entry) bool { return !entry.Running() })
	}
}

// start returns once the call is held.
func (s *shop) start(ctx context.Context, call harness.Call) (journal.ID, <-chan harness.Reply) {
	id := s.in().Journal.Latest() + 1
	reply := s.Go(ctx, call)
	s.await(id, (*journal.Entry).Held)
	return id, reply
}

func (s *shop) in() *namespace.Namespace {
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	return in
}

func (s *shop) evidence() evidence.Evidence { return evidence.Collect(s.in()) }

func judge(recorded evidence.Evidence, after journal.ID) control.Verdict {
	return verdict.Judge(history.Build(recorded, history.Options{After: after}), verdict.Policy{})
}

func (s *shop) operations() []control.Operation {
	s.t.Helper()
	list, err := s.Control.Operations(s.t.Context(), control.OperationQuery{Since: s.query.After, Baseline: s.query.Baseline, Books: s.query.Books})
	s.Check(err)
	return list.Items
}

func (s *shop) await(id journal.ID, reached func(*journal.Entry) bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), harness.Patience)
	defer cancel()
	s.in().Journal.Await(ctx, func() bool {
		entry, found := s.in().Journal.Find(id)
		return found && reached(&entry)
	})
	s.Check(ctx.Err())
}

func (s *shop) list() { s.Do(harness.BobGet("/api/v1/transactions"), http.StatusOK) }

// read is a read by id of the oldest payment.
func (s *shop) read() harness.Call {
	return harness.BobGet("/api/v1/transactions/" + s.Payments()[0].ID)
}

func (s *shop) expect(expect string) {
	s.t.Helper()
	_, err := s.Control.LoadScenario(s.t.Context(), []byte("{version: 1, name: test, faults: [], expect: "+expect+"}"))
	s.Check(err)
}

// baseline says what the same client does on an API without faults.
func (s *shop) baseline(api string, payments, keys int) {
	if s.query.Baseline == nil {
		s.query.Baseline = map[string]control.Usage{}
	}
	s.query.Baseline[api] = control.Usage{Payments: payments, Keys: keys}
}

func (s *shop) judge() control.Verdict {
	s.t.Helper()
	if s.webhooks != nil {
		in := s.evidence()
		in.Webhooks.Records = s.webhooks
		return judge(in, 0)
	}
	found, err := s.Control.Verdict(s.t.Context(), s.query)
	s.Check(err)
	return found
}

// summary is a verdict's result and findings, with "?" after each warning.
func summary(v control.Verdict) string {
	words := []string{string(v.Result)}
	for _, finding := range v.Findings {
		if finding.Severity == control.SeverityWarning {
			finding.ID += "?"
		}
		words = append(words, finding.ID)
	}
	return strings.Join(words, " ")
}

// prose is all that a verdict says.
func prose(v control.Verdict) string {
	lines := slices.Clone(v.Reasons)
	for _, finding := range v.Findings {
		lines = append(lines, finding.Message, finding.Fix, "cites "+strings.Join(finding.Requests, " ")+".")
	}
	return strings.Join(lines, "\n")
}

// cases holds a merchant's traffic, the summary that it must get, and words that the verdict must say.
type cases map[string]struct {
	play       func(*shop)
	want, says string
}

func (all cases) run(t *testing.T) {
	t.Parallel()
	pinned := openGolden(t)
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := open(t)
			c.play(s)
			pinned.check(t, name, s.pin(s.want(c.want, c.says), true))
		})
	}
}

func (s *shop) want(want, says string) control.Verdict {
	s.t.Helper()
	found := s.judge()
	if summary(found) != want || !strings.Contains(prose(found), says) {
		s.t.Errorf("got %q, want %q saying %q:\n%s", summary(found), want, says, prose(found))
	}
	for _, finding := range found.Findings {
		if finding.Fix == "" || finding.Requests == nil {
			s.t.Errorf("%s lacks its fix or its requests", finding.ID)
		}
	}
	return found
}
