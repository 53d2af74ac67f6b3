package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

type faultCommand struct {
	remoteFlags
	jsonFlag
	Add     faultAdd     `cmd:"" default:"withargs" help:"Arm a rule. This is the default; with no flags at all, list the rules."`
	List    faultList    `cmd:"" help:"List the rules, with how often each has fired."`
	Release faultRelease `cmd:"" help:"Let the requests that wait on a rule go on."`
	Remove  faultRemove  `cmd:"" help:"Release a rule and remove it."`
	Clear   faultClear   `cmd:"" help:"Release and remove every rule."`
}

func (*faultCommand) Help() string {
	return `Examples:

	paysandbox fault --at after-commit --do hang
	paysandbox fault --at in-flight --do hold --api c2c
	paysandbox fault release fault_2
	paysandbox fault add --help`
}

type faultAdd struct {
	At          control.Point    `placeholder:"POINT" help:"${faultPoints}"`
	Do          control.Action   `placeholder:"ACTION" help:"${faultActions}"`
	For         control.Duration `placeholder:"DURATION" help:"How long the action lasts, or waits at most."`
	Status      int              `placeholder:"CODE" help:"The HTTP status of an error."`
	RetryAfter  control.Duration `placeholder:"DURATION" help:"Add Retry-After to an error."`
	Body        string           `placeholder:"html" help:"Answer a gateway-error with an HTML page."`
	CommitAfter control.Lag      `placeholder:"DURATION|retry" help:"Let the work of a lost request land later."`
	Copies      int              `placeholder:"N" help:"How many copies of a webhook a burst sends. 8 by default."`
	To          string           `placeholder:"STEP,..." help:"Where a move takes the payment, such as paid,refunded."`
	Before      string           `placeholder:"STEP" help:"A move's first step: forged-paid or foreign-paid."`

	API         string `group:"Match" help:"bob or c2c. Both by default."`
	Kind        string `group:"Match" help:"create (the default), read or any."`
	Key         string `group:"Match" placeholder:"GLOB" help:"The idempotency key."`
	Method      string `group:"Match" help:"GET or POST."`
	Path        string `group:"Match" placeholder:"GLOB" help:"Any provider route."`
	Event       string `group:"Match" help:"A webhook event."`
	AfterChange bool   `group:"Match" help:"Only a request that comes after a payment's status has changed."`

	Times       control.Times    `group:"When" placeholder:"N|always" help:"How often to fire on each API. Once by default."`
	Skip        int              `group:"When" placeholder:"N" help:"Let this many matches pass first."`
	Probability *float64         `group:"When" placeholder:"P" help:"Fire with this chance, from 0 to 1."`
	From        control.Duration `group:"When" placeholder:"DURATION" help:"Fire only from this long after the first match."`
	Until       control.Duration `group:"When" placeholder:"DURATION" help:"Fire only until this long after the first match."`
	SameKey     bool             `group:"When" help:"Once fired, match only that key."`
	Optional    bool             `group:"When" help:"Let the verdict pass even if the rule never fires."`

	AdvanceClock control.Duration `group:"Then" placeholder:"DURATION" help:"Move the clock."`
	SetStatus    string           `group:"Then" placeholder:"STATUS" help:"Move the request's payment."`
	OtherBuyers  int              `group:"Then" placeholder:"N" help:"After a move's payment, add this many paid ones of other buyers."`
}

// faultHelp returns the help of --at and --do.
func faultHelp() (points, actions string) {
	var names, lists []string
	table := fault.Actions(apis.All())
	for _, point := range fault.Points() {
		names = append(names, string(point.At))
		lists = append(lists, fmt.Sprintf("At %s: %s.", point.At, strings.Join(table.At(point.At).Names(), ", ")))
	}
	return "One of " + strings.Join(names, ", ") + ".", strings.Join(lists, " ")
}

func (*faultAdd) Help() string {
	return `Examples:

	paysandbox fault add --at after-commit --do tcp-reset --times 2 --same-key
	paysandbox fault add --at on-arrival --do gateway-error --status 429 --retry-after 2s
	paysandbox fault add --at after-commit --do close --api bob --advance-clock 61m
	paysandbox fault add --at payment --do move --to paid,refunded
	paysandbox fault add --at webhook --do burst --event transaction.paid --copies 4`
}

