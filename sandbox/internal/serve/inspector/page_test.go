package inspector_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/inspector"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestWhatThePageShows(t *testing.T) {
	inChromium(t, map[string]func(*testing.T, *browser.Browser){
		"the demo charges twice":           demoChargesTwice,
		"the demo with the key kept":       demoWithTheKeyKept,
		"the demo beside a receiver":       demoBesideAReceiver,
		"a filter hides the retry":         filterHidesTheRetry,
		"a finding about a webhook":        webhookFinding,
		"many reads of one payment":        manyReads,
		"each ending of an attempt":        endings,
		"a finding's differences":          differences,
		"a finding far back in the list":   pagingAndOldEvidence,
		"filters":                          filters,
		"copy as curl":                     copyAsCurl,
		"the QR code":                      qrCode,
		"markup stays text":                markupStaysText,
		"the keyboard keeps its place":     keyboard,
		"a paused list stays as it is":     pause,
		"bodies keep their exact spelling": exactJSON,
	})
}

func demoChargesTwice(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb)
	tab.AwaitText(".welcome", "mk_live_sandbox")
	tab.Click("button", "Play the double charge")
	tab.AwaitText("#verdict h2", "fail")
	tab.AwaitText(".operation", "2 payments")
	tab.AwaitText(".unheard", neverHeard)
	tab.AwaitText(".unheard .fault", "hang")
	awaitCount(tab, ".operation", 1)
	sb.WantPayments(2)

	requests := sb.Requests()
	if len(requests) != 2 || requests[0].Ending != control.EndAbandoned || !requests[1].Delivered {
		t.Fatalf("the demo sent %+v", requests)
	}
	tab.Click(".finding", "duplicate-payment")
	tab.AwaitText(".panel .diff del", requests[0].Key)
	tab.AwaitText(".panel .diff ins", requests[1].Key)
	tab.Click(".panel .track", neverHeard)
	tab.AwaitText(".panel section", "Answer (not delivered)")
	tab.AwaitText(".panel .body", requests[0].Payment)
}

func demoWithTheKeyKept(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb)
	tab.Click("button", "Play it with the key kept")
	tab.AwaitText("#verdict h2", "pass")
	tab.AwaitText(".lost", "learned of the payment from req_2")
	tab.AwaitText(".track", "Replayed")
	awaitCount(tab, ".unheard", 0)
	sb.WantPayments(1)
}

func demoBesideAReceiver(t *testing.T, chromium *browser.Browser) {
	tab := open(t, chromium, harness.Start(t, withReceiver(t, http.StatusOK, "")))
	tab.Click("button", "Play the double charge")
	tab.AwaitText("#verdict", "duplicate-payment")
	tab.AwaitText(".lost", "learned of the payment from wh_1")
}

func filterHidesTheRetry(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Arm("{at: after-commit, do: gateway-error, times: 2}")
	sb.Do(harness.Bob("a", order("Retried", 19_99)), http.StatusBadGateway)
	sb.Do(harness.Bob("b", order("Forgotten", 29_99)), http.StatusBadGateway)
	sb.Do(harness.Bob("a", order("Retried", 19_99)), http.StatusCreated)
	tab := open(t, chromium, sb)
	tab.Fill("#filters [name=status]", "5xx")
	awaitCount(tab, ".track", 2)
	tab.AwaitText(".lost", "learned of the payment from req_3, an answer")
	tab.AwaitText(".unheard", "req_2")
}

func webhookFinding(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t, withReceiver(t, http.StatusOK, ""))
	sb.Arm("{at: webhook, do: forge}")
	sb.Do(harness.Bob("k", order("Lamp", 19_99)), http.StatusCreated)
	webhooks(t, sb)
	tab := open(t, chromium, sb)
	tab.Click(".finding", "accepted-bad-webhook")
	tab.AwaitText(".panel .webhook .bad", "Accepted")
}

