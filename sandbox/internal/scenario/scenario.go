// Package scenario reads scenario files, and knows the built-in ones.
package scenario

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
	"github.com/paysandbox/paysandbox/sandbox/internal/verdict"
)

// Scenario is a checked scenario file. It is never changed.
type Scenario struct {
	Name, Description string
	// Standard is true for a built-in scenario of the standard set.
	Standard bool
	Faults   []*fault.Rule
	Fixtures accounts.File
	Seed     *int64
	Ignore   []string
	Expect   control.Expect

	fixturesNode document.Node
}

// file is the format, version 1.
type file struct {
	Schema      string          `json:"$schema"` // for editors
	Version     string          `json:"version"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Faults      []document.Node `json:"faults"`
	Fixtures    document.Node   `json:"fixtures"`
	Seed        *int64          `json:"seed"`
	Ignore      []string        `json:"ignore"`
	Expect      control.Expect  `json:"expect"`
}

// Parse reads a scenario document. The file name, which may be empty, is for errors and is the
// scenario's name if it gives none. A document that holds nothing but a name, bare or as `name`, is
// the built-in scenario of that name.
func Parse(fileName string, data []byte, apis provider.APIs) (*Scenario, error) {
	root, err := document.Parse(fileName, data)
	if err != nil {
		return nil, err
	}
	if root.Absent() {
		return nil, root.Errorf("the scenario is empty; it starts with \"version: 1\"")
	}
	reference := root
	if members, _ := root.Members(); len(members) == 1 {
		reference = root.At("name")
	}
	if name, ok := reference.Scalar(); ok {
		found, err := Builtin(name, apis)
		if err != nil {
			return nil, reference.Errorf("the scenario %w", err)
		}
		return found, nil
	}

	parsed, err := decode(root, apis)
	if err != nil {
		return nil, err
	}
	base := filepath.Base(cmp.Or(fileName, "unnamed"))
	parsed.Name = cmp.Or(parsed.Name, strings.TrimSuffix(base, filepath.Ext(base)))
	return parsed, nil
}

func decode(root document.Node, apis provider.APIs) (*Scenario, error) {
	if err := accounts.CheckVersion(root); err != nil {
		return nil, err
	}
	var given file
	err := root.Decode(&given)
	if err != nil {
		return nil, err
	}
	parsed := &Scenario{
		Name: strings.TrimSpace(given.Name), Description: strings.TrimSpace(given.Description),
		Faults: make([]*fault.Rule, len(given.Faults)), Seed: given.Seed, Ignore: given.Ignore, fixturesNode: given.Fixtures,
	}
	for i, node := range given.Faults {
		if parsed.Faults[i], err = fault.Parse(node, apis); err != nil {
			return nil, err
		}
	}
	for i, id := range given.Ignore {
		if parsed.Ignore[i], err = text.Choose(id, verdict.FindingIDs()); err != nil {
			return nil, root.At("ignore").Item(i).Errorf("%w", err)
		}
	}
	if parsed.Expect, err = checkExpect(root.At("expect"), given.Expect); err != nil {
		return nil, err
	}
	parsed.Fixtures, err = accounts.Decode(given.Fixtures, apis)
	return parsed, err
}

var plainDecimal = regexp.MustCompile(`^\d{1,40}(\.\d{1,30})?$`)

func checkExpect(node document.Node, given control.Expect) (control.Expect, error) {
	checked := control.Expect{Payments: given.Payments}
	if given.Payments != nil && *given.Payments < 0 {
		return checked, node.At("payments").Errorf("cannot be negative")
	}
	totals, _ := node.At("totals").Members()
	for _, total := range totals {
		currency, amount := strings.ToUpper(strings.TrimSpace(total.Name)), strings.TrimSpace(given.Totals[total.Name])
		if !plainDecimal.MatchString(amount) {
			return checked, total.Errorf("%q is not an amount such as 1999.90, with a point and no thousands separator", text.Clip(amount, 80))
		}
		if _, repeated := checked.Totals[currency]; repeated {
			return checked, total.Errorf("is given twice")
		}
		if checked.Totals == nil {
			checked.Totals = map[string]string{}
		}
		checked.Totals[currency] = amount
	}
	return checked, nil
}
