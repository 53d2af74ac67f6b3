package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// paste runs a block of the docs against a sandbox, in an empty folder. It must succeed and print want.
func paste(t *testing.T, s *harness.Sandbox, block, want string) {
	t.Helper()
	need.Tool(t, "curl")
	shell := testkit.Shell(t, block, s.URL)
	shell.Dir = t.TempDir()
	if output := testkit.MustRun(t, shell); !strings.Contains(output, want) {
		t.Fatalf("%s\ngot %s; want %s", block, output, want)
	}
}

func TestTheCommandsOnThesePagesWork(t *testing.T) {
	for page, outputs := range map[string][]string{
		"bob.md":         {`"status":"waiting_payment"`, `"token":"btk_`},
		"c2c.md":         {`"status":"Pending","stage":"Created"`, `"Completed"`},
		"control-api.md": {`"frozen":false`, `"state":"held"`},
		"faults.md":      {`"do":"hang"`},
		"findings.md":    {"pass"},
		"fixtures.md":    {`"success":true`, `"orderType":"Withdrawal"`},
		"scenarios.md":   {"do: hang"},
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s, blocks := harness.Start(t), codeblocks.In(t, "../../docs/"+page, "sh")
			if len(blocks) != len(outputs) {
				t.Fatalf("the page has %d blocks, and this test knows %d", len(blocks), len(outputs))
			}
			switch page { // these two look at traffic that they do not make
			case "control-api.md":
				s.Arm("{at: in-flight, do: hold}")
				s.Go(t.Context(), harness.Bob("key", fixtures.New(1).BobTransaction().JSON()))
			case "findings.md":
				buyOnBob(s)
			}
			for i, block := range blocks {
				if made := s.Payments(); len(made) > 0 {
					block = strings.ReplaceAll(block, "ORDER_ID", made[0].ID)
				}
				paste(t, s, block, outputs[i])
			}
		})
	}
}

// The page's other commands run until they are stopped.
func TestTheControlCommandsOnTheWebhooksPageWork(t *testing.T) {
	t.Parallel()
	blocks := codeblocks.In(t, "../../docs/webhooks.md", "sh")
	starting := func(start string) string {
		return blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.HasPrefix(block, start) })]
	}
	s := harness.Start(t, harness.Receive(t, nil).AsWebhookURL)
	paste(t, s, starting("paysandbox fault"), "transaction.paid")
	buyOnBob(s)
	s.Advance(time.Minute)
	paste(t, s, starting("curl"), `"copyOf":"wh_1"`)
	if got := s.Webhooks(); len(got) != 4 {
		t.Errorf("got %+v, want two events, a duplicate and a resend", got)
	}
}

func TestTheDocsNameOnlyFlagsThatExist(t *testing.T) {
	t.Parallel()
	known := strings.Fields("--build-arg --cacert --max-time --platform --rm --csv --threads --now") // those of Docker, curl, psql, gunicorn and the example's job
	_ = kong.Visit(kong.Must(&commands{}, defaultValues()).Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			known = append(known, "--"+flag.Name)
		}
		return next(nil)
	})
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../examples/README.md") {
		content, err := os.ReadFile(page)
		testkit.Check(t, err)
		// A flag that ends in a hyphen stands for a family, as in --max-….
		for _, flag := range regexp.MustCompile(`--[a-z][a-z-]*`).FindAllString(string(content), -1) {
			if !slices.Contains(known, flag) && !strings.HasSuffix(flag, "-") {
				t.Errorf("%s names %s, which no command has", page, flag)
			}
		}
	}
}
