package history

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
)

// rank orders the statuses. An order has the first of them that any of its rows has.
func rank(status string) int {
	return slices.Index([]string{books.Paid, books.Pending, books.Refunded, books.Failed}, status)
}

// Order is the rows of the books that have one value of `order`.
type Order struct {
	Name, Status string
	Rows         []*control.BookRow
	// Payments holds the payments that are tied to it, oldest first.
	Payments []*ledger.Brief
}

func (o *Order) add(row *control.BookRow) {
	if o.Rows = append(o.Rows, row); o.Status == "" || rank(row.Status) < rank(o.Status) {
		o.Status = row.Status
	}
}

// Balances returns the lowest and the highest of its rows' `fulfilled` less `reversed`, if any has one.
func (o *Order) Balances() (lowest, highest int, known bool) {
	for _, row := range o.Rows {
		if row.Fulfilled == nil {
			continue
		}
		balance := *row.Fulfilled
		if row.Reversed != nil {
			balance -= *row.Reversed
		}
		if !known {
			lowest, highest, known = balance, balance, true
		}
		lowest, highest = min(lowest, balance), max(highest, balance)
	}
	return lowest, highest, known
}

// With returns the order's payments that have a standing.
func (o *Order) With(standing ledger.Standing) (payments []*ledger.Brief) {
	for _, p := range o.Payments {
		if p.Standing == standing {
			payments = append(payments, p)
		}
	}
	return payments
}

// takes reports whether a payment goes the same way as the order's others. A charge and a payout may
// share a key or a reference, and are never one purchase.
func (o *Order) takes(p *ledger.Brief) bool {
	return o != nil && (len(o.Payments) == 0 || o.Payments[0].Payout == p.Payout)
}
