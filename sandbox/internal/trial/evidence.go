package trial

import (
	"context"
	"iter"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

const pageSize = 1000

// Requests yields the trial's requests, oldest first, and ends after an error.
func (t *Trial) Requests(ctx context.Context) iter.Seq2[control.Request, error] {
	return paged(t.lastRequest, func(r control.Request) string { return r.ID }, func(page control.Page) (control.List[control.Request], error) {
		return t.sandbox.Requests(ctx, control.RequestQuery{Page: page})
	})
}

// Ledger yields all of the namespace's payments, with those from before the trial.
func (t *Trial) Ledger(ctx context.Context) iter.Seq2[control.Payment, error] {
	return paged("", func(p control.Payment) string { return p.ID }, func(page control.Page) (control.List[control.Payment], error) {
		return t.sandbox.Payments(ctx, control.PaymentQuery{Page: page})
	})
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
			if len(list.Items) < pageSize {
				return
			}
		}
	}
}
