package examples

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	_ "github.com/paysandbox/paysandbox/sandbox/cli" // so that a change to the binary ends a cached result
	"github.com/paysandbox/paysandbox/sandbox/control"
)

// The packages are named from the root of the repository, as the tutorial names them.
const programs = ". ./examples/naive ./examples/mistakes ./examples/go/bob ./examples/go/c2c"

// bin is the folder of the binaries that TestMain builds.
var bin string

func TestMain(m *testing.M) {
	if err := buildAndTest(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndTest(m *testing.M) (err error) {
	if bin, err = os.MkdirTemp("", "paysandbox-examples-"); err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	var packages []string
	for name := range strings.FieldsSeq(programs) {
		packages = append(packages, "../"+name)
	}
	if err := testkit.Build(bin, packages...); err != nil {
		return err
	}
	m.Run()
	return nil
}

func built(name string) string { return filepath.Join(bin, name) }

// watchSources shows `go test` the files that only child processes read, so that a change to one
// ends a cached result. It counts only while tests run.
var watchSources = sync.OnceValue(func() error {
	return filepath.WalkDir(".", func(_ string, _ fs.DirEntry, err error) error { return err })
})

// execute runs a command in a folder with more variables, and returns all that it printed and its exit code.
func execute(t testing.TB, dir string, env []string, command ...string) (output string, exit int) {
	t.Helper()
	testkit.Check(t, watchSources())
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(testkit.Environ("PYTHONDONTWRITEBYTECODE=1", "PAYMENTS_BACKOFF_MS=10"), env...)
	return testkit.Run(t, cmd)
}

// report is what one `paysandbox run` said.
type report struct {
	output    string
	exit      int
	Scenarios []struct {
		Name, Result string
		Findings     []control.Finding
	}
}

func run(t *testing.T, flags []string, command ...string) report {
	t.Helper()
	return runIn(t, ".", slices.Concat(flags, []string{"--"}, command)...)
}

func runIn(t testing.TB, dir string, arguments ...string) report {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.json")
	var r report
	r.output, r.exit = execute(t, dir, nil, append([]string{built("paysandbox"), "run", "--json", file}, arguments...)...)
	if r.exit == 2 { // nothing was judged
		return r
	}
	text, err := os.ReadFile(file)
	if err = errors.Join(err, json.Unmarshal(text, &r)); err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	return r
}

// findings returns the IDs of the findings in all scenarios, sorted, each once.
func (r report) findings() []string {
	var ids []string
	for _, scenario := range r.Scenarios {
		for _, finding := range scenario.Findings {
			ids = append(ids, finding.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// expect checks the exit code, and that these findings and no others were made.
func (r report) expect(t testing.TB, exit int, findings ...string) {
	t.Helper()
	if r.exit != exit || !slices.Equal(r.findings(), slices.Sorted(slices.Values(findings))) {
		t.Errorf("got exit %d and %v, want exit %d and %v\n%s", r.exit, r.findings(), exit, findings, r.output)
	}
}
