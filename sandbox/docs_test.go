package sandbox_test

import (
	"os"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

func TestTheDocsQuoteFilesThatAreRun(t *testing.T) {
	t.Parallel()
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, c := range []struct{ page, language, file string }{
		{"go.md", "go", "example_test.go"},
		{"docker.md", "go", "../examples/container/checkout_test.go"},
		{"tls.md", "yaml", "../examples/compose/compose.tls.yaml"},
	} {
		source, err := os.ReadFile(c.file)
		testkit.Check(t, err)
		for _, block := range codeblocks.In(t, "../docs/"+c.page, c.language) {
			// The page leaves out what only a machine without Docker Hub needs.
			block = strings.Replace(block, "Build(t.Context())", `Build(t.Context(), container.WithBuildArg("BUILDER", builder))`, 1)
			if !strings.Contains(words(string(source)), words(block)) {
				t.Errorf("%s has a block that %s lacks:\n%s", c.page, c.file, block)
			}
		}
	}
}
