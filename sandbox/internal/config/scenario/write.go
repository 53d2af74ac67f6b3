package scenario

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
)

// View returns the scenario as the control API shows it.
func (s *Scenario) View() control.Scenario {
	return control.Scenario{Name: s.Name, Description: s.Description, Standard: s.Standard, Shop: s.Shop, Faults: plain(s.Faults)}
}

func plain(rules []*fault.Rule) []control.Rule {
	written := make([]control.Rule, len(rules))
	for i, rule := range rules {
		written[i] = rule.Rule
	}
	return written
}

// JSON returns the scenario as it was understood, as a document that Parse reads back.
func (s *Scenario) JSON() ([]byte, error) {
	var fixtures jsontext.Value
	if !s.fixturesNode.Absent() {
		var err error
		if fixtures, err = s.fixturesNode.JSON(); err != nil {
			return nil, err
		}
	}
	return json.Marshal(struct {
		Version        int              `json:"version"`
		Name           string           `json:"name"`
		Description    string           `json:"description,omitzero"`
		Seed           *int64           `json:"seed,omitzero"`
		Faults         []control.Rule   `json:"faults"`
		ShopFaults     []control.Rule   `json:"shopFaults,omitempty"`
		RepeatCommand  string           `json:"repeatCommand,omitzero"`
		ReconcileAfter control.Duration `json:"reconcileAfter,omitzero"`
		Fixtures       jsontext.Value   `json:"fixtures,omitzero"`
		Ignore         []string         `json:"ignore,omitempty"`
		Expect         Expect           `json:"expect,omitzero"`
	}{1, s.Name, s.Description, s.Seed, plain(s.Faults), plain(s.ShopFaults), s.RepeatCommand, s.ReconcileAfter, fixtures, s.Ignore, s.Expect}, json.Deterministic(true))
}
