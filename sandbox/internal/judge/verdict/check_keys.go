package verdict

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// changedKeys finds each operation's gravest change of key.
func changedKeys(h *history.History) (facts []fact) {
	for _, op := range h.Operations {
		retry, sure := firstKeyChange(h, op)
		replayed := slices.IndexFunc(op.Attempts, func(a *history.Attempt) bool { return a.Answer.Outcome == provider.SignatureReplayed })
		switch {
		case replayed >= 0 && !sure:
			facts = append(facts, fact{tell: func() control.Finding { return tellReplayedSignature(h, op, op.Attempts[replayed]) }})
		case retry != nil:
			facts = append(facts, fact{unsure: !sure, tell: func() control.Finding { return tellKeyChange(h, op, retry) }})
		}
	}
	return facts
}

// firstKeyChange returns the first attempt that surely left a key in doubt or, failing that, the first that
// may have. A client that listed its payments in between had some ground for a new key.
func firstKeyChange(h *history.History, op *history.Operation) (retry *history.Attempt, sure bool) {
	for _, a := range op.Attempts {
		if a.Abandons == nil {
			continue
		}
		if history.Sure(a.Abandons, a) && h.ListBetween(a.Abandons, a) == 0 {
			return a, true
		}
		retry = cmp.Or(retry, a)
	}
	return retry, false
}

// changedBodies finds the keys whose order was retried with other terms.
func changedBodies(h *history.History) (facts []fact) {
	for _, k := range h.Keys {
		if k.Changed != nil {
			facts = append(facts, fact{tell: func() control.Finding { return tellBodyChange(k) }})
		}
	}
	return facts
}

// reusedKeys finds the keys that came with a second order. Where only the provider's refusal shows
// that, the first order is not in the history, or overtook this one.
func reusedKeys(h *history.History) (facts []fact) {
	for _, k := range h.Keys {
		if len(k.Reused) > 0 {
			facts = append(facts, fact{tell: func() control.Finding { return tellReuse(k) }})
		} else if k.Mismatch != nil && k.Changed == nil {
			facts = append(facts, fact{tell: func() control.Finding { return tellMismatch(k) }})
		}
	}
	return facts
}

// placeholder matches what a language prints for a value that was missing or was no string, and a
// template that was never filled in.
var placeholder = regexp.MustCompile(`(?i)^(?:[a-z]+[-_:./ ]+)*(?:undefined|null|nil|none|nan|<nil>|%!\w\(.*\)|\[object \w+\]|<.+ at 0x[0-9a-f]+>|[$#]?\{\{? ?[a-z_][\w.()]* ?\}\}?|0{8}(?:-0{4}){3}-0{12})$`)

// maxPlaceholder spares the pattern, which is slow, the keys that are too long to be one.
const maxPlaceholder = 256

// missingKeys finds, for each API, the creates with no key, and each key that is a placeholder.
func missingKeys(h *history.History) (facts []fact) {
	for _, api := range slices.Sorted(maps.Keys(h.Usage)) {
		var keyless []*history.Attempt
		for _, a := range h.Attempts {
			if a.API.Name == api && strings.TrimSpace(a.Key) == "" {
				keyless = append(keyless, a)
			}
		}
		if len(keyless) > 0 {
			facts = append(facts, fact{tell: func() control.Finding { return tellNoKey(keyless) }})
		}
		for _, k := range h.Keys {
			if a := k.Holder; a.API.Name == api && len(a.Key) <= maxPlaceholder && placeholder.MatchString(a.Key) {
				facts = append(facts, fact{tell: func() control.Finding { return tellPlaceholder(a) }})
			}
		}
	}
	return facts
}
