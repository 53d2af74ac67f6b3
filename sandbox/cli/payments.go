package cli

import (
	"cmp"
	"context"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

type paymentsCommand struct {
	remoteFlags
	jsonFlag
	List      paymentsList      `cmd:"" default:"withargs" help:"List the payments of both APIs, oldest first. This is the default."`
	SetStatus paymentsSetStatus `cmd:"" help:"Move a payment, as the provider would."`
}

func (*paymentsCommand) Help() string {
	return `Examples:

	paysandbox payments
	paysandbox payments --api c2c --status Pending --json
	paysandbox payments set-status PAYMENT_ID Completed`
}

type paymentsList struct {
	API    string `help:"Only this API: bob or c2c."`
	Status string `help:"Only this status."`
	Key    string `help:"Only this idempotency key."`
	Limit  limit  `default:"100" help:"Show at most this many."`
	After  string `placeholder:"ID" help:"Start after this payment."`
	Newest bool   `help:"Show the newest first."`
}

func (l *paymentsList) Run(ctx context.Context, c *paymentsCommand, out *output) error {
	query := control.PaymentQuery{
		API: l.API, Status: l.Status, Key: l.Key, Page: control.Page{Limit: int(l.Limit), After: l.After, Newest: l.Newest},
	}
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		list, err := client.Payments(ctx, query)
		if err != nil {
			return err
		}
		return c.print(out, list, func() {
			if list.Total == 0 {
				out.line("No payments.")
				return
			}
			paymentTable(out, list.Items...)
			if len(list.Items) < list.Total {
				out.line("This is %d of %d. See --limit, --after and --newest.", len(list.Items), list.Total)
			}
		})
	})
}

func paymentTable(out *output, payments ...control.Payment) {
	rows := [][]string{{"ID", "API", "STATUS", "AMOUNT", "KEY", "REFERENCE"}}
	for _, p := range payments {
		rows = append(rows, []string{p.ID, p.API, p.Status, p.Amount + " " + p.Currency, cmp.Or(p.Key, "-"), p.Reference})
	}
	out.table(rows)
}

type paymentsSetStatus struct {
	ID     string `arg:"" help:"The payment."`
	Status string `arg:"" help:"The provider's own word, such as paid or Completed."`
	Stage  string `help:"The stage of a C2C order: any text."`
}

func (s *paymentsSetStatus) Run(ctx context.Context, c *paymentsCommand, out *output) error {
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		moved, err := client.SetStatus(ctx, s.ID, control.StatusChange{Status: s.Status, Stage: s.Stage})
		if err != nil {
			return err
		}
		return c.print(out, moved, func() { paymentTable(out, moved) })
	})
}
