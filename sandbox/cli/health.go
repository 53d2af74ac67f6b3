package cli

import (
	"context"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

const healthTimeout = 5 * time.Second

type healthCommand struct {
	remoteFlags
	jsonFlag
}

func (*healthCommand) Help() string {
	return `Example:

	until paysandbox health; do sleep 0.1; done`
}

func (c *healthCommand) Run(ctx context.Context, out *output) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	err := c.with(ctx, func(ctx context.Context, client *control.Client) error {
		health, err := client.Health(ctx)
		if err != nil {
			return err
		}
		return c.print(out, health, func() { out.line("%s: paysandbox %s at %s", health.Status, health.Version, c.URL) })
	})
	if err != nil {
		return &exitError{exitFail, err}
	}
	return nil
}
