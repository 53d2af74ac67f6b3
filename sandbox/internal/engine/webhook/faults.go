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
	if firing.Do != control.Forge && firing.Do != control.Stale {
		d.faults = []control.Hit{firing.Hit()}
	}
	s.add(d)
	if s.withhold(d, firing) {
		s.scheduleThen(firing.Then, d, nil)
	} else {
		s.sendWithFault(d, firing)
	}
}

// withhold holds or drops a delivery, and reports whether that is what the rule does.
func (s *Sender) withhold(d *Delivery, firing *fault.Firing) bool {
	switch firing.Do {
	case control.Drop:
		s.finish(d, dropped, "rule "+firing.Hit().Fault+" dropped it")
		return true
	case control.Delay, control.Hold:
	case control.Reorder:
		d.awaitsOwn = d.API.Events[d.Event] == "" || firing.Then.SetStatus != ""
		s.reordered[d.awaited()] = append(s.reordered[d.awaited()], d)
	case control.DuringRead:
		s.awaitRead(d)
	default:
		return false
	}
	s.hold(d, firing)
	return true
}

// sendWithFault queues a delivery, with the change or the copies that a rule asks for.
func (s *Sender) sendWithFault(d *Delivery, firing *fault.Firing) {
	hits := []control.Hit{firing.Hit()}
	valid, marked := []*Delivery{d}, d
	switch firing.Do {
	case control.Reformat:
		d.alteration = control.Reformat
	case control.Forge, control.Stale:
		// The copy goes first. After the original, a receiver could pass it off as a repeat.
		s.sendInvalidCopy(d, firing.Do, hits)
		marked = d.invalidCopy
	case control.Duplicate, control.Repeat:
		valid = append(valid, s.addCopy(d, "", hits))
	case control.Burst:
		for len(valid) < firing.Copies {
			valid = append(valid, s.addCopy(d, "", hits))
		}
	}
	// A full list may have dropped the first to make room for the last.
	last := valid[len(valid)-1]
	valid = slices.DeleteFunc(valid, func(d *Delivery) bool { return d.state != pending })
	s.scheduleThen(firing.Then, marked, valid)

	switch firing.Do {
	case control.Burst:
		last.burst = valid
		s.enqueue(last)
	case control.Repeat:
		s.enqueue(d)
		s.hold(last, firing)
	default:
		for _, each := range valid {
			s.enqueue(each)
		}
	}
}

func (s *Sender) addCopy(d *Delivery, alteration control.Action, hits []control.Hit) *Delivery {
	extra := &Delivery{API: d.API, Webhook: d.Webhook, copyOf: d.ID, alteration: alteration, faults: hits}
	s.add(extra)
	return extra
}

func (s *Sender) sendInvalidCopy(d *Delivery, alteration control.Action, hits []control.Hit) {
	d.invalidCopy = s.addCopy(d, alteration, hits)
	s.enqueue(d.invalidCopy)
}

// resendInvalidCopy sends another invalid copy ahead of a retry. A receiver that refused the copy and the
// original alike, as for an order that it had not saved yet, has not shown that it tells them apart.
func (s *Sender) resendInvalidCopy(d *Delivery) {
	if last := d.invalidCopy; last != nil && last.state == failed && d.state == pending && len(d.attempts) > 0 {
		s.sendInvalidCopy(d, last.alteration, last.faults)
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
