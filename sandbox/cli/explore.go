package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/explore"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

type exploreCommand struct {
	Depth    limit          `default:"2" help:"The most faults in one sequence."`
	Budget   explore.Budget `default:"1000" placeholder:"N|TIME" help:"Stop after this many sequences (1000 by default), or after a time such as 5m."`
	Shard    explore.Shard  `default:"1/1" placeholder:"I/N" help:"Do one of N parts of the search."`
	Out      string         `default:"explore-failure.yaml" path:"" help:"Write a failure to this file, as a scenario."`
	Scenario []string       `placeholder:"NAME|FILE|DIR/" sep:"none" help:"Run this scenario, folder or set too, after the search. May be repeated."`
	runFlags
}

func (*exploreCommand) Help() string {
	return `Puts every survivable fault on every one of CMD's requests, and then on the retries and look-ups that
follow. It stops at the first failure, which is a shortest one.

Examples:

	paysandbox explore --parallel 4 -- npm test
	paysandbox explore --depth 3 --budget 10m --shard 2/4 -- python3 pay.py
	paysandbox explore --config shop/paysandbox.yaml --depth 1`
}

func (c *exploreCommand) Run(ctx context.Context, parsed *kong.Context, out *output) error {
	if err := c.readConfig(parsed); err != nil {
		return err
	}
	if folder, err := os.Stat(filepath.Dir(c.Out)); err != nil || !folder.IsDir() {
		return c.locate(blame("out", fmt.Errorf("there is no folder %s", filepath.Dir(c.Out))))
	}
	j, err := c.open(ctx, parsed, out, c.Scenario, func(runner.Config) []string { return []string{"retries-exhausted"} })
	if err != nil {
		return err
	}
	j.console.Line("Exploring %s", j.run.Command)
	found, err := explore.Search(ctx, j.config, explore.Options{
		Depth: int(c.Depth), Budget: c.Budget, Shard: c.Shard, Scenarios: j.scenarios, Show: j.console.Outcome,
		Deepen: func(depth int, names []string) {
			j.console.Fit(names...)
			j.console.Line("Depth %d: %s", depth, text.Count(len(names), "sequence"))
		},
	})
	j.run.Summary, j.run.Err = found.Summary, err
	var notes []string
	if found.Result == control.Fail {
		if err := save(c.Out, found.Failure); err != nil {
			j.run.Err = errors.Join(j.run.Err, fmt.Errorf("--out: %w", err))
		} else {
			j.sources[found.Outcomes[len(found.Outcomes)-1].Scenario] = c.Out
			notes = append(notes, "The failure is saved as a scenario in "+c.Out+".")
		}
	}
	return j.close(notes...)
}

func save(path string, failure *scenario.Scenario) error {
	asJSON, err := failure.JSON()
	if err != nil {
		return err
	}
	asYAML, err := document.YAML(asJSON)
	if err != nil {
		return err
	}
	return os.WriteFile(path, asYAML, 0o666)
}
