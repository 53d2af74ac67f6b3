package fault

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const maxPatternLength = 1000

// Parse reads one rule, and refuses any that could not do what it says.
func Parse(node document.Node, apis provider.APIs) (*Rule, error) {
	p := parser{Rule: &Rule{}, node: node, apis: apis}
	if err := node.Decode(&p.Rule.Rule); err != nil {
		return nil, err
	}
	for _, check := range []func() error{p.pair, p.api, p.event, p.requests, p.settings, p.lifeCycle, p.schedule, p.then} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return p.Rule, nil
}

type parser struct {
	*Rule
	node document.Node
	apis provider.APIs // narrowed to those that the rule can match
}

func (p *parser) refuse(field, format string, arguments ...any) error {
	return p.node.At(field).Errorf(format, arguments...)
}

// given tells a zero that was written from a field that was left out, and so has its default.
func (p *parser) given(field string) bool { return !p.node.At(field).Absent() }

// choose replaces a word with the option that it spells.
func choose[S ~string](p *parser, field string, word *S, options []S) (err error) {
	if *word, err = text.Choose(*word, options); err != nil {
		return p.refuse(field, "%w", err)
	}
	return nil
}

func (p *parser) pair() error {
	var points []control.Point
	for _, point := range Points() {
		points = append(points, point.At)
	}
	if err := choose(p, "at", &p.At, points); err != nil {
		return err
	}
	table, do := Actions(p.apis), string(p.Do)
	if err := choose(p, "do", &do, table.Names()); err != nil {
		return err
	}
	p.Do = control.Action(do)
	var elsewhere []control.Point
	for _, row := range table {
		if row.Do != p.Do {
			continue
		}
		if slices.Contains(row.Points, p.At) {
			p.action = row
			return nil
		}
		elsewhere = append(elsewhere, row.Points...)
	}
	return p.refuse("do", "%s cannot happen at %s, only at %v", p.Do, p.At, elsewhere)
}

func (p *parser) api() error {
	owner, _ := splitVariant(p.Do)
	if p.Match.API = cmp.Or(p.Match.API, owner); p.Match.API == "" {
		return nil
	}
	api, err := p.apis.Find(p.Match.API)
	if err != nil {
		return p.refuse("match.api", "%w", err)
	}
	if owner != "" && owner != api.Name {
		return p.refuse("match.api", "%s happens only on %s", p.Do, owner)
	}
	p.Match.API, p.apis = api.Name, provider.APIs{api}
	return nil
}

func (p *parser) event() error {
	if p.At != control.AtWebhook {
		if p.Match.Event != "" {
			return p.refuse("match.event", "is only for at: webhook")
		}
		return nil
	}
	if p.Match != (control.Match{API: p.Match.API, Event: p.Match.Event}) {
		return p.refuse("match", "picks a webhook by api and event alone")
	}
	if p.Match.Event == "" || text.Fold(p.Match.Event) == kindAny {
		p.Match.Event = ""
		return nil
	}
	var events []string
	for _, api := range p.apis {
		events = append(events, slices.Sorted(maps.Keys(api.Events))...)
	}
	return choose(p, "match.event", &p.Match.Event, events)
}

func (p *parser) requests() (err error) {
	switch {
	case p.At == control.AtPayment && p.Match != control.Match{API: p.Match.API}:
		return p.refuse("match", "picks a payment by api alone")
	case p.At == control.AtPayment, p.At == control.AtWebhook:
		return nil
	}
	match := &p.Match
	if match.Kind == "" && (match.Method != "" || match.Path != "") {
		match.Kind = kindAny
	}
	match.Kind = cmp.Or(match.Kind, kindCreate)
	if err := choose(p, "match.kind", &match.Kind, []string{kindCreate, kindRead, kindAny}); err != nil {
		return err
	}
	if match.Method != "" {
		if err := choose(p, "match.method", &match.Method, []string{http.MethodGet, http.MethodPost}); err != nil {
			return err
		}
	}
	match.IdempotencyKey = strings.TrimSpace(match.IdempotencyKey) // as HTTP trims the header
	if p.key, err = p.compile("match.idempotencyKey", match.IdempotencyKey); err != nil {
		return err
	}
	match.Path = strings.TrimSuffix(strings.TrimSpace(match.Path), "/")
	if p.path, err = p.compile("match.path", routeParameter.ReplaceAllString(match.Path, "/*")); err != nil {
		return err
	}
	return p.reachable()
}

func (p *parser) compile(field, pattern string) (*glob.Pattern, error) {
	if pattern == "" {
		return nil, nil
	}
	if len(pattern) > maxPatternLength {
		return nil, p.refuse(field, "is longer than the limit of %d bytes", maxPatternLength)
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return nil, p.refuse(field, "%q is not a valid glob: %w", pattern, err)
	}
	return compiled, nil
}

// reachable refuses a rule that no route can meet, since it would leave a test without its fault.
func (p *parser) reachable() error {
	var paths []string
	named := false
	for _, api := range p.apis {
		for _, route := range api.Routes {
			if route.Kind == provider.Browser {
				continue
			}
			paths = append(paths, route.Path)
			if !p.canName(route) {
				continue
			}
			named = true
			if p.matchesRoute(route.Kind, route.Method) && (p.At != control.InFlight || route.Method != http.MethodGet) {
				return nil
			}
		}
	}
	if named {
		return p.refuse("match", "no route of that api, kind, method and path reaches %s", p.At)
	}
	_, err := text.Choose(p.Match.Path, slices.Compact(paths))
	return p.refuse("match.path", "%w", cmp.Or(err, errPathSpelling))
}

func (p *parser) schedule() error {
	p.Times = cmp.Or(p.Times, 1)
	switch {
	case p.Skip < 0:
		return p.refuse("skip", "cannot be negative")
	case p.Probability != nil && (*p.Probability < 0 || *p.Probability > 1):
		return p.refuse("probability", "must be from 0 to 1")
	case p.given("window.until") && p.Window.Until <= p.Window.From:
		return p.refuse("window.until", "must be later than from")
	case (p.At == control.AtWebhook || p.At == control.AtPayment) && p.SameKey:
		return p.refuse("sameKey", "is only for requests")
	}
	return nil
}

func (p *parser) then() error {
	neverCommits := p.At == control.OnArrival && p.Loses() && p.CommitAfter == 0 ||
		p.At == control.InFlight && p.Do == control.ProviderError
	switch {
	case p.Do == control.Early && p.Then != control.Then{}:
		return p.refuse("then", "is not for early")
	case p.At == control.AtPayment && p.Then != control.Then{OtherBuyers: p.Then.OtherBuyers}:
		return p.refuse("then", "takes only otherBuyers at payment")
	case p.At != control.AtPayment && p.Then.OtherBuyers != 0:
		return p.refuse("then.otherBuyers", "is only for at: payment")
	case p.Then.OtherBuyers < 0 || p.Then.OtherBuyers > maxOtherBuyers:
		return p.refuse("then.otherBuyers", "must be from 0 to %d", maxOtherBuyers)
	case p.Then.SetStatus == "":
		return nil
	case neverCommits:
		return p.refuse("then.setStatus", "has no payment to move, since %s at %s commits nothing", p.Do, p.At)
	}
	var statuses []string
	for _, api := range p.apis {
		statuses = append(statuses, api.Statuses...)
	}
	if slices.Contains(statuses, p.Then.SetStatus) {
		return nil // two APIs may spell one word differently
	}
	return choose(p, "then.setStatus", &p.Then.SetStatus, statuses)
}
