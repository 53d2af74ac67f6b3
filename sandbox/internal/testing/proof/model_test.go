package proof

import (
	"net/http"

	"github.com/anishathalye/porcupine"
)

// The models are written from the providers' idempotency pages, and share nothing with the emulation.
// They see only what a client sees. A create is not one instant, so it enters a history as several
// steps that share its span of time.

const (
	keys   = 3
	bodies = 2 * keys // body b belongs with key b/2, and to order reference b%references
	// references is less than bodies, so that C2C orders under different keys compete for one.
	references = 4

	lost = 0 // the status of an answer that never came
	// The rules give each provider-error a status that tells where it struck.
	failedInFlight    = http.StatusInternalServerError
	failedAfterCommit = http.StatusServiceUnavailable

	unseen = "?" // the id of a payment that no answer has shown yet
)

type phase int

const (
	arrive phase = iota
	finish
	giveBack // Bob frees the key after its own 5xx
	jump
	audit // the ledger is read, once all else is over
)

// step is one phase of a request, with what its client saw, or a jump or an audit.
type step struct {
	phase           phase
	request         int // from 1
	key, body       int
	status          int
	replayed        bool
	payment         string
	minutes, ledger int
}

// names reports whether an answer can be about the payment.
func (s step) names(payment string) bool { return payment == unseen || payment == s.payment }

func model[State comparable](next func(State, step) []State, partition func([]porcupine.Operation) [][]porcupine.Operation) porcupine.Model {
	nondeterministic := porcupine.NondeterministicModel{
		Partition: partition,
		Init:      func() []any { return []any{*new(State)} },
		Step: func(state, input, _ any) (states []any) {
			for _, possible := range next(state.(State), input.(step)) {
				states = append(states, possible)
			}
			return states
		},
	}
	return nondeterministic.ToModel()
}

// when returns the states if the condition holds, and else none.
func when[State any](condition bool, states ...State) []State {
	if condition {
		return states
	}
	return nil
}

// bobKey is what Bob holds for one key.
type bobKey struct {
	running       int // the request that is being processed
	owner, body   int // the request whose answer is stored
	payment       string
	minutes, made int
	owing         uint64 // a bit for each request that has yet to give the key back
}

func (k bobKey) freed() bobKey { return bobKey{running: k.running, made: k.made, owing: k.owing} }

func (k bobKey) next(s step) []bobKey {
	switch s.phase {
	case arrive:
		return k.arrive(s)
	case finish:
		return k.finish(s)
	case giveBack:
		owed := k.owing&(1<<s.request) != 0
		if k.owing &^= 1 << s.request; k.owner == s.request {
			k = k.freed()
		}
		return when(owed, k)
	case jump:
		if k.minutes += s.minutes; k.owner == 0 || k.minutes >= 60 {
			k = k.freed()
		}
		return []bobKey{k}
	default:
		return when(k.running == 0 && k.made == s.ledger, k)
	}
}

func (k bobKey) arrive(s step) []bobKey {
	claimed, free := k, k.running == 0 && k.owner == 0
	claimed.running = s.request
	switch {
	case s.status == lost:
		return append(when(free, claimed), k)
	case s.status == http.StatusConflict:
		return when(k.running != 0, k)
	case s.status == http.StatusUnprocessableEntity:
		return when(k.owner != 0 && k.body != s.body, k)
	case s.replayed:
		matches := k.owner != 0 && k.body == s.body && s.names(k.payment)
		k.payment = s.payment
		return when(matches, k)
	default:
		return when(free, claimed)
	}
}

func (k bobKey) finish(s step) []bobKey {
	if k.running != s.request {
		return when(s.status == lost, k)
	}
	if k.running = 0; s.status == failedInFlight {
		return []bobKey{k}
	}
	if s.status == failedAfterCommit {
		k.owing |= 1 << s.request
	}
	k.owner, k.body, k.payment, k.minutes = s.request, s.body, s.payment, 0
	k.made++
	return []bobKey{k}
}

func bobPhases(s step) []phase {
	switch {
	case s.replayed || s.status == http.StatusConflict || s.status == http.StatusUnprocessableEntity:
		return []phase{arrive}
	case s.status == failedAfterCommit:
		return []phase{arrive, finish, giveBack}
	default:
		return []phase{arrive, finish}
	}
}

// byKey splits a history, since Bob's keys do not affect each other. Every part sees the jumps.
func byKey(history []porcupine.Operation) [][]porcupine.Operation {
	parts := make([][]porcupine.Operation, keys)
	for _, operation := range history {
		for key := range parts {
			if s := operation.Input.(step); s.phase == jump || s.key == key {
				parts[key] = append(parts[key], operation)
			}
		}
	}
	return parts
}

// c2cState is what C2C holds for one API key. A history's jumps add up to less than the 24 hours of
// a signature, so they must change nothing.
type c2cState struct {
	orders [keys]struct {
		body    int
		payment string
	}
	signedFor [bodies]int // 1 + the key that the body is bound to
	taken     [references]bool
	admitted  uint64 // a bit for each request whose signature has passed
}

func (c c2cState) next(s step) []c2cState {
	bit := uint64(1) << s.request
	switch s.phase {
	case arrive:
		admitted, passes := c, c.signedFor[s.body] == 0 || c.signedFor[s.body] == s.key+1
		admitted.signedFor[s.body], admitted.admitted = s.key+1, c.admitted|bit
		switch s.status {
		case lost:
			return append(when(passes, admitted), c)
		case http.StatusUnauthorized:
			return when(!passes, c)
		default:
			return when(passes, admitted)
		}
	case finish:
		if c.admitted&bit == 0 {
			return when(s.status == lost, c)
		}
		c.admitted &^= bit
		return c.finish(s)
	case jump:
		return []c2cState{c}
	default:
		return when(c.admitted == 0 && s.ledger <= 1 && (c.orders[s.key].payment != "") == (s.ledger == 1), c)
	}
}

func (c c2cState) finish(s step) []c2cState {
	order := &c.orders[s.key]
	switch {
	case order.payment != "" && s.status == lost:
		return []c2cState{c}
	case order.payment != "" && order.body != s.body:
		return when(s.status == http.StatusUnprocessableEntity, c)
	case order.payment != "":
		matches := s.status == http.StatusOK && s.names(order.payment)
		order.payment = s.payment
		return when(matches, c)
	case s.status == failedInFlight:
		return []c2cState{c}
	case c.taken[s.body%references]:
		return when(s.status == http.StatusConflict || s.status == lost, c)
	default:
		order.body, order.payment, c.taken[s.body%references] = s.body, s.payment, true
		return when(s.status == http.StatusOK || s.status == lost || s.status == failedAfterCommit, c)
	}
}

func c2cPhases(s step) []phase {
	if s.status == http.StatusUnauthorized {
		return []phase{arrive}
	}
	return []phase{arrive, finish}
}
