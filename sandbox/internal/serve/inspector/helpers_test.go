package inspector_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/inspector"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const neverHeard = "Committed, but the client never heard"

// inChromium runs each case as a subtest of one browser.
func inChromium(t *testing.T, cases map[string]func(*testing.T, *browser.Browser)) {
	t.Parallel()
	chromium := browser.Start(t)
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(t, chromium) })
	}
}

// open returns the page once it has heard from the sandbox.
func open(t testing.TB, chromium *browser.Browser, sb *harness.Sandbox, expectedErrors ...string) *browser.Tab {
	t.Helper()
	tab := chromium.Open(t, sb.URL+"/_sandbox/", expectedErrors...)
	tab.AwaitText("#connection", "Live")
	return tab
}

func awaitCount(tab *browser.Tab, selector string, want int) {
	tab.Await(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, want))
}

// copied clicks a button, and returns the text that it put on the clipboard.
func copied(tab *browser.Tab, label string) string {
	tab.Eval(`addEventListener("copy", (event) => { window.copiedText = event.target.value })`)
	tab.Click("button", label)
	tab.AwaitText("button", "Copied")
	return tab.Eval("copiedText")
}

// order is a Pix charge by the same customer each time.
func order(product string, cents int) []byte {
	return fixtures.New(1).BobTransaction(func(order *fixtures.BobTransaction) {
		order.Payment = fixtures.BobPayment{Product: product, AmountCents: cents}
	}).JSON()
}

func deposit(reference string) []byte {
	return fixtures.New(1).C2CDeposit(func(order *fixtures.C2COrder) { order.MerchantOrderRef = reference }).JSON()
}

// lose makes a create that commits, and whose connection is then reset.
func lose(t testing.TB, sb *harness.Sandbox, call harness.Call) {
	t.Helper()
	rule := sb.Arm("{at: after-commit, do: tcp-reset}")
	if reply := sb.Send(t.Context(), call); reply.Err == nil {
		t.Fatalf("got %d %s, want a reset", reply.Status, reply.Body)
	}
	sb.Check(sb.Control.RemoveFault(t.Context(), rule))
}

// withReceiver sends Bob's webhooks to a server that always gives one answer.
func withReceiver(t testing.TB, status int, answer string) func(*server.Config) {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(receiver.Close)
	return func(config *server.Config) { config.WebhookURL = receiver.URL + "/hooks" }
}

// webhooks waits until there is a webhook and none is under way, and returns them all.
func webhooks(t testing.TB, sb *harness.Sandbox) []control.Delivery {
	t.Helper()
	list, err := sb.Control.Webhooks(t.Context(), control.WebhookQuery{Wait: harness.Patience, Drain: harness.Patience})
	sb.Check(err)
	return list.Items
}

// reportOn describes all that a sandbox has seen as one scenario.
func reportOn(t testing.TB, sb *harness.Sandbox, name, description string) inspector.ScenarioReport {
	t.Helper()
	sent, err := sb.Control.Webhooks(t.Context(), control.WebhookQuery{Drain: harness.Patience})
	sb.Check(err)
	verdict, err := sb.Control.Verdict(t.Context(), control.VerdictQuery{})
	sb.Check(err)
	operations, err := sb.Control.Operations(t.Context(), control.OperationQuery{})
	sb.Check(err)
	return inspector.ScenarioReport{
		Name: name, Description: description, Result: verdict.Result, Verdict: verdict,
		Operations: operations.Items, Requests: sb.Requests(), Webhooks: sent.Items,
	}
}

// openReport opens a report from a folder that holds nothing else.
func openReport(t *testing.T, chromium *browser.Browser, report inspector.Report, expectedErrors ...string) *browser.Tab {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := inspector.WriteReport(file, report); err != nil {
		t.Fatal(err)
	}
	return chromium.Open(t, "file://"+file.Name(), expectedErrors...)
}

// calls is a JavaScript expression for how often the page has called a control route.
func calls(route string) string {
	return fmt.Sprintf("performance.getEntriesByType('resource').filter(e => e.name.includes('/_sandbox%s?')).length", route)
}

// awaitPolls waits until the page has asked for news that many more times, and counts calls from zero.
func awaitPolls(tab *browser.Tab, count int) {
	tab.Eval("performance.clearResourceTimings()")
	tab.Await(fmt.Sprintf("%s >= %d", calls("/clock"), count))
}
