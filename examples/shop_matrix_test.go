package examples

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

func scenariosWithBugs() (names []string) {
	for _, b := range shopBugs {
		names = append(names, b.scenario)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (b shopBug) onlyWarns() bool {
	return slices.Contains([]string{"stale-order", "ignored-retry-after", "accepted-bad-webhook", "refused-good-webhook"}, b.finding)
}

// caughtIn says whether a run shows the bug's finding under its scenario, and exits as it should.
func (b shopBug) caughtIn(r report) bool {
	severity, exit := control.SeverityError, 1
	if b.onlyWarns() {
		severity, exit = control.SeverityWarning, 0
	}
	found := false
	for _, scenario := range r.Scenarios {
		// A patch that breaks the shop outright would be caught by anything.
		if scenario.Name == "happy-path" && b.scenario != "happy-path" && scenario.Result != string(control.Pass) {
			return false
		}
		found = found || scenario.Name == b.scenario && slices.ContainsFunc(scenario.Findings, func(f control.Finding) bool {
			return f.ID == b.finding && f.Severity == severity
		})
	}
	return found && r.exit == exit && !strings.Contains(r.output, "Traceback")
}

func (b shopBug) mustBeCaughtIn(t *testing.T, r report) {
	t.Helper()
	if !b.caughtIn(r) {
		t.Errorf("want %s under %s, got exit %d\n%s", b.finding, b.scenario, r.exit, r.output)
	}
}

// This needs no tools, and covers the patches that the sample leaves out.
func TestEveryShopPatchAppliesAndIsListed(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("README.md")
	testkit.Check(t, err)
	for _, b := range shopBugs {
		copyShop(t, b.patches...)
		if !slices.ContainsFunc(strings.Split(string(page), "\n"), func(row string) bool {
			return strings.HasPrefix(row, "| `"+b.name+"` |") && strings.Contains(row, "| `"+b.scenario+"` | `"+b.finding+"`")
		}) {
			t.Errorf("README.md has no row for %s, with %s and %s", b.name, b.scenario, b.finding)
		}
	}
	for _, shape := range shopShapes {
		copyShop(t, shape.patches...)
	}
}

func TestShopBugsUnderTheirScenarios(t *testing.T) {
	needShopTools(t)
	for _, b := range sample(shopBugs, 10, 0) {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			b.mustBeCaughtIn(t, runIn(t, copyShop(t, b.patches...), "--scenario", b.scenario))
		})
	}
}

func TestShopBugsInAPlainRun(t *testing.T) {
	onlyInWhole(t)
	for _, b := range shopBugs {
		if slices.Contains(byName, b.scenario) {
			continue
		}
		t.Run(b.name, func(t *testing.T) {
			r := runIn(t, copyShop(t, append(slices.Clone(b.patches), setting("parallel: 4\nfailFast: true"))...))
			for _, scenario := range r.Scenarios {
				// Many bugs show under several scenarios, and the first to fail ends the run.
				if scenario.Result == string(control.Fail) && scenario.Name != b.scenario && !b.caughtIn(r) {
					t.Logf("caught first by %s", scenario.Name)
					b.scenario, b.finding = scenario.Name, scenario.Findings[0].ID
					break
				}
			}
			b.mustBeCaughtIn(t, r)
		})
	}
}

func TestShopRacesAreCaughtNineteenTimesInTwenty(t *testing.T) {
	onlyInWhole(t)
	for _, b := range shopBugs {
		if !slices.Contains([]string{"webhook-burst", "webhook-during-read", "double-click", "crash-after-webhook"}, b.scenario) {
			continue
		}
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			dir, caught := copyShop(t, b.patches...), 0
			for range repeats {
				if r := runIn(t, dir, "--scenario", b.scenario); b.caughtIn(r) {
					caught++
				} else {
					t.Logf("missed:\n%s", r.output)
				}
			}
			t.Logf("%s caught it in %d runs of %d", b.scenario, caught, repeats)
			if caught < repeats-1 {
				t.Fail()
			}
		})
	}
}

func TestShopsOfOtherShapesGetNoError(t *testing.T) {
	needShopTools(t)
	shopSet := slices.DeleteFunc(scenariosWithBugs(), func(name string) bool { return slices.Contains(byName, name) })
	for i, shape := range shopShapes {
		t.Run(shape.name, func(t *testing.T) {
			flags := []string{"--parallel", "4"}
			if !*whole {
				flags = append(flags, scenarioFlags(append(sample(shopSet, 2, uint64(i)), shape.scenario)...)...)
			}
			r := runIn(t, copyShop(t, shape.patches...), flags...)
			t.Log(r.output)
			if r.exit != 0 {
				t.Errorf("got exit %d and %v, want exit 0", r.exit, r.findings())
			}
		})
	}
}
