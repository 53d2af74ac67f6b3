package inspector_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestTheConnection(t *testing.T) {
	inChromium(t, map[string]func(*testing.T, *browser.Browser){
		"the admin token": adminToken,
		"a restart":       restart,
	})
}

func adminToken(t *testing.T, chromium *browser.Browser) {
	const token = "s3cret-€"
	sb := harness.Start(t, func(config *server.Config) { config.AdminToken = token })
	tab := chromium.Open(t, sb.URL, "401") // a browser is sent on from the root
	tab.Fill("[name=token]", "wrong")
	tab.Click("button", "Continue")
	tab.AwaitText("#sign-in", "That is not its token")
	tab.Fill("[name=token]", token)
	tab.Click("button", "Continue")
	tab.Click("button", "Play the double charge")
	tab.AwaitText("#verdict h2", "fail")

	tab.Do(chromedp.Reload())
	tab.Click("nav a", "Payments")
	tab.Click(".payment", "Concert ticket")
	if got, want := tab.ScanQR(".pix img"), sb.Payments()[1].PixCode; got != want {
		t.Errorf("the QR code reads %q, want %q", got, want)
	}
}

func restart(t *testing.T, chromium *browser.Browser) {
	before := harness.Start(t)
	lose(t, before, harness.C2C("a", deposit("INV-before")))
	tab := open(t, chromium, before, "net::ERR_")
	tab.AwaitText("#verdict", "orphaned-payment")
	tab.AwaitText(".operation", "INV-before")
	before.Close()
	tab.AwaitText("#connection", "Reconnecting")
	tab.AwaitText(".operation", "INV-before")

	after := harness.Start(t, func(config *server.Config) { config.Listen = strings.TrimPrefix(before.URL, "http://") })
	after.Do(harness.C2C("a", deposit("INV-after")), http.StatusOK)
	tab.AwaitText("#connection", "Live")
	tab.AwaitText("#verdict h2", "pass")
	tab.AwaitText(".operation", "INV-after")
	awaitCount(tab, ".track", 1)
}
