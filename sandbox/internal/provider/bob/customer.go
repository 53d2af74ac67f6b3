package bob

import (
	"strings"
)

// customer is a payer of one project, in both its environments.
type customer struct {
	id, document     string
	contact, phone   string // what lists filter on; see contactOf
	body             []byte // the create that last gave the details
	created, updated instant
	test, live       *transaction // the newest in each environment
}

// customers indexes a project's customers. The zero value is ready to use.
type customers struct {
	listed           []*customer // oldest first
	byID, byDocument map[string]*customer
}

// contactOf joins a name and an email in the form that searches look through.
func contactOf(name, email string) string { return strings.ToLower(name + "\n" + email) }

func (c *customer) payer() *payer { return &orderIn(c.body).Customer.Value }

// newest returns the head of the customer's chain of transactions in an account.
func (c *customer) newest(a *account) **transaction {
	if a.isLive {
		return &c.live
	}
	return &c.test
}

// isPartial is true of the partial details that a checkout session or a block gives.
func (p *payer) isPartial() bool { return p.Address.Value.Street.Value == "" }

// upsertCustomer returns the customer that a body names, made or updated (BOB-CUST-3). Partial details
// never overwrite stored ones, and without a document they make a guest, whom no list shows.
func (a *account) upsertCustomer(p *payer, body []byte, now instant) *customer {
	all, document := &a.project.customers, p.document()
	c := all.byDocument[document]
	if c != nil && p.isPartial() {
		return c
	}
	if c == nil {
		if all.byID == nil {
			all.byID, all.byDocument = map[string]*customer{}, map[string]*customer{}
		}
		c = &customer{id: a.newID("c"), document: document, created: now}
		all.byID[c.id] = c
		if document != "" {
			all.byDocument[document], all.listed = c, append(all.listed, c)
		}
	}
	c.body, c.phone, c.updated = body, digits(p.Phone.Value), now
	c.contact = contactOf(p.Name.Value, p.Email.Value)
	return c
}

// linkCustomer ties a new transaction to its customer.
func (a *account) linkCustomer(t *transaction, p *payer) {
	t.customer = a.upsertCustomer(p, t.body, t.created)
	t.contact = t.customer.contact
	if p.isPartial() {
		t.contact = contactOf(p.Name.Value, p.Email.Value)
	}
	newest := t.customer.newest(a)
	t.previous, *newest = *newest, t
}
