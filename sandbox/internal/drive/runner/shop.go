package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// adapt returns a scenario as this run plays it. A shop run arms its shopFaults too, and leaves out
// those rules of a built-in that this shop cannot meet, such as the other API's.
func (r *Runner) adapt(s *scenario.Scenario) *scenario.Scenario {
	played := *s
	played.ShopFaults = nil
	if !r.config.IsShop() {
		return &played
	}
	played.Faults = slices.Concat(s.Faults, s.ShopFaults)
	if s.Builtin && r.baseline != nil && r.baseline.Skips(&played) == "" {
		played.Faults = slices.DeleteFunc(played.Faults, func(rule *fault.Rule) bool { return !rule.Optional && !r.baseline.Meets(rule) })
	}
	played.Faults = append(played.Faults, settlingRules()...)
	return &played
}

// settlingRules pay the payments of each API that does not do so by itself.
var settlingRules = sync.OnceValue(func() (rules []*fault.Rule) {
	for _, api := range apis.All() {
		if api.Settles {
			continue
		}
		source := fmt.Appendf(nil, "faults: [{match: {api: %s}, at: payment, do: move, to: [paid], times: always, optional: true}]", api.Name)
		parsed, err := scenario.Parse("", source, apis.All())
		if err != nil {
			panic(err) // every API can be paid
		}
		rules = append(rules, parsed.Faults...)
	}
	return rules
})

// abilities says which scenarios this run can play. It follows the happy path.
func (x *execution) abilities() (can trial.Abilities) {
	c := x.config
	named := func(line string) bool { return strings.Contains(line, orderVariable) }
	if !slices.ContainsFunc(c.Command, named) && !bytes.Contains(x.booksOutput, []byte(x.order)) {
		can.Repeat = "neither CMD nor the books hold $" + orderVariable + ", so a second run is a second purchase"
	}
	if c.Reconcile == "" {
		can.Reconcile = "there is no recovery job: add --reconcile"
	}
	if c.Remote != nil {
		can.Restart = "with --url the app is not ours to restart"
	} else if c.IsShop() && len(c.Apps) == 0 {
		can.RestartReceiver = "the receiver is not ours to restart: add --app"
	}
	return can
}

// openShop starts the apps, and returns the shop's parts as they are before CMD begins.
func (x *execution) openShop(ctx context.Context) (shop trial.Shop, err error) {
	shop = trial.Shop{Await: x.awaitApps, Patience: x.config.Patience}
	if err := x.apps.start(ctx, x.config, x.env); err != nil {
		return shop, err
	}
	if x.config.Reconcile != "" {
		shop.Reconcile = x.reconcile
	}
	if x.config.Books != "" {
		shop.Books = x.readBooks
		shop.Earlier, err = x.earlierRows(ctx)
	}
	return shop, err
}

// awaitApps lets the rounds go on without an app that has died under faults. noteApps tells of it.
func (x *execution) awaitApps(ctx context.Context) error {
	err := x.apps.await(ctx)
	switch one, code := x.apps.exited(); {
	case one == nil:
		return err
	case x.baseline == nil:
		return exitedError(one, code)
	default:
		return nil
	}
}

const jobAdvice = `The line must bring the shop's orders up to date with the provider, once, and exit 0:
  --reconcile 'python3 manage.py reconcile'`

// reconcile runs the recovery job once. Under faults it may fail, as a later run can make up for that.
func (x *execution) reconcile(ctx context.Context, now time.Time) error {
	command := x.env.line(x.config.Reconcile, x.config.Dir)
	command.Env = append(command.Env, nowVariable+"="+now.Format(time.RFC3339))
	code, _, err := x.job.run(ctx, command)
	x.job.stop()
	failure := &WiringError{Subject: "without any fault, --reconcile", Output: x.job.output.Lines(), Advice: jobAdvice}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		failure.Problem = fmt.Sprintf("was still running at the end of --timeout (%v)", control.Duration(x.config.Timeout))
		x.Notes = append(x.Notes, "--reconcile "+failure.Problem+".")
	case err == nil && code != 0:
		failure.Problem = fmt.Sprintf("exited with status %d", code)
	}
	if failure.Problem != "" && x.baseline == nil {
		return failure
	}
	return err
}

// playRounds follows CMD's end. It reports whether the shop was still at work when --timeout ran out.
func (x *execution) playRounds(ctx context.Context, shop trial.Shop) (timedOut bool, err error) {
	limited, cancel := context.WithTimeout(ctx, x.config.Timeout)
	defer cancel()
	if x.TimedOut {
		return true, x.trial.ReadBooks(limited, shop)
	}
	x.ending, err = x.trial.Rounds(limited, x.baseline, shop)
	_, named := errors.AsType[*WiringError](err)
	switch {
	case err == nil || limited.Err() == nil || ctx.Err() != nil, named && x.baseline == nil:
		return false, err
	case x.baseline == nil:
		return false, &WiringError{
			Subject: "without any fault, the shop", Problem: fmt.Sprintf("was still changing %v after CMD had ended", control.Duration(x.config.Timeout)),
			Advice: "Its books and its payments must come to rest. Raise --timeout if that takes longer.",
		}
	default:
		x.Notes = append(x.Notes, "CMD had ended. It was the shop that did not come to rest within --timeout.")
		return true, nil
	}
}

// noteShop tells of an app that died, and of the innocent causes of a shop that stayed wrong.
func (x *execution) noteShop(context.Context) error {
	if one, code := x.apps.exited(); one != nil {
		if x.baseline == nil {
			return exitedError(one, code)
		}
		x.Doubt(fmt.Sprintf("The app `%s` exited by itself, with status %d, so the rest of the scenario did not test it.", text.Clip(one.line, 100), code))
	}
	if x.ending.Unraced {
		x.Notes = append(x.Notes, "No read came while the webhook was held, so the two never raced. A job or a page that reads pending payments would.")
	}
	if x.ending.Impatient && slices.ContainsFunc(x.Findings, func(f control.Finding) bool { return f.Severity == control.SeverityError || f.ID == finding.StaleOrder }) {
		x.Notes = append(x.Notes, fmt.Sprintf("The shop was judged after nothing had changed for %v. If its jobs are slower, raise --patience. "+
			"If the recovery job skips young orders, have it take them all in this run.", control.Duration(x.config.Patience)))
	}
	return nil
}
