package verdict

import (
	"bytes"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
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

// suspense follows whether the client knows what became of a series of attempts.
type suspense struct {
	// doubt is the latest attempt with an unknown outcome, unless a refusal has followed.
	doubt   *attempt
	refusal *attempt
}

func (s *suspense) follow(a *attempt) {
	switch {
	case told(a.Entry) == provider.Refused:
		s.doubt, s.refusal = nil, a
	case unknown(a.Entry) && !a.hedges(s.refusal):
		s.doubt = a
	}
}

// hedges reports whether the attempt repeats another, which may be nil, that had not yet ended. The
// other's answer then speaks for both.
func (a *attempt) hedges(other *attempt) bool {
	return other != nil && a.ID <= other.EndMark && a.sharesKey(other) && bytes.Equal(a.Body, other.Body)
}

// operation is the attempts at one purchase, oldest first.
type operation struct {
	attempts []*attempt
	// name is the X-Sandbox-Operation header.
	name string
	suspense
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
	if op.openAt(a.ID) && !a.sharesKey(op.doubt) {
		a.leaves = op.doubt
	}
	op.attempts = append(op.attempts, a)

	op.follow(a)
	op.ended = max(op.ended, a.EndMark)
	if a.Ending == "" {
		op.ended = never
	}
	op.seen = min(op.seen, t.seenAt(a.Payment))
	for _, twin := range a.copies {
		op.seen = min(op.seen, t.seenAt(twin.Payment))
	}
}
