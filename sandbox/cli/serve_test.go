package cli

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/internal/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/harness"
	"github.com/paysandbox/paysandbox/sandbox/internal/journal"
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
