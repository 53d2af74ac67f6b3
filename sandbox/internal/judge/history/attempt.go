package history

import (
	"bytes"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Attempt is one create that the client sent.
type Attempt struct {
	*journal.Entry
	// Copies holds what a duplicate fault delivered after it.
	Copies []*journal.Entry

	// Number is its place in its operation, from 1.
	Number int
	// Link ties it to the attempts before it. Unsure is true for a likeness with an innocent reading.
	Link   Link
	Unsure bool
	// Abandons is the earlier attempt, still in doubt, whose key this one does not carry.
	Abandons *Attempt

	// purchase is equal for the attempts that a key or a header ties together.
	purchase *purchase
	// answeredBefore is true if its key got a 2xx before the history began.
	answeredBefore bool
	// looks is nil until looksOf has read the body.
	looks []look
	// guesses counts its operation's links by likeness up to here, and unsure those that are Unsure.
	guesses, unsure int
	// fresh counts those by the books alone, to an attempt that left no key in doubt.
	fresh int
}

// Link is a reason to take two attempts for one purchase.
type Link string

// The links.
const (
	ByKey      Link = "key"
	ByHeader   Link = "header"
	ByBooks    Link = "books"
	ByLikeness Link = "likeness"
)

// Guessed reports whether only likeness ties two attempts of one operation together.
func Guessed(a, b *Attempt) bool { return a.guesses != b.guesses }

// Fresh reports whether, between two attempts of one operation, the client began anew with nothing in
// doubt, so that only the books tie them together.
func Fresh(a, b *Attempt) bool { return a.fresh != b.fresh }

// Order returns the order in the books that the attempt's operation is for, or nil.
func (a *Attempt) Order() *Order { return a.purchase.operation.Order }

// Sure reports whether every link between two attempts of one operation is sure.
func Sure(a, b *Attempt) bool { return a.unsure == b.unsure }

// scopedKey is an idempotency key as the provider tells it from others.
type scopedKey struct {
	api        *provider.API
	scope, key string
}

func (a *Attempt) scopedKey() scopedKey { return scopedKey{a.API, a.Caller.Scope, a.Key} }

// SharesKey reports whether the provider takes two attempts' keys for one.
func (a *Attempt) SharesKey(b *Attempt) bool { return a.Key != "" && a.scopedKey() == b.scopedKey() }

// Repeats reports whether two attempts are the same request, with one key or with none.
func (a *Attempt) Repeats(b *Attempt) bool {
	return a.scopedKey() == b.scopedKey() && bytes.Equal(a.Body, b.Body)
}

// Tested reports whether the attempt was accepted or faulted.
func (a *Attempt) Tested() bool {
	return a.Committed || a.Answer.Outcome.Succeeded() || len(a.Faults) > 0
}

// account is what one API key can see.
type account struct {
	api  *provider.API
	name string
}

func accountOf(entry *journal.Entry) account { return account{entry.API, entry.Caller.Account} }

// Told returns the outcome that the client was given, or zero if it was given none.
func Told(entry *journal.Entry) provider.Outcome {
	if !entry.Delivered() {
		return 0
	}
	return entry.Answer.Outcome
}

// unknown reports whether an attempt is over and left the client unable to say what became of it.
func (a *Attempt) unknown() bool {
	if a.answeredBefore {
		return false
	}
	if !a.Delivered() {
		return a.Ending != ""
	}
	return a.Answer.Outcome == provider.Failed || a.Answer.Outcome == provider.KeyBusy
}

// doubt is the one rule for whether a series of attempts has left the client in doubt. The zero value
// is that of no attempts.
type doubt struct {
	// about is the latest attempt with an unknown outcome, unless a refusal has followed.
	about   *Attempt
	refusal *Attempt
}

// after returns the doubt once one more attempt was made.
func (d doubt) after(a *Attempt) doubt {
	// A hedge repeats an attempt that had not yet ended. That one's refusal speaks for both.
	hedge := d.refusal != nil && a.ID <= d.refusal.EndMark && a.Key != "" && a.Repeats(d.refusal)
	switch {
	case Told(a.Entry) == provider.Refused:
		return doubt{refusal: a}
	case a.unknown() && !hedge:
		return doubt{a, d.refusal}
	default:
		return d
	}
}
