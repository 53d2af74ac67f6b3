package bob

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
)

const (
	sessionLifetime     = 24 * time.Hour
	checkoutTokenPrefix = "cs_"
)

// session is what a checkout session adds to its transaction.
type session struct {
	id      string
	items   []schema.Object[item]
	channel *channel // nil without a webhookUrl
}

// sessionOrder is the body that makes a checkout session.
type sessionOrder struct {
	AmountCents    schema.Number                     `json:"amountCents"`
	Currency       schema.String                     `json:"currency"`
	PaymentMethods schema.Array[schema.String]       `json:"paymentMethods"`
	Items          schema.Array[schema.Object[item]] `json:"items"`
	Customer       schema.Object[payer]              `json:"customer"`
	Metadata       schema.Object[struct{}]           `json:"metadata"`
	SuccessURL     schema.String                     `json:"successUrl"`
	CancelURL      schema.String                     `json:"cancelUrl"`
	WebhookURL     schema.String                     `json:"webhookUrl"`
	WebhookVersion schema.String                     `json:"webhookVersion"`
	ExpiresAt      schema.String                     `json:"expiresAt"`
	Unknown        jsontext.Value                    `json:",embed"`
}

type item struct {
	Name            schema.String `json:"name"`
	Quantity        schema.Number `json:"quantity"`
	UnitAmountCents schema.Number `json:"unitAmountCents"`
}

func (o *sessionOrder) check(c *schema.Checker, now instant) {
	c.Ignore("", o.Unknown)
	c.Integer("amountCents", o.AmountCents, required, 1, maxCents)
	c.Enum("currency", o.Currency, optional, "BRL")
	if o.PaymentMethods.Check(c, "paymentMethods", optional) && len(o.PaymentMethods.Value) == 0 {
		c.Failf("paymentMethods", "must have at least 1 item")
	}
	for i, name := range o.PaymentMethods.Value {
		c.Enum("paymentMethods."+strconv.Itoa(i), name, required, methodNames...)
	}
	o.Items.Check(c, "items", optional)
	for i, entry := range o.Items.Value {
		if path := "items." + strconv.Itoa(i); entry.Check(c, path, required) {
			c.Text(path+".name", entry.Value.Name, required, 1, 255)
			c.Integer(path+".quantity", entry.Value.Quantity, required, 1, schema.MaxInteger)
			c.Integer(path+".unitAmountCents", entry.Value.UnitAmountCents, required, 0, schema.MaxInteger)
		}
	}
	if o.Customer.Check(c, "customer", optional) {
		o.Customer.Value.check(c, optional)
	}
	o.Metadata.Check(c, "metadata", optional)
	c.Formatted("successUrl", o.SuccessURL, optional, schema.URI, schema.NoLimit)
	c.Formatted("cancelUrl", o.CancelURL, optional, schema.URI, schema.NoLimit)
	c.Formatted("webhookUrl", o.WebhookURL, optional, schema.URI, schema.NoLimit)
	c.Enum("webhookVersion", o.WebhookVersion, optional, webhookVersions...)
	if c.Formatted("expiresAt", o.ExpiresAt, optional, schema.Date, schema.NoLimit) && o.expiry(now) <= now {
		c.Failf("expiresAt", "must be in the future; it is now %s", now)
	}
}

func (o *sessionOrder) expiry(now instant) instant {
	if at, _, ok := schema.Span(o.ExpiresAt.Value); ok {
		return instantOf(at)
	}
	return now.add(sessionLifetime)
}

func (o *sessionOrder) methods() []method {
	if !o.PaymentMethods.Given() {
		return []method{pixMethod}
	}
	listed := make([]method, len(o.PaymentMethods.Value))
	for i, name := range o.PaymentMethods.Value {
		listed[i] = methodNamed(name.Value)
	}
	return listed
}

