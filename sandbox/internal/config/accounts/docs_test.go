package accounts_test

import (
	"os"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const page = "../../../../docs/fixtures.md"

func TestThePagesFilesLoad(t *testing.T) {
	t.Parallel()
	examples, payments := codeblocks.In(t, page, "yaml"), []int{50, 101, 21}
	if len(examples) != len(payments) {
		t.Fatalf("the page has %d files, and this test knows %d", len(examples), len(payments))
	}
	for i, example := range examples {
		s := harness.Start(t)
		s.Load(example)
		s.WantPayments(payments[i])
	}
}

func TestThePagesGoIsAnExampleThatRuns(t *testing.T) {
	source, err := os.ReadFile("../../../../fixtures/example_test.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, snippet := range codeblocks.In(t, page, "go") {
		if !strings.Contains(strings.ReplaceAll(string(source), "\n\t", "\n"), snippet) {
			t.Errorf("fixtures/example_test.go lacks:\n%s", snippet)
		}
	}
}
