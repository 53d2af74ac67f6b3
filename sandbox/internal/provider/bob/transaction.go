package bob

import (
	"time"

	"github.com/google/uuid"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/pix"
)

const (
	// settleAfter is how long a test payment waits for its outcome (BOB-SANDBOX-1).
	settleAfter = 5 * time.Second
	// saveAfter is how long a payment that was answered 202 stays out of sight (BOB-TX-4).
	saveAfter = time.Minute
)

// transaction is one payment. There may be a million, so it holds only what lists filter on, and
// finds the rest in its body. It is its own ledger.Payment and clock.Task, and puts at most one task
// on the clock.
type transaction struct {
	account    *account
	id, key    string
	externalID uuid.UUID
	body       []byte // a create's body, shared with the journal
	customer   *customer
	previous   *transaction // the customer's one before, in this account
	contact    string       // see contactOf
	domain     string
	hosted     *hosted // nil unless a buyer has a page for it
	trail      *ledger.Trail

	cents                             int64
	created, updated, expires, paidAt instant

	method        method
	first, status status
	// fate is the status that it reaches after settleAfter. With pending, it waits for its expiry.
	fate    status
	unsaved bool
	steered bool // a life cycle has taken the place of its fate
	source  source
}

// source is what made a transaction.
type source uint8

const (
	requested source = iota
	preloaded
	otherBuyer
)

// draft returns a pending transaction that is not on record yet. The body is where o came from.
func (a *account) draft(o *order, body []byte, now instant) *transaction {
	lifetime := time.Duration(*a.project.PixExpirationMinutes) * time.Minute
	if days := o.Payment.Value.ExpirationDays; days.Given() {
		lifetime = time.Duration(days.Value) * 24 * time.Hour
	}
	t := &transaction{
		account: a, id: a.newID("c"), externalID: a.newUUID(), body: body, domain: o.OriginDomain.Value,
		cents: o.cents(), method: o.method(), created: now, updated: now, expires: now.add(lifetime),
	}
	for a.Ledger.Find(t.id) != nil {
		t.id = a.newID("c")
	}
	switch ending := t.cents % 100; {
	case a.isLive || ending == 2:
		t.fate = pending
	case ending == 1:
		t.fate = expired
	default:
		t.fate = paid
	}
	return t
}

// startAs gives a draft that no request made its first status, and no fate.
func (t *transaction) startAs(first status, from source) {
	t.first, t.status, t.fate, t.source = first, first, pending, from
	if first == paid || first == refunded {
		t.paidAt = t.created
	}
}

// list puts a draft in the ledger and in its account's lists.
func (t *transaction) list(o *order) {
	a := t.account
	a.linkCustomer(t, &o.Customer.Value)
	a.transactions = append(a.transactions, t)
	a.Ledger.Add(t.id, t)
}

// record lists a draft, and starts its life.
func (t *transaction) record(o *order) {
	a := t.account
	t.list(o)
	if t.unsaved {
		a.unsaved++
		a.Clock.At(t.created.add(saveAfter).time(), clock.Progress, t)
		return
	}
	if t.source == requested {
		t.notify(t.created)
	}
	t.schedule(t.created)
}

func (t *transaction) schedule(start instant) {
	switch due := start.add(settleAfter); {
	case !t.canExpire():
	case t.fate != pending && due < t.expires:
		t.account.Clock.At(due.time(), clock.Progress, t)
	default:
		t.account.Clock.At(t.expires.time(), clock.Expiry, t)
	}
}

// canExpire applies BOB-TX-1 and BOB-TX-10.
func (t *transaction) canExpire() bool { return t.status == pending || t.steered && t.status.isOpen() }

// save brings a transaction that was answered 202 into sight.
func (t *transaction) save(now instant) {
	t.unsaved = false
	t.account.unsaved--
	t.notify(now)
}

// Fire implements clock.Task.
func (t *transaction) Fire(due time.Time) {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	switch now := instantOf(due); {
	case !t.canExpire():
	case t.unsaved:
		t.save(now)
		t.schedule(now)
	case now >= t.expires:
		t.become(expired, now)
	case t.steered: // a move saved it ahead of time
		t.schedule(now)
	default:
		t.become(t.fate, now)
	}
}

// become makes a move that BOB-TX-6, BOB-TX-10 or BOB-TX-11 allows.
func (t *transaction) become(next status, now instant) {
	if t.unsaved {
		t.save(now)
	}
	if t.status != t.first {
		t.trail = t.trail.With(t.status.String(), t.updated.time())
	}
	t.status, t.updated = next, now
	if t.source != otherBuyer {
		t.account.NoteChange()
	}
	if next == paid {
		t.paidAt = now
	}
	t.notify(now)
}

// pixCode is empty unless the transaction can be paid by Pix now (BOB-TX-1).
func (t *transaction) pixCode() string {
	if t.status != pending {
		return ""
	}
	return t.issuedPixCode()
}

func (t *transaction) issuedPixCode() string {
	if t.method != pixMethod {
		return ""
	}
	return pix.Code(t.externalID.String(), t.cents)
}

func (t *transaction) session() *session {
	if t.hosted == nil {
		return nil
	}
	return t.hosted.session
}

// challenged reports whether the transaction's page is a 3DS challenge.
func (t *transaction) challenged() bool {
	return t.hosted != nil && t.method == creditCard && t.hosted.session == nil
}

// checkout returns the token and URL of the transaction's checkout page, which are empty if it has none.
func (t *transaction) checkout() (token, url string) {
	if t.hosted == nil || t.challenged() {
		return "", ""
	}
	return t.hosted.token, t.hosted.url
}