func (a *faultAdd) Run(ctx context.Context, c *faultCommand, out *output) error {
	if *a == (faultAdd{}) {
		return faultList{}.Run(ctx, c, out)
	}
	rule := control.Rule{
		Match: control.Match{API: a.API, Kind: a.Kind, IdempotencyKey: a.Key, Method: a.Method, Path: a.Path, Event: a.Event, AfterChange: a.AfterChange},
		At:    a.At, Do: a.Do, For: a.For, Status: a.Status, RetryAfter: a.RetryAfter, Body: a.Body, CommitAfter: a.CommitAfter,
		Times: a.Times, Skip: a.Skip, Probability: a.Probability, SameKey: a.SameKey, Optional: a.Optional,
		Copies: a.Copies, To: control.Steps(a.To), Before: a.Before,
		Window: control.Window{From: a.From, Until: a.Until},
		Then:   control.Then{AdvanceClock: a.AdvanceClock, SetStatus: a.SetStatus, OtherBuyers: a.OtherBuyers},
	}
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		armed, err := client.AddFault(ctx, rule)
		if err != nil {
			return err
		}
		return c.print(out, armed, func() {
			out.line("Armed %s: %s at %s, for %s", armed.ID, armed.Do, armed.At, describeMatch(armed.Rule))
		})
	})
}

type faultList struct{}

func (faultList) Run(ctx context.Context, c *faultCommand, out *output) error {
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		faults, err := client.Faults(ctx)
		if err != nil {
			return err
		}
		return c.print(out, control.List[control.Fault]{Items: faults, Total: len(faults)}, func() {
			if len(faults) == 0 {
				out.line("No fault is armed. Try: paysandbox fault --at after-commit --do hang")
				return
			}
			rows := [][]string{{"ID", "AT", "DO", "MATCH", "TIMES", "FIRED", "HELD"}}
			for _, f := range faults {
				rows = append(rows, []string{
					f.ID, string(f.At), string(f.Do), describeMatch(f.Rule), f.Times.String(), strconv.Itoa(f.Fired), strconv.Itoa(f.Held),
				})
			}
			out.table(rows)
		})
	})
}

func describeMatch(rule control.Rule) string {
	match := rule.Match
	what := map[string]string{"create": "creates", "read": "reads", "any": "requests", "": "webhooks"}[match.Kind]
	if rule.At == control.AtPayment {
		what = "payments"
	}
	words := strings.Fields(fmt.Sprint(match.API, " ", match.Method, " ", match.Event, " ", what))
	if match.Path != "" {
		words = append(words, "to", match.Path)
	}
	if match.IdempotencyKey != "" {
		words = append(words, "with key", match.IdempotencyKey)
	}
	if match.AfterChange {
		words = append(words, "after a change of status")
	}
	return strings.Join(words, " ")
}

type faultRelease struct {
	ID string `arg:"" help:"The rule, such as fault_1."`
}

func (r *faultRelease) Run(ctx context.Context, c *faultCommand, out *output) error {
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		released, err := client.ReleaseFault(ctx, r.ID)
		if err != nil {
			return err
		}
		return c.print(out, released, func() { out.line("Released %s", released.ID) })
	})
}

type faultRemove struct {
	ID string `arg:"" help:"The rule, such as fault_1."`
}

func (r *faultRemove) Run(ctx context.Context, c *faultCommand, out *output) error {
	if err := c.with(ctx, func(ctx context.Context, client *control.Client) error { return client.RemoveFault(ctx, r.ID) }); err != nil {
		return err
	}
	return faultList{}.Run(ctx, c, out)
}

type faultClear struct{}

func (faultClear) Run(ctx context.Context, c *faultCommand, out *output) error {
	if err := c.with(ctx, func(ctx context.Context, client *control.Client) error { return client.ClearFaults(ctx) }); err != nil {
		return err
	}
	return faultList{}.Run(ctx, c, out)
}
