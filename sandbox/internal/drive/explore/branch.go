package explore

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// maxReadFaults leaves a client that makes three attempts one good read. The verdict can excuse a
// client that gives up on a create, but cannot tell when one gives up on a read.
const maxReadFaults = 2

// branch is a sequence of faults. The zero value is the happy path.
type branch struct {
	name  string
	rules []control.Rule
	// rest is what followed the last rule's request in the run without that rule.
	rest []step
}

// grow returns the branches that add a fault at one step of this branch's run.
func (b branch) grow(steps []step, position int) (children []branch) {
	target, reads := steps[position], 0
	isRead := func(match control.Match) bool { return match.Kind == provider.Read.String() }
	for _, rule := range b.rules {
		if isRead(rule.Match) {
			reads++
		}
	}
	if isRead(target.match) && reads == maxReadFaults {
		return nil
	}
	for _, m := range moves(target.match) {
		skip, reaches := target.skips[m.rule.At]
		if !reaches {
			continue
		}
		m.rule.Match, m.rule.Skip = target.match, skip
		name := fmt.Sprintf("%s at %s %s %d", m.name, target.match.API, target.match.Kind, target.number)
		if b.name != "" {
			name = b.name + ", then " + name
		}
		children = append(children, branch{name, append(slices.Clip(b.rules), m.rule), steps[position+1:]})
	}
	return children
}

// children returns the branches that add a fault at a request which this branch's last fault provoked.
func (b branch) children(evidence runner.Evidence) (children []branch) {
	steps, last := trace(evidence), evidence.Faults[len(b.rules)-1].ID
	after := 1 + slices.IndexFunc(steps, func(s step) bool { return slices.Contains(s.faults, last) })
	for _, position := range provoked(b.rest, steps[after:]) {
		children = append(children, b.grow(steps, after+position)...)
	}
	return children
}

// fired reports whether the run met every rule of the branch.
func (b branch) fired(evidence runner.Evidence) bool {
	return len(evidence.Faults) >= len(b.rules) && !slices.ContainsFunc(evidence.Faults[:len(b.rules)], func(f control.Fault) bool { return f.Fired == 0 })
}

// scenario takes the branch through the loader, so that what runs is what a file of it will hold.
func (b branch) scenario() (*scenario.Scenario, error) {
	document, err := json.Marshal(map[string]any{"version": 1, "name": b.name, "faults": b.rules})
	if err != nil {
		return nil, err
	}
	return scenario.Parse("", document, apis.All())
}

// regressionTest returns a failure's scenario as a lasting test. Two faults can use up three attempts, so
// it lets the mended client give up, unless that would also excuse this failure.
func regressionTest(failure runner.Outcome) *scenario.Scenario {
	kept, gravest := *failure.Scenario, failure.Findings[0].ID
	kept.Description = "Found by `paysandbox explore`: " + gravest + "."
	if len(kept.Faults) > 1 && !failure.Policy.ExcusedIfGivingUp(gravest) {
		kept.Ignore = verdict.GiveUpIDs()
	}
	return &kept
}