// createBody words the session as a create, which is the form that transactions keep. It is paid by
// Pix if that is on offer, or else by the first method.
func (o *sessionOrder) createBody() []byte {
	offered, product, p := o.methods(), "Checkout", &o.Customer.Value
	if len(o.Items.Value) > 0 {
		product = o.Items.Value[0].Value.Name.Value
	}
	return fixtures.BobTransaction{
		Customer: fixtures.BobCustomer{
			Name: p.Name.Value, Email: p.Email.Value, Phone: p.Phone.Value, Document: p.Document.Value, DocumentType: p.DocumentType.Value,
		},
		Payment:       fixtures.BobPayment{AmountCents: int(o.AmountCents.Value), Product: product},
		PaymentMethod: offered[max(0, slices.Index(offered, pixMethod))].String(),
	}.JSON()
}

// sessionCreation is the making of a checkout session, in flight. It takes no key (BOB-IDEM-7).
type sessionCreation struct {
	*account
	request *provider.Request
	order   *sessionOrder
}

func (a *account) createCheckout(r *provider.Request) provider.Step {
	now := a.now()
	var o *sessionOrder
	var refused *refusal
	a.unlocked(func() { o, refused = readBody(r, func(o *sessionOrder, c *schema.Checker) { o.check(c, now) }) })
	if refused == nil {
		refused = a.project.admit(o.Customer.Value.document(), int64(o.AmountCents.Value), now, o.methods()...)
	}
	if refused != nil {
		return refused.step(r)
	}
	return provider.Step{Work: &sessionCreation{a, r, o}}
}

func (*sessionCreation) Allows(string) bool { return false }
func (*sessionCreation) Abort()             {}
func (*sessionCreation) Fail()              {}

func (c *sessionCreation) Commit(string) provider.Response {
	o, body := c.order, c.order.createBody()
	asCreate := orderIn(body)
	c.mu.Lock()
	defer c.mu.Unlock()
	if refused := c.checkRoom(); refused != nil {
		return refused.answer(c.request)
	}

	now := c.now()
	t, expires := c.draft(asCreate, body, now), o.expiry(now)
	if t.method != pixMethod || expires < t.expires {
		t.expires = max(expires, now)
	}
	page := t.host(c.request, checkoutPath, checkoutTokenPrefix)
	page.session, page.successURL, page.cancelURL = &session{items: o.Items.Value}, o.SuccessURL.Value, o.CancelURL.Value
	version, secret := cmp.Or(o.WebhookVersion.Value, v1), ""
	if o.WebhookURL.Given() {
		secret = c.newID("whsec_")
		page.session.channel = &channel{URL: o.WebhookURL.Value, Version: version, Secret: secret}
	}
	t.offer(c.request)
	t.record(asCreate)
	page.session.id = c.newID("c")

	answer := succeed(http.StatusCreated, struct {
		SessionID         string   `json:"sessionId"`
		CheckoutToken     string   `json:"checkoutToken"`
		CheckoutURL       string   `json:"checkoutUrl"`
		Status            string   `json:"status"`
		ExpiresAt         instant  `json:"expiresAt"`
		WebhookSecret     nullable `json:"webhookSecret"`
		WebhookAPIVersion string   `json:"webhookApiVersion"`
	}{page.session.id, page.token, page.url, statuses[t.status].session, expires, nullable(secret), version})
	answer.Outcome, answer.Payment, answer.Announced = provider.Created, t.id, len(t.channels()) > 0
	return answer
}

func (s *service) checkoutStatus(r *provider.Request) provider.Response {
	var c schema.Checker
	c.Text("token", schema.StringOf(r.Param), required, 1, 255)
	if refused := invalid("params", &c); refused != nil {
		return refused.answer(r)
	}
	t := s.pages[r.Credential]
	if t == nil || t.challenged() {
		return errNotFound.because("no checkout has this token; use the checkoutToken, not the sessionId").answer(r)
	}
	p := t.account.project
	header, refused := p.statusQuota.take(p.RateLimits.CheckoutStatus, "", s.now())
	var answer provider.Response
	if refused != nil {
		answer = refused.answer(r)
	} else {
		answer = succeed(http.StatusOK, struct {
			Status string  `json:"status"`
			PaidAt instant `json:"paidAt"`
		}{statuses[t.status].session, t.paidAt})
		answer.Payment = t.id
	}
	answer.Header = slices.Concat(answer.Header, header)
	return answer
}
