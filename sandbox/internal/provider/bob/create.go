package bob

import (
	"net/http"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/idempotency"
)

// creation is a create in flight.
type creation struct {
	attempt
	order *order
	// purchase is set while the request holds a claim on it, under pixDeduplication.
	purchase string
	// quota holds the rate limit's headers, if the project has one.
	quota  []provider.Field
	render rendering
}

// create makes its checks in the order of BOB-IDEM-12.
func (a *account) create(r *provider.Request) provider.Step {
	c := &creation{attempt: attempt{account: a, request: r, keys: &a.createKeys}}
	var final provider.Step
	if c.order, final = checkAttempt(&c.attempt, optional, (*order).check); c.order == nil {
		return final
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
		return done(c.withQuota(refused.answer(r)))
	}
	if answer, repeat := c.deduplicate(); repeat {
		return done(c.withQuota(answer))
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
		render := first.createAnswer(nil, 0)
		c.store(render)
		answer = render()
		answer.Outcome = provider.Replayed
		answer.Hint = "pixDeduplication is on, so this is the pending Pix for the same document, amount and product"
		return answer, true
	}
	c.purchase = purchase
	c.purchases.Claim(purchase)
	return answer, false
}

func (c *creation) withQuota(answer provider.Response) provider.Response {
	if c.quota != nil {
		answer.Header = slices.Concat(answer.Header, c.quota)
	}
	return answer
}

// releaseAll ends the claims on the key and on the purchase.
func (c *creation) releaseAll() {
	if c.purchase != "" {
		c.purchases.Release(c.purchase)
	}
	c.release()
}

func (c *creation) Allows(variant string) bool {
	return variant == unpersisted && c.order.method() == pixMethod
}

func (c *creation) Abort() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.releaseAll()
}

// Commit renders the answer once it has let go of the lock.
func (c *creation) Commit(variant string) provider.Response {
	announced, refused := c.commit(variant)
	if refused != nil {
		return c.withQuota(refused.answer(c.request))
	}
	answer := c.render()
	answer.Announced = announced
	return c.withQuota(answer)
}

// commit makes the transaction and sets render, and reports whether a webhook tells of it.
func (c *creation) commit(variant string) (announced bool, refused *refusal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	card, refused := c.card(now) // another create may have spent it since
	if refused == nil {
		refused = c.checkRoom()
	}
	if refused != nil {
		c.releaseAll()
		return false, refused
	}

	t := c.draft(c.order, c.request.Body, now)
	t.key, t.unsaved = c.request.Key, variant == unpersisted
	switch t.method {
	case crypto:
		t.host(c.request, checkoutPath, checkoutTokenPrefix)
	case creditCard:
		card.spendOn(t, c.request, c.order.Card.Value.ReturnURL.Value)
	}
	t.offer(c.request)
	t.record(c.order)
	if c.purchase != "" {
		c.purchases.Bind(c.purchase, t)
		c.purchase = ""
	}
	c.render = t.createAnswer(card, int8(c.order.Card.Value.Installments.Or(1)))
	c.store(c.render)
	return !t.unsaved && len(t.channels()) > 0, nil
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
	Installments   int8        `json:"installments,omitzero"`
	NextActionURL  string      `json:"nextActionUrl,omitzero"`
	NextAction     *nextAction `json:"nextAction,omitzero"`
}

type nextAction struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// createAnswer is the answer to a create, with only its method's fields (BOB-TX-2). The rendering
// reads only what never changes in a transaction.
func (t *transaction) createAnswer(card *cardToken, installments int8) rendering {
	unsaved := t.unsaved
	return func() provider.Response {
		view := createdView{ID: nullable(t.id), ExternalID: t.externalID.String(), Status: pending.shown(), PixCode: t.issuedPixCode()}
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
		if unsaved {
			code, view.ID = http.StatusAccepted, ""
		}
		answer := succeed(code, view)
		answer.Outcome, answer.Payment = provider.Created, t.id
		return answer
	}
}
