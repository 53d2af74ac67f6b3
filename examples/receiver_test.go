package examples

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

func TestPythonVerifiesBothSignatures(t *testing.T) {
	t.Parallel()
	sb := sandbox.Start(t)
	receiver := exec.CommandContext(t.Context(), need.Tool(t, "python3"), "python/receiver.py", "0")
	receiver.Env = append(os.Environ(), "BOB_WEBHOOK_SECRET="+sb.BobWebhookSecret)
	printed, err := receiver.StdoutPipe()
	if err = errors.Join(err, watchSources(), receiver.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = receiver.Wait() })
	origin, _ := bufio.NewReader(printed).ReadString('\n')

	for version, want := range map[string][]string{
		"v1": {"200", "reformat 200", "200", "forge 401", "200"},
		"v2": {"200", "reformat 200", "200", "forge 401", "200", "stale 401"},
	} {
		in := sb.Namespace(t)
		channel := fmt.Sprintf("bob: {projects: [{name: demo, keys: [{key: sk_test_sandbox}], webhooks: [{url: '%s/%s', version: %[2]s}]}]}", strings.TrimSpace(origin), version)
		_, frozen := in.Control.ChangeClock(t.Context(), control.ClockChange{Frozen: new(true)})
		if err := errors.Join(frozen, in.Control.LoadFixtures(t.Context(), []byte(channel))); err != nil {
			t.Fatal(err)
		}
		createPix(t, in)
		for _, do := range []control.Action{control.Reformat, control.Forge, control.Stale} {
			in.AddFault(t, control.Rule{At: control.AtWebhook, Do: do})
			createPix(t, in)
		}
		deliveries, err := in.Control.Webhooks(t.Context(), control.WebhookQuery{Drain: time.Minute})
		var got []string
		for _, d := range deliveries.Items {
			line := fmt.Sprint(d.Attempts[0].Status)
			for _, hit := range d.Faults {
				line = string(hit.Do) + " " + line
			}
			got = append(got, line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q (%v), want %q", version, got, err, want)
		}
	}
}

func createPix(t *testing.T, in *sandbox.Sandbox) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, in.URL+"/api/v1/transactions", bytes.NewReader(fixtures.New(1).BobTransaction().JSON()))
	request.Header = http.Header{"Authorization": {"Bearer " + in.BobAPIKey}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
}
