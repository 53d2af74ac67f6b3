package examples

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/sandbox"
)

const tutorial = "../docs/testing-your-client.md"

// readersProject stands in for npm in the reader's own project. Its test reads variables of its own
// naming, and its checkout pays for a new order each time.
const readersProject = `#!/bin/sh
case "$*" in
test) BOB_BASE_URL=${PAY_URL%/api/v1} BOB_API_KEY=$PAY_TOKEN exec bob ;;
"run checkout") exec bob "INV-$$" ;;
esac
exit 1
`

func TestTutorial(t *testing.T) {
	t.Parallel()
	sh := need.Tool(t, "sh")
	steps := []struct {
		exit  int
		shows []string
	}{
		{1, []string{"2 payments: duplicate-payment, key-changed, orphaned-payment", "INV-7 was charged twice", "INV-7 charged"}},
		{0, []string{"13 passed", "--max-hang"}},
		{0, []string{"1 restart"}},
		{0, []string{"13 passed"}},
		{0, []string{"2 passed"}},
		{0, []string{"11 passed, 2 skipped"}},
		{1, []string{"reset at bob create 1, then 429 at bob create 2", "duplicate-payment"}},
		{1, []string{"duplicate-payment"}},
		{0, []string{"2 passed"}},
		{1, []string{"expectation", "19.98"}},
		{1, []string{"the books say [1999 1999] and the provider says [1999]"}},
	}
	blocks := slices.Delete(codeblocks.In(t, tutorial, "sh"), 1, 3) // the shop's have tests of their own
	if len(blocks) != 1+len(steps) {
		t.Fatalf("the page has %d blocks of commands, and the test knows %d", len(blocks), 1+len(steps))
	}
	// TestMain has done the first block's work.
	if build := "go build -o bin/ " + programs + "\n"; !strings.HasPrefix(blocks[0], build) {
		t.Errorf("the page should start with %s", build)
	}

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "npm"), []byte(readersProject), 0o700); err != nil {
		t.Fatal(err)
	}
	path := strings.Join([]string{bin, dir, os.Getenv("PATH")}, string(os.PathListSeparator))
	env := []string{"PATH=" + path, "PAYSANDBOX_URL=" + sandbox.Start(t).URL}
	for i, step := range steps {
		commands := blocks[i+1]
		output, exit := execute(t, dir, env, sh, "-ec", commands)
		for _, part := range step.shows {
			if exit != step.exit || !strings.Contains(output, part) {
				t.Fatalf("%sgot exit %d, want %d and %q in:\n%s", commands, exit, step.exit, part, output)
			}
		}
	}
}
