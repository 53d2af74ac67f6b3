package webhook

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
)

const (
	// staleAge is far past the few minutes of clock skew that receivers allow.
	staleAge = time.Hour
)

// dispatch records a new delivery and queues it, unless a rule fires on it and says otherwise.
func (s *Sender) dispatch(d *Delivery) {
	firing := s.fire(d)
	if firing == nil {
		s.add(d)
		s.enqueue(d)
		return
	}
	hits := []control.Hit{firing.Hit()}
	if firing.Do != control.Forge && firing.Do != control.Stale {
		d.faults = hits
	}
	s.add(d)
	switch firing.Do {
	case control.Drop:
		s.finish(d, dropped, "rule "+hits[0].Fault+" dropped it")
	case control.Delay:
		s.hold(d, firing, firing.Span())
	case control.Reorder:
		s.reordered[d.awaited()] = append(s.reordered[d.awaited()], d)
		s.hold(d, firing, firing.Span())
	case control.Reformat:
		d.alteration = control.Reformat
		s.enqueue(d)
	case control.Duplicate:
		s.enqueue(d)
		s.sendCopy(d, "", hits)
	case control.Forge, control.Stale:
		// The copy goes first. After the original, a receiver could pass it off as a repeat.
		d.invalidCopy = s.sendCopy(d, firing.Do, hits)
		s.enqueue(d)
	}
}

func (s *Sender) sendCopy(d *Delivery, alteration control.Action, hits []control.Hit) *Delivery {
	extra := &Delivery{API: d.API, Webhook: d.Webhook, copyOf: d.ID, alteration: alteration, faults: hits}
	s.add(extra)
	s.enqueue(extra)
	return extra
}

// resendInvalidCopy sends another invalid copy ahead of a retry. A receiver that refused the copy and the
// original alike, as for an order that it had not saved yet, has not shown that it tells them apart.
func (s *Sender) resendInvalidCopy(d *Delivery) {
	if last := d.invalidCopy; last != nil && last.state == failed && d.state == pending && len(d.attempts) > 0 {
		d.invalidCopy = s.sendCopy(d, last.alteration, last.faults)
	}
}

func (s *Sender) fire(d *Delivery) *fault.Firing {
	if s.config.Faults.Empty() {
		return nil
	}
	return s.config.Faults.Fire(control.AtWebhook, fault.Subject{API: d.API.Name, Event: d.Event, Admits: func(rule *fault.Rule) bool {
		switch rule.Do {
		case control.Forge:
			return d.Channel.Signed()
		case control.Stale:
			return d.Channel.Timestamped()
		default:
			return rule.Do != control.Early
		}
	}})
}

// hold keeps a delivery back for a span of real time, or until its rule is released.
func (s *Sender) hold(d *Delivery, firing *fault.Firing, span time.Duration) {
	d.cancelHold = firing.HoldFor(span, func() {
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
// that payment's next event, since that swap is the one that breaks receivers. Any other event waits
// for the next webhook to the same receiver.
func (d *Delivery) awaited() stream {
	if d.API.Events[d.Event] == "" {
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

// reformat writes the same JSON value in other bytes: indented, with "/" and all but ASCII escaped.
func reformat(body []byte) []byte {
	spaced := jsontext.Value(slices.Clone(body))
	_ = spaced.Format(jsontext.WithIndent("   "), jsontext.SpaceAfterColon(true)) // a provider's body is valid
	// Format writes the shortest escapes, so these characters stand bare, and only inside strings.
	var out []byte
	for _, r := range string(spaced) {
		switch {
		case r == '/':
			out = append(out, `\/`...)
		case r < utf8.RuneSelf:
			out = append(out, byte(r))
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04X`, unit)
			}
		}
	}
	return out
}
