package verdict

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	fixKeepKey    = "Make the key once per order, store it with the order before the first attempt, and send it with every retry."
	fixSendKey    = "Send an Idempotency-Key with every create. " + fixKeepKey
	fixOnePayment = "Store the order's key in one atomic step, such as an INSERT under a unique index, and have a second submit use the stored one. Make a new payment only once the last has ended."
	fixOwnKey     = "Give each order a key of its own, such as its id or a UUID stored with it. A key made of the customer, the amount or the day is too broad."
)

// keyChange says how an attempt left the key of an earlier one.
func keyChange(from, to *history.Attempt) (change, fix string) {
	switch {
	case from.API != to.API:
		return fmt.Sprintf("went to %s instead of %s", to.API.Title, from.API.Title),
			"Fail over only after a definite refusal. While the outcome is unknown, retry the first provider with the same key."
	case from.Key == "" && to.Key == "":
		return "repeated it with no key either", fixSendKey
	case to.Key == "":
		return "left the key out", fixSendKey
	case from.Key == to.Key:
		return "came under another API key, where the key counts as new", "Retry an order with the API key that its first attempt used."
	default:
		return "used a new key", fixKeepKey
	}
}

func tellKeyChange(h *history.History, op *history.Operation, retry *history.Attempt) control.Finding {
	left := retry.Abandons
	change, fix := keyChange(left, retry)
	list, looked := h.ListBetween(left, retry), ""
	if list != 0 && h.Glimpse(op, retry) == nil {
		looked = fmt.Sprintf(" The client listed payments (%s) and saw none, but a slow request can still land after that.", list)
	}
	return control.Finding{
		Message: fmt.Sprintf("%s was retried without its first key while the outcome was unknown. %s %s.%s %s %s, and %s.%s",
			label(left), attemptName(left), fate(left.Entry), looked, attemptName(retry), change, fate(retry.Entry), caveat(h, op, left, retry)),
		Fix:      fix,
		Requests: cite(op.Attempts, left.ID, retry.ID, list),
	}
}

func tellReplayedSignature(h *history.History, op *history.Operation, a *history.Attempt) control.Finding {
	var earlier journal.ID
	with := "another key"
	if i := slices.IndexFunc(h.Attempts, func(b *history.Attempt) bool {
		return b.API == a.API && b.Caller.Scope == a.Caller.Scope && b.Key != a.Key && bytes.Equal(b.Body, a.Body)
	}); i >= 0 {
		earlier, with = h.Attempts[i].ID, fmt.Sprintf("%s in %s", keyName(h.Attempts[i].Key), h.Attempts[i].ID)
	}
	return control.Finding{
		Message: fmt.Sprintf("%s was sent under two keys. %s refused %s (%s) as a replayed signature, because the same signed body had come with %s.",
			label(a), a.API.Title, a.ID, keyName(a.Key), with),
		Fix:      fixKeepKey + " Keep it even after a refusal.",
		Requests: cite(op.Attempts, earlier, a.ID),
	}
}

func tellBodyChange(k *history.Key) control.Finding {
	from, to := k.ChangedFrom, k.Changed
	return control.Finding{
		Message: fmt.Sprintf("%s was retried with another body. %s %s. %s kept the key, but %s, and %s.",
			label(from), attemptName(from), fate(from.Entry), attemptName(to), difference(from, to), fate(to.Entry)),
		Fix:      "Serialise the body once, store it with the key, and send the same bytes on every attempt. Do not compute a time or a random value again, or reuse a spent reader.",
		Requests: cite(k.Operation().Attempts, from.ID, to.ID),
	}
}

func tellMismatch(k *history.Key) control.Finding {
	a := k.Mismatch
	return control.Finding{
		Message: fmt.Sprintf("%s came with %s, which %s already holds for another order, so %s %s.",
			label(a), keyName(a.Key), a.API.Title, a.ID, fate(a.Entry)),
		Fix:      fixOwnKey,
		Requests: cite(k.Operation().Attempts, a.ID),
	}
}

func tellReuse(k *history.Key) control.Finding {
	first, second := k.Holder, k.Reused[0]
	other := difference(first, second)
	if second.Operation != "" && second.Operation != k.Operation().Name {
		other = fmt.Sprintf("named another operation (%s)", text.Clip(second.Operation, maxName))
	}
	message := fmt.Sprintf("%s did not keep its key to itself. %s (%s) %s. Then %s came with the same key, but %s, and %s.",
		label(first), first.ID, keyName(first.Key), fate(first.Entry), second.ID, other, fate(second.Entry))
	if second.Replayed {
		message += " That order was never placed."
	}
	if more := len(k.Reused) - 1; more > 0 {
		message += fmt.Sprintf(" %s did the same.", text.Count(more, "more request"))
	}
	return control.Finding{Message: message, Fix: fixOwnKey, Requests: cite(k.Reused, first.ID)}
}

// difference names the terms that a second attempt changed.
func difference(from, to *history.Attempt) string {
	before, after := from.API.Terms(from.Body), to.API.Terms(to.Body)
	switch {
	case len(to.Body) == 0:
		return "had an empty body"
	case after == nil:
		return "had a body that is no JSON object"
	}
	var fields []string
	for field := range before {
		if before[field] != after[field] {
			fields = append(fields, field)
		}
	}
	for field := range after {
		if _, ok := before[field]; !ok {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return "had other terms"
	}
	slices.Sort(fields)
	return "changed " + enumerate(fields)
}

func tellNoKey(attempts []*history.Attempt) control.Finding {
	message := fmt.Sprintf("%s was sent to %s with no Idempotency-Key, so it cannot be retried safely.", label(attempts[0]), attempts[0].API.Title)
	if len(attempts) > 1 {
		message += fmt.Sprintf(" In all, %d creates had none.", len(attempts))
	}
	return control.Finding{Message: message, Fix: fixSendKey, Requests: cite(attempts)}
}

func tellPlaceholder(a *history.Attempt) control.Finding {
	return control.Finding{
		Message:  fmt.Sprintf("%s was sent with the key %q, which looks like a value that was never filled in. Every order would share it.", label(a), text.Clip(a.Key, maxName)),
		Fix:      "Pass a string that is unique to the order, and check that it is set before you send it.",
		Requests: cite(nil, a.ID),
	}
}
