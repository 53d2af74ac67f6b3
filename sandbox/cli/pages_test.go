package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/codeblocks"
	"github.com/paysandbox/paysandbox/internal/need"
	"github.com/paysandbox/paysandbox/sandbox/internal/harness"
)

func TestTheCommandsOnThesePagesWork(t *testing.T) {
	shell := need.Tool(t, "sh")
	need.Tool(t, "curl")
	for page, outputs := range map[string][]string{
		"bob.md":       {`"status":"waiting_payment"`, `"token":"btk_`},
		"c2c.md":       {`"status":"Pending","stage":"Created"`, `"Completed"`},
		"fixtures.md":  {`"success":true`, `"orderType":"Withdrawal"`},
		"scenarios.md": {"do: hang"},
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s, blocks := harness.Start(t), codeblocks.In(t, "../../docs/"+page, "sh")
			if len(blocks) != len(outputs) {
				t.Fatalf("the page has %d blocks, and this test knows %d", len(blocks), len(outputs))
			}
			for i, block := range blocks {
				block = strings.ReplaceAll(block, "http://"+defaultAddress, s.URL)
				if made := s.Payments(); len(made) > 0 {
					block = strings.ReplaceAll(block, "ORDER_ID", made[0].ID)
				}
				command := exec.CommandContext(t.Context(), shell, "-ec", block)
				command.Dir, command.Env = t.TempDir(), append(os.Environ(), "GORACE=atexit_sleep_ms=0", "no_proxy=*")
				if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), outputs[i]) {
					t.Errorf("%s\ngot %s, %v; want %s", block, output, err, outputs[i])
				}
			}
		})
	}
}
