package inspector_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestTheControls(t *testing.T) {
	inChromium(t, map[string]func(*testing.T, *browser.Browser){
		"arm, release and remove a hold": armAndRelease,
		"the fault form's fields":        faultFields,
		"every offered fault is valid":   everyOfferedFault,
		"load a scenario":                loadScenario,
		"freeze and advance the clock":   moveTheClock,
		"move a payment":                 movePayment,
		"resend a webhook":               resendWebhook,
		"switch namespace, and reset it": switchAndReset,
	})
}

func faults(t *testing.T, sb *harness.Sandbox) []control.Fault {
	t.Helper()
	armed, err := sb.Control.Faults(t.Context())
	sb.Check(err)
	return armed
}

func armAndRelease(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb)
	tab.Resize(360, 800)
	tab.Await("!document.querySelector('#controls').open")
	tab.Click("summary", "Faults and clock")
	tab.Fill("[name=at]", "in-flight")
	tab.Fill("[name=do]", "hold")
	tab.Click("button", "Arm fault")
	tab.AwaitText("#armed", "hold at in-flight")

	reply := sb.Go(t.Context(), harness.Bob("k", order("Lamp", 19_99)))
	tab.AwaitText("#armed", "1 held")
	tab.AwaitText(".track", "No commit yet")
	tab.Click("button", "Release")
	if got := <-reply; got.Status != http.StatusCreated {
		t.Fatalf("the held request got %+v", got)
	}
	tab.AwaitText("#armed", "fired 1 time")
	tab.Click("button", "Remove")
	awaitCount(tab, "#armed li", 0)
}

func faultFields(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb, "400")
	for _, field := range [][2]string{
		{"for", "2s"}, // gateway-error takes none, so it must be left out
		{"at", "on-arrival"}, {"do", "gateway-error"}, {"api", "c2c"}, {"kind", "any"}, {"status", "503"}, {"commitAfter", "retry"}, {"times", "often"},
	} {
		tab.Fill("#arm [name="+field[0]+"]", field[1])
	}
	tab.Click("button", "Arm fault")
	tab.AwaitText("#faults .error", `"often" is neither`)
	tab.Fill("[name=times]", "3")
	tab.Click("button", "Arm fault")
	tab.AwaitText("#armed", "status: 503")
	awaitCount(tab, "#faults .error:empty", 1)

	want := control.Rule{
		Match: control.Match{API: "c2c", Kind: "any"}, At: control.OnArrival, Do: control.GatewayError,
		Status: 503, CommitAfter: control.OnRetry, Times: 3,
	}
	if got := faults(t, sb); len(got) != 1 || !reflect.DeepEqual(got[0].Rule, want) {
		t.Errorf("armed %+v, want %+v", got, want)
	}
}

func everyOfferedFault(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb)
	options := func(name string) []string {
		return strings.Split(tab.Eval(fmt.Sprintf("[...document.querySelector('[name=%s]').options].map(o => o.value)", name)), ",")
	}
	tab.Fill("[name=for]", "1s")
	tab.Fill("[name=at]", "in-flight")
	tab.Fill("[name=commitAfter]", "1s")
	armed := 0
	for _, at := range options("at") {
		tab.Fill("[name=at]", at)
		for _, do := range options("do") {
			tab.Fill("[name=do]", do)
			tab.Click("button", "Arm fault")
			armed++
			awaitCount(tab, "#armed li", armed)
			if last := faults(t, sb)[armed-1]; string(last.At) != at || string(last.Do) != do {
				t.Errorf("%s at %s armed %+v", do, at, last)
			}
		}
	}
}

func loadScenario(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb)
	tab.Fill("[name=scenario]", "reset-after-commit")
	tab.AwaitText("#scenario-help", "the connection is reset")
	tab.Click("button", "Load")
	tab.AwaitText("#armed", "tcp-reset at after-commit")
}

func moveTheClock(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	read := func() control.Clock {
		clock, err := sb.Control.Clock(t.Context())
		sb.Check(err)
		return clock
	}
	tab := open(t, chromium, sb)
	tab.Click("button", "Freeze")
	tab.AwaitText("button", "Unfreeze")
	before, shown := read(), tab.Eval("document.querySelector('#now').textContent")
	tab.Fill("[name=advance]", "25h")
	tab.Click("button", "Advance")
	tab.Await(fmt.Sprintf("document.querySelector('#now').textContent !== %q", shown))
	if moved := read().Now.Sub(before.Now); moved != 25*time.Hour {
		t.Errorf("the clock moved by %v", moved)
	}
	tab.Click("button", "Unfreeze")
	tab.AwaitText("button", "Freeze")
	if read().Frozen {
		t.Error("the clock is still frozen")
	}
}

func movePayment(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Freeze()
	sb.Do(harness.C2C("k", deposit("INV-1")), http.StatusOK)
	tab := open(t, chromium, sb)
	tab.Click("nav a", "Payments")
	tab.Click(".payment", "INV-1")
	tab.Fill(".panel [name=status]", "Completed")
	tab.Fill(".panel [name=stage]", "Settled by hand")
	tab.Click("button", "Move payment")
	tab.AwaitText(".panel .badge", "Completed")
	tab.AwaitText(".payment .badge", "Completed")
	if got := sb.Payments()[0]; got.Status != "Completed" || got.Stage != "Settled by hand" {
		t.Errorf("the payment is %+v", got)
	}
}

func resendWebhook(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t, withReceiver(t, http.StatusOK, "thanks"))
	sb.Do(harness.Bob("k", order("Lamp", 19_99)), http.StatusCreated)
	sb.Advance(time.Minute)
	before := webhooks(t, sb)
	tab := open(t, chromium, sb)
	tab.AwaitText(".operation .webhook", "receiver said 200")
	tab.Click("nav a", "Webhooks")
	tab.Click("button", "Resend")
	tab.AwaitText(".track", "Webhook copy")
	after := webhooks(t, sb)
	if again := after[len(after)-1]; len(after) != len(before)+1 || again.CopyOf != before[len(before)-1].ID {
		t.Errorf("after a resend, the webhooks are %+v", after)
	}
	tab.Fill("#filters [name=state]", "failed")
	tab.AwaitText("#list", "No webhook matches")
}

func switchAndReset(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Do(harness.C2C("k", deposit("INV-default")), http.StatusOK)
	tab := open(t, chromium, sb, "404")
	team, err := sb.Control.CreateNamespace(t.Context(), "team")
	sb.Check(err)

	tab.Fill("#namespace", "team")
	tab.AwaitText(".welcome", team.Env["BOB_API_KEY"])
	tab.Click("button", "Play the double charge")
	tab.AwaitText("#verdict h2", "fail")
	tab.Click("button", "Keys")
	if got, want := copied(tab, "Copy as shell exports"), "export BOB_API_KEY='"+team.Env["BOB_API_KEY"]+"'\n"; !strings.Contains(got, want) {
		t.Errorf("copied %q, want %q in it", got, want)
	}
	tab.Click("button", "Close")

	tab.Click("button", "Reset")
	tab.Click("button", "Reset namespace")
	tab.AwaitText(".welcome", "See a customer charged twice")
	awaitCount(tab, "#verdict *", 0)
	sb.WantPayments(1)

	sb.Check(sb.Control.DeleteNamespace(t.Context(), "team"))
	tab.Click("#trouble a", "default namespace")
	tab.AwaitText(".operation", "INV-default")
}
