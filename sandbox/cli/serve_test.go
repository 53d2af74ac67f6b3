package cli

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestATakenPortNamesTheFlag(t *testing.T) {
	command := serveCommand{Listen: strings.TrimPrefix(harness.Start(t).URL, "http://")}
	command.MaxHang = 1
	err := command.Run(t.Context(), &output{io.Discard})
	if err == nil || !strings.Contains(err.Error(), "in use") || !strings.Contains(err.Error(), "--listen") {
		t.Fatalf("got %v", err)
	}
}

func TestAnUnreadLogHoldsNothingUpAndOwnsUpToWhatItSkipped(t *testing.T) {
	reader, writer := io.Pipe()
	log := newRequestLog(writer)
	for range logBacklog + 3 {
		log.add("default", journal.Entry{API: apis.All()[0]})
	}
	defer log.start()()
	defer reader.Close()
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		if strings.Contains(lines.Text(), "not logged") {
			if !strings.HasPrefix(lines.Text(), "(3 requests") {
				t.Errorf("got %s", lines.Text())
			}
			return
		}
	}
}

func TestAServerUnderNohupOutlivesItsTerminalAndItsReader(t *testing.T) {
	t.Parallel()
	need.Tool(t, "nohup")
	server := exec.CommandContext(t.Context(), "nohup", "paysandbox", "--listen", "127.0.0.1:0")
	greeting, err := server.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, server.Start())
	line, _ := bufio.NewReader(greeting).ReadString('\n')
	url := strings.TrimSpace(strings.TrimPrefix(line, "paysandbox is listening on"))
	testkit.Check(t, greeting.Close())
	testkit.Check(t, server.Process.Signal(syscall.SIGHUP))

	for range 50 { // enough for a signal to have its effect
		if reply := harness.BobGet("/api/v1/store").Send(t.Context(), http.DefaultClient, url); reply.Status != http.StatusOK {
			t.Fatalf("got %d, %v", reply.Status, reply.Err)
		}
	}
	testkit.Check(t, server.Process.Signal(syscall.SIGTERM))
	testkit.Check(t, server.Wait())
}
