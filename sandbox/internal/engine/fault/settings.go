package fault

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// settings checks the fields that tune the action, and fills in their defaults.
func (p *parser) settings() error {
	for _, setting := range []struct {
		name string
		used bool
	}{
		{"for", p.given("for")}, {"status", p.Status != 0}, {"retryAfter", p.RetryAfter != 0},
		{"body", p.Body != ""}, {"commitAfter", p.CommitAfter != 0},
		{"copies", p.given("copies")}, {"to", p.To != ""}, {"before", p.Before != ""},
	} {
		if setting.used && !slices.Contains(p.action.Settings(p.At), setting.name) {
			return p.misplaced(setting.name)
		}
	}
	if p.given("for") && p.For == 0 {
		return p.refuse("for", "must be above zero")
	}
	if !p.action.spanUnstated {
		p.For = cmp.Or(p.For, p.action.span)
	}
	if !p.given("status") {
		p.Status = p.action.status
	}
	if p.Do == control.Burst && !p.given("copies") {
		p.Copies = defaultCopies
	}
	switch {
	case p.Do == control.Burst && (p.Copies < 2 || p.Copies > maxCopies):
		return p.refuse("copies", "must be from 2 to %d", maxCopies)
	case p.Status < p.action.minStatus || p.Status > maxStatus:
		advice := ""
		if p.Do == control.ProviderError {
			advice = "; use gateway-error for a 429"
		}
		return p.refuse("status", "must be from %d to %d%s", p.action.minStatus, maxStatus, advice)
	case p.Body != "":
		return choose(p, "body", &p.Body, []string{"html", "json"})
	}
	return nil
}

// misplaced refuses a setting that the action does not take, and says which do.
func (p *parser) misplaced(setting string) error {
	var takers Table
	var points []string
	table := Actions(p.apis)
	for _, point := range Points() {
		here := slices.DeleteFunc(table.At(point.At), func(row Action) bool { return !slices.Contains(row.Settings(point.At), setting) })
		if len(here) > 0 {
			takers, points = append(takers, here...), append(points, string(point.At))
		}
	}
	return p.refuse(setting, "is only for %s (at %s), and means nothing to %s at %s",
		strings.Join(takers.Names(), ", "), strings.Join(points, ", "), p.Do, p.At)
}
