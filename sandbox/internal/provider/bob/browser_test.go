package bob_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/paysandbox/paysandbox/internal/testing/browser"
)

// startShop serves a merchant's site, on which each page shows its own path.
func startShop(t *testing.T) string {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><h1>shop %s</h1>", r.URL.Path)
	}))
	t.Cleanup(shop.Close)
	return shop.URL
}

func TestPagesInChromium(t *testing.T) {
	t.Parallel()
	chromium, shop := browser.Start(t), startShop(t)
	items := set{"items": []set{{"name": "Caneca", "quantity": 2, "unitAmountCents": 951}}}

	t.Run("checkout behind a mapped port", func(t *testing.T) {
		c := startClient(t)
		inner, _ := url.Parse(c.URL)
		mapped := httptest.NewServer(httputil.NewSingleHostReverseProxy(inner))
		t.Cleanup(mapped.Close)
		call := c.postCall(sessionsPath, "", edited(`{"amountCents":1902}`, items, returnsTo(shop)))
		session := c.send(call.With("Host", mapped.Listener.Addr().String())).matches("data.checkoutUrl", "^"+mapped.URL)

		tab := chromium.Open(t, session.Field("data.checkoutUrl"))
		tab.AwaitText("header", "Sandbox")
		tab.AwaitText("#amount", "R$ 19,02")
		tab.AwaitText("#items", "Caneca 2 × R$ 9,51")
		code := c.read(c.lastPayment().ID).Field("data.pixCode")
		if scanned := tab.ScanQR("#qr"); scanned != code {
			t.Errorf("the QR code holds %q, want %q", scanned, code)
		}
		tab.Eval("navigator.clipboard.writeText = async text => { window.copied = text }")
		tab.Click("button", "Copy")
		tab.Await(fmt.Sprintf("window.copied === %q", code))
		tab.AwaitText("#copy", "Copied")
		tab.Click("button", "Pay R$ 19,02")
		tab.AwaitText("h1", "shop /thanks")
		c.sessionStatus(session).has("data.status", "PAID")
	})

	t.Run("3DS by keyboard, with a token minted on the shop's page", func(t *testing.T) {
		c := startClient(t)
		tab := chromium.Open(t, shop)
		token := tab.Eval(fmt.Sprintf(`fetch(%q, {method: "POST", headers: {"Content-Type": "application/json"},
			body: JSON.stringify({client_secret: %q, outcome: "3ds"})}).then(r => r.json()).then(card => card.token)`,
			c.URL+mintPath, c.tokenize("k").Field("client_secret")))
		created := c.create("", set{"paymentMethod": "credit_card", "card.token": token, "card.returnUrl": shop + "/back"}).is(201)
		tab.Do(chromedp.Navigate(created.Field("data.nextActionUrl")))
		tab.AwaitText("main", "visa •••• 4242")
		tab.Do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
		tab.AwaitText("h1", "shop /back")
		c.wantStatus(created.id(), "paid")
	})

	t.Run("an open page follows the clock", func(t *testing.T) {
		c := startClient(t)
		tab := chromium.Open(t, c.checkout(returnsTo(shop)).Field("data.checkoutUrl"))
		c.Advance(time.Hour)
		tab.AwaitText("h1", "shop /cart")
	})

	t.Run("markup stays text, on a phone in the dark", func(t *testing.T) {
		c := startClient(t)
		markup := `<img src=x onerror="window.ran=1"></bdi><script>window.ran=1</script>` + strings.Repeat("w", 150)
		session := c.checkout(set{
			"customer.name": markup, "cancelUrl": "javascript:window.ran=1",
			"items": []set{{"name": markup, "quantity": 1<<53 - 1, "unitAmountCents": 1<<53 - 1}},
		}).is(201)
		tab := chromium.Open(t, session.Field("data.checkoutUrl"))
		tab.Resize(320, 640)
		for scheme, background := range map[string]string{"light": "rgb(242, 244, 247)", "dark": "rgb(14, 17, 22)"} {
			prefer(tab, scheme)
			tab.Await(fmt.Sprintf("getComputedStyle(document.body).backgroundColor === %q", background))
		}
		tab.AwaitText("#items", markup)
		tab.AwaitText("dd", markup)
		tab.Await(`[...document.querySelectorAll("body *")].every(e => e.getBoundingClientRect().right <= innerWidth)`)
		tab.Click("button", "Fail")
		tab.AwaitText("#outcome", "Payment failed")
		if got := tab.Eval("[window.ran, document.links.length, location.href]"); got != ",0,"+session.Field("data.checkoutUrl") {
			t.Errorf("ran, links and location are %s", got)
		}
	})
}

func prefer(tab *browser.Tab, scheme string) {
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	}))
}
