package cli

import (
	"context"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

type clockCommand struct {
	remoteFlags
	jsonFlag
	Show     clockShow     `cmd:"" default:"1" help:"Print the sandbox time. This is the default."`
	Advance  clockAdvance  `cmd:"" help:"Move the clock forward. All that falls due happens at once."`
	Freeze   clockFreeze   `cmd:"" help:"Stop the clock."`
	Unfreeze clockUnfreeze `cmd:"" help:"Let the clock run on."`
}

func (*clockCommand) Help() string {
	return `Examples:

	paysandbox clock advance 61m
	paysandbox clock freeze`
}

type (
	clockShow     struct{}
	clockFreeze   struct{}
	clockUnfreeze struct{}
	clockAdvance  struct {
		By control.Duration `arg:"" help:"A duration, such as 5s, 61m or 24h."`
	}
)

func (clockShow) Run(ctx context.Context, c *clockCommand, out *output) error {
	return c.change(ctx, out, control.ClockChange{})
}

func (a clockAdvance) Run(ctx context.Context, c *clockCommand, out *output) error {
	return c.change(ctx, out, control.ClockChange{Advance: a.By})
}

func (clockFreeze) Run(ctx context.Context, c *clockCommand, out *output) error {
	return c.change(ctx, out, control.ClockChange{Frozen: new(true)})
}

func (clockUnfreeze) Run(ctx context.Context, c *clockCommand, out *output) error {
	return c.change(ctx, out, control.ClockChange{Frozen: new(false)})
}

func (c *clockCommand) change(ctx context.Context, out *output, change control.ClockChange) error {
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		clock, err := client.ChangeClock(ctx, change)
		if err != nil {
			return err
		}
		state := "running"
		if clock.Frozen {
			state = "frozen"
		}
		return c.print(out, clock, func() { out.line("%s (%s)", clock.Now.Format(time.RFC3339), state) })
	})
}
