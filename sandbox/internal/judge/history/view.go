package history

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// maxText bounds each piece of the client's own text in a view.
const maxText = 300

// View returns an operation as the control API shows it.
func (h *History) View(op *Operation) control.Operation {
	first := op.First()
	order := first.API.Describe(first.Body)
	view := control.Operation{
		ID: first.ID.String(), API: first.API.Name, Name: text.Clip(op.Name, maxText), State: string(op.State()), Tries: len(op.Tries()),
		Reference: text.Clip(order.Label, maxText), Customer: text.Clip(order.Customer, maxText),
		Amount: text.Clip(order.Amount, maxText), Currency: text.Clip(order.Currency, maxText),
	}
	if op.Name == "" && op.Order != nil {
		view.Name = text.Clip(op.Order.Name, maxText)
	}
	for _, a := range op.Attempts {
		shown := control.OperationAttempt{Request: a.ID.String(), Link: string(a.Link), Unsure: a.Unsure}
		for _, twin := range a.Copies {
			shown.Copies = append(shown.Copies, twin.ID.String())
		}
		view.Attempts = append(view.Attempts, shown)
	}
	for _, p := range op.Payments {
		shown := control.OperationPayment{ID: p.Payment, Request: p.ID.String()}
		switch heard := p.Hearing; {
		case heard.Shown != nil && heard.Shown.Kind == provider.Create:
			shown.HeardBy, shown.HeardIn = "answer", heard.Shown.ID.String()
		case heard.Shown != nil:
			shown.HeardBy, shown.HeardIn = "read", heard.Shown.ID.String()
		case heard.Listed != nil:
			shown.HeardBy, shown.HeardIn = "list", heard.Listed.ID.String()
		case heard.Webhook != nil:
			shown.HeardBy, shown.HeardIn = "webhook", heard.Webhook.ID
		}
		view.Payments = append(view.Payments, shown)
	}
	return view
}

// Holding returns a test for the operations that hold one of the requests, or the payment that it shows.
func (h *History) Holding(requests []journal.ID) func(*Operation) bool {
	ids, payments := map[journal.ID]bool{}, map[string]bool{}
	for _, id := range requests {
		ids[id] = true
		if from := h.Journal.After(id - 1); len(from) > 0 && from[0].ID == id && from[0].Payment != "" {
			payments[from[0].Payment] = true
		}
	}
	wanted := func(entry *journal.Entry) bool { return ids[entry.ID] || payments[entry.Payment] }
	return func(op *Operation) bool {
		return slices.ContainsFunc(op.Attempts, func(a *Attempt) bool { return wanted(a.Entry) || slices.ContainsFunc(a.Copies, wanted) })
	}
}
