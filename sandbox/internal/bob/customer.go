package bob

import (
	"net/http"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/bob/schema"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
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

// isSketch is true of the partial details that a checkout session or a block gives.
func (p *payer) isSketch() bool { return p.Address.Value.Street.Value == "" }

// meet returns the customer that a body names, made or updated (BOB-CUST-3). A sketch never
// overwrites details, and without a document it makes a guest, whom no list shows.
func (a *account) meet(p *payer, body []byte, now instant) *customer {
	all, document := &a.project.customers, p.document()
	c := all.byDocument[document]
	if c != nil && p.isSketch() {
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
	// An unchanged contact stays the same string, which all the customer's transactions then share.
	if contact := contactOf(p.Name.Value, p.Email.Value); contact != c.contact {
		c.contact = contact
	}
	return c
}

// enrol ties a new transaction to its customer.
func (a *account) enrol(t *transaction, p *payer) {
	t.customer = a.meet(p, t.body, t.created)
	t.contact = t.customer.contact
	if p.isSketch() {
		t.contact = contactOf(p.Name.Value, p.Email.Value)
	}
	newest := t.customer.newest(a)
	t.previous, *newest = *newest, t
}

type identity struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Email    string `json:"email"`
	Phone    string `json:"phone"`
	Document string `json:"document"`
}

func (c *customer) identity(p *payer) identity {
	return identity{c.id, p.Name.Value, p.Email.Value, c.phone, c.document}
}

// place is an address without its complement, whose absence a webhook writes differently.
type place struct {
	Street       string `json:"street"`
	StreetNumber string `json:"streetNumber"`
	Neighborhood string `json:"neighborhood"`
	ZipCode      string `json:"zipCode"`
	City         string `json:"city"`
	State        string `json:"state"`
	Country      string `json:"country"`
}

type addressView struct {
	place
	Complement nullable `json:"complement"`
}

func (a *address) view() addressView {
	return addressView{
		place{a.Street.Value, a.StreetNumber.Value, a.Neighborhood.Value, digits(a.ZipCode.Value), a.City.Value, a.State.Value, a.Country.Or("BR")},
		nullable(a.Complement.Value),
	}
}

type blockView struct {
	IsBlocked      bool     `json:"isBlocked"`
	BlockType      nullable `json:"blockType"`
	BlockedAt      instant  `json:"blockedAt"`
	BlockedReason  nullable `json:"blockedReason"`
	BlockExpiresAt instant  `json:"blockExpiresAt"`
}

// blockOn returns the block that is in force on a document, if any (BOB-CUST-2).
func (p *project) blockOn(document string, now instant) blockView {
	b, ok := p.blocks[document]
	if !ok {
		return blockView{}
	}
	view := blockView{IsBlocked: true, BlockType: "manual", BlockedAt: p.loadedAt, BlockedReason: nullable(b.Reason)}
	if b.For != 0 {
		if view.BlockExpiresAt = p.loadedAt.add(time.Duration(b.For)); now >= view.BlockExpiresAt {
			return blockView{}
		}
	}
	return view
}

type customerView struct {
	identity
	addressView
	blockView
	ProjectID string  `json:"projectId"`
	CreatedAt instant `json:"createdAt"`
	UpdatedAt instant `json:"updatedAt"`
}

func (a *account) viewCustomer(c *customer) customerView {
	p := c.payer()
	return customerView{c.identity(p), p.Address.Value.view(), a.project.blockOn(c.document, a.now()), a.project.id, c.created, c.updated}
}

type recentTransaction struct {
	ID          string  `json:"id"`
	Status      string  `json:"status"`
	AmountCents int64   `json:"amountCents"`
	Product     string  `json:"product"`
	CreatedAt   instant `json:"createdAt"`
	PaidAt      instant `json:"paidAt"`
}

func (a *account) readCustomer(r *provider.Request) provider.Response {
	const recent = 10
	if refused := checkID("id", r.Param); refused != nil {
		return refused.answer(r)
	}
	c := a.project.customers.byID[r.Param]
	if c == nil {
		return errNoCustomer.because("project %s has no customer with this id; GET %s/customers lists them", a.project.Name, prefix).answer(r)
	}
	view := struct {
		customerView
		TotalTransactions  int                 `json:"totalTransactions"`
		RecentTransactions []recentTransaction `json:"recentTransactions"`
		FraudEvents        []struct{}          `json:"fraudEvents"` // the sandbox judges no one
	}{customerView: a.viewCustomer(c)}
	var ids []string
	for t := *c.newest(a); t != nil; t = t.previous {
		if t.unsaved {
			continue
		}
		if view.TotalTransactions++; len(ids) < recent {
			ids = append(ids, t.id)
			view.RecentTransactions = append(view.RecentTransactions,
				recentTransaction{t.id, t.status.shown(), t.cents, orderIn(t.body).product(), t.created, t.paidAt})
		}
	}
	answer := succeed(http.StatusOK, view)
	answer.Listed = ids
	return answer
}

func (a *account) listCustomers(r *provider.Request) provider.Response {
	l := newListing[*customer](r)
	l.between("date", func(c *customer) instant { return c.created })
	if document, ok := l.text("document", 1, 20); ok {
		document = alphanumeric(document)
		l.where(func(c *customer) bool { return c.document == document })
	}
	if phone, ok := l.text("phone", 1, 20); ok {
		phone = digits(phone)
		l.where(func(c *customer) bool { return phone != "" && c.phone == phone })
	}
	if email, ok := l.formatted("email", schema.Email, 200); ok {
		ending := contactOf("", email)
		l.where(func(c *customer) bool { return strings.HasSuffix(c.contact, ending) })
	}
	if search, ok := l.text("search", 1, 200); ok {
		lower, upper := strings.ToLower(search), strings.ToUpper(search)
		l.where(func(c *customer) bool {
			return strings.Contains(c.contact, lower) || strings.Contains(c.document, upper) || strings.Contains(c.phone, search)
		})
	}
	if refused := invalid("querystring", &l.Checker); refused != nil {
		return refused.answer(r)
	}
	var views []customerView
	for _, c := range l.page(a.project.customers.listed) {
		views = append(views, a.viewCustomer(c))
	}
	return serve(http.StatusOK, envelope[[]customerView]{true, views, &l.meta})
}
