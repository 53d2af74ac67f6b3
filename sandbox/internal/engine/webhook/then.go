package webhook

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/then"
)

// pendingThen is a fired rule's `then`. The sender's lock covers it until it is due.
type pendingThen struct {
	control.Then
	// marked is the delivery whose first hit is the rule's.
	marked *Delivery
	// chances counts the pending deliveries whose acknowledgement would make it due. It is zero once it is.
	chances int
}

// thens is what a sender has to do for the rules that fired.
type thens struct {
	// due counts those that are queued or running, and restarts those of them that restart the client.
	due, restarts int
	// queued holds those that wait for no acknowledgement, oldest first. The first is running.
	queued []*pendingThen
	// parked holds the attempts whose turn came while a restart was due.
	parked []*Delivery
}

// scheduleThen makes a `then` wait until one of some deliveries is acknowledged. With none, it is due at
// once, but on another goroutine: the caller may hold the provider's lock and the clock's.
func (s *Sender) scheduleThen(todo control.Then, marked *Delivery, awaited []*Delivery) {
	if todo == (control.Then{}) || s.life.Err() != nil {
		return
	}
	t := &pendingThen{Then: todo, marked: marked, chances: len(awaited)}
	for _, d := range awaited {
		d.then = t
	}
	if len(awaited) == 0 {
		s.markDue(t)
		if s.thens.queued = append(s.thens.queued, t); len(s.thens.queued) == 1 {
			s.working.Go(func() { s.runQueuedThens(t) })
		}
	}
}

func (s *Sender) markDue(t *pendingThen) {
	t.chances = 0
	s.thens.due++
	if t.RestartClient {
		s.thens.restarts++
	}
}

func (s *Sender) runQueuedThens(next *pendingThen) {
	for next != nil {
		s.runThen(next)
		s.mu.Lock()
		next, s.thens.queued[0] = nil, nil
		if s.thens.queued = s.thens.queued[1:]; len(s.thens.queued) > 0 {
			next = s.thens.queued[0]
		}
		s.mu.Unlock()
	}
}

// thenAfterAnswer runs the `then` that waits for a delivery, if a status is its first acknowledgement.
func (s *Sender) thenAfterAnswer(d *Delivery, status int) {
	if !d.Channel.Accepts(status) {
		return
	}
	s.mu.Lock()
	t := d.then
	first := t != nil && t.chances > 0
	if first {
		s.markDue(t)
	}
	s.mu.Unlock()
	if first {
		s.runThen(t)
	}
}

// runThen carries out a `then` that is due. The caller holds no lock.
func (s *Sender) runThen(t *pendingThen) {
	refusal := then.Apply(&t.Then, s.config.Ledger.Find(t.marked.Payment), s.config.Clock)
	if t.RestartClient && s.life.Err() == nil {
		s.config.RestartClient()
	}

	s.mu.Lock()
	defer s.unlockAndSignal()
	if refusal != "" {
		t.refuse(refusal)
	}
	s.thens.due--
	if t.RestartClient {
		s.thens.restarts--
		parked := s.thens.parked
		s.thens.parked = nil
		for _, d := range parked {
			s.start(d)
		}
	}
}

// giveUpThen takes a delivery that has ended from the chances of its `then`.
func (d *Delivery) giveUpThen() {
	if t := d.then; t != nil && t.chances > 0 {
		if t.chances--; t.chances == 0 {
			t.refuse("the receiver never acknowledged the webhook")
		}
	}
	d.then = nil
}

func (t *pendingThen) refuse(reason string) {
	t.marked.faults = then.Refuse(t.marked.faults, 0, reason)
}
