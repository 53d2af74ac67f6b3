package webhook

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Early lets an `early` rule fire on a payment that a create has just made and has yet to answer for.
// It moves the payment if the rule's event needs that. Unless the firing is nil, the channel closes
// once each receiver has been tried.
func (s *Sender) Early(api *provider.API, id string, create journal.ID) (*fault.Firing, <-chan struct{}) {
	payment := s.config.Ledger.Find(id)
	for i, event := range eventsAhead(api, payment.View().Next) {
		firing := s.config.Faults.Fire(control.AtWebhook, fault.Subject{API: api.Name, Event: event, Admits: func(rule *fault.Rule) bool {
			// A rule that names no event takes the first, and must not count the others as matches.
			return rule.Do == control.Early && (rule.Match.Event != "" || i == 0)
		}})
		if firing == nil {
			continue
		}
		if status := api.Events[event]; status != "" {
			// If something else has moved the payment first, watch finds that move's webhook, or none.
			_ = payment.Move(control.StatusChange{Status: status})
		}
		return firing, s.watch(id, event, create, firing.Hit())
	}
	return nil, nil
}

// eventsAhead lists the event of a payment's creation, if there is one, and those of its next statuses.
func eventsAhead(api *provider.API, next []string) (events []string) {
	for _, status := range append([]string{""}, next...) {
		for event, cause := range api.Events {
			if cause == status {
				events = append(events, event)
			}
		}
	}
	return events
}

// watch marks the deliveries of an event that followed a request, and returns a channel that closes
// when each has been tried.
func (s *Sender) watch(payment, event string, since journal.ID, hit control.Hit) <-chan struct{} {
	s.mu.Lock()
	defer s.unlockAndSignal()
	done, left := make(chan struct{}), 1
	tried := func() {
		if left--; left == 0 {
			close(done)
		}
	}
	for _, d := range slices.Backward(s.deliveries) {
		if d.queued < since {
			break
		}
		if d.Payment != payment || d.Event != event {
			continue
		}
		d.faults = append(slices.Clip(d.faults), hit)
		if d.state == pending && len(d.attempts) == 0 {
			left++
			d.tried = tried
		}
	}
	tried()
	return done
}
