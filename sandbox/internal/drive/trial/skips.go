package trial

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// Abilities says what the caller can do for a scenario. Each is "" if it can, and else says why not.
type Abilities struct {
	// Repeat runs the client twice for one order, and Reconcile runs its recovery job.
	Repeat, Reconcile string
	// Restart kills the client on a request, and RestartReceiver on a webhook.
	Restart, RestartReceiver string
}

// Skips says why a scenario is not worth running, or returns "" if it is.
func (b *Baseline) Skips(s *scenario.Scenario) string {
	if why := b.Can.lacks(s); why != "" {
		return why
	}
	rules := slices.DeleteFunc(slices.Clone(s.Faults), func(rule *fault.Rule) bool { return rule.Optional })
	// The scenario's own fixtures may add a receiver.
	mayMeet := func(rule *fault.Rule) bool {
		return b.Meets(rule) || rule.At == control.AtWebhook && len(s.Fixtures) > 0
	}
	switch {
	case len(rules) == 0 || slices.ContainsFunc(rules, mayMeet):
		return ""
	case len(rules) > 1 && !s.Builtin:
		return "the client makes no request that its rules match"
	default:
		return b.whyNot(rules[0])
	}
}

func (a Abilities) lacks(s *scenario.Scenario) string {
	for _, rule := range s.Faults {
		switch {
		case !rule.Then.RestartClient:
		case rule.At == control.AtWebhook && a.RestartReceiver != "":
			return a.RestartReceiver
		case a.Restart != "":
			return a.Restart
		}
	}
	switch {
	case s.RepeatCommand != "" && a.Repeat != "":
		return a.Repeat
	case s.ReconcileAfter != 0:
		return a.Reconcile
	default:
		return ""
	}
}

func (b *Baseline) whyNot(rule *fault.Rule) string {
	needsReceiver := rule.At == control.AtWebhook || rule.Before == fault.ForgedPaid
	switch {
	case needsReceiver && !b.saw(func(s subject) bool { return s.event != "" }):
		return "no webhook was sent: there is no target (--webhook-url, or the order's own URL), or no event for it"
	case rule.Do == control.DuringRead && b.matches(rule):
		return "the client reads no payment, so nothing can race the webhook"
	case needsReceiver && b.Settled:
		return "the client gets no " + cmp.Or(rule.Match.Event, rule.Match.API, "such") + " webhook"
	case needsReceiver:
		return "no " + strings.TrimSpace(rule.Match.Event+" webhook") + " was sent before the end; --fast-forward or --settle lets a payment settle"
	case rule.At == control.AtPayment:
		return "the client makes no " + strings.TrimSpace(rule.Match.API+" payment") + " that can take these steps"
	case rule.Match == control.Match{API: rule.Match.API, Kind: rule.Match.Kind} && rule.Match.Kind != "any":
		return "the client makes no " + strings.TrimSpace(rule.Match.API+" "+rule.Match.Kind)
	default:
		return "the client makes no request that its rules match"
	}
}

// Meets reports whether the client does what a rule needs to have its effect.
func (b *Baseline) Meets(rule *fault.Rule) bool {
	onAPI := func(s subject) bool { return rule.Match.API == "" || rule.Match.API == s.api }
	switch {
	case rule.Do == control.DuringRead:
		return b.matches(rule) && b.saw(func(s subject) bool { return onAPI(s) && s.isRead() })
	case rule.Before == fault.ForgedPaid:
		return b.matches(rule) && b.saw(func(s subject) bool { return onAPI(s) && s.event != "" })
	default:
		return b.matches(rule)
	}
}

func (b *Baseline) matches(rule *fault.Rule) bool {
	return b.saw(func(seen subject) bool {
		if rule.Do == control.Early && seen.event != "" && hasEvent(seen.api, rule.Match.Event) {
			seen.event = rule.Match.Event // the rule brings its event about, and needs only a receiver
		}
		return rule.Matches(seen.expand())
	})
}

func (b *Baseline) saw(test func(subject) bool) bool {
	for seen := range b.subjects {
		if test(seen) {
			return true
		}
	}
	return false
}

func hasEvent(name, event string) bool {
	return slices.ContainsFunc(apis.All(), func(api *provider.API) bool {
		_, has := api.Events[event]
		return has && api.Name == name
	})
}
