package bob

import (
	"bytes"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
)

type pageMeta struct {
	Total      int64 `json:"total"`
	Page       int64 `json:"page"`
	Limit      int64 `json:"limit"`
	TotalPages int64 `json:"totalPages"`
}

// listing turns a list's query into filters over its items, which must all hold (BOB-LIST-3).
type listing[T any] struct {
	schema.Checker
	query   schema.Query
	meta    pageMeta
	filters []func(T) bool
}

func newListing[T any](r *provider.Request) *listing[T] {
	l := &listing[T]{}
	l.query = l.ReadQuery(r.Query)
	l.meta.Page = l.integer("page", 1, schema.MaxInteger, 1)
	l.meta.Limit = l.integer("limit", 1, 100, 10)
	return l
}

func (l *listing[T]) where(keep func(T) bool) { l.filters = append(l.filters, keep) }

func (l *listing[T]) integer(name string, least, most int64, fallback float64) int64 {
	n := l.query.Number(name)
	l.Integer(name, n, optional, least, most)
	return int64(n.Or(fallback))
}

func (l *listing[T]) text(name string, least, most int) (string, bool) {
	s := l.query.String(name)
	return s.Value, l.Text(name, s, optional, least, most)
}

func (l *listing[T]) formatted(name string, format schema.Format, most int) (string, bool) {
	s := l.query.String(name)
	return s.Value, l.Formatted(name, s, optional, format, most)
}

func (l *listing[T]) enum(name string, options ...string) (string, bool) {
	s := l.query.String(name)
	l.Enum(name, s, optional, options...)
	return s.Value, s.Given()
}

// between filters on the parameters nameFrom and nameTo. An item whose instant is zero passes neither.
func (l *listing[T]) between(name string, of func(T) instant) {
	if from, ok := l.formatted(name+"From", schema.Date, schema.NoLimit); ok {
		first, _, _ := schema.Span(from)
		least := max(1, instantOf(first))
		l.where(func(item T) bool { return of(item) >= least })
	}
	if to, ok := l.formatted(name+"To", schema.Date, schema.NoLimit); ok {
		_, last, _ := schema.Span(to)
		most := instantOf(last)
		l.where(func(item T) bool { return of(item) != 0 && of(item) <= most })
	}
}

// page returns the page that was asked for, newest first, of items that are oldest first (BOB-LIST-2).
func (l *listing[T]) page(items []T) []T {
	skip := (l.meta.Page - 1) * l.meta.Limit
	var page []T
	if len(l.filters) == 0 {
		l.meta.Total = int64(len(items))
		for i := l.meta.Total - skip - 1; i >= 0 && int64(len(page)) < l.meta.Limit; i-- {
			page = append(page, items[i])
		}
	} else {
		for _, item := range slices.Backward(items) {
			if l.keeps(item) {
				if l.meta.Total++; l.meta.Total > skip && int64(len(page)) < l.meta.Limit {
					page = append(page, item)
				}
			}
		}
	}
	l.meta.TotalPages = (l.meta.Total + l.meta.Limit - 1) / l.meta.Limit
	return page
}

func (l *listing[T]) keeps(item T) bool {
	for _, keep := range l.filters {
		if !keep(item) {
			return false
		}
	}
	return true
}

type listedTransaction struct {
	summary
	Customer listedCustomer `json:"customer"`
}

type listedCustomer struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
}

func (a *account) listTransactions(r *provider.Request) provider.Response {
	l := newListing[*transaction](r)
	a.filterTransactions(l)
	if refused := invalid("querystring", &l.Checker); refused != nil {
		return refused.answer(r)
	}
	var views []listedTransaction
	var ids []string
	for _, t := range l.page(a.transactions) {
		p := t.customer.payer()
		views = append(views, listedTransaction{t.summary(orderIn(t.body)), listedCustomer{t.customer.id, p.Name.Value, p.Email.Value}})
		ids = append(ids, t.id)
	}
	answer := serve(http.StatusOK, envelope[[]listedTransaction]{true, views, &l.meta})
	answer.Listed = ids
	return answer
}

func (a *account) filterTransactions(l *listing[*transaction]) {
	if a.unsaved > 0 {
		l.where(func(t *transaction) bool { return !t.unsaved })
	}
	if name, ok := l.enum("environment", "live", "sandbox"); ok && (name == "live") != a.isLive {
		l.where(func(*transaction) bool { return false })
	}
	if name, ok := l.enum("status", namesOf(pending, processing, paid, expired, cancelled, refunded)...); ok {
		l.where(func(t *transaction) bool { return t.status.shown() == name })
	}
	if name, ok := l.enum("paymentMethod", methodNames...); ok {
		wanted := methodNamed(name)
		l.where(func(t *transaction) bool { return t.method == wanted })
	}
	if id, ok := l.formatted("customerId", schema.CUID, schema.NoLimit); ok {
		wanted := a.project.customers.byID[id]
		l.where(func(t *transaction) bool { return t.customer == wanted })
	}
	least, most := l.integer("amountMin", 0, schema.MaxInteger, 0), l.integer("amountMax", 0, schema.MaxInteger, maxCents)
	if least > 0 || most < maxCents {
		l.where(func(t *transaction) bool { return least <= t.cents && t.cents <= most })
	}
	l.between("date", func(t *transaction) instant { return t.created })
	l.between("paidAt", func(t *transaction) instant { return t.paidAt })
	l.between("expiredAt", (*transaction).expiredAt)
	for _, name := range []string{"originDomain", "domain"} {
		if domain, ok := l.text(name, 0, schema.NoLimit); ok && domain != "" {
			l.where(func(t *transaction) bool { return strings.EqualFold(t.domain, domain) })
		}
	}
	if email, ok := l.formatted("customerEmail", schema.Email, schema.NoLimit); ok {
		ending := contactOf("", email)
		l.where(func(t *transaction) bool { return strings.HasSuffix(t.contact, ending) })
	}
	if search, ok := l.text("search", 1, 200); ok {
		search = strings.ToLower(search)
		inUUID := uuidContains(search)
		l.where(func(t *transaction) bool { return strings.Contains(t.contact, search) || inUUID(t.externalID) })
	}
}

// uuidContains returns a test for a part of a UUID's text. It writes out only a UUID that has the
// part's digits, since a search meets every transaction.
func uuidContains(part string) func(uuid.UUID) bool {
	if whole, err := uuid.Parse(part); err == nil && whole.String() == part {
		return func(id uuid.UUID) bool { return id == whole }
	}
	possible, bare := strings.Trim(part, "0123456789abcdef-") == "", []byte(strings.ReplaceAll(part, "-", ""))
	return func(id uuid.UUID) bool {
		var room [32]byte
		return possible && bytes.Contains(hex.AppendEncode(room[:0], id[:]), bare) && strings.Contains(id.String(), part)
	}
}

func (t *transaction) expiredAt() instant {
	if t.status != expired {
		return 0
	}
	return t.updated
}
