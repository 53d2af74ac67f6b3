// Package runner runs a program under scenarios, each with a sandbox of its own, and has each run judged.
package runner

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// DefaultPatience is Config.Patience if that is zero.
const DefaultPatience = 5 * time.Second

// Config says what to run, and how.
type Config struct {
	Command []string
	// CommandLine is Command as people wrote it.
	CommandLine string
	// Dir is where the lines for the shell start from, and CommandDir where Command does. Empty means here.
	Dir, CommandDir string
	// Environment is what the program inherits, and Templates what is made of the sandbox's variables.
	Environment []string
	Templates   []Template
	// Verify is a line for the shell that checks the ledger, or "".
	Verify string

	// Apps, Books and Reconcile are lines for the shell, which make the run a shop run. Ready is a URL.
	Apps                    []string
	Ready, Books, Reconcile string
	// Patience is how long nothing may change in a shop while something is unresolved.
	Patience time.Duration
	// FailFast ends the run at its first failed scenario.
	FailFast bool

	// Sandbox sets up each scenario's sandbox. With Remote, only its Seed counts.
	Sandbox namespace.Config
	Remote  *Remote

	Parallel int
	Timeout  time.Duration
	Trial    trial.Options
	// KeepEvidence fills in Outcome.Evidence.
	KeepEvidence bool
	// Begun, if set, is told of each scenario that starts, and what it returns of that scenario's end.
	Begun func(name string) (ended func())
	// Hanging, if set, is told of a scenario in which the program has long been waiting on a hung request.
	Hanging func(name string)
}

// IsShop reports whether the run judges a whole shop, in rounds.
func (c Config) IsShop() bool { return len(c.Apps) > 0 || c.Books != "" || c.Reconcile != "" }

// Remote is a running sandbox, which takes the scenarios one by one.
type Remote struct {
	Client                *control.Client
	Namespace, AdminToken string
}

// Runner runs one program.
type Runner struct {
	config   Config
	baseline *trial.Baseline
	// booksAtStart is true if the happy path could read the books before CMD began.
	booksAtStart bool
}

// New runs the program without faults, and returns a runner that compares other runs with that one.
// If that run gives no baseline, the error is a *WiringError.
func New(ctx context.Context, config Config) (*Runner, Outcome, error) {
	happyPath, err := scenario.Builtin(scenario.HappyPath, apis.All())
	if err != nil {
		return nil, Outcome{}, err
	}
	config.Patience = cmp.Or(config.Patience, DefaultPatience)
	r := &Runner{config: config}
	outcome, err := r.try(ctx, happyPath)
	r.baseline = outcome.Baseline
	return r, outcome, err
}

// Each runs scenarios, Config.Parallel at a time, and yields their outcomes in the order given.
// It ends after an error. Once the loop over it has ended, nothing runs.
func (r *Runner) Each(ctx context.Context, scenarios []*scenario.Scenario) iter.Seq2[Outcome, error] {
	type result struct {
		outcome Outcome
		err     error
	}
	return func(yield func(Outcome, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		results := make([]chan result, len(scenarios))
		vacant := make(chan struct{}, len(scenarios))
		started := 0
		startNext := func() {
			if started == len(scenarios) {
				return
			}
			next, done := scenarios[started], make(chan result, 1)
			results[started] = done
			started++
			running.Go(func() {
				outcome, err := r.try(ctx, next)
				done <- result{outcome, err}
				vacant <- struct{}{}
			})
		}
		for range min(max(1, r.config.Parallel), len(scenarios)) {
			startNext()
		}
		// A result is sent before its vacancy and taken first, so none is started after the loop's body says stop.
		for i := 0; i < len(scenarios); {
			<-vacant
			for ; i < started && len(results[i]) > 0; i++ {
				if got := <-results[i]; !yield(got.outcome, got.err) || got.err != nil {
					return
				}
			}
			startNext()
		}
	}
}

// Run runs the program without faults and then under each scenario, and shows each outcome as it
// comes. Beside an error, the summary holds what was done until then.
func Run(ctx context.Context, config Config, scenarios []*scenario.Scenario, show func(Outcome)) (Summary, error) {
	r, happyPath, err := New(ctx, config)
	if err != nil {
		return Summary{Result: control.Inconclusive}, err
	}
	runs := func(s *scenario.Scenario) bool { return r.skips(s) == "" }
	if happyPath.Result == control.Inconclusive && trial.Total(happyPath.Usage).Payments == 0 && slices.ContainsFunc(scenarios, runs) {
		// The scenarios decide, and a report of a pass must hold nothing inconclusive.
		happyPath.Result, happyPath.Reasons = trial.Skipped, []string{"checkout sessions alone give it nothing to judge"}
	}
	show(happyPath)
	summary := Summary{Outcomes: []Outcome{happyPath}}
	stops := func() bool {
		return config.FailFast && summary.Outcomes[len(summary.Outcomes)-1].Result == control.Fail
	}
	if !stops() {
		for outcome, failure := range r.Each(ctx, scenarios) {
			if err = failure; err != nil {
				break
			}
			show(outcome)
			if summary.Outcomes = append(summary.Outcomes, outcome); stops() {
				break
			}
		}
	}
	if left := len(scenarios) + 1 - len(summary.Outcomes); left > 0 && stops() {
		summary.NotCovered = []string{text.Count(left, "scenario") + " after the first failure, because of --fail-fast"}
	}
	summary.Conclude(err)
	return summary, err
}

// ErrInterrupted is the error of a run whose context ended.
var ErrInterrupted = errors.New("interrupted")
