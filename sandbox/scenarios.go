package sandbox

import (
	"errors"
	"slices"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// RunScenarios is `paysandbox run` for a function. It calls client under each standard scenario, each
// time in a subtest with a new namespace, and asserts the verdict.
//
// The first subtest, happy-path, has no faults: there client must make a payment and return nil. The
// others must end with as many payments, and are skipped if their faults match nothing client does.
// Under faults, client should return its error and not fail the test, since giving up can be right.
//
// The subtests run one by one, so client may call t.Setenv and must not call t.Parallel.
func (s *Sandbox) RunScenarios(t *testing.T, client func(t *testing.T, sb *Sandbox) error, options ...RunOption) {
	t.Helper()
	r := &run{sandbox: s, client: client}
	for _, option := range options {
		must(t, option.apply(&r.plan))
	}
	if r.scenarios == nil {
		must(t, Scenarios(scenario.Standard()...).apply(&r.plan))
	}
	faulty := slices.DeleteFunc(r.scenarios, func(s *scenario.Scenario) bool { return s.Standard && s.Name == scenario.HappyPath })

	r.subtest(t, scenario.HappyPath, r.happyPath)
	for _, next := range faulty {
		if r.triedHappyPath && r.baseline == nil {
			return
		}
		r.subtest(t, next.Name, func(t *testing.T) {
			t.Helper()
			r.underFaults(t, next)
		})
	}
	runs := func(s *scenario.Scenario) bool { return r.baseline.Skips(s) == "" }
	if r.baseline != nil && len(faulty) > 0 && !slices.ContainsFunc(faulty, runs) {
		t.Errorf("paysandbox: %s: every scenario was skipped", control.Inconclusive)
	}
}

type run struct {
	plan
	sandbox *Sandbox
	client  func(*testing.T, *Sandbox) error

	triedHappyPath bool
	baseline       *trial.Baseline
}

// subtest refuses a body that has gone parallel: the scenarios after it would find no baseline.
func (r *run) subtest(t *testing.T, name string, body func(*testing.T)) {
	t.Helper()
	running := false
	t.Run(name, func(t *testing.T) {
		t.Helper()
		running = true
		defer func() { running = false }()
		body(t)
	})
	if running {
		t.Fatal("paysandbox: the function given to RunScenarios must not call t.Parallel")
	}
}

func (r *run) happyPath(t *testing.T) {
	t.Helper()
	r.triedHappyPath = true
	noFaults, err := scenario.Builtin(scenario.HappyPath, apis.All())
	must(t, err)
	sb, begun, clientErr := r.play(t, noFaults)
	if clientErr != nil {
		t.Fatalf("paysandbox: the client fails even without faults: %v", clientErr)
	}
	r.settle(t, sb, begun)
	ctx, cancel := callContext()
	defer cancel()
	judged, err := begun.Judge(ctx, nil, trial.Exit{})
	must(t, err)
	if r.baseline, err = begun.Baseline(ctx, judged.Verdict); err != nil {
		t.Fatalf("paysandbox: without faults, the client %v", err)
	}
	sb.report(ctx, t, judged.Verdict)
}

func (r *run) underFaults(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	if !r.triedHappyPath {
		r.happyPath(t) // `go test -run` left its own subtest out
	}
	if why := r.baseline.Skips(s); why != "" {
		t.Skip(why)
	}
	sb, begun, clientErr := r.play(t, s)
	var exit trial.Exit
	if clientErr != nil {
		t.Logf("the client returned: %v", clientErr)
		exit.Code = 1
	}
	r.settle(t, sb, begun)
	ctx, cancel := callContext()
	defer cancel()
	judged, err := begun.Judge(ctx, r.baseline, exit)
	must(t, err)
	sb.report(ctx, t, judged.Verdict)
}

// settle lets what is under way finish, and then reads the books.
func (r *run) settle(t *testing.T, sb *Sandbox, begun *trial.Trial) {
	t.Helper()
	ctx, cancel := callContext()
	defer cancel()
	must(t, begun.Settle(ctx))
	if records := r.readBooks(t, sb); records != nil {
		begun.SetBooks(records)
	}
}

// play loads a scenario into a new namespace and calls the client. The error is the client's.
func (r *run) play(t *testing.T, s *scenario.Scenario) (*Sandbox, *trial.Trial, error) {
	t.Helper()
	sb := r.sandbox.Namespace(t)
	ctx, cancel := callContext()
	defer cancel()
	begun, err := trial.Begin(ctx, sb.Control, s, r.Options)
	must(t, err)
	return sb, begun, r.client(t, sb)
}

// RunOption adjusts [Sandbox.RunScenarios]. Every [VerdictOption] is one.
type RunOption interface{ apply(*plan) error }

type plan struct {
	trial.Options
	scenarios []*scenario.Scenario
	books     func(*Sandbox) ([]byte, error)
}

type runOption func(*plan) error

func (o runOption) apply(p *plan) error { return o(p) }

// Scenarios runs built-in scenarios or scenario files in place of the standard set.
func Scenarios(namesOrFiles ...string) RunOption {
	return runOption(func(p *plan) error {
		if len(namesOrFiles) == 0 {
			return errors.New("the Scenarios option needs at least one name or file")
		}
		for _, name := range namesOrFiles {
			loaded, err := scenario.Load(name, apis.All())
			if err != nil {
				return err
			}
			p.scenarios = append(p.scenarios, loaded)
		}
		return nil
	})
}

// NoBaseline leaves the count of payments uncompared with the happy path's, for a client whose count varies.
func NoBaseline() RunOption {
	return runOption(func(p *plan) error {
		p.NoBaseline = true
		return nil
	})
}
