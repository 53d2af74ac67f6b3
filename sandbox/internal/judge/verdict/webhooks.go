package verdict

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// lacksWebhooks reports whether a delivery that was dropped would have been judged.
func (t *trial) lacksWebhooks() bool {
	return t.Webhooks.Dropped && (t.After == 0 || t.Webhooks.DroppedAt > t.After)
}

// unheard reports whether a fault changed a webhook that was sent, and no receiver ever answered any.
func (t *trial) unheard() bool {
	return !slices.ContainsFunc(t.deliveries, (*webhook.Record).Reached) &&
		slices.ContainsFunc(t.deliveries, func(d *webhook.Record) bool { return len(d.Faults) > 0 && !d.Met(control.Drop) })
}

func (t *trial) readWebhooks() {
	t.announced = map[string]bool{}
	for i := range t.Webhooks.Records {
		d := &t.Webhooks.Records[i]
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
		case d.Accepted():
			t.sight(d.Payment, d.Acknowledged, 0)
		case untried:
			t.announced[d.Payment] = true
		}
	}
}

func (t *trial) checkWebhooks() {
	for _, d := range t.deliveries {
		switch {
		case d.Invalid && d.Accepted():
			t.add(warning(acceptedBadWebhook), func() control.Finding { return accepted(d) })
		case d.Invalid || d.Accepted() || t.setUp[d.Payment]:
		case d.Reached() || !d.Pending && len(d.Answers) > 0:
			// A receiver that is merely down has until the last retry to come back.
			t.add(warning(refusedGoodWebhook), func() control.Finding { return refusedHook(d) })
		}
	}
}

func accepted(d *webhook.Record) control.Finding {
	flaw, fix := "had a wrong signature", "Verify the signature over the raw body before you act on a webhook, and answer 401 if it does not match."
	if d.Met(control.Stale) {
		flaw, fix = "was signed long ago, as a recorded one would be", "Refuse a webhook whose signed timestamp is more than five minutes old."
	}
	return hookFinding(d, fmt.Sprintf("The receiver accepted a %s webhook for payment %s that %s.", d.Event, d.Payment, flaw), fix)
}

func refusedHook(d *webhook.Record) control.Finding {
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
	case !d.Reached():
		return hookFinding(d, message, "Check that the receiver listens at the webhook's URL, and answers before it does any slow work.")
	case d.Met(control.Reformat):
		return hookFinding(d, message+" Its JSON was spaced and escaped in another way, and correctly signed.",
			"Verify the signature over the bytes that arrived, not over JSON that you parsed and wrote again.")
	case d.Met(control.Early):
		return hookFinding(d, message+" It came before the create was answered.",
			"Keep a webhook for a payment that you do not know yet, or accept the provider's retry of it.")
	case d.Met(control.Duplicate):
		return hookFinding(d, message+" It was sent twice, as providers do.", "Answer 200 to a repeat, and do nothing more.")
	default:
		return hookFinding(d, message, "Answer 200 to every correctly signed webhook, even one that you have no use for. Check the secret and the signature's version.")
	}
}

func hookFinding(d *webhook.Record, message, fix string) control.Finding {
	return control.Finding{Message: message, Fix: fix, Payments: []string{d.Payment}, Webhooks: []string{d.ID}}
}
