package verdict

import (
	"bytes"
	"maps"

	"github.com/paysandbox/paysandbox/sandbox/internal/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// attempt is one create that the client sent.
type attempt struct {
	*journal.Entry
	// copies holds what a duplicate fault delivered after it.
	copies []*journal.Entry

	// The rest is its place in its operation. number counts from 1.
	number int
	// leaves is the attempt, still in doubt, whose key this one does not carry.
	leaves *attempt
	// guesses counts the joins by likeness up to this attempt, and doubtful those where several fitted.
	guesses, doubtful int
}

// scopedKey is an idempotency key as the provider tells it from others.
type scopedKey struct {
	api        *provider.API
	scope, key string
}

func (a *attempt) scopedKey() scopedKey { return scopedKey{a.API, a.Caller.Scope, a.Key} }

func (a *attempt) sharesKey(b *attempt) bool { return a.Key != "" && a.scopedKey() == b.scopedKey() }

// tested reports whether the attempt was accepted or faulted.
func (a *attempt) tested() bool {
	return a.Committed || a.Answer.Outcome.Succeeded() || len(a.Faults) > 0
}

// operation is the attempts at one purchase, oldest first.
type operation struct {
	attempts []*attempt
	// name is the X-Sandbox-Operation header.
	name string
	// doubt is the latest attempt with an unknown outcome, unless a refusal has followed.
	doubt *attempt
	// seen marks when the client first saw the payment, and ended when the last attempt ended.
	seen, ended journal.ID
	// guesses counts the joins by likeness so far.
	guesses int
}

func (t *trial) newOperation(name string) *operation {
	op := &operation{name: name, seen: never}
	t.operations = append(t.operations, op)
	return op
}

func (op *operation) first() *attempt { return op.attempts[0] }
func (op *operation) last() *attempt  { return op.attempts[len(op.attempts)-1] }

// openAt reports whether the client was in doubt when it sent that request.
func (op *operation) openAt(id journal.ID) bool { return op.doubt != nil && op.seen >= id }

// waiting reports whether the client still waits for one of its answers.
func (op *operation) waiting() bool { return op.ended == never }

// extend adds an operation's next attempt.
func (t *trial) extend(op *operation, a *attempt) {
	a.number, a.guesses, a.leaves = len(op.attempts)+1, op.guesses, nil
	if op.openAt(a.ID) && !a.sharesKey(op.doubt) && !a.sharesKey(op.last()) {
		a.leaves = op.doubt
	}
	op.attempts = append(op.attempts, a)

	op.ended = max(op.ended, a.EndMark)
	switch {
	case a.Ending == "":
		op.ended = never
	case unknown(a.Entry):
		op.doubt = a
	case told(a.Entry) == provider.Refused:
		op.doubt = nil
	case answered(a.Entry):
		op.seen = min(op.seen, a.EndMark)
	}
	if seen, ok := t.sightings[a.Payment]; ok {
		op.seen = min(op.seen, seen.mark)
	}
}

// keyUse is the history of one key.
type keyUse struct {
	// op is the operation that the key belongs to, and holder the attempt whose terms it stands for.
	op     *operation
	holder *attempt
	// paid is true once the key's payment was answered, and inDoubt from an unknown outcome to a refusal.
	paid, inDoubt bool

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
	case op == use.op && sameTerms(use.holder, a):
	case use.paid, op != use.op && use.inDoubt:
		use.intruders = append(use.intruders, a)
		return false
	case op == use.op && (use.inDoubt || conflicts(use.holder, a)):
		if use.changed == nil {
			use.changed, use.changedFrom = a, use.holder
		}
	default:
		// The client knows that the key is free, and may correct the order.
		use.op, use.holder = op, a
	}
	switch {
	case answered(a.Entry) && !use.paid:
		use.paid, use.holder = true, a
	case unknown(a.Entry):
		use.inDoubt = true
	case told(a.Entry) == provider.Refused:
		use.inDoubt = false
	}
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

func sameTerms(holder, a *attempt) bool {
	return bytes.Equal(holder.Body, a.Body) ||
		!conflicts(holder, a) && maps.Equal(holder.API.Describe(holder.Body).Terms, a.API.Describe(a.Body).Terms)
}
