package verdict

import (
	"bytes"
	"maps"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// keyUse is the history of one key.
type keyUse struct {
	// op is the operation that the key belongs to, and holder the attempt whose terms it stands for.
	op     *operation
	holder *attempt
	// paid is true once the key's payment was answered.
	paid bool
	suspense

	// changed is the first retry with other terms than changedFrom.
	changed, changedFrom *attempt
	// intruders holds the attempts that brought another order, and theirs their operations, by body.
	intruders []*attempt
	theirs    map[string]*operation
	// mismatch is the first attempt that the provider told of a conflict.
	mismatch *attempt
}

// group makes operations of the attempts that share a key or a header.
func (t *trial) group() {
	// A header holds for the attempts before it that share its key and have none.
	firstName := map[scopedKey]string{}
	for _, a := range t.attempts {
		if a.Operation != "" && a.Key != "" && firstName[a.scopedKey()] == "" {
			firstName[a.scopedKey()] = a.Operation
		}
	}
	named := map[string]*operation{}
	operationFor := func(name string) *operation {
		if name == "" {
			return t.newOperation("")
		}
		if named[name] == nil {
			named[name] = t.newOperation(name)
		}
		return named[name]
	}

	uses := make(map[scopedKey]*keyUse, len(t.attempts))
	for _, a := range t.attempts {
		if a.Key == "" {
			t.usage[a.API.Name].Keys++
			t.extend(operationFor(a.Operation), a)
			continue
		}
		use := uses[a.scopedKey()]
		if use == nil {
			use = &keyUse{op: operationFor(firstName[a.scopedKey()]), holder: a}
			uses[a.scopedKey()] = use
			t.keys = append(t.keys, use)
			t.usage[a.API.Name].Keys++
		}
		op := use.op
		if a.Operation != "" {
			op = operationFor(a.Operation)
		}
		if !use.admit(a, op) && op.name == "" {
			op = t.operationOfIntruder(use, a)
		}
		t.extend(op, a)
	}
}

// admit records an attempt with the key, and reports whether it is at the key's own order.
func (use *keyUse) admit(a *attempt, op *operation) bool {
	if told(a.Entry) == provider.KeyMismatch && use.mismatch == nil {
		use.mismatch = a
	}
	switch {
	case op == use.op && use.sameTerms(a):
	case use.paid, op != use.op && use.doubt != nil, use.movedOn(a):
		use.intruders = append(use.intruders, a)
		return false
	case op == use.op && (use.doubt != nil || conflicts(use.holder, a)):
		if use.changed == nil {
			use.changed, use.changedFrom = a, use.holder
		}
	default:
		// The client knows that the key is free, and may correct the order.
		use.op, use.holder = op, a
	}
	if !use.paid && (a.Committed || answered(a.Entry)) {
		use.paid, use.holder = answered(a.Entry), a
	}
	use.follow(a)
	return true
}

// operationOfIntruder keeps another order under a used key apart, so that its payment, if the key has
// expired, is not taken for a second payment of the first order.
func (t *trial) operationOfIntruder(use *keyUse, a *attempt) *operation {
	if use.theirs == nil {
		use.theirs = map[string]*operation{}
	}
	op := use.theirs[string(a.Body)]
	if op == nil {
		op = t.newOperation("")
		use.theirs[string(a.Body)] = op
	}
	return op
}

// conflicts reports whether the provider itself found that a's terms are not the holder's.
func conflicts(holder, a *attempt) bool {
	return holder.Committed && a.Answer.Outcome == provider.KeyMismatch
}

// sameTerms reports whether the provider takes an attempt for the holder's order. Bodies are slow to
// read, so the provider's own answer comes first.
func (use *keyUse) sameTerms(a *attempt) bool {
	holder := use.holder
	switch {
	case bytes.Equal(holder.Body, a.Body), a.Replayed && a.Payment == holder.Payment:
		return true
	case conflicts(holder, a):
		return false
	case !use.paid && use.changed != nil:
		return true // One change is reported for a key, so more need not be looked for.
	default:
		return maps.Equal(a.API.Terms(holder.Body), a.API.Terms(a.Body))
	}
}

// movedOn reports whether the client saw the key's payment in some other way than an answer, and
// then sent an order that does not look like it.
func (use *keyUse) movedOn(a *attempt) bool {
	if !use.holder.Committed || use.op.seen >= a.ID {
		return false
	}
	before, after := a.API.Describe(use.holder.Body).Likeness, a.API.Describe(a.Body).Likeness
	return len(after) > 0 && !slices.ContainsFunc(before, func(look string) bool { return slices.Contains(after, look) })
}
