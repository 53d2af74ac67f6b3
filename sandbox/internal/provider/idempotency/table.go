// Package idempotency tracks the keys of one scope: free, claimed by a request in flight, or bound
// to a result. What each state means to a retry is the provider's decision.
package idempotency

// State is where a key stands.
type State int

// The states.
const (
	Free State = iota
	Claimed
	Bound
)

// Table has no lock of its own: the provider's lock covers it, so that a commit and the binding of
// its key are one step. The zero value is ready to use.
type Table[Result any] struct {
	bound map[string]Result
	// claims holds a nil channel until someone waits, since almost no one does.
	claims map[string]chan struct{}
}

// Lookup returns a key's state, and its result if it is Bound.
func (t *Table[Result]) Lookup(key string) (State, Result) {
	var none Result
	if _, ok := t.claims[key]; ok {
		return Claimed, none
	}
	if result, ok := t.bound[key]; ok {
		return Bound, result
	}
	return Free, none
}

// Claim marks a key as in flight, forgetting any result it had. A claim never expires: it ends with
// Bind or Release.
func (t *Table[Result]) Claim(key string) {
	if t.claims == nil {
		t.claims = map[string]chan struct{}{}
	}
	delete(t.bound, key)
	t.claims[key] = nil
}

// Settled returns a channel that closes when the claim on a Claimed key ends.
func (t *Table[Result]) Settled(key string) <-chan struct{} {
	if t.claims[key] == nil {
		t.claims[key] = make(chan struct{})
	}
	return t.claims[key]
}

// Bind stores a key's result and ends its claim, if it has one.
func (t *Table[Result]) Bind(key string, result Result) {
	if t.bound == nil {
		t.bound = map[string]Result{}
	}
	t.bound[key] = result
	t.endClaim(key)
}

// Release frees a key, claimed or bound.
func (t *Table[Result]) Release(key string) {
	delete(t.bound, key)
	t.endClaim(key)
}

func (t *Table[Result]) endClaim(key string) {
	if waiters := t.claims[key]; waiters != nil {
		close(waiters)
	}
	delete(t.claims, key)
}
