package inspector_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/inspector"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestTheFilesNeedNoTokenAndLeaveNoTrace(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t, func(config *server.Config) { config.AdminToken = "secret" })
	for _, c := range []struct {
		path      string
		status    int
		mediaType string
	}{
		{"", http.StatusOK, "text/html"},
		{"/?namespace=other", http.StatusOK, "text/html"},
		{"/inspector/page.js", http.StatusOK, "text/javascript"},
		{"/inspector/page.css", http.StatusOK, "text/css"},
		{"/inspector/dom.js", http.StatusOK, "text/javascript"},
		{"/inspector/icon.svg", http.StatusOK, "image/svg+xml"},
		{"/inspector/choices.json", http.StatusOK, "application/json"},
		{"/inspector/qr.png?text=abc", http.StatusOK, "image/png"},
		{"/inspector/qr.png", http.StatusBadRequest, "text/plain"},
		{"/inspector/qr.png?text=" + strings.Repeat("x", 5000), http.StatusBadRequest, "text/plain"},
	} {
		reply := sb.Do(harness.Call{Method: http.MethodGet, Path: "/_sandbox" + c.path}, c.status)
		policy := reply.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(reply.Header.Get("Content-Type"), c.mediaType) || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%.40s has the headers %v", c.path, reply.Header)
		}
	}
	if journal := sb.Requests(); len(journal) > 0 {
		t.Errorf("the journal holds %+v", journal)
	}
}

func TestTheReportHasItsFindingsWithoutJavaScript(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	err := inspector.WriteReport(&page, inspector.Report{Result: control.Fail, Scenarios: []inspector.ScenarioReport{{
		Name: "outage", Result: control.Fail,
		Verdict:  control.Verdict{Findings: []control.Finding{{ID: "key-changed", Message: "<b>INV-7</b>", Fix: "Keep it."}}},
		Requests: []control.Request{{Request: control.Message{Body: "\xff<b>"}}},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(page.String(), "<p>key-changed: &lt;b&gt;INV-7&lt;/b&gt; Keep it.</p>") || strings.Contains(page.String(), "<b>") {
		t.Errorf("the report is:\n%s", &page)
	}
}

func TestTheReport(t *testing.T) {
	inChromium(t, map[string]func(*testing.T, *browser.Browser){
		"timelines and findings":   reportTimelines,
		"a finding in the books":   reportBooks,
		"the policy is enforced":   policyIsEnforced,
		"only its own scripts run": onlyItsOwnScriptsRun,
	})
}

func reportTimelines(t *testing.T, chromium *browser.Browser) {
	clean, doubled := harness.Start(t), harness.Start(t)
	clean.Do(harness.C2C("k", deposit("INV-clean")), http.StatusOK)
	for i := range 55 {
		doubled.Do(harness.C2C(fmt.Sprint("k", i), deposit(fmt.Sprint("INV-", i))), http.StatusOK)
	}
	lose(t, doubled, harness.Bob("first", order("Lamp", 19_99)))
	doubled.Do(harness.Bob("second", order("Lamp", 19_99)), http.StatusCreated)

	tab := openReport(t, chromium, inspector.Report{Result: control.Fail, Scenarios: []inspector.ScenarioReport{
		reportOn(t, clean, "happy-path", ""), reportOn(t, doubled, "reset-after-commit", ""), {Name: "read-fails", Result: "skipped", Notes: []string{"Nothing was read."}},
	}})
	tab.AwaitText(".verdict", "3 scenarios · 1 pass · 1 fail · 1 skipped")
	tab.AwaitText(".verdict + .operation .unheard", neverHeard)
	awaitCount(tab, ".operation", 50)
	tab.Click("button", "6 operations left")
	awaitCount(tab, ".operation", 56)
	tab.Click("summary", "happy-path")
	tab.AwaitText(".operation", "INV-clean")
	tab.Click("summary", "read-fails")
	tab.AwaitText(".scenario .verdict", "skipped")
	tab.AwaitText(".scenario .callout", "Nothing was read.")

	tab.Click(".finding", "duplicate-payment")
	tab.AwaitText(".diff tr", "Idempotency-Keyfirstsecond")
	tab.Click(".panel .track", neverHeard)
	if command := copied(tab, "Copy as curl"); !strings.Contains(command, doubled.URL+"/api/v1/transactions") {
		t.Errorf("copied %s", command)
	}
	if loaded := tab.Eval("performance.getEntriesByType('resource').map(e => e.name)"); loaded != "" {
		t.Errorf("the report loaded %s", loaded)
	}
}

func policyIsEnforced(t *testing.T, chromium *browser.Browser) {
	const refusal = "TrustedHTML"
	for _, tab := range []*browser.Tab{
		open(t, chromium, harness.Start(t), refusal), openReport(t, chromium, inspector.Report{Result: control.Pass}, refusal),
	} {
		if got := tab.Eval(`Promise.resolve().then(() => document.body.innerHTML = "<i>").catch(String)`); !strings.Contains(got, refusal) {
			t.Errorf("markup from a string gave %q", got)
		}
	}
}

func onlyItsOwnScriptsRun(t *testing.T, chromium *browser.Browser) {
	tab := openReport(t, chromium, inspector.Report{Result: control.Pass}, "Content Security Policy")
	tab.AwaitText(".verdict", "0 scenarios")
	if got := tab.Eval(`import("data:text/javascript,").then(() => "ran", () => "refused")`); got != "refused" {
		t.Errorf("a data: script that is not the report's own %s", got)
	}
}

// The page asks once for the webhooks of all the payments that it shows.
func reportBooks(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Do(harness.Bob("k", order("Lamp", 19_99)), http.StatusCreated)
	sb.Advance(time.Minute)
	scenario := reportOn(t, sb, "webhook-drop", "")
	found, err := sb.Control.Verdict(t.Context(), control.VerdictQuery{Books: []byte("order,status,key\n<b>7</b>,failed,k\n")})
	sb.Check(err)
	scenario.Result, scenario.Verdict = found.Result, found

	tab := openReport(t, chromium, inspector.Report{Result: found.Result, Scenarios: []inspector.ScenarioReport{scenario}})
	tab.Click(".finding", "paid-not-booked")
	tab.AwaitText(".panel .facts", "Order<b>7</b>Statusfailed")
	tab.AwaitText(".panel .facts", "waiting_payment → paid")
}

func TestWebhooksAreListedForSeveralPayments(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t, withReceiver(t, http.StatusOK, ""))
	sb.Freeze()
	var ids []string
	for _, key := range []string{"a", "b", "c"} {
		ids = append(ids, sb.Do(harness.Bob(key, order(key, 19_99)), http.StatusCreated).Field("data.id"))
	}
	list, err := sb.Control.Webhooks(t.Context(), control.WebhookQuery{Payment: ids[0] + "," + ids[2]})
	sb.Check(err)
	if len(list.Items) != 2 || list.Items[0].Payment != ids[0] || list.Items[1].Payment != ids[2] {
		t.Errorf("got %+v, want the webhooks of %s and %s", list.Items, ids[0], ids[2])
	}
}
