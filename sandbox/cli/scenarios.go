package cli

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

type scenariosCommand struct {
	jsonFlag
	List scenariosList `cmd:"" default:"1" help:"List the built-in scenarios. This is the default."`
	Show scenariosShow `cmd:"" help:"Check a scenario, and print it as it was understood."`
}

func (*scenariosCommand) Help() string {
	return `Examples:

	paysandbox scenarios
	paysandbox scenarios show timeout-after-commit > mine.yaml
	paysandbox scenarios show mine.yaml`
}

type scenariosList struct{}

func (scenariosList) Run(c *scenariosCommand, out *output) error {
	views, err := scenario.Views(apis.All())
	if err != nil {
		return err
	}
	return c.print(out, control.List[control.Scenario]{Items: views, Total: len(views)}, func() {
		rows := [][]string{{"NAME", "RUNS", "WHAT HAPPENS"}}
		for _, view := range views {
			runs := "by name"
			if view.Standard { // the shop set holds the standard one
				runs = "standard, shop"
			} else if view.Shop {
				runs = "shop"
			}
			rows = append(rows, []string{view.Name, runs, view.Description})
		}
		out.table(rows)
	})
}

type scenariosShow struct {
	Scenario string `arg:"" name:"name|file" help:"A built-in scenario or a file."`
}

func (s *scenariosShow) Run(c *scenariosCommand, out *output) error {
	loaded, err := scenario.Load(s.Scenario, apis.All())
	if err != nil {
		return err
	}
	understood, err := loaded.JSON()
	if err != nil {
		return err
	}
	asYAML, err := document.YAML(understood)
	if err != nil {
		return err
	}
	return c.print(out, jsontext.Value(understood), func() { _, _ = out.Write(asYAML) })
}
