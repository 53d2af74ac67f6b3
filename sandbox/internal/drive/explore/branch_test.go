package explore

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// correctClient pays on Bob, reads that payment, and pays on C2C, with three attempts at each.
func correctClient(t *testing.T, s *harness.Sandbox) (exit trial.Exit) {
	insist := func(call harness.Call) (reply harness.Reply) {
		for attempt := 0; attempt < 3 && exit.Code == 0; attempt++ {
			if reply = s.Send(t.Context(), call); reply.Err == nil && reply.Status < http.StatusMultipleChoices {
				return reply
			}
		}
		exit.Code = 1
		return reply
	}
	created := insist(harness.Bob("a", fixtures.New(1).BobTransaction().JSON()))
	insist(harness.BobGet("/api/v1/transactions/" + created.Field("data.id")))
	insist(harness.C2C("b", fixtures.New(2).C2CDeposit().JSON()))
	return exit
}

// Every branch to depth 2 must strike the request that it names, and pass a correct client.
func TestEachBranchHitsItsRequestAndIsSurvivable(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, func(config *server.Config) { config.MaxHang = time.Millisecond })
	var baseline *trial.Baseline
	play := func(b branch) (evidence runner.Evidence) {
		s.Check(s.Control.Reset(t.Context()))
		loaded, err := b.scenario()
		s.Check(err)
		begun, err := trial.Begin(t.Context(), s.Control, loaded, trial.Options{MayGiveUp: true, Strict: true, Ignore: []string{"ignored-retry-after"}})
		s.Check(err)
		exit := correctClient(t, s)
		s.Check(begun.Settle(t.Context()))
		judged, err := begun.Judge(t.Context(), baseline, exit)
		if s.Check(err); judged.Result != control.Pass {
			t.Errorf("%s: got %+v", b.name, judged)
		}
		if baseline == nil {
			baseline, err = begun.Baseline(t.Context(), judged.Verdict)
			s.Check(err)
		}
		evidence.Faults, err = s.Control.Faults(t.Context())
		s.Check(err)
		evidence.Operations, err = trial.Collect(begun.Operations(t.Context()))
		s.Check(err)
		evidence.Requests = s.Requests()
		return evidence
	}

	level := new(search{Options: Options{Shard: Shard{1, 1}}}).roots(trace(play(branch{})))
	for depth, want := range []int{11 + 6 + 10, 105 + 36 + 80} {
		if len(level) != want {
			t.Errorf("depth %d has %d branches, want %d", depth+1, len(level), want)
		}
		var next []branch
		for _, b := range level {
			evidence := play(b)
			steps := trace(evidence)
			i := slices.IndexFunc(steps, func(s step) bool { return slices.Contains(s.faults, evidence.Faults[depth].ID) })
			if i < 0 || !strings.HasSuffix(b.name, fmt.Sprintf(" at %s %s %d", steps[i].match.API, steps[i].match.Kind, steps[i].number)) {
				t.Fatalf("%s struck step %d of %+v", b.name, i, steps)
			}
			next = append(next, b.children(evidence)...)
		}
		level = next
	}
}

func TestProvoked(t *testing.T) {
	// A letter is a kind of request, and a capital a retry.
	steps := func(letters string) (steps []step) {
		for _, letter := range strings.Split(letters, "") {
			kind := strings.ToLower(letter)
			steps = append(steps, step{signature: signature{control.Match{Kind: kind}, kind != letter}})
		}
		return steps
	}
	for _, test := range []struct {
		name, without, with string
		want                []int
	}{
		{"a retry at once", "cr", "Ccr", []int{0}},
		{"a retry from a queue", "cc", "ccC", []int{2}},
		{"a look before the retry", "r", "rCr", []int{0, 1}},
		{"a client that stops", "cc", "", nil},
	} {
		if got := provoked(steps(test.without), steps(test.with)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestASavedFailureNeverExcusesItself(t *testing.T) {
	rule := control.Rule{At: control.AfterCommit, Do: control.Close}
	twoFaults, err := branch{rules: []control.Rule{rule, rule}}.scenario()
	if err != nil {
		t.Fatal(err)
	}
	for id, mayGiveUp := range map[string]bool{"duplicate-payment": true, "orphaned-payment": false, "expectation": false} {
		failure := runner.Outcome{Scenario: twoFaults}
		failure.Policy.ExitCode = 1
		failure.Findings = []control.Finding{{ID: id}}
		if ignore := regressionTest(failure).Ignore; len(ignore) > 0 != mayGiveUp {
			t.Errorf("after %s, it ignores %v", id, ignore)
		}
	}
}

func TestShardsShareOutEveryBranchOnce(t *testing.T) {
	var dealt []string
	for index := 1; index <= 3; index++ {
		for _, b := range (Shard{index, 3}).take([]branch{{name: "a"}, {name: "b"}, {name: "c"}, {name: "d"}}) {
			dealt = append(dealt, b.name)
		}
	}
	if got := strings.Join(dealt, ""); got != "adbc" {
		t.Errorf("got %s", got)
	}
}

func TestBudget(t *testing.T) {
	// Each has tried 8 branches in two minutes, and wants 5 more. A refused budget gives -1.
	for given, want := range map[string]int{"10": 2, " 100 ": 5, "8": 0, "2m": 0, "3 m": 5, "0": -1, "0s": -1, "-4": -1, "lots": -1} {
		var budget Budget
		got := -1
		if budget.UnmarshalText([]byte(given)) == nil {
			got = budget.allows(5, 8, 2*time.Minute)
		}
		if got != want {
			t.Errorf("%q allows %d, want %d", given, got, want)
		}
	}
}
