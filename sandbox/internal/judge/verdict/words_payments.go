package verdict

import (
	"fmt"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

func tellDuplicate(h *history.History, op *history.Operation, all []repeat, shown repeat) control.Finding {
	first, second, payments := shown.first, shown.second, op.Own()
	cause, fix := secondPayment(first, second)
	verb := "was"
	if !history.Sure(first.By, second.By) {
		verb = "may have been"
	}
	told := control.Finding{
		Message: fmt.Sprintf("%s %s charged %s. %s %s. %s%s",
			label(first.By), verb, times(len(all)+1), commitName(first), fate(first.Entry), cause, caveat(h, op, first.By, second.By)),
		Fix:      fix,
		Requests: cite(op.Attempts, first.ID, first.By.ID, second.ID, second.By.ID),
	}
	for _, p := range payments[:min(len(payments), maxCited)] {
		told.Payments = append(told.Payments, p.Payment)
	}
	return withRecords(h, told, op.Order)
}

// secondPayment says why the provider took the second commit for a new order.
func secondPayment(first, second *history.Payment) (cause, fix string) {
	switch {
	case second.Key == "" && second.By == first.By:
		return fmt.Sprintf("The network then delivered a copy of it (%s), and with no key %s took that for a new order.", second.ID, second.API.Title), fixSendKey
	case history.Fresh(first.By, second.By) && !second.By.SharesKey(first.By):
		return fmt.Sprintf("%s made another for the same order, and both are paid.", commitName(second)), fixOnePayment
	case !second.By.SharesKey(first.By):
		change, fix := keyChange(first.By, second.By)
		return fmt.Sprintf("%s %s, and committed again.", commitName(second), change), fix
	default:
		lifetime := control.Duration(second.API.KeyLifetime)
		return fmt.Sprintf("%s had the same key, but %s keeps a key for only %s and had forgotten it.", commitName(second), second.API.Title, lifetime),
			fmt.Sprintf("Store the time of the first attempt with the key. After %s, look for the payment in the provider's list, and send the order again only if it is not there.", lifetime)
	}
}

func tellProviderDuplicate(op *history.Operation, p *history.Payment) control.Finding {
	return control.Finding{
		Message: fmt.Sprintf("%s was charged twice, and %s is the cause. %s %s, and the error freed the key. %s rightly kept the key, and made a second payment.",
			label(p.By), p.API.Title, commitName(p), fate(p.Entry), commitName(p.Again)),
		Fix:      "No key can prevent this. After the provider's own 5xx, list its payments before you retry, or reconcile later and refund the extra one.",
		Requests: cite(op.Attempts, p.ID, p.Again.ID),
		Payments: []string{p.Payment, p.Again.Payment},
	}
}

func tellOrphan(h *history.History, op *history.Operation, p *history.Payment) control.Finding {
	order, payment, story := label(p.By), paymentName(h, p.Payment), commitName(p)+" "+fate(p.Entry)
	told := control.Finding{
		Message:  fmt.Sprintf("%s has a payment that the client never learned of: %s. %s, and no replay, read or webhook showed it later.", order, payment, story),
		Fix:      "The payment may have been made after any of these: " + enumerate(unknownOutcomes(p.API)) + ". Retry with the same key until the answer is definite, and keep the order as unknown until then.",
		Requests: cite(op.Attempts, p.ID, p.By.ID),
		Payments: []string{p.Payment},
	}
	switch heard := p.Hearing; {
	case heard.Listed != nil:
		told.Message = fmt.Sprintf("%s has a payment that the client saw only in a list (%s): %s. %s. Traffic cannot show whether the client matched it to its order.",
			order, heard.Listed.ID, payment, story)
		told.Fix = "If the client does match it, all is well: read the payment by its id to show so."
		told.Requests = cite(op.Attempts, p.ID, p.By.ID, heard.Listed.ID)
	case heard.Webhook != nil:
		told.Message = fmt.Sprintf("%s has a payment that the client heard of only by a webhook (%s): %s. %s. A 2xx does not show that the receiver matched it to its order.",
			order, heard.Webhook.ID, payment, story)
		told.Fix = "Retry with the same key until the answer is definite. If the receiver does match the event, all is well: read the payment by its id to show so."
		told.Webhooks = []string{heard.Webhook.ID}
	}
	if p.CopyOf != 0 && p.Key == "" {
		told.Fix = fixSendKey
	}
	return told
}
