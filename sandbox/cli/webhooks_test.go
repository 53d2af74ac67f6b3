package cli

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/internal/codeblocks"
	"github.com/paysandbox/paysandbox/internal/need"
	"github.com/paysandbox/paysandbox/sandbox/internal/harness"
)

func TestTheWebhookFlagsReachTheSandbox(t *testing.T) {
	t.Parallel()
	var flags sandboxFlags
	_, err := kong.Must(&flags, defaultValues()).Parse(strings.Fields("--allow-webhook-host a.test,b.test --allow-webhook-host c.test --max-webhooks 7"))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := flags.config(); !slices.Equal(got.AllowWebhookHosts, []string{"a.test", "b.test", "c.test"}) || got.Limits.Webhooks != 7 {
		t.Errorf("got %+v, %v", got, err)
	}
}

// The page's other commands run until they are stopped, or are the example shop's.
func TestTheControlCommandsOnTheWebhooksPageWork(t *testing.T) {
	t.Parallel()
	shell, blocks := need.Tool(t, "sh"), codeblocks.In(t, "../../docs/webhooks.md", "sh")
	need.Tool(t, "curl")
	s := harness.Start(t, harness.Receive(t, nil).AsWebhookURL)
	run := func(start, want string) {
		block := blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.HasPrefix(block, start) })]
		command := exec.CommandContext(t.Context(), shell, "-ec", strings.ReplaceAll(block, defaultAddress, s.URL))
		command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "no_proxy=*", "PAYSANDBOX_URL="+s.URL)
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("%s\ngot %s, %v; want %s", block, output, err, want)
		}
	}
	run("paysandbox fault", "transaction.paid")
	buyOnBob(s)
	s.Advance(time.Minute)
	run("curl", `"copyOf":"wh_1"`)
	if got := s.Webhooks(); len(got) != 4 {
		t.Errorf("got %+v, want two events, a duplicate and a resend", got)
	}
}
