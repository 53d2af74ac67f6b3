package verdict

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Delivery is what the verdict needs of one webhook on its way to one URL.
type Delivery struct {
	ID, API, Event, Payment string
	// Invalid is true for a forged or stale copy, which a receiver ought to refuse.
	Invalid bool
	Faults  []control.Hit
	// Pending is true while an attempt is under way or still to come.
	Pending bool
	// Answers holds the receiver's status for each attempt that is over, or 0 where it gave none.
	Answers []int
	// Queued is the journal's latest ID when the delivery was queued.
	Queued journal.ID
	// Acknowledged is the journal's latest ID when the first attempt that got a 2xx was sent. Its
	// answer would be too late a mark: a receiver may act on a webhook before it answers.
	Acknowledged journal.ID
}

func (d *Delivery) acknowledged() bool {
	return slices.ContainsFunc(d.Answers, func(status int) bool { return status/100 == 2 })
}

// reached reports whether the receiver ever answered.
func (d *Delivery) reached() bool {
	return slices.ContainsFunc(d.Answers, func(status int) bool { return status != 0 })
}

func (d *Delivery) met(action control.Action) bool {
	return slices.ContainsFunc(d.Faults, func(hit control.Hit) bool { return hit.Do == action })
}

// lacksWebhooks reports whether a delivery that was dropped would have been judged.
func (t *trial) lacksWebhooks() bool {
	return t.WebhooksDropped && (t.After == 0 || t.WebhooksDroppedAt > t.After)
}

// unheard reports whether a fault changed a webhook that was sent, and no receiver ever answered any.
func (t *trial) unheard() bool {
	return !slices.ContainsFunc(t.deliveries, (*Delivery).reached) &&
		slices.ContainsFunc(t.deliveries, func(d *Delivery) bool { return len(d.Faults) > 0 && !d.met(control.Drop) })
}

func (t *trial) readWebhooks() {
	t.announced = map[string]bool{}
	for i := range t.Webhooks {
		d := &t.Webhooks[i]
		if t.After != 0 && d.Queued <= t.After {
			continue
		}
		t.deliveries = append(t.deliveries, d)
		untried := d.Pending && len(d.Answers) == 0
		if untried && len(d.Faults) > 0 {
			t.unsent++
		}
		switch {
		case d.Invalid:
		case d.acknowledged():
			t.sight(d.Payment, d.Acknowledged, 0)
		case untried:
			t.announced[d.Payment] = true
		}
	}
}

func (t *trial) checkWebhooks() {
	for _, d := range t.deliveries {
		switch {
		case d.Invalid && d.acknowledged():
			t.add(warning(acceptedBadWebhook), d.accepted)
		case d.Invalid || d.acknowledged() || t.setUp[d.Payment]:
		case d.reached() || !d.Pending && len(d.Answers) > 0:
			// A receiver that is merely down has until the last retry to come back.
			t.add(warning(refusedGoodWebhook), d.refused)
		}
	}
}

func (d *Delivery) accepted() control.Finding {
	flaw, fix := "had a wrong signature", "Verify the signature over the raw body before you act on a webhook, and answer 401 if it does not match."
	if d.met(control.Stale) {
		flaw, fix = "was signed long ago, as a recorded one would be", "Refuse a webhook whose signed timestamp is more than five minutes old."
	}
	return d.finding(fmt.Sprintf("The receiver accepted a %s webhook for payment %s that %s.", d.Event, d.Payment, flaw), fix)
}

func (d *Delivery) refused() control.Finding {
	// A receiver often ends with the program, so the last attempt may say less than an earlier one.
	last := "it never answered"
	for _, status := range d.Answers {
		if status != 0 {
			last = fmt.Sprint("its last answer was ", status)
		}
	}
	message := fmt.Sprintf("The receiver did not accept a valid %s webhook for payment %s in %s; %s.",
		d.Event, d.Payment, text.Count(len(d.Answers), "attempt"), last)
	switch {
	case !d.reached():
		return d.finding(message, "Check that the receiver listens at the webhook's URL, and answers before it does any slow work.")
	case d.met(control.Reformat):
		return d.finding(message+" Its JSON was spaced and escaped in another way, and correctly signed.",
			"Verify the signature over the bytes that arrived, not over JSON that you parsed and wrote again.")
	case d.met(control.Early):
		return d.finding(message+" It came before the create was answered.",
			"Keep a webhook for a payment that you do not know yet, or accept the provider's retry of it.")
	case d.met(control.Duplicate):
		return d.finding(message+" It was sent twice, as providers do.", "Answer 200 to a repeat, and do nothing more.")
	default:
		return d.finding(message, "Answer 200 to every correctly signed webhook, even one that you have no use for. Check the secret and the signature's version.")
	}
}

func (d *Delivery) finding(message, fix string) control.Finding {
	return control.Finding{Message: message, Fix: fix, Payments: []string{d.Payment}, Webhooks: []string{d.ID}}
}
