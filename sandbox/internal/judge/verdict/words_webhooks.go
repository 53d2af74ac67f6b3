package verdict

import (
	"fmt"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func tellAccepted(d *webhook.Record) control.Finding {
	flaw, fix := "had a wrong signature", "Verify the signature over the raw body before you act on a webhook, and answer 401 if it does not match."
	if d.Met(control.Stale) {
		flaw, fix = "was signed long ago, as a recorded one would be", "Refuse a webhook whose signed timestamp is more than five minutes old."
	}
	return webhookFinding(d, fmt.Sprintf("The receiver accepted a %s webhook for payment %s that %s.", d.Event, d.Payment, flaw), fix)
}

func tellRefused(d *webhook.Record) control.Finding {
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
		return webhookFinding(d, message, "Check that the receiver listens at the webhook's URL, and answers before it does any slow work.")
	case d.Met(control.Reformat):
		return webhookFinding(d, message+" Its JSON was spaced and escaped in another way, and correctly signed.",
			"Verify the signature over the bytes that arrived, not over JSON that you parsed and wrote again.")
	case d.Met(control.Early):
		return webhookFinding(d, message+" It came before the create was answered.",
			"Keep a webhook for a payment that you do not know yet, or accept the provider's retry of it.")
	case d.Met(control.Duplicate):
		return webhookFinding(d, message+" It was sent twice, as providers do.", "Answer 200 to a repeat, and do nothing more.")
	default:
		return webhookFinding(d, message, "Answer 200 to every correctly signed webhook, even one that you have no use for. Check the secret and the signature's version.")
	}
}

func webhookFinding(d *webhook.Record, message, fix string) control.Finding {
	return control.Finding{Message: message, Fix: fix, Payments: []string{d.Payment}, Webhooks: []string{d.ID}}
}
