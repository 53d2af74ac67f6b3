package bob

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/pix"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	// settleAfter is how long a test payment waits for its outcome (BOB-SANDBOX-1).
	settleAfter = 5 * time.Second
	// saveAfter is how long a payment that was answered 202 stays out of sight (BOB-TX-4).
	saveAfter = time.Minute
)

// transaction is one payment. There may be a million, so it holds only what lists filter on, and
// finds the rest in its body. It is its own ledger.Payment and clock.Task, and has at most one task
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

	cents                             int64
	created, updated, expires, paidAt instant

	method method
	status status
	// fate is the status that it reaches after settleAfter. With pending, it waits for its expiry.
	fate      status
	unsaved   bool
	preloaded bool
}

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

// record puts a draft in the ledger, and starts its life.
func (t *transaction) record(o *order) {
	a := t.account
	a.linkCustomer(t, &o.Customer.Value)
	a.transactions = append(a.transactions, t)
	a.Ledger.Add(t.id, t)
	if t.unsaved {
		a.unsaved++
		a.Clock.At(t.created.add(saveAfter).time(), clock.Progress, t)
		return
	}
	if !t.preloaded {
		t.notify(t.created)
	}
	t.schedule(t.created)
}

func (t *transaction) schedule(start instant) {
	switch due := start.add(settleAfter); {
	case t.status != pending:
	case t.fate != pending && due < t.expires:
		t.account.Clock.At(due.time(), clock.Progress, t)
	default:
		t.account.Clock.At(t.expires.time(), clock.Expiry, t)
	}
}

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
	case t.status != pending:
	case t.unsaved:
		t.save(now)
		t.schedule(now)
	case now >= t.expires:
		t.become(expired, now)
	default:
		t.become(t.fate, now)
	}
}

// become makes a move that BOB-TX-6 allows.
func (t *transaction) become(next status, now instant) {
	if t.unsaved {
		t.save(now)
	}
	t.status, t.updated = next, now
	if next == paid {
		t.paidAt = now
	}
	t.notify(now)
}

// Move implements ledger.Payment.
func (t *transaction) Move(change control.StatusChange) error {
	name, err := text.Choose(change.Status, statusNames)
	if err != nil {
		return fmt.Errorf("the status %w", err)
	}
	if change.Stage != "" {
		return errors.New("a Bob transaction has no stage")
	}
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	switch next, allowed := statusNamed(name), statuses[t.status].next; {
	case t.status.leadsTo(next):
		t.become(next, t.account.now())
		return nil
	case len(allowed) == 0:
		return fmt.Errorf("the transaction is %s, which is final", t.status)
	default:
		return fmt.Errorf("a transaction cannot go from %s to %s, only to %s", t.status, next, strings.Join(namesOf(allowed...), ", "))
	}
}

// Brief implements ledger.Payment.
func (t *transaction) Brief() ledger.Brief {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	return ledger.Brief{
		ID: t.id, API: apiName, Status: t.status.String(), Key: t.key, Standing: t.status.standing(), Origin: t.origin(),
		Created: t.created.time(), Changed: t.updated.time(),
	}
}

// Amount implements ledger.Payment.
func (t *transaction) Amount() string { return pix.Amount(t.cents) }

func (t *transaction) origin() control.Origin {
	switch {
	case t.preloaded:
		return control.FromFixtures
	case t.session() != nil:
		return control.FromCheckout
	default:
		return control.FromAPI
	}
}

// View implements ledger.Payment.
func (t *transaction) View() control.Payment {
	product := orderIn(t.body).product()
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	return control.Payment{
		ID: t.id, API: apiName, Account: t.account.caller.Account,
		Status: t.status.String(), Next: namesOf(statuses[t.status].next...),
		Amount: t.Amount(), Currency: "BRL", Key: t.key, Reference: product,
		Method: t.method.String(), PixCode: t.issuedPixCode(), Origin: t.origin(), CreatedAt: t.created.time(),
	}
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
