package history

import (
	"bytes"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Key is the story of one idempotency key.
type Key struct {
	// Holder is the attempt whose order the key stands for.
	Holder *Attempt
	// Changed is the first retry of that order with other terms than ChangedFrom.
	Changed, ChangedFrom *Attempt
	// Reused holds the attempts that brought another order.
	Reused []*Attempt
	// Mismatch is the first attempt that the provider told of a conflict.
	Mismatch *Attempt

	owner *purchase
	// answered is true once an answer has shown the key's payment.
	answered bool
	doubt    doubt
	// others holds the purchase of each order that reused the key, by its body.
	others map[string]*purchase
}

// Operation returns the operation that the key belongs to.
func (k *Key) Operation() *Operation { return k.owner.operation }

// purchase stands for one order while attempts are tied to it.
type purchase struct {
	// name is the X-Sandbox-Operation header.
	name string
	// order is set where only the books name the purchase.
	order     *Order
	operation *Operation
}

// readKeys gives each attempt its purchase.
func (h *History) readKeys() {
	// A header holds for the attempts before it that share its key and have none.
	firstName := map[scopedKey]string{}
	for _, a := range h.Attempts {
		if a.Operation != "" && a.Key != "" && firstName[a.scopedKey()] == "" {
			firstName[a.scopedKey()] = a.Operation
		}
	}
	booked := make(map[scopedKey]*Order, min(len(h.Rows), len(h.Attempts)))
	for _, a := range h.Attempts {
		if order := h.Books.orderOf(a); order != nil && a.Key != "" && (a.Committed || booked[a.scopedKey()] == nil) {
			booked[a.scopedKey()] = order
		}
	}
	byName, byOrder := map[string]*purchase{}, make(map[*Order]*purchase, len(booked))
	named := func(name string, order *Order) *purchase {
		switch {
		case name == "" && order == nil:
			return &purchase{}
		case name == "":
			if byOrder[order] == nil {
				byOrder[order] = &purchase{order: order}
			}
			return byOrder[order]
		}
		if byName[name] == nil {
			byName[name] = &purchase{name: name}
		}
		return byName[name]
	}

	keys := make(map[scopedKey]*Key, len(h.Attempts))
	for _, a := range h.Attempts {
		if a.Key == "" {
			h.Usage[a.API.Name].Keys++
			a.purchase = named(a.Operation, h.Books.orderOf(a))
			continue
		}
		k := keys[a.scopedKey()]
		if k == nil {
			k = &Key{Holder: a, owner: named(firstName[a.scopedKey()], booked[a.scopedKey()])}
			keys[a.scopedKey()], h.Keys = k, append(h.Keys, k)
			h.Usage[a.API.Name].Keys++
		}
		if a.purchase = k.owner; a.Operation != "" {
			a.purchase = named(a.Operation, nil)
		}
		k.add(a, h.roleOf(a, k))
	}
}

// role is what an attempt is to its key.
type role int

const (
	retry      role = iota // the key's order, with its terms
	changed                // the key's order, with other terms
	correction             // a new order, under a key that the client knows to be free
	reuse                  // another order, under a key that is taken
)

func (h *History) roleOf(a *Attempt, k *Key) role {
	sameOwner, inDoubt := a.purchase == k.owner, k.doubt.about != nil
	switch {
	case sameOwner && k.sameTerms(a):
		return retry
	case k.answered, !sameOwner && inDoubt, h.movedOn(k.Holder, a):
		return reuse
	case sameOwner && (inDoubt || conflicts(k.Holder, a)):
		return changed
	default:
		return correction
	}
}

func (k *Key) add(a *Attempt, as role) {
	if Told(a.Entry) == provider.KeyMismatch && k.Mismatch == nil {
		k.Mismatch = a
	}
	switch {
	case as == reuse:
		k.addReuse(a)
		return
	case as == changed && k.Changed == nil:
		k.Changed, k.ChangedFrom = a, k.Holder
	case as == correction:
		k.owner, k.Holder = a.purchase, a
	}
	if answered := Told(a.Entry).Succeeded(); !k.answered && (a.Committed || answered) {
		k.answered, k.Holder = answered, a
	}
	k.doubt = k.doubt.after(a)
}

// addReuse keeps another order apart, so that its payment, if the key has expired, is not taken for a
// second payment of the first order.
func (k *Key) addReuse(a *Attempt) {
	k.Reused = append(k.Reused, a)
	if a.purchase.name != "" {
		return
	}
	if k.others == nil {
		k.others = map[string]*purchase{}
	}
	if k.others[string(a.Body)] == nil {
		k.others[string(a.Body)] = &purchase{}
	}
	a.purchase = k.others[string(a.Body)]
}

// conflicts reports whether the provider itself found that a's terms are not the holder's.
func conflicts(holder, a *Attempt) bool {
	return holder.Committed && a.Answer.Outcome == provider.KeyMismatch
}

// sameTerms reports whether the provider takes an attempt for the holder's order. Bodies are slow to
// read, so the provider's own answer comes first.
func (k *Key) sameTerms(a *Attempt) bool {
	switch {
	case bytes.Equal(k.Holder.Body, a.Body), a.Replayed && a.Payment == k.Holder.Payment:
		return true
	case conflicts(k.Holder, a):
		return false
	case !k.answered && k.Changed != nil:
		return true // One change is reported for a key, so more need not be looked for.
	default:
		return a.API.SameTerms(k.Holder.Body, a.Body)
	}
}

// movedOn reports whether the client was shown the holder's payment, and then sent an order that does
// not look like it.
func (h *History) movedOn(holder, a *Attempt) bool {
	if !holder.Committed || h.Hearing(holder.Payment).glimpsed >= a.ID {
		return false
	}
	before, after := looksOf(holder), looksOf(a)
	return len(after) > 0 && !slices.ContainsFunc(before, func(l look) bool { return slices.Contains(after, l) })
}
