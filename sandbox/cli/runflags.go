package cli

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/project"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// runFlags are those that `run` and `explore` share. None has a variable: the program under test
// may itself be started with PAYSANDBOX_URL set.
type runFlags struct {
	Command []string `arg:"" optional:"" name:"cmd" help:"The program under test and its arguments, after --."`
	Config  string   `placeholder:"FILE" help:"Read flags and CMD from this file. Without CMD, paysandbox.yaml is read."`

	Env         []runner.Template `placeholder:"NAME=TEMPLATE" sep:"none" pairs:"" help:"Give CMD a variable made of the sandbox's. May be repeated."`
	Parallel    limit             `default:"1" help:"Run this many scenarios at once."`
	Timeout     control.Duration  `default:"5m" help:"Stop CMD after this long in one scenario."`
	Settle      control.Duration  `placeholder:"DURATION" help:"Wait this long after CMD ends, for work in the background."`
	FastForward bool              `help:"Skip the sandbox clock to the next settlement or webhook retry whenever no request is running."`
	FailFast    bool              `help:"Stop at the first failed scenario."`

	shopFlags

	Strict     bool     `group:"Judging" help:"Fail on warnings too."`
	Ignore     []string `group:"Judging" placeholder:"ID" help:"Mute a finding. May be repeated."`
	NoBaseline bool     `group:"Judging" help:"Do not compare the count of payments with the run without faults."`
	Verify     string   `group:"Judging" placeholder:"CMD" help:"Run this shell line after each scenario, with the ledger on its standard input. It must exit 0."`

	JSON  string `group:"Reports" placeholder:"FILE" path:"" help:"Write a JSON report."`
	JUnit string `group:"Reports" name:"junit" placeholder:"FILE" path:"" help:"Write a JUnit XML report."`
	HTML  string `group:"Reports" placeholder:"FILE" path:"" help:"Write a report for a browser, with every request."`

	URL        string `group:"A running sandbox" placeholder:"URL" help:"Use the sandbox that your app already runs against."`
	Namespace  string `group:"A running sandbox" placeholder:"NAME" help:"Its namespace, if not the default one."`
	AdminToken string `group:"A running sandbox" placeholder:"TOKEN" help:"Its admin token, if it has one."`

	sandboxFlags

	// file is the config file, or zero.
	file project.File
}

func (f *runFlags) runnerConfig(ctx context.Context, parsed *kong.Context) (config runner.Config, err error) {
	config = runner.Config{
		Command: f.Command, CommandLine: shellLine(f.Command), Dir: f.file.Dir, Environment: os.Environ(), Templates: f.Env, Verify: f.Verify,
		Apps: f.App, Ready: f.Ready, Books: f.Books, Reconcile: f.Reconcile, Patience: time.Duration(f.Patience), FailFast: f.FailFast,
		Parallel: int(f.Parallel), Timeout: time.Duration(f.Timeout), KeepEvidence: f.HTML != "",
		Trial: trial.Options{Strict: f.Strict, NoBaseline: f.NoBaseline, Settle: time.Duration(f.Settle), FastForward: f.FastForward},
	}
	switch {
	case len(f.Command) > 0:
	case f.file.Line != "":
		config.Command, config.CommandLine, config.CommandDir = process.Shell(f.file.Line), f.file.Line, f.file.Dir
	default:
		config.Command, config.CommandLine, config.CommandDir = f.file.Words, shellLine(f.file.Words), f.file.Dir
	}
	switch {
	case f.Timeout == 0:
		return config, refuse("timeout", "must be above zero")
	case f.URL == "" && f.Namespace != "":
		return config, refuse("namespace", "is for a running sandbox: add --url")
	case f.URL == "" && f.AdminToken != "":
		return config, refuse("admin-token", "is for a running sandbox: add --url")
	}
	if err := f.checkShop(); err != nil {
		return config, err
	}
	for _, given := range f.Ignore {
		id, err := text.Choose(given, finding.IDs())
		if err != nil {
			return config, blame("ignore", err)
		}
		config.Trial.Ignore = append(config.Trial.Ignore, id)
	}
	plain := f.sandboxFlags
	plain.WebhookURL = "" // checkShop has seen it, and the runner fills in its variables
	if config.Sandbox, err = plain.config(); err == nil && f.URL != "" {
		config.Remote, err = f.remote(ctx, parsed)
	}
	config.Sandbox.WebhookURL = f.WebhookURL
	return config, err
}

// remote checks the flags against a running sandbox, and that it answers.
func (f *runFlags) remote(ctx context.Context, parsed *kong.Context) (*runner.Remote, error) {
	flags := remoteFlags{URL: f.URL, Namespace: f.Namespace, AdminToken: f.AdminToken}
	if err := flags.Validate(); err != nil {
		return nil, err
	}
	if f.Parallel > 1 {
		return nil, refuse("parallel", "cannot go with --url, whose scenarios take turns in a single namespace")
	}
	for _, served := range parsed.Model.DefaultCmd.Flags {
		_, inFile := f.file.Settings[served.Name]
		typed := slices.ContainsFunc(givenFlags(parsed), func(flag *kong.Flag) bool { return flag.Name == served.Name && !flag.Target.IsZero() })
		// The seed still drives the scenarios' probabilities.
		if (typed || inFile) && !slices.Contains([]string{"seed", "scenario", "admin-token"}, served.Name) {
			return nil, refuse(served.Name, "cannot go with --url; give it to that sandbox's `paysandbox serve`")
		}
	}
	err := flags.with(ctx, func(ctx context.Context, client *control.Client) error {
		_, err := client.Namespace(ctx, cmp.Or(f.Namespace, namespace.Default))
		return err
	})
	patient := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: controlTimeout}
	client := control.NewClient(f.URL, control.WithAdminToken(f.AdminToken), control.WithHTTPClient(patient)).In(f.Namespace)
	return &runner.Remote{Client: client, Namespace: f.Namespace, AdminToken: f.AdminToken}, err
}

// givenFlags returns each flag that is on the command line, once.
func givenFlags(parsed *kong.Context) []*kong.Flag {
	var flags []*kong.Flag
	for _, step := range parsed.Path {
		if step.Flag != nil && !slices.Contains(flags, step.Flag) {
			flags = append(flags, step.Flag)
		}
	}
	return flags
}
