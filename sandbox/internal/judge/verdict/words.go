package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	// maxName bounds each piece of the client's own text in a message.
	maxName = 60
	// maxCited bounds each list of IDs in a finding.
	maxCited = 12
)

// label names an attempt's order at the start of a sentence.
func label(a *history.Attempt) string {
	switch name := a.API.Describe(a.Body).Label; {
	case a.Operation != "":
		return text.Clip(a.Operation, maxName)
	case a.Order() != nil:
		return orderName(a.Order())
	case name != "":
		return text.Clip(name, maxName)
	default:
		return "The order in " + a.ID.String()
	}
}

func attemptName(a *history.Attempt) string {
	return fmt.Sprintf("Attempt %d (%s, %s)", a.Number, a.ID, keyName(a.Key))
}

func commitName(c *history.Payment) string {
	if c.CopyOf != 0 {
		return fmt.Sprintf("The network's copy of attempt %d (%s)", c.By.Number, c.ID)
	}
	return attemptName(c.By)
}

func keyName(key string) string {
	if key == "" {
		return "no key"
	}
	return "key " + text.Abridge(key, 17)
}

func requestName(entry *journal.Entry) string {
	return fmt.Sprintf("%s (%s %s)", entry.ID, entry.Method, text.Clip(entry.Target, 2*maxName))
}

func paymentName(h *history.History, id string) string {
	payment := h.Ledger.Find(id)
	if payment == nil {
		return id
	}
	view := payment.View()
	return fmt.Sprintf("%s, for %s", id, text.Money(view.Amount, text.Clip(view.Currency, maxName)))
}

// fate says what became of a request, as the predicate of a sentence.
func fate(entry *journal.Entry) string {
	var seen string
	switch outcome := history.Told(entry); {
	case entry.CopyOf != 0:
		return "committed"
	case entry.Ending == "":
		seen = "is still waiting for its answer"
	case entry.Ending == control.EndAbandoned:
		seen = "had no answer when the client left"
	case entry.Ending == control.EndReset:
		seen = "lost its answer to a connection reset"
	case entry.Ending == control.EndClosed:
		seen = "lost its answer to a closed connection"
	case entry.Ending == control.EndTruncated:
		seen = "got only part of its answer"
	case outcome == provider.Replayed:
		seen = "got an earlier payment back"
	case outcome.Succeeded() && entry.Committed:
		return "made a payment"
	case outcome == provider.KeyBusy:
		seen = fmt.Sprintf("got %d (still in progress)", entry.Answer.Status)
	case outcome == provider.SignatureReplayed:
		seen = fmt.Sprintf("got %d (a replayed signature)", entry.Answer.Status)
	default:
		seen = fmt.Sprintf("got %d", entry.Answer.Status)
	}
	if entry.Committed {
		return "committed but " + seen
	}
	return seen
}

// caveat owns up to a finding that rests on two attempts looking alike.
func caveat(h *history.History, op *history.Operation, from, to *history.Attempt) string {
	switch glimpse := h.Glimpse(op, to); {
	case !history.Sure(from, to) && glimpse != nil:
		return fmt.Sprintf(" The attempts were matched by likeness. In between, %s showed the first payment, but traffic cannot show whether the client recognised it; an %s header would settle it.",
			requestName(glimpse), control.HeaderOperation)
	case !history.Sure(from, to):
		return " The attempts were matched by likeness, and other requests fit as well; an " + control.HeaderOperation + " header would settle it."
	case history.Guessed(from, to):
		return " The attempts were matched by likeness; if they are separate orders, say so with an " + control.HeaderOperation + " header."
	default:
		return ""
	}
}

// unknownOutcomes names what leaves a client of an API, which may be nil, in doubt.
func unknownOutcomes(api *provider.API) []string {
	outcomes := []string{"a timeout", "a broken connection", "a 5xx"}
	if api != nil && api.KeyBusyStatus != 0 {
		outcomes = append(outcomes, fmt.Sprint("an in-flight ", api.KeyBusyStatus))
	}
	return outcomes
}

func retryable(api *provider.API) string { return enumerate(append(unknownOutcomes(api), "a 429")) }

func times(n int) string {
	if n == 2 {
		return "twice"
	}
	return fmt.Sprintf("%d times", n)
}

// enumerate writes "a, b and c", and counts the names that do not fit.
func enumerate(names []string) string {
	const most = 8
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, text.Clip(name, maxName))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(names)-most))
	}
	if len(shown) == 1 {
		return shown[0]
	}
	return strings.Join(shown[:len(shown)-1], ", ") + " and " + shown[len(shown)-1]
}

// cite lists the essential requests, and as many of the attempts as fit, oldest first.
func cite(attempts []*history.Attempt, essential ...journal.ID) []string {
	var ids []journal.ID
	add := func(id journal.ID) {
		if id != 0 && len(ids) < maxCited && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, id := range essential {
		add(id)
	}
	for _, a := range attempts[:min(len(attempts), maxCited)] {
		add(a.ID)
	}
	slices.Sort(ids)
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return names
}
