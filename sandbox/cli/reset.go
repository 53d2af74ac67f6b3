package cli

import (
	"cmp"
	"context"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
)

type resetCommand struct {
	remoteFlags
	jsonFlag
}

func (*resetCommand) Help() string {
	return `Payments, keys, faults, the journal and the clock start afresh, and held requests are let go.

Example:

	paysandbox reset --namespace checkout-tests`
}

func (c *resetCommand) Run(ctx context.Context, out *output) error {
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		if err := client.Reset(ctx); err != nil {
			return err
		}
		name := cmp.Or(c.Namespace, namespace.Default)
		return c.print(out, map[string]string{"reset": name}, func() { out.line("Namespace %s is back in its start-up state.", name) })
	})
}
