package verdict

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// These pick the fix for a finding in the books, from what happened to the order's payments.

const (
	fixOneStep   = "Change the status and hand the value over in one transaction, whose UPDATE has the old status in its WHERE, and act only if it changed a row."
	fixReconcile = "Have a job ask the provider about each order that stays pending, and give it to --reconcile."
)

// met reports whether one of the actions struck a webhook of the order.
func met(h *history.History, o *history.Order, actions ...control.Action) bool {
	return anyWebhook(h, o, func(d *webhook.Record) bool { return slices.ContainsFunc(actions, d.Met) })
}

func anyWebhook(h *history.History, o *history.Order, test func(*webhook.Record) bool) bool {
	return slices.ContainsFunc(o.Payments, func(p *ledger.Brief) bool { return slices.ContainsFunc(h.Hearing(p.ID).Deliveries, test) })
}

// crashed reports whether the app was killed on a webhook of the order.
func crashed(h *history.History, o *history.Order) bool {
	return anyWebhook(h, o, func(d *webhook.Record) bool {
		return slices.ContainsFunc(h.Faults, func(armed control.Fault) bool {
			return armed.Then.RestartClient && slices.ContainsFunc(d.Faults, func(hit control.Hit) bool { return hit.Fault == armed.ID })
		})
	})
}

// passedThrough reports whether a payment had that standing between its first status and its last.
func passedThrough(h *history.History, p *ledger.Brief, standing ledger.Standing) bool {
	steps, api := h.Ledger.Find(p.ID).View().History, h.Usage[p.API]
	return api != nil && len(steps) > 2 &&
		slices.ContainsFunc(steps[1:len(steps)-1], func(step control.StatusAt) bool { return api.API.Standings[step.Status] == standing })
}

func unbookedFix(h *history.History, o *history.Order, p *ledger.Brief) string {
	made, closed := h.Books.MadeBy(p.ID), o.Status != books.Pending
	switch {
	case passedThrough(h, p, ledger.Unpaid):
		return "A payment that has expired or failed may still be paid. Let paid overrule a failure, and then fulfil the order or refund it."
	case closed && len(o.With(ledger.Unpaid)) > 0:
		return "Apply an event to its own payment. The failure of an earlier payment must not close an order that a later one has paid."
	case closed && passedThrough(h, p, ledger.Open):
		return "A status that you do not know, such as processing, is no failure. Keep the order pending until the payment has ended."
	case closed && made != nil && !history.Told(made).Succeeded():
		return "A create with no clear answer may have made a payment. Keep the order pending, not failed, and send it again with its key."
	case closed:
		return "Ask the provider before you close an order, and let paid overrule a failure."
	case h.Books.Others > 1 && !p.Payout:
		return "The payment is no longer on the list's first page. Read every page, or read each pending payment by its id."
	case crashed(h, o):
		return "An acknowledged webhook never comes again. Store it before you answer 200. " + fixReconcile
	case met(h, o, control.Drop):
		return "Webhooks get lost. " + fixReconcile
	case met(h, o, control.Reorder):
		return "Events come in any order. Never let an older one move an order back."
	case met(h, o, control.Early) || h.Hearing(p.ID).Shown == nil && h.Hearing(p.ID).Webhook != nil:
		return "The webhook came before the shop knew the payment's id. Keep such an event, or answer 503 so that it comes again. " + fixReconcile
	case anyWebhook(h, o, func(d *webhook.Record) bool { return !d.Invalid && !d.Accepted() && len(d.Answers) > 0 }):
		return "The receiver did not accept the payment's webhook. Verify the bytes that arrived, and answer 200. " + fixReconcile
	default:
		return "Mark the order paid when a webhook or a read says so. " + fixReconcile
	}
}

func unfulfilledFix(h *history.History, o *history.Order) string {
	switch {
	case slices.ContainsFunc(o.Rows, func(row *control.BookRow) bool { return row.Reversed != nil && *row.Reversed > 0 }):
		return "The value was taken back, and the payment went through. Take it back only when the provider says that the payment has failed, never when the answer is missing."
	case crashed(h, o):
		return "The app died between marking the order and fulfilling it. Do both in one transaction, or have a job finish paid orders."
	default:
		return fixOneStep
	}
}

func noPaymentFix(h *history.History, o *history.Order) string {
	switch {
	case h.Books.Others > 0:
		return "Another buyer's payment looks like this order's. Match a payment by the id that your own create returned, never by product or amount."
	case slices.ContainsFunc(o.Rows, func(row *control.BookRow) bool { return h.Books.OrderOf(row.Payment) != nil }):
		return "The payment that it names belongs to another order. " + fixOwnKey
	default:
		return "Mark an order paid only when the provider says that its payment is. Print the payment's id or key in the books."
	}
}

func unpaidFix(h *history.History, o *history.Order, last *ledger.Brief) string {
	switch {
	case anyWebhook(h, o, func(d *webhook.Record) bool { return d.Invalid && d.Accepted() }):
		return "The receiver believed a forged webhook. Verify the signature before you act, or read the payment to confirm it."
	case h.Books.Others > 0:
		return noPaymentFix(h, o)
	case last.Standing == ledger.Refunded && met(h, o, control.Reorder):
		return "The news of the payment came after that of its refund. Never move a refunded order back, and keep a refund that finds the order pending."
	case last.Standing == ledger.Refunded:
		return "A paid order can still be refunded. Handle that event, or have the job read paid orders too."
	case o.Status != books.Paid:
		return "When a payment or payout fails, take back what was handed over for it, or send it again under a new key."
	default:
		return "A 2xx says only that the payment exists. Read the status in the answer, and mark the order paid only when that is paid."
	}
}

func doubledFix(h *history.History, o *history.Order) string {
	switch {
	case met(h, o, control.Burst):
		return "Copies of one event ran at once, and each saw the order unpaid. " + fixOneStep
	case met(h, o, control.DuringRead):
		return "The webhook settled the order while a read was under way, and the read's answer settled it again. " + fixOneStep
	case met(h, o, control.Duplicate, control.Repeat, control.Delay, control.Stale, control.Forge):
		return "The same news came twice. " + fixOneStep
	default:
		return fixOneStep
	}
}
