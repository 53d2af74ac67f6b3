package trial

import (
	"context"
	"iter"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

const pageSize, largestPage = 1000, 100_000

// Requests yields the trial's requests, oldest first, and ends after an error.
func (t *Trial) Requests(ctx context.Context) iter.Seq2[control.Request, error] {
	return paged(t.lastRequest, func(r control.Request) string { return r.ID }, func(page control.Page) (control.List[control.Request], error) {
		return t.sandbox.Requests(ctx, control.RequestQuery{Page: page})
	})
}

// Operations yields the trial's operations in those states, or all of them, as Requests does its requests.
func (t *Trial) Operations(ctx context.Context, states ...history.State) iter.Seq2[control.Operation, error] {
	query := control.OperationQuery{Since: t.lastRequest, Baseline: t.usual, Books: t.books}
	for _, state := range states {
		query.State += string(state) + ","
	}
	return paged("", func(op control.Operation) string { return op.ID }, func(page control.Page) (control.List[control.Operation], error) {
		// Each page builds the whole history, so there are as few as can be.
		query.Page = control.Page{After: page.After, Limit: largestPage}
		return t.sandbox.Operations(ctx, query)
	})
}

// Webhooks yields the trial's deliveries, as Requests does its requests.
func (t *Trial) Webhooks(ctx context.Context) iter.Seq2[control.Delivery, error] {
	return paged(t.lastWebhook, func(d control.Delivery) string { return d.ID }, func(page control.Page) (control.List[control.Delivery], error) {
		return t.sandbox.Webhooks(ctx, control.WebhookQuery{Page: page})
	})
}

// Ledger yields all of the namespace's payments, with those from before the trial.
func (t *Trial) Ledger(ctx context.Context) iter.Seq2[control.Payment, error] {
	return t.paymentsAfter(ctx, "")
}

// Payments yields the trial's own payments.
func (t *Trial) Payments(ctx context.Context) iter.Seq2[control.Payment, error] {
	return t.paymentsAfter(ctx, t.lastPayment)
}

func (t *Trial) paymentsAfter(ctx context.Context, id string) iter.Seq2[control.Payment, error] {
	return paged(id, func(p control.Payment) string { return p.ID }, func(page control.Page) (control.List[control.Payment], error) {
		return t.sandbox.Payments(ctx, control.PaymentQuery{Page: page})
	})
}

// newestRequest returns the ID of the latest arrival, or "".
func (t *Trial) newestRequest(ctx context.Context) (string, error) {
	newest, err := t.sandbox.Requests(ctx, control.RequestQuery{Page: control.Page{Limit: 1, Newest: true}})
	if len(newest.Items) == 0 {
		return "", err
	}
	return newest.Items[0].ID, err
}

// inState returns the trial's oldest requests that are "running" or "held".
func (t *Trial) inState(ctx context.Context, state string) ([]control.Request, error) {
	found, err := t.sandbox.Requests(ctx, control.RequestQuery{Page: control.Page{After: t.lastRequest}, State: state})
	return found.Items, err
}

func paged[T any](after string, id func(T) string, read func(control.Page) (control.List[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := (control.Page{Limit: pageSize, After: after}); ; {
			list, err := read(page)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range list.Items {
				if !yield(item, nil) {
					return
				}
				page.After = id(item)
			}
			if len(list.Items) < pageSize || len(list.Items) == list.Total {
				return
			}
		}
	}
}

// Collect returns all that one of the above yields.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
