package scenario

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// View returns the scenario as the control API shows it.
func (s *Scenario) View() control.Scenario {
	view := control.Scenario{Name: s.Name, Description: s.Description, Standard: s.Standard, Faults: []control.Rule{}}
	for _, rule := range s.Faults {
		view.Faults = append(view.Faults, rule.Rule)
	}
	return view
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
		Version     int            `json:"version"`
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Seed        *int64         `json:"seed,omitzero"`
		Faults      []control.Rule `json:"faults"`
		Fixtures    jsontext.Value `json:"fixtures,omitzero"`
		Ignore      []string       `json:"ignore,omitempty"`
		Expect      Expect         `json:"expect,omitzero"`
	}{1, s.Name, s.Description, s.Seed, s.View().Faults, fixtures, s.Ignore, s.Expect}, json.Deterministic(true))
}
