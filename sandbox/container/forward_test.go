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

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/shop"
)

func TestForwardReachesTheHostsLoopback(t *testing.T) {
	t.Parallel()
	receiver := harness.Receive(t, nil)
	in := target{Sandbox: start(t, testcontainers.WithEnv(map[string]string{"PAYSANDBOX_WEBHOOK_URL": receiver.URL + "/bob"})).Sandbox}
	first := func() control.Delivery {
		list, err := in.Control.Webhooks(t.Context(), control.WebhookQuery{Drain: harness.Patience})
		testkit.Check(t, err)
		return list.Items[0]
	}
	_, err := in.Control.ChangeClock(t.Context(), control.ClockChange{Frozen: new(true)})
	testkit.Check(t, err)
	in.do(t, shop.Bob(in.Sandbox, "key", 1), http.StatusCreated)
	if alone := first(); alone.State != "pending" || alone.Attempts[0].Error == "" {
		t.Fatalf("the container reached the host's loopback by itself: %+v", alone)
	}

	folder := t.TempDir()
	testkit.Check(t, testkit.Build(folder, "../.."))
	forward := exec.CommandContext(t.Context(), filepath.Join(folder, "paysandbox"), "forward", "--url", in.URL, "--to", receiver.URL)
	printed, err := forward.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, forward.Start())
	t.Cleanup(func() { _ = forward.Wait() })
	if line, _ := bufio.NewReader(printed).ReadString('\n'); !strings.HasPrefix(line, "Forwarding") {
		t.Fatalf("forward said %q", line)
	}

	_, err = in.Control.Advance(t.Context(), time.Second)
	testkit.Check(t, err)
	if hook, got := receiver.Next(), first(); hook.Target != "/bob" || string(hook.Body) != got.Body || got.State != "delivered" {
		t.Errorf("the receiver got %+v, and the sandbox shows %+v", hook, got)
	}
}
