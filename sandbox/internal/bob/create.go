package bob

import (
	"net/http"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/idempotency"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// creation is a create in flight.
type creation struct {
	attempt
	order *order
	// purchase is set while the request holds a claim on it, under pixDeduplication.
	purchase string
	// quota holds the rate limit's headers, if the project has one.
	quota []provider.Field
}

// create makes its checks in the order of BOB-IDEM-12.
func (a *account) create(r *provider.Request) provider.Step {
	c := &creation{attempt: attempt{account: a, request: r, keys: &a.createKeys}}
	var answer provider.Response
	if c.order, answer = screen(&c.attempt, optional, (*order).check); c.order == nil {
		return done(answer)
	}

	now, document := a.now(), c.order.Customer.Value.document()
	var refused *refusal
	c.quota, refused = a.project.createQuota.take(a.project.RateLimits.Create, document, now)
	if refused == nil {
		refused = a.project.admit(document, c.order.cents(), now, c.order.method())
	}
	if refused == nil {
		_, refused = c.card(now)
	}
	if refused != nil {
		return done(c.finish(refused.answer(r)))
	}
	if answer, repeat := c.deduplicate(); repeat {
		return done(c.finish(answer))
	}
	c.claim()
	return provider.Step{Work: c}
}

// deduplicate answers a repeat of a Pix that is still open, or else claims the purchase (BOB-DEDUP-2 to 5).
func (c *creation) deduplicate() (answer provider.Response, repeat bool) {
	if !c.project.PixDeduplication || c.order.method() != pixMethod {
		return answer, false
	}
	purchase := c.order.purchase()
	switch state, first := c.purchases.Lookup(purchase); {
	case state == idempotency.Claimed, state == idempotency.Bound && (first.unsaved || first.status == processing):
		return errDuplicate.because("pixDeduplication is on, and a Pix for the same document, amount and product is still being processed").answer(c.request), true
	case state == idempotency.Bound && first.status == pending:
		answer = first.announce(nil, 0)
		answer.Outcome = provider.Replayed
		answer.Hint = "pixDeduplication is on, so this is the pending Pix for the same document, amount and product"
		return answer, true
	}
	c.purchase = purchase
	c.purchases.Claim(purchase)
	return answer, false
}

// finish settles the request's claims, whatever the answer.
func (c *creation) finish(answer provider.Response) provider.Response {
	if c.purchase != "" {
		c.purchases.Release(c.purchase)
	}
	if c.quota != nil {
		answer.Header = slices.Concat(answer.Header, c.quota)
	}
	return c.settle(answer)
}

func (c *creation) Allows(variant string) bool {
	return variant == unpersisted && c.order.method() == pixMethod
}

func (c *creation) Abort() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finish(provider.Response{})
}

func (c *creation) Commit(variant string) provider.Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	card, refused := c.card(now) // another create may have spent it since
	if refused == nil {
		refused = c.checkRoom()
	}
	if refused != nil {
		return c.finish(refused.answer(c.request))
	}

	t := c.draft(c.order, c.request.Body, now)
	t.key, t.unsaved = c.request.Key, variant == unpersisted
	switch t.method {
	case crypto:
		t.host(c.request, checkoutPath, checkoutTokenPrefix)
	case creditCard:
		card.spendOn(t, c.request, c.order.Card.Value.ReturnURL.Value)
	}
	t.record(c.order)
	if c.purchase != "" {
		c.purchases.Bind(c.purchase, t)
		c.purchase = ""
	}
	answer := t.announce(card, int(c.order.Card.Value.Installments.Or(1)))
	answer.Announced = !t.unsaved && len(t.channels()) > 0
	return c.finish(answer)
}

func (s *service) checkRoom() *refusal {
	if s.Ledger.Room() > 0 {
		return nil
	}
	return errSandboxLimit.because("the sandbox holds its limit of %d payments; reset it, or raise --max-payments", s.Ledger.Limit())
}

type createdView struct {
	ID             nullable    `json:"id"`
	ExternalID     string      `json:"externalId"`
	Status         string      `json:"status"`
	PixCode        string      `json:"pixCode,omitzero"`
	CheckoutURL    string      `json:"checkoutUrl,omitzero"`
	ExpirationDate instant     `json:"expirationDate,omitzero"`
	CardBrand      string      `json:"cardBrand,omitzero"`
	CardLastFour   string      `json:"cardLastFour,omitzero"`
	Installments   int         `json:"installments,omitzero"`
	NextActionURL  string      `json:"nextActionUrl,omitzero"`
	NextAction     *nextAction `json:"nextAction,omitzero"`
}

type nextAction struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// announce is the answer to a create, with only its method's fields (BOB-TX-2).
func (t *transaction) announce(card *cardToken, installments int) provider.Response {
	view := createdView{ID: nullable(t.id), ExternalID: t.externalID.String(), Status: t.status.shown(), PixCode: t.pixCode()}
	_, view.CheckoutURL = t.checkout()
	if card == nil {
		view.ExpirationDate = t.expires
	} else {
		view.CardBrand, view.CardLastFour, view.Installments = card.Brand, card.LastFour, installments
	}
	if t.challenged() {
		view.NextActionURL, view.NextAction = t.hosted.url, &nextAction{"redirect", t.hosted.url}
	}
	code := http.StatusCreated
	if t.unsaved {
		code, view.ID = http.StatusAccepted, ""
	}
	answer := succeed(code, view)
	answer.Outcome, answer.Payment = provider.Created, t.id
	return answer
}
