package c2c

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// These tests call the service with no server around it.

const (
	anyKey    = "mk_live_sandbox"
	signedKey = "mk_live_signed"
)

func newService(tb testing.TB, room int) *service {
	tb.Helper()
	env := provider.Env{
		Clock: clock.New(), Ledger: ledger.New(room), Rand: rand.New(rand.NewPCG(1, 2)), Notify: func(provider.Webhook) {},
		Steer: func(provider.NewPayment) bool { return false }, NoteChange: func() {},
	}
	s := open(env).(*service)
	if err := s.loadFile(string(fixtures.Default())); err != nil {
		tb.Fatal(err)
	}
	return s
}

func (s *service) loadFile(content string) error {
	file, err := document.Parse("f.yaml", []byte(content))
	if err != nil {
		return err
	}
	parsed, err := parseFixtures(file.At("c2c"))
	if err != nil {
		return err
	}
	apply, _, err := s.Load(parsed)
	if err == nil {
		apply()
	}
	return err
}

func (s *service) begin(apiKey, key string, raw []byte) provider.Step {
	return s.Handle(&provider.Request{Credential: apiKey, Key: key, HasKey: true, Body: raw})
}

func (s *service) create(apiKey, key string, raw []byte) provider.Response {
	step := s.begin(apiKey, key, raw)
	if step.Work != nil {
		return step.Work.Commit("")
	}
	return step.Response
}

func TestOutcomes(t *testing.T) {
	s, generator := newService(t, 2), fixtures.New(1)
	first := generator.C2CDeposit()
	sameReference := func(o *fixtures.C2COrder) { o.MerchantOrderRef = first.MerchantOrderRef }
	for i, c := range []struct {
		key     string
		order   fixtures.C2COrder
		status  int
		outcome provider.Outcome
	}{
		{"a", first, 200, provider.Created},
		{"a", first, 200, provider.Replayed},
		{"b", first, 401, provider.SignatureReplayed},
		{"a", generator.C2CDeposit(), 422, provider.KeyMismatch},
		{"b", generator.C2CDeposit(sameReference), 409, provider.Refused},
		{"b", generator.C2CWithdrawal(), 200, provider.Created},
		{"c", generator.C2CDeposit(), 507, provider.OverLimit},
		{"a", first, 200, provider.Replayed},
	} {
		got := s.create(signedKey, c.key, c.order.JSON())
		if got.Status != c.status || got.Outcome != c.outcome || (got.Hint == "") != c.outcome.Succeeded() {
			t.Errorf("request %d: got %d, outcome %d, hint %q; want %d, outcome %d", i, got.Status, got.Outcome, got.Hint, c.status, c.outcome)
		}
	}
}

func TestAbortAfterCommitKeepsTheKey(t *testing.T) {
	s, raw := newService(t, 9), fixtures.New(1).C2CDeposit().JSON()
	work := s.begin(anyKey, "a", raw).Work
	made := work.Commit("")
	work.Abort()
	if again := s.create(anyKey, "a", raw); again.Outcome != provider.Replayed || again.Payment != made.Payment {
		t.Errorf("got %s, want a replay of %s", again.Body, made.Payment)
	}
}

// No fault both holds a request and aborts it, so this case cannot be staged on a server.
func TestC2C_IDEM_13_leaderIsAborted(t *testing.T) {
	s, generator := newService(t, 9), fixtures.New(1)
	leader, other := s.begin(anyKey, "a", generator.C2CDeposit().JSON()), generator.C2CDeposit().JSON()
	waiter := s.begin(anyKey, "a", other)
	if waiter.Wait == nil {
		t.Fatalf("got %+v, want a wait", waiter)
	}
	leader.Work.Abort()
	<-waiter.Wait
	if got := s.create(anyKey, "a", other); got.Outcome != provider.Created {
		t.Errorf("got %s, want a new order", got.Body)
	}
}

func TestRejectedBodiesAreNotKept(t *testing.T) {
	s := newService(t, 9)
	s.create(anyKey, "a", []byte(`{"signature":"s"}`))
	s.begin(anyKey, "b", fixtures.New(1).C2CDeposit().JSON()).Work.Abort()
	bound := s.apiKeys[anyKey].bindings
	for _, entry := range bound.lone {
		if entry.raw != nil {
			t.Errorf("still holds %s", entry.raw)
		}
	}
	if len(bound.digested) != 2 {
		t.Errorf("holds %d digests, want 2", len(bound.digested))
	}
}

func TestTheDeepestMetadataThatIsReadIsShown(t *testing.T) {
	for depth, status := range map[int]int{9999: 200, 10000: 400} {
		nested := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		got := newService(t, 1).create(anyKey, "k", []byte(`{`+validFields+`,"signature":"s","metadata":`+nested+`}`))
		if got.Status != status || strings.Contains(string(got.Body), nested) != (status == 200) {
			t.Errorf("depth %d: got %d with %d bytes", depth, got.Status, len(got.Body))
		}
	}
}

func TestGenericErrors(t *testing.T) {
	for status, code := range map[int]string{404: "NOT_FOUND", 418: "IM_A_TEAPOT", 429: "TOO_MANY_REQUESTS", 599: "ERROR"} {
		got := API().Error(nil, status, 0)
		if want := `{"success":false,"code":"` + code + `","message":"`; got.Status != status || !bytes.HasPrefix(got.Body, []byte(want)) {
			t.Errorf("%d: got %d %s", status, got.Status, got.Body)
		}
	}
}

func benchmarkBody(n int) []byte {
	return fmt.Appendf(nil, `{"orderType":"Deposit","amount":1500.50,"walletType":"Pix","currency":"BRL","merchantOrderRef":"INV-%d",`+
		`"callbackUrl":"http://127.0.0.1:3000/c2c","metadata":{"cart":"c-1"},"signature":"placeholder"}`, n)
}

func BenchmarkCreate(b *testing.B) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	s, made := newService(b, 1<<30), 0
	b.ReportAllocs()
	for ; b.Loop(); made++ {
		if got := s.create(anyKey, strconv.Itoa(made), benchmarkBody(made)); got.Status != http.StatusOK {
			b.Fatal(got.Hint)
		}
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/float64(len(s.env.Ledger.All())), "live-B/order")
}

func BenchmarkReplay(b *testing.B) {
	s, raw := newService(b, 1), benchmarkBody(0)
	s.create(anyKey, "a", raw)
	b.ReportAllocs()
	for b.Loop() {
		if got := s.create(anyKey, "a", raw); got.Outcome != provider.Replayed {
			b.Fatal(got.Hint)
		}
	}
}

func TestAChangeOfStageAloneIsNoChangeOfStatus(t *testing.T) {
	s := newService(t, 9)
	s.env.Clock.SetFrozen(true)
	payment := s.env.Ledger.Find(s.create(anyKey, "a", fixtures.New(1).C2CDeposit().JSON()).Payment)
	if err := errors.Join(s.env.Clock.Advance(time.Hour), payment.Move(control.StatusChange{Status: "Pending", Stage: "Review"})); err != nil {
		t.Fatal(err)
	}
	if got := payment.Brief(); !got.Changed.Equal(got.Created) {
		t.Errorf("it was made at %s, and changed at %s", got.Created, got.Changed)
	}
}
