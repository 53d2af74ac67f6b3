package examples

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

// patch replaces a passage of one of the shop's files.
type patch struct{ file, old, new string }

// buildShop builds the shop with patches laid over its source, and returns the folder it is in.
func buildShop(t *testing.T, patches ...patch) string {
	t.Helper()
	folder, replaced := t.TempDir(), map[string]string{}
	for _, p := range patches {
		path := filepath.Join("shop", p.file)
		source, err := os.ReadFile(path)
		if err != nil || strings.Count(string(source), p.old) != 1 {
			t.Fatalf("%s must hold %q once (%v)", path, p.old, err)
		}
		replaced[path] = testkit.File(t, p.file, strings.Replace(string(source), p.old, p.new, 1))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replaced})
	testkit.Check(t, testkit.Build(folder, "-overlay", testkit.File(t, "overlay.json", string(overlay)), "./shop"))
	return folder
}

// testShop runs shop/test.sh on the shop in a folder.
func testShop(t *testing.T, folder string, flags ...string) (output string, exit int) {
	t.Helper()
	path := strings.Join([]string{folder, bin, os.Getenv("PATH")}, string(os.PathListSeparator))
	return execute(t, []string{"PATH=" + path, "SHOP_ADDRESS=" + quietAddress(t)}, append([]string{need.Tool(t, "sh"), "shop/test.sh"}, flags...)...)
}

// quietAddress has a free port below those that systems hand out, so it stays free between scenarios.
func quietAddress(t *testing.T) string {
	for range 100 {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 10_000+rand.N(20_000))); err == nil {
			defer listener.Close()
			return listener.Addr().String()
		}
	}
	t.Fatal("no port is free")
	return ""
}

func TestShopPassesEveryWebhookScenario(t *testing.T) {
	t.Parallel()
	scenarios, _ := filepath.Glob("../scenarios/webhook-*.yaml")
	want := fmt.Sprintf("pass: %d passed\n", len(scenarios)+1)
	if output, exit := testShop(t, buildShop(t)); exit != 0 || !strings.HasSuffix(output, want) {
		t.Errorf("got exit %d, want %s%s", exit, want, output)
	}
}

func TestShopPassesTheStandardSet(t *testing.T) {
	t.Parallel()
	quick := buildShop(t, patch{"bob.go", "250 * time.Millisecond", "time.Millisecond"})
	// The shop waits as long as Bob may take, so the sandbox has to end a hang.
	if output, exit := testShop(t, quick, "--max-hang", "50ms"); exit != 0 {
		t.Errorf("got exit %d\n%s", exit, output)
	}
}

func TestShopsPlantedBugsAreCaught(t *testing.T) {
	t.Parallel()
	for name, bug := range map[string]struct {
		patch
		scenario, sign string
	}{
		"no signature check": {
			patch{"webhook.go", ` || !signedByBob(raw, r.Header.Get("X-Webhook-Signature"), s.webhookSecret)`, ""},
			"webhook-forge", "accepted-bad-webhook",
		},
		"no check of the signature's age": {
			patch{"webhook.go", "5 * time.Minute", "1000 * time.Hour"},
			"webhook-stale", "accepted-bad-webhook",
		},
		"a check on re-serialised JSON": {
			patch{"webhook.go", "mac.Write(body)", "again, _ := json.Marshal(json.RawMessage(body)); mac.Write(again)"},
			"webhook-reformat", "spaced and escaped in another way",
		},
		"double credit on a repeat": {
			patch{"books.go", "isPaid && o.CreditedCents == 0", "isPaid"},
			"webhook-duplicate", "after its webhook was acknowledged, INV-7 was credited 39.98",
		},
		"a webhook ahead of its order is lost": {
			patch{"books.go", "b.credit(o) // the webhook may have come before the answer did", ""},
			"webhook-early", "after its webhook was acknowledged, INV-7 was credited 0.00",
		},
		"no reconciliation": {
			patch{"main.go", "if !waiting {", "if waiting {"},
			"webhook-drop", "after reconciling, INV-7 was credited 0.00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, exit := testShop(t, buildShop(t, bug.patch), "--scenario", bug.scenario)
			_, story, _ := strings.Cut(strings.Join(strings.Fields(output), " "), "FAIL "+bug.scenario+":")
			if exit != 1 || !strings.Contains(story, bug.sign) {
				t.Errorf("got exit %d, want 1 and %q under %s\n%s", exit, bug.sign, bug.scenario, output)
			}
		})
	}
}

func TestPythonVerifiesBothSignatures(t *testing.T) {
	t.Parallel()
	sb := sandbox.Start(t)
	receiver := exec.CommandContext(t.Context(), need.Tool(t, "python3"), "shop/python/receiver.py", "0")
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
