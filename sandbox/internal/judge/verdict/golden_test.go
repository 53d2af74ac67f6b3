package verdict_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

var update = flag.Bool("update", false, "write the golden verdicts again; explain each change in its commit")

// golden holds the pinned verdicts of one test, by case.
type golden struct {
	mu     sync.Mutex
	pinned map[string]string
}

func openGolden(t *testing.T) *golden {
	g, path := &golden{pinned: map[string]string{}}, filepath.Join("testdata", "golden", strings.TrimPrefix(t.Name(), "Test")+".txtar")
	if *update {
		t.Cleanup(func() {
			var archive txtar.Archive
			for _, name := range slices.Sorted(maps.Keys(g.pinned)) {
				archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(g.pinned[name])})
			}
			testkit.Check(t, os.WriteFile(path, txtar.Format(&archive), 0o644))
		})
		return g
	}
	archive, err := txtar.ParseFile(path)
	testkit.Check(t, err)
	for _, file := range archive.Files {
		g.pinned[file.Name] = strings.ReplaceAll(string(file.Data), "\r\n", "\n")
	}
	return g
}

func (g *golden) check(t *testing.T, name, got string) {
	t.Helper()
	g.mu.Lock()
	defer g.mu.Unlock()
	if *update {
		g.pinned[name] = got
	} else if got != g.pinned[name] {
		t.Errorf("%s: the verdict has changed. If that is meant, run the tests with -update.\ngot:\n%s\npinned:\n%s", name, got, g.pinned[name])
	}
}

var realTime = regexp.MustCompile(`came \S+ later`)

// pin writes a verdict with nothing that differs between runs. Payments are named by their place in the ledger.
func (s *shop) pin(found control.Verdict, withWords bool) string {
	var out strings.Builder
	fmt.Fprintln(&out, found.Result)
	for _, f := range found.Findings {
		fmt.Fprintln(&out, f.Severity, f.ID, slices.Concat(f.Requests, f.Payments, f.Webhooks))
		if withWords {
			fmt.Fprintf(&out, "  %s\n  Fix: %s\n", realTime.ReplaceAllString(f.Message, "came a moment later"), f.Fix)
		}
	}
	for _, reason := range found.Reasons {
		fmt.Fprintln(&out, "reason:", reason)
	}
	for _, api := range slices.Sorted(maps.Keys(found.Usage)) {
		u := found.Usage[api]
		fmt.Fprintf(&out, "%s: %d payments, %d keys, %d operations, %d untouched, %d sessions\n", api, u.Payments, u.Keys, u.Operations, u.Untouched, u.Sessions)
	}
	var names []string
	for i, payment := range s.Payments() {
		names = append(names, payment.ID, fmt.Sprint("payment_", i+1))
	}
	return strings.NewReplacer(names...).Replace(out.String())
}

// No one would write these clients. They pin the corners that the named cases miss.
func TestRandomTraffic(t *testing.T) {
	t.Parallel()
	s, pinned := open(t), openGolden(t)
	for seed := range uint64(200) {
		s.Check(s.Control.Reset(t.Context()))
		s.query = control.VerdictQuery{}
		random, script := rand.New(rand.NewPCG(seed, 0)), ""
		for range 2 + random.IntN(5) {
			script += s.randomStep(random) + "\n"
		}
		if random.IntN(4) == 0 {
			s.baseline("bob", 1, 1)
			script += "with a baseline of one payment on Bob\n"
		}
		pinned.check(t, fmt.Sprintf("seed %03d", seed), script+"=> "+s.pin(s.judge(), false))
	}
}

// randomStep sends one request, and says what it was.
func (s *shop) randomStep(random *rand.Rand) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	key, what := pick("a", "a", "a", "b", "b", "c", ""), pick("pix", "pix", "pix", "pix", "dearer", "email", "invalid", "deposit", "deposit-2", "list", "read")
	var call harness.Call
	switch what {
	case "list":
		s.list()
		return what
	case "read":
		if len(s.Payments()) > 0 {
			s.send(s.read())
		}
		return what
	default:
		call = map[string]harness.Call{
			"pix": pix(key), "dearer": pix(key, dearer), "email": pix(key, otherEmail), "invalid": pix(key, invalid),
			"deposit": deposit(key, "INV-7"), "deposit-2": deposit(key, "INV-8"),
		}[what]
	}
	operation := pick("", "", "", "", "", "", "1", "2")
	if operation != "" {
		call, operation = named(operation, call), " operation="+operation
	}
	rule := pick("", "", lostAnswer, lostAnswer, lostRequest, "{at: on-arrival, do: gateway-error, status: 429}",
		"{at: after-commit, do: provider-error}", "{at: on-arrival, do: duplicate}")
	if rule != "" {
		s.Arm(rule)
	}
	s.send(call)
	s.settle()
	return strings.TrimSpace(fmt.Sprintf("%s key=%s%s %s", what, key, operation, rule))
}
