package namespace_test

import (
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// tenant is a namespace with two creates. All tenants send the same key and the same bodies.
type tenant struct {
	*control.Client
	name     string
	bob, c2c harness.Call
}

func newTenant(t *testing.T, s *harness.Sandbox, name string) tenant {
	t.Helper()
	view, err := s.Control.CreateNamespace(t.Context(), name)
	s.Check(err)
	return tenant{
		Client: s.Control.In(name), name: name,
		bob: harness.Bob("key", fixtures.New(1).BobTransaction().JSON()).With("Authorization", "Bearer "+view.Env["BOB_API_KEY"]),
		c2c: harness.C2C("key", fixtures.New(1).C2CDeposit().JSON()).With("C2C-API-Key", view.Env["C2C_API_KEY"]),
	}
}

func TestTwoHundredNamespacesSeeNothingOfEachOther(t *testing.T) {
	t.Parallel()
	const count = 200
	s := harness.Start(t)
	var held, done sync.WaitGroup
	held.Add(count)
	for i := range count {
		in := newTenant(t, s, fmt.Sprint("tenant-", i))
		done.Go(func() {
			arrived := sync.OnceFunc(held.Done)
			defer arrived()
			if err := in.liveAlone(t, s, i, func() { arrived(); held.Wait() }); err != nil {
				t.Errorf("%s: %v", in.name, err)
			}
		})
	}
	done.Wait()
	if s.WantPayments(0); len(s.Requests()) > 0 {
		t.Error("the default namespace saw a request")
	}
}

// liveAlone loses an answer, jumps the clock and retries. An odd tenant jumps past Bob's hour, and so
// pays twice. It calls meet while its first request is held, so that all 200 are under way at once.
func (in tenant) liveAlone(t *testing.T, s *harness.Sandbox, i int, meet func()) (err error) {
	ctx := t.Context()
	status, jump, bobPayments, result := 502+i%3, time.Duration(i+1)*time.Second, 1, control.Pass
	if i%2 == 1 {
		jump, bobPayments, result = jump+time.Hour, 2, control.Fail
	}
	before, err1 := in.ChangeClock(ctx, control.ClockChange{Frozen: new(true)})
	hold, err2 := in.AddFault(ctx, control.Rule{Match: control.Match{API: "bob"}, At: control.InFlight, Do: control.Hold})
	_, err3 := in.AddFault(ctx, control.Rule{
		Match: control.Match{API: "bob"}, At: control.AfterCommit, Do: control.GatewayError, Status: status,
		Then: control.Then{AdvanceClock: control.Duration(jump)},
	})
	first := s.Go(ctx, in.bob)
	_, err4 := in.Requests(ctx, control.RequestQuery{State: "held", Wait: harness.Patience})
	meet()
	_, err5 := in.ReleaseFault(ctx, hold.ID)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return err
	}

	statuses := []int{(<-first).Status, s.Send(ctx, in.bob).Status, s.Send(ctx, in.c2c).Status}
	after, err1 := in.Clock(ctx)
	payments, err2 := in.Payments(ctx, control.PaymentQuery{})
	requests, err3 := in.Requests(ctx, control.RequestQuery{})
	judged, err4 := in.Verdict(ctx, control.VerdictQuery{})
	got := fmt.Sprint(statuses, after.Now.Sub(before.Now), payments.Total, requests.Total, judged.Result)
	if want := fmt.Sprint([]int{status, 201, 200}, jump, bobPayments+1, 3, result); got != want {
		err = fmt.Errorf("statuses, jump, payments, requests and result are %s, want %s", got, want)
	}
	return errors.Join(err, err1, err2, err3, err4)
}

func TestAPaymentCannotBeReadWithAnotherNamespacesKey(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, func(config *server.Config) { config.Seed = new(int64(1)) })
	owner, other := newTenant(t, s, "owner"), newTenant(t, s, "other")
	read := harness.BobGet("/api/v1/transactions/" + s.Do(owner.bob, http.StatusCreated).Field("data.id"))
	s.Do(other.bob, http.StatusCreated)
	s.Do(read.With("Authorization", owner.bob.Header.Get("Authorization")), http.StatusOK)
	s.Do(read.With("Authorization", other.bob.Header.Get("Authorization")), http.StatusNotFound)
	s.Do(read, http.StatusNotFound)
}

func TestKeysSurviveAResetAndDieWithTheNamespace(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	old := newTenant(t, s, "reused")
	s.Check(old.Reset(t.Context()))
	s.Do(old.bob, http.StatusCreated)

	s.Check(s.Control.DeleteNamespace(t.Context(), old.name))
	reply := s.Do(harness.Call{Method: http.MethodGet, Path: "/_sandbox/verdict?namespace=reused"}, http.StatusNotFound)
	if !strings.Contains(reply.Field("detail"), `"reused"`) {
		t.Errorf("got %s", reply.Body)
	}
	s.Do(newTenant(t, s, old.name).bob, http.StatusCreated)
	s.Do(old.bob, http.StatusUnauthorized)
	s.Do(old.c2c, http.StatusUnauthorized)
}

func TestDeletingANamespaceFreesItsMemory(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.Receive(t, func(harness.Hook) int { return http.StatusNotFound }).AsWebhookURL)
	in := newTenant(t, s, "doomed")

	// Leave behind all that could keep it alive: timers, a webhook to retry, and a held request.
	s.Do(in.bob, http.StatusCreated)
	_, err := in.Advance(t.Context(), time.Minute)
	s.Check(err)
	_, err = in.AddFault(t.Context(), control.Rule{At: control.AfterCommit, Do: control.Hang})
	s.Check(err)
	hung := s.Go(t.Context(), in.c2c)
	_, err = in.Requests(t.Context(), control.RequestQuery{State: "held", Wait: harness.Patience})
	s.Check(err)

	n, err := s.Namespaces.Get(in.name)
	s.Check(err)
	parts := []func() bool{alive(n), alive(n.Journal), alive(n.Ledger), alive(n.Clock), alive(n.Faults)}
	s.Check(s.Control.DeleteNamespace(t.Context(), in.name))
	<-hung
	for deadline := time.Now().Add(harness.Patience); len(parts) > 0; runtime.GC() {
		if parts = slices.DeleteFunc(parts, func(alive func() bool) bool { return !alive() }); time.Now().After(deadline) {
			t.Fatalf("%d parts of the namespace are still reachable", len(parts))
		}
	}
}

func alive[T any](value *T) func() bool {
	pointer := weak.Make(value)
	return func() bool { return pointer.Value() != nil }
}

// Its B/op is all that a namespace allocates, and so bounds what one holds.
func BenchmarkNewNamespace(b *testing.B) {
	s := harness.Start(b)
	b.ReportAllocs()
	for b.Loop() {
		_, err := s.Namespaces.Create("bench")
		s.Check(errors.Join(err, s.Namespaces.Delete("bench")))
	}
}

func TestASeedRepeatsTheIDsOfUnnamedNamespaces(t *testing.T) {
	t.Parallel()
	run := func() (ids []string) {
		s := harness.Start(t, func(config *server.Config) { config.Seed = new(int64(7)) })
		for _, name := range []string{"ns-2", "", ""} {
			ids = append(ids, s.Do(newTenant(t, s, name).bob, http.StatusCreated).Field("data.id"))
		}
		return ids
	}
	if first, second := run(), run(); !slices.Equal(first, second) || first[1] == first[2] {
		t.Errorf("got %v, then %v", first, second)
	}
}
