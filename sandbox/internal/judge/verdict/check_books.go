package verdict

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// withBooks makes a check of one that needs the books.
func withBooks(check func(*history.History) []fact) func(*history.History) []fact {
	return func(h *history.History) []fact {
		if h.Books == nil {
			return nil
		}
		return check(h)
	}
}

// eachOrder makes a check of one that returns how to tell what is wrong with an order, or nil.
func eachOrder(check func(*history.History, *history.Order) func() control.Finding) func(*history.History) []fact {
	return withBooks(func(h *history.History) (facts []fact) {
		for _, o := range h.Books.Orders {
			if tell := check(h, o); tell != nil {
				facts = append(facts, fact{order: o, tell: tell})
			}
		}
		return facts
	})
}

// paidWithNoOrder finds the paid payments that the books do not name, less the provider's own duplicates.
func paidWithNoOrder(h *history.History) (facts []fact) {
	doubled := map[string]bool{}
	for _, op := range h.Operations {
		for _, p := range op.Payments {
			if p.Again != nil {
				doubled[p.Payment] = true
			}
		}
	}
	for _, p := range h.Books.Unbooked {
		if p.Standing == ledger.Paid && !doubled[p.ID] {
			facts = append(facts, fact{tell: func() control.Finding { return tellNoOrder(h, p) }})
		}
	}
	return facts
}

// paidNotBooked finds an order with a paid payment that is not paid, or was never fulfilled.
func paidNotBooked(h *history.History, o *history.Order) func() control.Finding {
	paid := o.With(ledger.Paid)
	if _, balance, known := o.Balances(); len(paid) == 0 || o.Status == books.Paid && (!known || balance != 0) {
		return nil
	}
	return func() control.Finding { return tellPaidNotBooked(h, o, paid[0]) }
}

// bookedNotPaid finds a paid order with no paid payment, and value that was handed over for nothing.
func bookedNotPaid(h *history.History, o *history.Order) func() control.Finding {
	_, balance, _ := o.Balances()
	allUnpaid := len(o.With(ledger.Unpaid)) == len(o.Payments) && (len(o.Payments) > 0 || o.Status == books.Failed)
	if o.Status == books.Paid && len(o.With(ledger.Paid)) == 0 || balance > 0 && allUnpaid {
		return func() control.Finding { return tellBookedNotPaid(h, o) }
	}
	return nil
}

// bookedTwice finds an order whose value was handed over, or taken back, once too often.
func bookedTwice(h *history.History, o *history.Order) func() control.Finding {
	if lowest, highest, _ := o.Balances(); lowest < 0 || highest > 1 {
		return func() control.Finding { return tellBookedTwice(h, o, lowest, highest) }
	}
	return nil
}

// wrongAmount finds an order with a payment for another amount than its row's or, without a row of its
// own, the first that the order has.
func wrongAmount(h *history.History, o *history.Order) func() control.Finding {
	usual, own := "", map[string]string{}
	for _, row := range o.Rows {
		if usual = cmp.Or(usual, row.Amount); len(o.Rows) > 1 && row.Amount != "" {
			own[cmp.Or(row.Payment, row.Key)] = row.Amount
		}
	}
	delete(own, "")
	for _, p := range o.Payments {
		if usual == "" {
			break
		}
		// The books' reader and the provider have checked the numbers.
		booked, charged := cmp.Or(own[p.ID], own[p.Key], usual), h.Ledger.Find(p.ID).Amount()
		if booked == charged {
			continue
		}
		want, _ := decimal.NewFromString(booked)
		if got, _ := decimal.NewFromString(charged); !got.Equal(want) {
			return func() control.Finding { return tellWrongAmount(h, o, p, got, want) }
		}
	}
	return nil
}

// staleOrder finds a pending order that nothing can still pay.
func staleOrder(h *history.History, o *history.Order) func() control.Finding {
	if o.Status == books.Pending && len(o.With(ledger.Open))+len(o.With(ledger.Paid)) == 0 {
		return func() control.Finding { return tellStaleOrder(h, o) }
	}
	return nil
}

// paidTwiceWithoutCreates finds an order with two paid payments, where no operation holds both: one
// came from a checkout session, or from before the history.
func paidTwiceWithoutCreates(h *history.History, o *history.Order) func() control.Finding {
	paid := o.With(ledger.Paid)
	if len(paid) < 2 || !slices.ContainsFunc(paid, func(p *ledger.Brief) bool {
		return h.Books.MadeBy(p.ID) == nil || p.Origin == control.FromCheckout
	}) {
		return nil
	}
	return func() control.Finding { return tellPaidTwice(h, o, len(paid)) }
}
