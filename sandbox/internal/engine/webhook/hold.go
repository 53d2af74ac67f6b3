package webhook

import "github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"

// hold keeps a delivery back until its rule is released, or for the rule's span of real time if it has one.
func (s *Sender) hold(d *Delivery, firing *fault.Firing) {
	d.cancelHold = firing.HoldFor(firing.Span(), func() {
		s.mu.Lock()
		defer s.unlockAndSignal()
		s.resume(d)
	})
}

func (s *Sender) resume(d *Delivery) {
	if d.cancelHold != nil {
		s.endHold(d)
		s.enqueue(d)
	}
}

// endHold ends the hold on a delivery, if there is one.
func (s *Sender) endHold(d *Delivery) {
	if d.cancelHold == nil {
		return
	}
	d.cancelHold()
	d.cancelHold = nil
	s.forgetRead(d)
	key := d.awaited()
	waiting := s.reordered[key]
	for len(waiting) > 0 && waiting[0].cancelHold == nil {
		waiting = waiting[1:]
	}
	if s.reordered[key] = waiting; len(waiting) == 0 {
		delete(s.reordered, key)
	}
}

// awaited says which later webhook may overtake a reordered one. A payment's creation event waits for
// that payment's next event, since that swap is the one that breaks receivers. So does an event whose
// rule moves the payment. Any other waits for the next webhook to the same receiver.
func (d *Delivery) awaited() stream {
	if d.awaitsOwn {
		return stream{d.receiver(), d.Payment}
	}
	return stream{receiver: d.receiver()}
}

// releaseOvertaken queues the reordered deliveries that one has just overtaken.
func (s *Sender) releaseOvertaken(leader *Delivery) {
	for _, key := range [...]stream{{leader.receiver(), leader.Payment}, {receiver: leader.receiver()}} {
		for _, d := range s.reordered[key] {
			if d.ID > leader.ID {
				break
			}
			s.resume(d)
		}
	}
}
