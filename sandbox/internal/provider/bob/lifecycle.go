package bob

import (
	"cmp"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// foreignDomain is the other site that shares an account.
const foreignDomain = "outra-loja.example.net"

// offer lets a life cycle take the place of a draft's fate. Its expiry still stands (BOB-TX-10).
func (t *transaction) offer(r *provider.Request) {
	start := t.created
	if t.unsaved {
		start = start.add(saveAfter)
	}
	if t.account.Steer(provider.NewPayment{Request: r, Payment: t, Start: start.time(), Signed: len(t.channels()) > 0}) {
		t.fate, t.steered = pending, true
	}
}

// Reach implements provider.Steerable.
func (t *transaction) Reach(name string, at time.Time, revive bool) bool {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	next := statusNamed(name)
	if t.status != next && (revive || t.status.leadsTo(next)) {
		t.become(next, max(instantOf(at), t.updated))
	}
	return t.status == next
}

// Pretend implements provider.Steerable.
func (t *transaction) Pretend(name string, at time.Time) []provider.Webhook {
	t.account.mu.Lock()
	defer t.account.mu.Unlock()
	moved := *t
	moved.status = statusNamed(name)
	return moved.webhooks(instantOf(at))
}

// AddForeign implements provider.Shared.
func (t *transaction) AddForeign(at time.Time) {
	ours := orderIn(t.body)
	a, now := t.account, instantOf(at)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Ledger.Room() <= 0 {
		return
	}
	request := fixtures.New(a.Rand.Uint64()).BobTransaction()
	request.Payment = fixtures.BobPayment{AmountCents: int(t.cents), Product: ours.product(), Quantity: int(ours.Payment.Value.Quantity.Value)}
	if request.OriginDomain = foreignDomain; strings.EqualFold(t.domain, foreignDomain) {
		request.OriginDomain = "mais-" + foreignDomain
	}
	foreign := a.addOther(request, pending, now)
	foreign.notify(now)
	foreign.become(paid, now)
}

// AddOtherBuyers implements provider.Shared. They buy from the same site, so that a filter on the
// domain does not hide them.
func (t *transaction) AddOtherBuyers(count int, at time.Time) {
	a := t.account
	a.mu.Lock()
	defer a.mu.Unlock()
	generator := fixtures.New(a.Rand.Uint64())
	for range min(count, a.Ledger.Room()) {
		request := generator.BobTransaction()
		request.OriginDomain = cmp.Or(t.domain, request.OriginDomain)
		if most := a.project.MaxAmountCents; most != nil {
			request.Payment.AmountCents = min(request.Payment.AmountCents, int(*most))
		}
		a.addOther(request, paid, instantOf(at))
	}
}

// addOther records another buyer's Pix, with no webhook and no task on the clock.
func (a *account) addOther(request fixtures.BobTransaction, first status, now instant) *transaction {
	body := request.JSON()
	o := orderIn(body)
	t := a.draft(o, body, now)
	t.startAs(first, otherBuyer)
	t.list(o)
	return t
}
