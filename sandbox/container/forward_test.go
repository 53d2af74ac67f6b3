package container_test

import (
	"bufio"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testcontainers/testcontainers-go"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/harness"
	"github.com/paysandbox/paysandbox/sandbox/internal/shop"
)

func TestForwardReachesTheHostsLoopback(t *testing.T) {
	t.Parallel()
	receiver := harness.Receive(t, nil)
	in := target{Sandbox: start(t, testcontainers.WithEnv(map[string]string{"PAYSANDBOX_WEBHOOK_URL": receiver.URL + "/bob"})).Sandbox}
	first := func() control.Delivery {
		list, err := in.Control.Webhooks(t.Context(), control.WebhookQuery{Drain: harness.Patience})
		check(t, err)
		return list.Items[0]
	}
	_, err := in.Control.ChangeClock(t.Context(), control.ClockChange{Frozen: new(true)})
	check(t, err)
	in.do(t, shop.Bob(in.Sandbox, "key", 1), http.StatusCreated)
	if alone := first(); alone.State != "pending" || alone.Attempts[0].Error == "" {
		t.Fatalf("the container reached the host's loopback by itself: %+v", alone)
	}

	binary := filepath.Join(t.TempDir(), "paysandbox")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	forward := exec.CommandContext(t.Context(), binary, "forward", "--url", in.URL, "--to", receiver.URL)
	printed, err := forward.StdoutPipe()
	check(t, err)
	check(t, forward.Start())
	t.Cleanup(func() { _ = forward.Wait() })
	if line, _ := bufio.NewReader(printed).ReadString('\n'); !strings.HasPrefix(line, "Forwarding") {
		t.Fatalf("forward said %q", line)
	}

	_, err = in.Control.Advance(t.Context(), time.Second)
	check(t, err)
	if hook, got := receiver.Next(), first(); hook.Target != "/bob" || string(hook.Body) != got.Body || got.State != "delivered" {
		t.Errorf("the receiver got %+v, and the sandbox shows %+v", hook, got)
	}
}