func manyReads(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	read := harness.BobGet("/api/v1/transactions/" + sb.Do(harness.Bob("k", order("Lamp", 19_99)), http.StatusCreated).Field("data.id"))
	for range 10 {
		sb.Do(read, http.StatusOK)
	}
	tab := open(t, chromium, sb)
	tab.Click(".operation summary", "3 more")
	tab.AwaitText(".track", "req_11")
	sb.Do(read, http.StatusOK)
	tab.AwaitText(".track", "req_12")
	awaitCount(tab, ".operation", 1)
}

func endings(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	cases := []struct{ rule, want string }{
		{"at: after-commit, do: close", "Arrived|Key claimed|Committed|close|No answer|" + neverHeard},
		{"at: after-commit, do: truncate", "Arrived|Key claimed|Committed|truncate|No answer|" + neverHeard},
		{"at: after-commit, do: gateway-error", "Arrived|Key claimed|Committed|gateway-error|Client got 502|" + neverHeard},
		{"at: after-commit, do: delay, for: 1ms", "Arrived|Key claimed|Committed|delay|Client got 201"},
		{"at: in-flight, do: tcp-reset", "Arrived|Key claimed|tcp-reset|Committed|No answer|" + neverHeard},
		{"at: in-flight, do: provider-error", "Arrived|Key claimed|provider-error|No commit|Client got 500"},
		{"at: in-flight, do: close, commitAfter: retry", "Arrived|Key claimed|close|No commit yet|No answer"},
		{"at: on-arrival, do: close", "Arrived|close|Key not claimed|No commit|No answer"},
	}
	for i, c := range cases {
		sb.Arm("{match: {api: bob}, " + c.rule + "}")
		sb.Send(t.Context(), harness.Bob(c.rule, order(c.rule, 100_00+10*i)))
	}
	tab := open(t, chromium, sb)
	awaitCount(tab, ".track", len(cases))
	for i, c := range cases {
		parts := fmt.Sprintf(`[data-focus="req_%d"] :is(.label, .fault, .unheard .remark)`, i+1)
		if got := tab.Eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join('|')", parts)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.rule, got, c.want)
		}
	}
}

func differences(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	lose(t, sb, harness.Bob("k", order("Lamp", 19_99)))
	sb.Send(t.Context(), harness.Bob("k", order("Lamp", 19_98)))
	tab := open(t, chromium, sb)
	tab.Click(".finding", "body-changed")
	tab.AwaitText(".diff tr", "payment.amountCents19991998")
	awaitCount(tab, ".diff del", 1)
}

func pagingAndOldEvidence(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t, withReceiver(t, http.StatusInternalServerError, "down"))
	lose(t, sb, harness.Bob("old", order("The first order", 19_99)))
	sb.Advance(time.Minute)
	sent := webhooks(t, sb)
	for i := range 60 {
		sb.Do(harness.C2C(fmt.Sprint("k", i), deposit(fmt.Sprint("INV-", i))), http.StatusOK)
	}
	sb.Do(harness.C2C("new", deposit("The last order")), http.StatusOK)
	sb.Do(harness.Bob("other", order("The first order", 19_99)), http.StatusCreated)

	tab := open(t, chromium, sb, "400")
	tab.AwaitText("#range", "63 requests")
	awaitCount(tab, "#list .operation", 50)
	tab.Click(".finding", "duplicate-payment")
	tab.AwaitText(".panel .unheard", "req_1")
	tab.AwaitText(`.panel [data-focus="req_63"] .link`, "it is like the attempt before it")
	tab.AwaitText(".panel .webhook", sent[0].ID)
	tab.Click(".panel button", "Close")

	tab.Click("button", "Older")
	awaitCount(tab, "#list .operation", 13)
	tab.AwaitText("#list .webhook", sent[0].ID)
	tab.Click("button", "Newer")
	tab.AwaitText("#list", "The last order")
	tab.Click("button", "Older")
	awaitCount(tab, "#list .operation", 13)
	sb.Check(sb.Control.Reset(t.Context()))
	tab.AwaitText(".welcome", "sk_test_sandbox")
}

