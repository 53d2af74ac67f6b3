// Package lifecycle carries out the rules at `payment`: it takes a new payment through a rule's steps
// on the sandbox clock, in place of the provider's own settlement. It knows no provider.
package lifecycle

import (
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// stepAfter is the pause before each step.
const stepAfter = 5 * time.Second

// Engine runs the life cycles of one API in one namespace.
type Engine struct {
	API      *provider.API
	Clock    *clock.Clock
	Faults   *fault.Set
	Webhooks *webhook.Sender
}

// Steer starts a life cycle if a rule fires on the payment, and reports whether one did. The provider
// holds its lock, so all that touches the payment is left to the clock.
func (e *Engine) Steer(made provider.NewPayment) bool {
	if e.Faults.Empty() || made.Request.Header[control.HeaderIgnore] != nil {
		return false
	}
	shared, isShared := made.Payment.(provider.Shared)
	firing := e.Faults.Fire(control.AtPayment, fault.Subject{API: e.API.Name, Payment: true, Admits: func(rule *fault.Rule) bool {
		needsOthers := rule.Before == fault.ForeignPaid || rule.Then.OtherBuyers > 0
		return (isShared || !needsOthers) && (made.Signed || rule.Before != fault.ForgedPaid)
	}})
	if firing == nil {
		return false
	}
	if count := firing.Then.OtherBuyers; count > 0 {
		// It is due already, and every request catches up with the clock, so the next one finds them.
		e.Clock.At(e.Clock.Now(), clock.Progress, clock.Func(func(due time.Time) { shared.AddOtherBuyers(count, due) }))
	}
	c := &cycle{Engine: e, payment: made.Payment, hit: firing.Hit(), ahead: firing.Steps()}
	if firing.Before != "" {
		c.ahead = append([]string{firing.Before}, c.ahead...)
	}
	e.Clock.At(made.Start.Add(stepAfter), clock.Progress, c)
	return true
}

// cycle is one payment on its way. It is a clock.Task that is on the clock while a step lies ahead.
type cycle struct {
	*Engine
	payment provider.Steerable
	hit     control.Hit
	ahead   []string
	// endedUnpaid is true if the last step asked for that. Only then may the next revive the payment.
	endedUnpaid bool
}

// Fire takes one step. The next counts from when this one was due, so a clock jump loses none.
func (c *cycle) Fire(due time.Time) {
	step := c.ahead[0]
	c.ahead = c.ahead[1:]
	if c.take(step, due) && len(c.ahead) > 0 {
		c.Clock.At(due.Add(stepAfter), clock.Progress, c)
	}
}

// take returns false if something else has moved the payment out of the step's reach.
func (c *cycle) take(step string, at time.Time) bool {
	switch step {
	case fault.ForgedPaid:
		for _, hook := range c.payment.Pretend(c.API.Steps["paid"], at) {
			hook.Forged = true
			c.Webhooks.Notify(c.API, hook, c.hit)
		}
		return true
	case fault.ForeignPaid:
		c.payment.(provider.Shared).AddForeign(at)
		return true
	}
	status, revive := c.API.Steps[step], c.endedUnpaid
	c.endedUnpaid = c.API.Standings[status] == ledger.Unpaid
	return c.payment.Reach(status, at, revive)
}
