package trial

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The reasons why a happy path gives no baseline. Each reads as the end of a sentence about the client.
var (
	ErrNoCalls        = errors.New("never called the sandbox")
	ErrNothingCreated = errors.New("called the sandbox, but made no payment")
)

// Baseline is what the client does without faults.
type Baseline struct {
	Usage map[string]control.Usage
	// subjects holds each distinct request and webhook that a rule could have met.
	subjects map[subject]bool
	// notified is true if any webhook was sent.
	notified bool
}

// subject is the part of a fault.Subject that can be a map's key.
type subject struct {
	api, kind, method, path, key, event string
}

// Baseline reads the happy path's trial, given its verdict.
func (t *Trial) Baseline(ctx context.Context, judged control.Verdict) (*Baseline, error) {
	b := &Baseline{Usage: judged.Usage, subjects: map[subject]bool{}}
	var telling control.Request // the last create or, without one, the last request
	for request, err := range t.Requests(ctx) {
		if err != nil {
			return nil, err
		}
		if create := provider.Create.String(); request.Kind == create || telling.Kind != create {
			telling = request
		}
		if !request.Ignored {
			b.subjects[subjectOf(request)] = true
		}
	}
	for delivery, err := range t.Webhooks(ctx) {
		if err != nil {
			return nil, err
		}
		b.subjects[subject{api: delivery.API, event: delivery.Event}], b.notified = true, true
	}
	switch total := Total(b.Usage); {
	case telling.ID == "":
		return nil, ErrNoCalls
	case total.Payments+total.Sessions == 0:
		return nil, fmt.Errorf("%w: %s", ErrNothingCreated, fate(telling))
	}
	return b, nil
}

func fate(request control.Request) string {
	story := request.Request.Method + " " + text.Clip(request.Request.Path, 100)
	switch {
	case request.Ignored:
		return story + " carried " + control.HeaderIgnore
	case request.Replayed:
		return story + " only replayed an earlier payment, since its key had been used"
	case request.Answer == nil:
		return story + " got no answer"
	case request.Hint != "":
		return fmt.Sprintf("%s got %d (%s)", story, request.Answer.Status, request.Hint)
	default:
		return fmt.Sprintf("%s got %d", story, request.Answer.Status)
	}
}

// Total adds up the usage of all APIs.
func Total(usage map[string]control.Usage) (total control.Usage) {
	for _, one := range usage {
		total.Payments += one.Payments
		total.Keys += one.Keys
		total.Operations += one.Operations
		total.Untouched += one.Untouched
		total.Sessions += one.Sessions
	}
	return total
}

// Skips says why a scenario is not worth running, or returns "" if it is.
func (b *Baseline) Skips(s *scenario.Scenario) string {
	// The scenario's own fixtures may add a receiver.
	mayMeet := func(rule *fault.Rule) bool {
		return b.meets(rule) || rule.At == control.AtWebhook && len(s.Fixtures) > 0
	}
	if len(s.Faults) == 0 || slices.ContainsFunc(s.Faults, mayMeet) {
		return ""
	}
	rule := s.Faults[0]
	what := "request that its rules match"
	switch {
	case len(s.Faults) > 1:
	case rule.At == control.AtWebhook && !b.notified:
		return "no webhook was sent: there is no target (--webhook-url, or the order's own URL), or no event for it"
	case rule.At == control.AtWebhook:
		return "no " + strings.TrimSpace(rule.Match.Event+" webhook") + " was sent before the end; --fast-forward or --settle lets a payment settle"
	case rule.Match == control.Match{API: rule.Match.API, Kind: rule.Match.Kind} && rule.Match.Kind != "any":
		what = strings.TrimSpace(rule.Match.API + " " + rule.Match.Kind)
	}
	return "the client makes no " + what
}

func (b *Baseline) meets(rule *fault.Rule) bool {
	for seen := range b.subjects {
		if rule.Do == control.Early && seen.event != "" && hasEvent(seen.api, rule.Match.Event) {
			seen.event = rule.Match.Event // the rule brings its event about, and needs only a receiver
		}
		if rule.Matches(seen.expand()) {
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

func subjectOf(request control.Request) subject {
	s := subject{api: request.API, kind: request.Kind, method: request.Request.Method, key: request.Key}
	if target, err := url.ParseRequestURI(request.Request.Path); err == nil {
		s.path = target.Path
	}
	return s
}

func (s subject) expand() fault.Subject {
	expanded := fault.Subject{API: s.api, Method: s.method, Path: s.path, Key: s.key, Event: s.event}
	for kind := range provider.Browser {
		if kind.String() == s.kind {
			expanded.Kind = kind
		}
	}
	return expanded
}
