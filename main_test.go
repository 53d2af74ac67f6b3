package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"paysandbox": main}) }

// paste runs commands from the README, with this test binary for `go run .`, and a sandbox's
// URL, if given, for the default one. What it prints must hold the parts, in order.
func paste(t *testing.T, commands, url string, parts ...string) {
	script := strings.ReplaceAll(commands, "go run . ", "paysandbox ")
	output, _ := testkit.Run(t, testkit.Shell(t, "set +e\n"+script, url)) // the blocks show failures
	rest := output
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(part)); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, output)
		}
	}
}

func TestTheREADMECatchesTheNaiveClient(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("README.md")
	testkit.Check(t, err)
	command := regexp.MustCompile("go run [^`]*examples/naive").Find(page)
	paste(t, string(command), "", "FAIL timeout-after-commit", "duplicate-payment", "INV-7 was charged twice")
}

func TestTheREADMEDemoGetsTheFirstPaymentBack(t *testing.T) {
	t.Parallel()
	need.Tool(t, "curl")
	server := exec.CommandContext(t.Context(), "paysandbox", "--listen", "127.0.0.1:0", "--quiet")
	greeting, err := server.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	line, _ := bufio.NewReader(greeting).ReadString('\n')
	url := strings.TrimSpace(strings.TrimPrefix(line, "paysandbox is listening on"))
	paste(t, codeblocks.In(t, "README.md", "sh")[1], url, "timed out", "201 Created", "X-Idempotent-Replayed: true", "order-1", "pass", "1 payment")
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("docs/*.md")
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, "README.md", "examples/README.md") {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(content), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && anchor == ""
			linked, _ := os.ReadFile(target)
			for line := range strings.Lines(string(linked)) {
				heading := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
				found = found || line[0] == '#' && strings.ReplaceAll(heading, " ", "-") == anchor
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
