package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

const readme = "../README.md"

// varying matches what differs from run to run: order numbers, payment ids, keys, times and serial numbers.
var varying = regexp.MustCompile(`\b\d{9}\b|\bc\w{24}\b|\w{8}…\w{8}|\+\d+\.\d+s|\b(req|wh)_\d+`)

// mustShow checks that a run printed a page's first block of output, in which " …" marks a cut.
func mustShow(t *testing.T, page, output string) {
	t.Helper()
	steady := func(text string) string {
		return strings.Join(strings.Fields(varying.ReplaceAllString(text, "?")), " ")
	}
	rest := steady(output)
	for part := range strings.SplitSeq(codeblocks.In(t, page, "text")[0], " …") {
		var found bool
		if _, rest, found = strings.Cut(rest, steady(part)); !found {
			t.Fatalf("%s shows\n%s\nwhich is missing, or out of order, in:\n%s", page, part, output)
		}
	}
}

// TestShopPassesEveryScenario does the work of these commands, which is too slow to do three times.
func TestThePagesRunTheShopAsItIs(t *testing.T) {
	t.Parallel()
	config, err := os.ReadFile("flask-shop/paysandbox.yaml")
	testkit.Check(t, err)
	for page, commands := range map[string]string{
		readme:   "go install .\ncd examples/flask-shop\npaysandbox run\n",
		tutorial: "(cd examples/flask-shop && paysandbox run --strict --parallel 4)\n",
	} {
		if got := codeblocks.In(t, page, "yaml")[0]; got != string(config) {
			t.Errorf("%s shows\n%s\nand the shop has\n%s", page, got, config)
		}
		if !slices.Contains(codeblocks.In(t, page, "sh"), commands) {
			t.Errorf("%s should have the block\n%s", page, commands)
		}
	}
}

func TestTheREADMEShowsWhatABrokenShopGets(t *testing.T) {
	t.Parallel()
	needShopTools(t)
	b := shopBugs[slices.IndexFunc(shopBugs, func(b shopBug) bool { return b.name == "failed-but-paid" })]
	mustShow(t, readme, runIn(t, copyShop(t, b.patches...), "--scenario", b.scenario).output)
}

func TestTheTutorialBreaksTheShop(t *testing.T) {
	t.Parallel()
	needShopTools(t)
	clone := t.TempDir()
	testkit.Check(t, os.CopyFS(filepath.Join(clone, "examples/flask-shop"), os.DirFS("flask-shop")))
	testkit.Check(t, os.Mkdir(filepath.Join(clone, "bin"), 0o700))
	path := "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")
	output, exit := execute(t, clone, []string{path}, "sh", "-ec", codeblocks.In(t, tutorial, "sh")[2])
	if mustShow(t, tutorial, output); exit != 1 {
		t.Errorf("got exit %d, want 1", exit)
	}
}
