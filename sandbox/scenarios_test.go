package sandbox_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/shop"
)

// A failing subtest cannot be kept from its parent, so each of these runs in a process of its own.
var runs = map[string]struct {
	client  func(*testing.T, *sandbox.Sandbox) error
	options []sandbox.RunOption
	only    string
	passes  bool
	// says holds what the output must have or, after a "!", must not.
	says []string
}{
	"right": {client: shop.Shop{}.Checkout, passes: true, says: []string{
		"PASS: TestRunScenarios/happy-path", "PASS: TestRunScenarios/retries-exhausted", "SKIP: TestRunScenarios/read-fails", "the client returned: gave up",
	}},
	"new keys": {client: shop.Shop{NewKeys: true}.Checkout, says: []string{
		"PASS: TestRunScenarios/happy-path", "FAIL: TestRunScenarios/timeout-after-commit", "duplicate-payment", "Fix:", "scenarios_test.go:",
	}},
	"one subtest alone": {client: shop.Shop{NewKeys: true}.Checkout, only: "/reset-after-commit", says: []string{
		"FAIL: TestRunScenarios/reset-after-commit", "duplicate-payment", "!happy-path",
	}},
	"chosen scenarios": {client: shop.Shop{}.Checkout, options: []sandbox.RunOption{sandbox.Scenarios("double-failure")}, passes: true, says: []string{
		"PASS: TestRunScenarios/happy-path", "PASS: TestRunScenarios/double-failure", "!timeout-after-commit",
	}},
	"strict":              {client: shop.Shop{}.Checkout, options: []sandbox.RunOption{sandbox.Strict()}, says: []string{"FAIL: TestRunScenarios/rate-limited"}},
	"ignored":             {client: shop.Shop{}.Checkout, options: []sandbox.RunOption{sandbox.Strict(), sandbox.Ignore("ignored-retry-after")}, only: "/rate-limited", passes: true},
	"a count that varies": {client: twiceWithoutFaults, options: []sandbox.RunOption{sandbox.Scenarios("double-failure")}, says: []string{"missing-payment"}},
	"no baseline":         {client: twiceWithoutFaults, options: []sandbox.RunOption{sandbox.Scenarios("double-failure"), sandbox.NoBaseline()}, passes: true},
	"wrong books": {client: shop.Shop{}.Checkout, options: []sandbox.RunOption{sandbox.Scenarios("double-failure"), fixedBooks("order,status\n1041,paid")}, says: []string{
		"FAIL: TestRunScenarios/happy-path", "booked-not-paid",
	}},
	"all skipped":          {client: shop.Shop{}.Checkout, options: []sandbox.RunOption{sandbox.Scenarios("read-fails")}, says: []string{"every scenario was skipped"}},
	"an unknown scenario":  {options: []sandbox.RunOption{sandbox.Scenarios("outtage")}, says: []string{`did you mean "outage"`}},
	"an empty list":        {options: []sandbox.RunOption{sandbox.Scenarios()}, says: []string{"at least one"}},
	"no calls":             {client: func(*testing.T, *sandbox.Sandbox) error { return nil }, says: []string{"never called the sandbox", "!timeout-after-commit"}},
	"fails without faults": {client: func(*testing.T, *sandbox.Sandbox) error { return errors.New("no database") }, says: []string{"even without faults: no database"}},
	"parallel": {client: func(t *testing.T, sb *sandbox.Sandbox) error {
		t.Parallel()
		return shop.Shop{}.Checkout(t, sb)
	}, says: []string{"must not call t.Parallel"}},
}

func twiceWithoutFaults(t *testing.T, sb *sandbox.Sandbox) error {
	if strings.HasSuffix(t.Name(), "happy-path") {
		testkit.Check(t, shop.Shop{}.Checkout(t, sb))
	}
	return shop.Shop{}.Checkout(t, sb)
}

func TestRunScenarios(t *testing.T) {
	if name, isChild := os.LookupEnv("RUN_SCENARIOS_CASE"); isChild {
		sandbox.Start(t).RunScenarios(t, runs[name].client, runs[name].options...)
		return
	}
	t.Parallel()
	for name, run := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^TestRunScenarios$"+run.only)
			child.Env = testkit.Environ("RUN_SCENARIOS_CASE=" + name)
			output, err := child.CombinedOutput()
			if (err == nil) != run.passes {
				t.Errorf("it ended with the error %v", err)
			}
			for _, said := range run.says {
				if text, absent := strings.CutPrefix(said, "!"); strings.Contains(string(output), text) == absent {
					t.Errorf("want %q", said)
				}
			}
			if t.Failed() {
				t.Logf("the output:\n%s", output)
			}
		})
	}
}
