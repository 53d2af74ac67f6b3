package harness

import (
	"context"
	"net/http"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
)

// Check fails the test on an error.
func (s *Sandbox) Check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Arm adds a rule written in YAML, such as "{at: in-flight, do: hold}", and returns its ID.
func (s *Sandbox) Arm(rule string) string {
	s.t.Helper()
	return s.Do(Call{Method: http.MethodPost, Path: "/_sandbox/faults", Body: []byte(rule)}, http.StatusCreated).Field("id")
}

// Release lets what waits on a rule go on.
func (s *Sandbox) Release(id string) {
	s.t.Helper()
	_, err := s.Control.ReleaseFault(s.t.Context(), id)
	s.Check(err)
}

// Load loads fixtures written in YAML.
func (s *Sandbox) Load(fixtures string) {
	s.t.Helper()
	s.Check(s.Control.LoadFixtures(s.t.Context(), []byte(fixtures)))
}

// Freeze stops the clock, so that a test can reach an exact instant.
func (s *Sandbox) Freeze() {
	s.t.Helper()
	_, err := s.Control.ChangeClock(s.t.Context(), control.ClockChange{Frozen: new(true)})
	s.Check(err)
}

// Advance moves the clock.
func (s *Sandbox) Advance(by time.Duration) {
	s.t.Helper()
	_, err := s.Control.Advance(s.t.Context(), by)
	s.Check(err)
}

// Payments returns the whole ledger.
func (s *Sandbox) Payments() []control.Payment {
	s.t.Helper()
	list, err := s.Control.Payments(s.t.Context(), control.PaymentQuery{Page: control.Page{Limit: 100_000}})
	s.Check(err)
	return list.Items
}

// WantPayments fails the test unless the ledger holds that many payments.
func (s *Sandbox) WantPayments(want int) {
	s.t.Helper()
	if got := len(s.Payments()); got != want {
		s.t.Fatalf("the ledger holds %d payments, want %d", got, want)
	}
}

// Requests returns the whole journal.
func (s *Sandbox) Requests() []control.Request {
	s.t.Helper()
	list, err := s.Control.Requests(s.t.Context(), control.RequestQuery{Page: control.Page{Limit: 100_000}})
	s.Check(err)
	return list.Items
}

// AwaitHeld waits until exactly that many requests are held, by a fault or behind another request,
// and all others are done. With zero, it waits until the sandbox is idle.
func (s *Sandbox) AwaitHeld(want int) {
	s.t.Helper()
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	reached := func() bool { return heldCount(in.Journal.Snapshot()) == want }
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	if in.Journal.Await(ctx, reached); ctx.Err() != nil {
		s.t.Fatalf("gave up waiting for %d held requests", want)
	}
}

// heldCount is -1 while any request is under way and not held.
func heldCount(snapshot journal.Snapshot) (held int) {
	for _, entry := range snapshot.Entries {
		if entry.Held() {
			held++
		} else if entry.Running() {
			return -1
		}
	}
	return held
}