func filters(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Freeze()
	sb.Do(harness.Bob("a&b", order("Lamp", 19_99)), http.StatusCreated)
	sb.Do(harness.C2C("c", deposit("INV-1")), http.StatusOK)
	sb.Do(harness.Bob("d", []byte("{}")), http.StatusBadRequest)
	tab := open(t, chromium, sb, "400")
	shows := func(selector, want string) {
		t.Helper()
		tab.Await(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join() === %q", selector, want))
	}
	for _, c := range []struct{ field, value, want string }{
		{"api", "bob", "req_3,req_1"}, {"key", "a&b", "req_1"}, {"status", "4xx", "req_3"}, {"q", " inv-1 ", "req_2"},
	} {
		shows(".track .id", "req_3,req_2,req_1")
		tab.Fill("#filters [name="+c.field+"]", c.value)
		shows(".track .id", c.want)
		tab.Fill("#filters [name="+c.field+"]", "")
	}
	tab.Fill("#filters [name=status]", "teapot")
	tab.AwaitText("#list-error", "neither an HTTP status")
	tab.Fill("#filters [name=status]", "418")
	tab.AwaitText("#list", "No request matches")
	shows("#list-error", "")

	tab.Click("nav a", "Payments")
	shows(".payment .what strong", "INV-1,Lamp")
	tab.Fill("#filters [name=api]", "c2c")
	shows(".payment .what strong", "INV-1")
}

func copyAsCurl(t *testing.T, chromium *browser.Browser) {
	need.Tool(t, "curl")
	for _, body := range []string{string(order("It's $HOME `id` \\n é", 19_99)), "@file", "a\r\n\tb\x00", "\xff\xfe"} {
		sb := harness.Start(t)
		call := harness.Bob("it's", []byte(body)).With("X-Empty", "")
		call.Path += "?a[]=1&b='"
		sb.Send(t.Context(), call)
		tab := open(t, chromium, sb)
		tab.Click(".track", "req_1")
		command := exec.CommandContext(t.Context(), need.Tool(t, "sh"), "-c", copied(tab, "Copy as curl"))
		command.Env = testkit.Environ()
		testkit.MustRun(t, command)
		requests := sb.Requests()
		for _, request := range requests {
			for _, name := range []string{"Accept", "Accept-Encoding", "Connection"} {
				request.Request.Headers.Del(name)
			}
		}
		if !reflect.DeepEqual(requests[0].Request, requests[1].Request) {
			t.Errorf("curl sent\n%+v\nin place of\n%+v", requests[1].Request, requests[0].Request)
		}
	}
}

func qrCode(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	want := sb.Do(harness.Bob("k", order("Lamp", 19_99)), http.StatusCreated).Field("data.pixCode")
	sb.Advance(time.Minute) // it is paid now, and Bob's own answers no longer hold the code
	tab := open(t, chromium, sb)
	prefer(tab, "dark")
	tab.Click("nav a", "Payments")
	tab.Click(".payment", "Lamp")
	if got := tab.ScanQR(".pix img"); got != want {
		t.Errorf("the QR code reads %q, want %q", got, want)
	}
	if got := copied(tab, "Copy Pix code"); got != want {
		t.Errorf("copied %q, want %q", got, want)
	}
}

func markupStaysText(t *testing.T, chromium *browser.Browser) {
	const markup = `</script><!--<i id=x>`
	sb := harness.Start(t, withReceiver(t, http.StatusTeapot, markup+"answer"))
	body := fixtures.New(1).BobTransaction(func(order *fixtures.BobTransaction) {
		order.Customer.Name, order.Payment.Product = markup+"name", markup+"product"
	}).JSON()
	lose(t, sb, harness.Bob(markup+"key", body).With("X-Note", markup+"header"))
	sb.Do(harness.Bob("second", body), http.StatusCreated)
	sb.Advance(time.Minute)
	webhooks(t, sb)
	sb.Arm(fmt.Sprintf("{at: in-flight, do: hold, match: {idempotencyKey: '%s'}}", markup+"rule"))

	check := func(tab *browser.Tab) {
		t.Helper()
		tab.AwaitText(".operation header", markup+"name")
		tab.AwaitText(".operation h3", markup+"product")
		tab.Click(".finding", "duplicate-payment")
		tab.AwaitText(".diff", markup+"key")
		tab.Click(".panel .track", markup+"key")
		tab.AwaitText(".panel pre", markup+"header")
		tab.Do(chromedp.KeyEvent(kb.Escape))
		tab.Click(".panel .webhook", "receiver said 418")
		tab.AwaitText(".panel pre", markup+"answer")
		awaitCount(tab, "#x", 0)
	}
	tab := open(t, chromium, sb)
	tab.AwaitText("#armed", markup+"rule")
	check(tab)

	report := openReport(t, chromium, inspector.Report{Result: control.Fail, Scenarios: []inspector.ScenarioReport{
		reportOn(t, sb, markup+"scenario", markup+"description"),
	}})
	report.AwaitText("summary", markup+"scenario "+markup+"description")
	check(report)
}

func keyboard(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	rule := sb.Arm("{at: in-flight, do: hold}")
	reply := sb.Go(t.Context(), harness.Bob("k", order("Lamp", 19_99)))
	tab := open(t, chromium, sb)
	tab.AwaitText(".track", "Client is waiting")

	// chromedp's own key would type its character even though the page prevents that.
	if typed := tab.Eval(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true, cancelable: true}))`); typed != "false" {
		t.Error("the shortcut's slash would be typed")
	}
	tab.Await(`document.activeElement.name === "q"`)
	tab.Do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 4)))
	const onTheTrack = `document.activeElement.dataset.focus === "req_1"`
	tab.Await(onTheTrack)

	sb.Release(rule)
	<-reply
	tab.AwaitText(".track", "Client got 201")
	tab.Do(chromedp.KeyEvent(kb.Enter))
	tab.AwaitText(".panel h2", "Request req_1")
	tab.Do(chromedp.KeyEvent(kb.Escape))
	tab.Await(onTheTrack)
}

func pause(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Do(harness.C2C("a", deposit("INV-1")), http.StatusOK)
	tab := open(t, chromium, sb)
	tab.AwaitText(".operation", "INV-1")
	tab.Click("label", "Pause")
	awaitPolls(tab, 2)
	sb.Do(harness.C2C("b", deposit("INV-2")), http.StatusOK)
	tab.AwaitText("#verdict", "2 payments")
	awaitPolls(tab, 2)
	awaitCount(tab, ".operation", 1)
	tab.Click("label", "Pause")
	tab.AwaitText(".operation", "INV-2")
}

func exactJSON(t *testing.T, chromium *browser.Browser) {
	tab := open(t, chromium, harness.Start(t))
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	for _, c := range []struct{ call, body, want string }{
		{"json.indent(body)", `{"a":19.90,"b":[{},"x\",:"]}`, "{\n  \"a\": 19.90,\n  \"b\": [\n    {},\n    \"x\\\",:\"\n  ]\n}"},
		{"json.indent(body)", `{"cut":`, `{"cut":`},
		{"json.indent(body)", deep, deep},
		{"[...json.leaves(body)].join(' ')", `{"n":12345678901234567890, "l":[1,{"k":null}], "e":[ ]}`, "n,12345678901234567890 l.0,1 l.1.k,null e,[ ]"},
	} {
		if got := tab.Eval(fmt.Sprintf(`import("/_sandbox/inspector/json.js").then((json, body = %q) => %s)`, c.body, c.call)); got != c.want {
			t.Errorf("%s of %.80s: got %.200q, want %.200q", c.call, c.body, got, c.want)
		}
	}
}
