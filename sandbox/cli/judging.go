package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/fatih/color"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/report"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// judging is what `run` and `explore` do around their own work: check all input before the program
// first runs, and write the reports after.
type judging struct {
	config    runner.Config
	scenarios []*scenario.Scenario
	// sources holds what to pass to --scenario for each scenario that `run` can repeat.
	sources map[*scenario.Scenario]string
	console *report.Console
	run     report.Run
	reports []reportFile
}

type reportFile struct {
	flag, path string
	write      func(io.Writer, report.Run) error
	file       *os.File
}

// open takes the sources of the scenarios, and what returns the built-in ones that go before them.
func (f *runFlags) open(ctx context.Context, parsed *kong.Context, out *output, sources []string, builtins func(runner.Config) []string) (_ *judging, err error) {
	defer func() { err = f.locate(err) }()
	j := &judging{sources: map[*scenario.Scenario]string{}}
	if j.config, err = f.runnerConfig(ctx, parsed); err != nil {
		return nil, err
	}
	if err := j.add(scenario.Set(builtins(j.config), apis.All())); err != nil {
		return nil, err
	}
	dir := ""
	if _, inFile := f.file.Settings["scenario"]; inFile {
		dir = f.file.Dir
	}
	for _, source := range sources {
		if err := j.add(scenario.Select(source, dir, apis.All())); err != nil {
			return nil, &flagError{flag: "scenario", cause: err}
		}
	}
	for _, wanted := range []reportFile{
		{flag: "json", path: f.JSON, write: report.JSON},
		{flag: "junit", path: f.JUnit, write: report.JUnit},
		{flag: "html", path: f.HTML, write: report.HTML},
	} {
		if err := j.create(wanted); err != nil {
			return nil, err
		}
	}

	j.console = report.NewConsole(out, terminalWidth(), !color.NoColor)
	j.config.Begun, j.config.Hanging = j.console.Begun, j.console.Hanging
	j.run.Command = j.config.CommandLine
	j.run.Unseen = report.Unseen(j.config)
	j.run.Reproduce = func(o runner.Outcome) string { return j.reproduce(parsed, f, o) }
	return j, nil
}

func (j *judging) add(choices []scenario.Choice, err error) error {
	restarts := func(rule *fault.Rule) bool { return rule.Then.RestartClient }
	for _, c := range choices {
		// The runner skips such a scenario in a set.
		if c.Named && j.config.Remote != nil && (slices.ContainsFunc(c.Faults, restarts) || j.config.IsShop() && slices.ContainsFunc(c.ShopFaults, restarts)) {
			return fmt.Errorf("the scenario %s uses restartClient, which cannot go with --url: the app is not ours to restart", c.Name)
		}
		repeated := func(other *scenario.Scenario) bool { return j.sources[other] == c.Source }
		// The built-in happy path always runs, and first.
		if isHappyPath := c.Standard && c.Name == scenario.HappyPath; !isHappyPath && !slices.ContainsFunc(j.scenarios, repeated) {
			j.scenarios, j.sources[c.Scenario] = append(j.scenarios, c.Scenario), c.Source
		}
	}
	return err
}

// create opens a report's file now, so that a bad path costs no run and no old report outlives this one.
func (j *judging) create(wanted reportFile) (err error) {
	if wanted.path == "" {
		return nil
	}
	if wanted.file, err = os.Create(wanted.path); err != nil {
		return blame(wanted.flag, err)
	}
	j.reports = append(j.reports, wanted)
	return nil
}

// close tells how the run went, writes the reports, and returns what gives the command its exit code.
func (j *judging) close(notes ...string) error {
	if len(j.run.Outcomes) > 0 {
		j.console.Details(j.run)
		j.console.Summary(j.run, notes...)
	}
	var unwritten error
	for _, r := range j.reports {
		if err := errors.Join(r.write(r.file, j.run), r.file.Close()); err != nil {
			unwritten = errors.Join(unwritten, blame(r.flag, err))
		}
	}
	switch err := j.run.Err; {
	case unwritten != nil || err != nil && !errors.Is(err, runner.ErrInterrupted):
		return errors.Join(err, unwritten)
	case j.run.Result == control.Fail:
		return &exitError{exitFail, err}
	case j.run.Result == control.Inconclusive:
		return &exitError{exitInconclusive, err}
	default:
		return nil
	}
}
