package cli

import (
	"context"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/report"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
)

type runCommand struct {
	Scenario []string `placeholder:"NAME|FILE" sep:"none" help:"Run this scenario, and not the standard set. May be repeated."`
	runFlags
}

func (*runCommand) Help() string {
	return `CMD runs once without faults, and then once for each scenario. It finds its sandbox in BOB_BASE_URL,
BOB_API_KEY, C2C_BASE_URL and C2C_API_KEY, and must make at least one payment.

Examples:

	paysandbox run -- npm test
	paysandbox run --scenario crash-after-commit --junit report.xml -- python3 pay.py
	paysandbox run --env 'API=${BOB_BASE_URL}/api/v1' -- ./checkout`
}

func (c *runCommand) Run(ctx context.Context, parsed *kong.Context, out *output) error {
	names := slices.Clone(c.Scenario)
	if len(names) == 0 {
		names = scenario.Standard()
	}
	j, err := c.open(ctx, parsed, out, names)
	if err != nil {
		return err
	}
	for _, s := range j.scenarios {
		j.console.Fit(s.Name)
	}
	j.console.Line("Running %s", j.run.Command)
	j.run.Summary, j.run.Err = runner.Run(ctx, j.config, j.scenarios, j.console.Outcome)
	return j.close(report.Untouched(j.run)...)
}
