package examples

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

var (
	whole      = flag.Bool("whole", false, "run the whole matrix of shops, which takes about an hour, and not a sample")
	sampleSeed = flag.Uint64("sample", 1, "the seed that picks the sample of the matrix")
)

// repeats is how often the whole matrix tries what could depend on timing.
const repeats = 20

// byName holds the scenarios for shops that a plain run leaves out.
var byName = []string{"paid-after-expiry", "late-reconcile"}

// patch replaces a passage that one of the shop's files holds once.
type patch struct{ file, old, new string }

func before(file, passage, text string) patch { return patch{file, passage, text + passage} }

func setting(line string) patch { return before("paysandbox.yaml", "command:", line+"\n") }

// copyShop returns a folder with a patched copy of the shop.
func copyShop(t testing.TB, patches ...patch) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("flask-shop")))
	for _, p := range patches {
		path := filepath.Join(dir, p.file)
		source, err := os.ReadFile(path)
		if err != nil || strings.Count(string(source), p.old) != 1 {
			t.Fatalf("%s must hold %q once (%v)", p.file, p.old, err)
		}
		testkit.Check(t, os.WriteFile(path, []byte(strings.Replace(string(source), p.old, p.new, 1)), 0o600))
	}
	return dir
}

func needShopTools(t testing.TB) {
	t.Helper()
	for _, tool := range []string{"sh", "curl", "python3", "sqlite3"} {
		need.Tool(t, tool)
	}
	// Flask has to be in gunicorn's Python, which may not be the one on the PATH.
	if _, exit := execute(t, ".", nil, need.Tool(t, "gunicorn"), "--check-config", "flask:Flask"); exit != 0 {
		need.Skip(t, "this test needs Flask for gunicorn")
	}
}

// onlyInWhole keeps a test out of the sample.
func onlyInWhole(t *testing.T) {
	t.Helper()
	if !*whole {
		t.Skip("pass -whole to run this")
	}
	needShopTools(t)
}

// sample picks n items, or all of them for the whole matrix.
func sample[T any](items []T, n int, stream uint64) []T {
	if *whole {
		return items
	}
	items = slices.Clone(items)
	rand.New(rand.NewPCG(*sampleSeed, stream)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:n]
}

func scenarioFlags(names ...string) (flags []string) {
	for _, name := range names {
		flags = append(flags, "--scenario", name)
	}
	return flags
}

// passShop runs the shop as it is on the shop set. Every scenario must run, and none may have a finding.
func passShop(t testing.TB, flags ...string) report {
	t.Helper()
	r := runIn(t, "flask-shop", append([]string{"--strict", "--parallel", "4"}, flags...)...)
	r.expect(t, 0)
	for _, scenario := range r.Scenarios {
		if scenario.Result != string(control.Pass) {
			t.Errorf("%s: got %s, want a pass", scenario.Name, scenario.Result)
		}
	}
	return r
}

func TestShopPassesEveryScenario(t *testing.T) {
	needShopTools(t)
	var ran []string
	for _, scenario := range slices.Concat(passShop(t).Scenarios, passShop(t, scenarioFlags(byName...)...).Scenarios) {
		ran = append(ran, scenario.Name)
	}
	// This keeps the matrix whole when the shop set grows.
	if got, want := slices.Compact(slices.Sorted(slices.Values(ran))), scenariosWithBugs(); !slices.Equal(got, want) {
		t.Errorf("these scenarios ran:\n%v\nand these have a planted bug:\n%v", got, want)
	}
}

func TestShopPassesTwentyTimes(t *testing.T) {
	onlyInWhole(t)
	for i := range repeats {
		if passShop(t); t.Failed() {
			t.Fatalf("run %d of %d failed", i+1, repeats)
		}
	}
}

func BenchmarkShopSet(b *testing.B) {
	needShopTools(b)
	for b.Loop() {
		b.ReportMetric(float64(len(passShop(b).Scenarios)), "scenarios")
	}
}
