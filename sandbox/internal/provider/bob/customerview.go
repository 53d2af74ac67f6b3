package bob

import (
	"net/http"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
)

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
