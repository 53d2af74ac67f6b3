package verdict

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func orderName(o *history.Order) string { return "Order " + text.Clip(o.Name, maxName) }

// withRecords adds to a finding its payments as the ledger has them, and the rows of its order, if it has one.
func withRecords(h *history.History, told control.Finding, o *history.Order) control.Finding {
	if h.Books == nil {
		return told
	}
	for _, id := range told.Payments {
		told.Ledger = append(told.Ledger, h.Ledger.Find(id).View())
	}
	if o != nil {
		told.Order = text.Clip(o.Name, 10*maxName)
		for _, row := range o.Rows[:min(len(o.Rows), maxCited)] {
			told.Rows = append(told.Rows, *row)
		}
	}
	return told
}

// aboutPayments cites payments, the requests that made or first showed them, and their webhooks.
func aboutPayments(h *history.History, payments []*ledger.Brief, message, fix string) control.Finding {
	told, requests := control.Finding{Message: message, Fix: fix}, []journal.ID{}
	for _, p := range payments[:min(len(payments), maxCited)] {
		told.Payments = append(told.Payments, p.ID)
		heard := h.Hearing(p.ID)
		for _, entry := range []*journal.Entry{h.Books.MadeBy(p.ID), heard.Shown, heard.Listed} {
			if entry != nil {
				requests = append(requests, entry.ID)
			}
		}
		for _, d := range heard.Deliveries[:min(len(heard.Deliveries), maxCited-len(told.Webhooks))] {
			told.Webhooks = append(told.Webhooks, d.ID)
		}
	}
	told.Requests = cite(nil, requests...)
	return told
}

func aboutOrder(h *history.History, o *history.Order, fix, format string, arguments ...any) control.Finding {
	return withRecords(h, aboutPayments(h, o.Payments, orderName(o)+" "+fmt.Sprintf(format, arguments...), fix), o)
}

func tellNoOrder(h *history.History, p *ledger.Brief) control.Finding {
	made := h.Books.MadeBy(p.ID)
	message := fmt.Sprintf("A payment was paid, and no order in your books names it: %s. %s (%s) %s.", paymentName(h, p.ID), made.ID, keyName(made.Key), fate(made))
	fix := "Keep a row for each payment that you make, and never write a second payment's id over the first's."
	switch {
	case !history.Told(made).Succeeded():
		fix = "Commit the order and its key before the first attempt, outside any transaction that a failure or a crash rolls back. Print that key in the books."
	case p.Payout:
		fix += " A payout needs a row of its own in the books."
	}
	return withRecords(h, aboutPayments(h, []*ledger.Brief{p}, message, fix), nil)
}

func tellPaidNotBooked(h *history.History, o *history.Order, p *ledger.Brief) control.Finding {
	if o.Status == books.Paid {
		return aboutOrder(h, o, unfulfilledFix(h, o), "was paid, and your books say that its value is not handed over. The provider has payment %s.", paymentName(h, p.ID))
	}
	return aboutOrder(h, o, unbookedFix(h, o, p), "was paid, and your books say %s. The provider has payment %s.", o.Status, paymentName(h, p.ID))
}

func tellBookedNotPaid(h *history.History, o *history.Order) control.Finding {
	claim := "is paid in your books"
	if o.Status != books.Paid {
		claim = "had its value handed over and not taken back"
	}
	if len(o.Payments) == 0 {
		return aboutOrder(h, o, noPaymentFix(h, o), "%s, and has no payment of its own.", claim)
	}
	last := o.Payments[len(o.Payments)-1]
	return aboutOrder(h, o, unpaidFix(h, o, last), "%s, and the provider says %s of payment %s.", claim, last.Status, paymentName(h, last.ID))
}

func tellBookedTwice(h *history.History, o *history.Order, lowest, highest int) control.Finding {
	if highest > 1 {
		return aboutOrder(h, o, doubledFix(h, o), "had its value handed over %s.", times(highest))
	}
	return aboutOrder(h, o, "Take value back in the statement that changes the status, and only if that changed a row whose value was handed over.",
		"had its value taken back more often than it was handed over: its balance is %d.", lowest)
}

func tellWrongAmount(h *history.History, o *history.Order, p *ledger.Brief, got, want decimal.Decimal) control.Finding {
	fix := "Send the order's own total. Keep money in whole cents or an exact decimal: in floating point, 19.99 times 100 is cut to 1998."
	if got.Equal(want.Shift(2)) || want.Equal(got.Shift(2)) {
		fix = "One is a hundred times the other. Check which unit the API takes, and that not every currency has cents. " +
			"If only the books are in cents, name that column amountCents."
	}
	return aboutOrder(h, o, fix, "costs %s in your books, and the provider has payment %s.", want.StringFixed(max(0, -want.Exponent(), -got.Exponent())), paymentName(h, p.ID))
}

func tellStaleOrder(h *history.History, o *history.Order) control.Finding {
	if len(o.Payments) == 0 {
		return aboutOrder(h, o, "Have a job send each pending order again with its key, or close it once the provider has no payment for it.",
			"is pending in your books, and the provider has no payment for it.")
	}
	last := o.Payments[len(o.Payments)-1]
	return aboutOrder(h, o, "Handle each way in which a payment can end: close the order, or make a new payment under a new key.",
		"is pending in your books, and the provider says %s of payment %s.", last.Status, paymentName(h, last.ID))
}

func tellPaidTwice(h *history.History, o *history.Order, count int) control.Finding {
	return aboutOrder(h, o, "Store the order's payment or session, and offer it again for as long as it can be paid.", "was paid %s.", times(count))
}
