// Package scenario reads scenario files, and knows the built-in ones.
package scenario

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Scenario is a checked scenario file. It is never changed.
type Scenario struct {
	Name, Description string
	// Builtin is true for a scenario that ships. Standard and Shop say which sets it is in.
	Builtin, Standard, Shop bool
	Faults                  []*fault.Rule
	// ShopFaults follow Faults in a shop run, and are left out of any other.
	ShopFaults []*fault.Rule
	// RepeatCommand, if set, has the runner run CMD a second time: Together or After.
	RepeatCommand string
	// ReconcileAfter is how far the runner moves the clock before the recovery job first runs.
	ReconcileAfter control.Duration
	Fixtures       accounts.File
	Seed           *int64
	Ignore         []string
	Expect         Expect

	fixturesNode document.Node
}

// The values of RepeatCommand.
const (
	Together = "together"
	After    = "after"
)

// Expect is what a scenario says the ledger must hold at its end.
type Expect struct {
	Payments *int `json:"payments,omitzero"`
	// Totals maps a currency to the exact sum of its payments, such as "BRL": "19.99".
	Totals map[string]string `json:"totals,omitzero"`
}

// file is the format, version 1.
type file struct {
	Schema         string           `json:"$schema"` // for editors
	Version        string           `json:"version"`
	Name           string           `json:"name"`
	Description    string           `json:"description"`
	Faults         []document.Node  `json:"faults"`
	ShopFaults     []document.Node  `json:"shopFaults"`
	RepeatCommand  string           `json:"repeatCommand"`
	ReconcileAfter control.Duration `json:"reconcileAfter"`
	Fixtures       document.Node    `json:"fixtures"`
	Seed           *int64           `json:"seed"`
	Ignore         []string         `json:"ignore"`
	Expect         struct {
		Payments *int          `json:"payments"`
		Totals   document.Node `json:"totals"`
	} `json:"expect"`
}

// Parse reads a scenario document. The file name, which may be empty, is for errors and is the
// scenario's name if it gives none. A document that holds nothing but a name, bare or as `name`,
// and perhaps a version, is the built-in scenario of that name.
func Parse(fileName string, data []byte, apis provider.APIs) (*Scenario, error) {
	root, err := document.Parse(fileName, data)
	if err != nil {
		return nil, err
	}
	if root.Absent() {
		return nil, root.Errorf("the scenario is empty; it starts with \"version: 1\"")
	}
	if err := accounts.CheckVersion(root); err != nil {
		return nil, err
	}
	reference := builtinReference(root)
	if name, ok := reference.Scalar(); ok {
		found, err := Builtin(name, apis)
		if err != nil {
			return nil, reference.Errorf("the scenario %w; one of your own needs \"faults\", if only \"faults: []\"", err)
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

// builtinReference returns the name in a document that says nothing else, and otherwise the document.
func builtinReference(root document.Node) document.Node {
	members, _ := root.Members()
	if len(members) == 1 || len(members) == 2 && !root.At("version").Absent() {
		return root.At("name")
	}
	return root
}

func decode(root document.Node, apis provider.APIs) (*Scenario, error) {
	var given file
	err := root.Decode(&given)
	if err != nil {
		return nil, err
	}
	parsed := &Scenario{
		Name: strings.TrimSpace(given.Name), Description: strings.TrimSpace(given.Description),
		ReconcileAfter: given.ReconcileAfter, Seed: given.Seed, Ignore: given.Ignore, fixturesNode: given.Fixtures,
	}
	if parsed.Faults, err = parseRules(given.Faults, apis); err != nil {
		return nil, err
	}
	if parsed.ShopFaults, err = parseRules(given.ShopFaults, apis); err != nil {
		return nil, err
	}
	if given.RepeatCommand != "" {
		if parsed.RepeatCommand, err = text.Choose(given.RepeatCommand, []string{Together, After}); err != nil {
			return nil, root.At("repeatCommand").Errorf("%w", err)
		}
	}
	for i, id := range given.Ignore {
		if parsed.Ignore[i], err = text.Choose(id, finding.IDs()); err != nil {
			return nil, root.At("ignore").Item(i).Errorf("%w", err)
		}
	}
	if parsed.Expect.Payments = given.Expect.Payments; given.Expect.Payments != nil && *given.Expect.Payments < 0 {
		return nil, root.At("expect.payments").Errorf("cannot be negative")
	}
	if parsed.Expect.Totals, err = readTotals(given.Expect.Totals); err != nil {
		return nil, err
	}
	if parsed.Fixtures, err = accounts.Decode(given.Fixtures, apis); err != nil {
		return nil, err
	}
	return parsed, nil
}

func parseRules(nodes []document.Node, apis provider.APIs) (rules []*fault.Rule, err error) {
	rules = make([]*fault.Rule, len(nodes))
	for i, node := range nodes {
		if rules[i], err = fault.Parse(node, apis); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

var plainDecimal = regexp.MustCompile(`^\d{1,40}(\.\d{1,30})?$`)

func readTotals(node document.Node) (map[string]string, error) {
	members, err := node.Members()
	if len(members) == 0 {
		return nil, err
	}
	totals := map[string]string{}
	for _, total := range members {
		var amount document.Amount
		if err := total.Decode(&amount); err != nil {
			return nil, err
		}
		currency := strings.ToUpper(strings.TrimSpace(total.Name))
		switch {
		case currency == "" || amount == "":
			return nil, total.Errorf("must be a currency and an amount, such as \"BRL: 1500.50\", with a point and no thousands separator")
		case !plainDecimal.MatchString(string(amount)):
			return nil, total.Errorf("must be written out, with at most 40 digits before the point and 30 after")
		case totals[currency] != "":
			return nil, total.Errorf("is given twice")
		}
		totals[currency] = string(amount)
	}
	return totals, nil
}
