package verdict

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	fixKeepKey = "Make the key once per order, store it with the order before the first attempt, and send it with every retry."
	fixSendKey = "Send an Idempotency-Key with every create. " + fixKeepKey
)

// keyChange says how an attempt left the key of an earlier one.
func keyChange(from, to *attempt) (change, fix string) {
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

// checkKeyChange reports an operation's gravest change of key.
func (t *trial) checkKeyChange(op *operation) {
	var retry, replayed *attempt
	var list journal.ID
	certain := false
	for _, a := range op.attempts {
		if a.Answer.Outcome == provider.SignatureReplayed && replayed == nil {
			replayed = a
		}
		if a.leaves == nil || certain {
			continue
		}
		between := t.listBetween(a.leaves, a)
		certain = between == 0 && a.doubtful == a.leaves.doubtful
		if retry == nil || certain {
			retry, list = a, between
		}
	}
	switch {
	case replayed != nil && !certain:
		t.reportReplayedSignature(op, replayed)
	case retry != nil:
		t.add(failureIf(certain, keyChanged), func() control.Finding {
			change, fix := keyChange(retry.leaves, retry)
			looked := ""
			if list != 0 {
				looked = fmt.Sprintf(" The client listed payments (%s) and saw none, but a slow request can still land after that.", list)
			}
			return control.Finding{
				Message: fmt.Sprintf("%s was retried without its first key while the outcome was unknown. %s %s.%s %s %s, and %s.%s",
					label(retry.leaves), retry.leaves.name(), fate(retry.leaves.Entry), looked, retry.name(), change, fate(retry.Entry), caveat(retry.leaves, retry)),
				Fix:      fix,
				Requests: cite(op.attempts, retry.leaves.ID, retry.ID, list),
			}
		})
	}
}

// listBetween returns a list of payments that the client read between two attempts, or zero.
func (t *trial) listBetween(from, to *attempt) journal.ID {
	lists := t.lists[accountOf(from.Entry)]
	if i, _ := slices.BinarySearch(lists, from.ID); i < len(lists) && lists[i] < to.ID {
		return lists[i]
	}
	return 0
}

func (t *trial) reportReplayedSignature(op *operation, a *attempt) {
	t.add(failure(keyChanged), func() control.Finding {
		var earlier journal.ID
		with := "another key"
		if i := slices.IndexFunc(t.attempts, func(b *attempt) bool {
			return b.API == a.API && b.Caller.Scope == a.Caller.Scope && b.Key != a.Key && string(b.Body) == string(a.Body)
		}); i >= 0 {
			earlier, with = t.attempts[i].ID, fmt.Sprintf("%s in %s", keyName(t.attempts[i].Key), t.attempts[i].ID)
		}
		return control.Finding{
			Message: fmt.Sprintf("%s was sent under two keys. %s refused %s (%s) as a replayed signature, because the same signed body had come with %s.",
				label(a), a.API.Title, a.ID, keyName(a.Key), with),
			Fix:      fixKeepKey + " Keep it even after a refusal.",
			Requests: cite(op.attempts, earlier, a.ID),
		}
	})
}

// checkKeys reports the keys that came with more than one set of terms.
func (t *trial) checkKeys() {
	const fixOwnKey = "Give each order a key of its own, such as its id or a UUID stored with it. A key made of the customer, the amount or the day is too broad."
	for _, use := range t.keys {
		if use.changed != nil {
			t.add(failure(bodyChanged), func() control.Finding {
				from, to := use.changedFrom, use.changed
				return control.Finding{
					Message: fmt.Sprintf("%s was retried with another body. %s %s. %s kept the key, but %s, and %s.",
						label(from), from.name(), fate(from.Entry), to.name(), difference(from, to), fate(to.Entry)),
					Fix:      "Serialise the body once, store it with the key, and send the same bytes on every attempt. Do not compute a time or a random value again, or reuse a spent reader.",
					Requests: cite(use.op.attempts, from.ID, to.ID),
				}
			})
		}
		switch {
		case len(use.intruders) > 0:
			t.add(failure(keyReused), func() control.Finding {
				return control.Finding{Message: use.reuse(), Fix: fixOwnKey, Requests: cite(use.intruders, use.holder.ID)}
			})
		case use.mismatch != nil && use.changed == nil:
			// The other order is not in the evidence, or overtook this one.
			t.add(failure(keyReused), func() control.Finding {
				a := use.mismatch
				return control.Finding{
					Message: fmt.Sprintf("%s came with %s, which %s already holds for another order, so %s %s.",
						label(a), keyName(a.Key), a.API.Title, a.ID, fate(a.Entry)),
					Fix:      fixOwnKey,
					Requests: cite(use.op.attempts, a.ID),
				}
			})
		}
	}
}

func (use *keyUse) reuse() string {
	first, second := use.holder, use.intruders[0]
	other := difference(first, second)
	if second.Operation != "" && second.Operation != use.op.name {
		other = fmt.Sprintf("named another operation (%s)", text.Clip(second.Operation, maxName))
	}
	message := fmt.Sprintf("%s did not keep its key to itself. %s (%s) %s. Then %s came with the same key, but %s, and %s.",
		label(first), first.ID, keyName(first.Key), fate(first.Entry), second.ID, other, fate(second.Entry))
	if second.Replayed {
		message += " That order was never placed."
	}
	if more := len(use.intruders) - 1; more > 0 {
		message += fmt.Sprintf(" %s did the same.", text.Count(more, "more request"))
	}
	return message
}

// difference names the terms that a second attempt changed.
func difference(from, to *attempt) string {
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

// placeholder matches what a language prints for a value that was missing or was no string, and a
// template that was never filled in.
var placeholder = regexp.MustCompile(`(?i)^(?:[a-z]+[-_:./ ]+)*(?:undefined|null|nil|none|nan|<nil>|%!\w\(.*\)|\[object \w+\]|<.+ at 0x[0-9a-f]+>|[$#]?\{\{? ?[a-z_][\w.()]* ?\}\}?|0{8}(?:-0{4}){3}-0{12})$`)

// checkMissingKeys reports, once for each API, the creates with no key and with a placeholder for one.
func (t *trial) checkMissingKeys() {
	keyless, unmeant := map[string][]*attempt{}, map[string][]*attempt{}
	for _, a := range t.attempts {
		if strings.TrimSpace(a.Key) == "" {
			keyless[a.API.Name] = append(keyless[a.API.Name], a)
		}
	}
	for _, use := range t.keys {
		if a := use.holder; placeholder.MatchString(a.Key) {
			unmeant[a.API.Name] = append(unmeant[a.API.Name], a)
		}
	}
	for _, api := range slices.Sorted(maps.Keys(t.usage)) {
		if attempts := keyless[api]; len(attempts) > 0 {
			t.add(warning(missingKey), func() control.Finding {
				message := fmt.Sprintf("%s was sent to %s with no Idempotency-Key, so it cannot be retried safely.", label(attempts[0]), attempts[0].API.Title)
				if len(attempts) > 1 {
					message += fmt.Sprintf(" In all, %d creates had none.", len(attempts))
				}
				return control.Finding{Message: message, Fix: fixSendKey, Requests: cite(attempts)}
			})
		}
		for _, a := range unmeant[api] {
			t.add(warning(missingKey), func() control.Finding {
				return control.Finding{
					Message:  fmt.Sprintf("%s was sent with the key %q, which looks like a value that was never filled in. Every order would share it.", label(a), text.Clip(a.Key, maxName)),
					Fix:      "Pass a string that is unique to the order, and check that it is set before you send it.",
					Requests: cite(nil, a.ID),
				}
			})
		}
	}
}
