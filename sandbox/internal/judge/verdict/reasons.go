package verdict

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// reasons says why the evidence is not enough for a pass.
func reasons(h *history.History) []string {
	var reasons []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			reasons = append(reasons, text.Printable(fmt.Sprintf(format, args...)))
		}
	}
	if reason := nothingToJudge(h); reason != "" {
		reasons = append(reasons, reason)
	}
	idle := slices.DeleteFunc(slices.Clone(h.Faults), func(armed control.Fault) bool { return armed.Fired > 0 || !fault.MustFire(armed.Rule) })
	for _, armed := range idle[:min(len(idle), maxCited)] {
		add(true, "Rule %s (%s at %s) never fired, so the client was not put to that test.", armed.ID, armed.Do, armed.At)
	}
	add(len(idle) > maxCited, "%s never fired either.", text.Count(len(idle)-maxCited, "more rule"))
	reasons = append(reasons, refusedThens(h)...)
	add(h.Running > 0, "The sandbox is still at work on %s. Wait, or release what a fault holds, and ask again.", text.Count(h.Running, "request"))

	announced, unsent := announcedPayments(h), unsentWebhooks(h)
	add(announced > 0, "The client has not learned of %s, but a webhook is on its way. Wait, and ask again.", text.Count(announced, "payment"))
	add(unsent > 0, "The receiver has yet to answer %s that a fault changed. Wait, and ask again.", text.Count(unsent, "webhook"))
	add(unsent == 0 && noReceiverAnswered(h), "No receiver answered any webhook, so the webhook faults tested nothing. The list of webhooks says why.")

	add(h.LacksRequests() || slices.ContainsFunc(h.Operations, func(op *history.Operation) bool { return op.Partial }),
		"The journal was full, and dropped the requests up to %s%s. Judge only what followed, reset between tests, or raise --max-journal-entries and --max-journal-mib.",
		h.Journal.Dropped, lossWords(h.Journal.Loss))
	add(h.LacksWebhooks(), "The list of webhooks was full, and dropped the oldest. Reset the sandbox between tests, or raise --max-webhooks.")
	add(h.OverLimit != 0, "%s was refused by one of the sandbox's own limits, which the provider does not have. Reset the sandbox between tests.", h.OverLimit)
	if replay := oldReplay(h); replay != nil {
		add(true, "%s only replayed an old payment: its key was used before this scenario. Have each run place new orders.", replay.ID)
	}
	return reasons
}

// refusedThens tells of the first refusal of each rule's `then`.
func refusedThens(h *history.History) (reasons []string) {
	told := map[string]bool{}
	tell := func(hits []control.Hit, struck func() string) {
		for _, hit := range hits {
			if hit.Refused != "" && !told[hit.Fault] && len(told) < maxCited {
				told[hit.Fault] = true
				reasons = append(reasons, text.Printable(fmt.Sprintf(
					"Rule %s fired on %s, but its `then` was not carried out: %s. The client was not put to that test.", hit.Fault, struck(), hit.Refused)))
			}
		}
	}
	for _, entry := range h.Requests {
		tell(entry.Faults, entry.ID.String)
	}
	for _, d := range h.Deliveries {
		tell(d.Faults, func() string { return d.ID })
	}
	return reasons
}

func lossWords(loss journal.Loss) string {
	words := fmt.Sprintf(": %s, which made %s", text.Count(loss.Creates, "create"), text.Count(loss.Payments, "payment"))
	if loss.Unanswered > 0 {
		words += fmt.Sprintf(". The answer was lost for %d of those, the first being %s, so a double charge may be among them", loss.Unanswered, loss.FirstUnanswered)
	}
	return words
}

// announcedPayments counts the payments that a webhook on its way may yet tell the client of.
func announcedPayments(h *history.History) (count int) {
	for _, p := range unshownPayments(h) {
		if heard := p.Hearing; heard.Announced && heard.Webhook == nil {
			count++
		}
	}
	return count
}

// unsentWebhooks counts the deliveries that a fault changed and that wait for their first attempt.
func unsentWebhooks(h *history.History) (count int) {
	for _, d := range h.Deliveries {
		if d.Pending && len(d.Answers) == 0 && len(d.Faults) > 0 {
			count++
		}
	}
	return count
}

// noReceiverAnswered reports whether a fault changed a webhook that was sent, and no receiver ever answered any.
func noReceiverAnswered(h *history.History) bool {
	return !slices.ContainsFunc(h.Deliveries, (*webhook.Record).Reached) &&
		slices.ContainsFunc(h.Deliveries, func(d *webhook.Record) bool { return len(d.Faults) > 0 && !d.Met(control.Drop) })
}

func nothingToJudge(h *history.History) string {
	const none = "No create was accepted or faulted, so there is nothing to judge."
	switch {
	case slices.ContainsFunc(h.Attempts, (*history.Attempt).Tested):
		return ""
	case len(h.Sessions) > 0:
		if h.Books != nil || h.Expect.Payments != nil || len(h.Expect.Totals) > 0 || slices.ContainsFunc(h.Deliveries, (*webhook.Record).Reached) {
			return ""
		}
		return "The client made only checkout sessions. They take no idempotency key, so its retries cannot be judged: " +
			"only its books, its webhook receiver and a scenario's expect can, and none was tried."
	case len(h.Attempts) > 0:
		last := h.Attempts[len(h.Attempts)-1]
		return fmt.Sprintf("%s The last one, %s, %s.", none, last.ID, fate(last.Entry))
	case h.Unidentified > 0:
		return fmt.Sprintf("%s The sandbox did not know the API key of %s.", none, text.Count(h.Unidentified, "create"))
	default:
		return none
	}
}
