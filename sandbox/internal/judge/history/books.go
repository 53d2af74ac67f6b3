package history

import (
	"cmp"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
)

// Books is the shop's own records, tied to the ledger.
type Books struct {
	// Orders leaves out those that have payments, but none in the history.
	Orders []*Order
	// Unbooked holds the history's payments that no order names.
	Unbooked []*ledger.Brief
	// Others counts the payments of other buyers.
	Others int

	byPayment, byKey map[string]*Order
	// made holds the request that made each of the history's payments.
	made map[string]*journal.Entry
}

// OrderOf returns the order that a payment is tied to, or nil. There may be no books.
func (b *Books) OrderOf(payment string) *Order {
	if b == nil {
		return nil
	}
	return b.byPayment[payment]
}

// MadeBy returns the request that made a payment, or nil if it is not in the history.
func (b *Books) MadeBy(payment string) *journal.Entry { return b.made[payment] }

// orderOf returns the order that an attempt was for, or nil.
func (b *Books) orderOf(a *Attempt) *Order {
	if b == nil || a.Payment != "" {
		return b.OrderOf(a.Payment)
	}
	return b.byKey[a.Key]
}

func (h *History) readBooks() {
	if h.Rows == nil {
		return
	}
	b := &Books{byPayment: make(map[string]*Order, len(h.Rows)), byKey: make(map[string]*Order, len(h.Rows)), made: make(map[string]*journal.Entry, len(h.Requests))}
	for _, entry := range h.Requests {
		if entry.Committed {
			b.made[entry.Payment] = entry
		}
	}
	all := h.Ledger.All()
	payments := make([]*ledger.Brief, 0, len(all))
	for _, payment := range all {
		if brief := payment.Brief(); brief.Origin == control.FromOthers {
			b.Others++
		} else {
			payments = append(payments, &brief)
		}
	}
	orders := groupRows(h.resolveAliases(all), payments)
	b.tie(orders, payments)
	for _, o := range orders {
		if len(o.Payments) == 0 || slices.ContainsFunc(o.Payments, func(p *ledger.Brief) bool { return b.made[p.ID] != nil }) {
			b.Orders = append(b.Orders, o)
		}
	}
	h.Books = b
}

// resolveAliases returns the rows with a payment's own ID in place of any other that it has.
func (h *History) resolveAliases(payments []ledger.Payment) []control.BookRow {
	unknown := func(row control.BookRow) bool { return row.Payment != "" && h.Ledger.Find(row.Payment) == nil }
	if !slices.ContainsFunc(h.Rows, unknown) {
		return h.Rows
	}
	byAlias := make(map[string]ledger.Payment, len(payments))
	for _, payment := range payments {
		for _, alias := range payment.Aliases() {
			byAlias[alias] = payment
		}
	}
	rows := slices.Clone(h.Rows)
	for i, row := range rows {
		if payment := byAlias[row.Payment]; payment != nil {
			rows[i].Payment = payment.Brief().ID
		}
	}
	return rows
}

// groupRows makes orders of the rows. Where one value names both a charge and a payout, as when two
// tables number their rows alike, the payout's rows are an order of their own.
func groupRows(rows []control.BookRow, payments []*ledger.Brief) (orders []*Order) {
	payouts := map[string]bool{} // by ID and by key
	for _, p := range payments {
		if p.Payout {
			payouts[p.ID], payouts[p.Key] = true, true
		}
	}
	charges := map[string]bool{} // by order
	if len(payouts) > 0 {
		known := make(map[string]bool, len(payments))
		for _, p := range payments {
			known[p.ID], known[p.Key] = !p.Payout, !p.Payout
		}
		for _, row := range rows {
			if name := cmp.Or(row.Payment, row.Key); name != "" && known[name] {
				charges[row.Order] = true
			}
		}
	}
	type identity struct {
		name   string
		payout bool
	}
	byIdentity := make(map[identity]*Order, len(rows))
	for i := range rows {
		row := &rows[i]
		name := cmp.Or(row.Payment, row.Key)
		id := identity{row.Order, charges[row.Order] && name != "" && payouts[name]}
		if byIdentity[id] == nil {
			byIdentity[id] = &Order{Name: row.Order}
			orders = append(orders, byIdentity[id])
		}
		byIdentity[id].add(row)
	}
	return orders
}

// tie gives each payment to one order: by its ID, failing that by its key, and then by its reference.
// Of the orders that name it in the same way, one that is paid comes first.
func (b *Books) tie(orders []*Order, payments []*ledger.Brief) {
	byID, byName := make(map[string]*Order, len(orders)), make(map[string]*Order, len(orders))
	claim := func(claims map[string]*Order, name string, o *Order) {
		if other := claims[name]; name != "" && (other == nil || rank(o.Status) < rank(other.Status)) {
			claims[name] = o
		}
	}
	for _, o := range orders {
		claim(byName, o.Name, o)
		for _, row := range o.Rows {
			claim(byID, row.Payment, o)
			claim(b.byKey, row.Key, o)
		}
	}
	for _, claimant := range []func(*ledger.Brief) *Order{
		func(p *ledger.Brief) *Order { return byID[p.ID] },
		func(p *ledger.Brief) *Order { return b.byKey[p.Key] },
		func(p *ledger.Brief) *Order { return byName[p.Reference] },
	} {
		for _, p := range payments {
			if o := claimant(p); o.takes(p) && b.byPayment[p.ID] == nil {
				b.byPayment[p.ID], o.Payments = o, append(o.Payments, p)
			}
		}
	}
	for _, o := range orders {
		slices.SortStableFunc(o.Payments, func(a, b *ledger.Brief) int { return a.Created.Compare(b.Created) })
	}
	for _, p := range payments {
		if b.made[p.ID] != nil && b.byPayment[p.ID] == nil {
			b.Unbooked = append(b.Unbooked, p)
		}
	}
}
