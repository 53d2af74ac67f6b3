package bob_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// visit asks for a buyer's page, and follows no redirect.
func (c client) visit(method, url, form string) answer {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(form))
	c.Check(err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	c.Check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	c.Check(err)
	return answer{harness.Reply{Status: response.StatusCode, Header: response.Header, Body: body}, c.t}
}

func (c client) open(page string) answer { return c.visit(http.MethodGet, page, "") }

func (c client) press(page, action string) answer {
	return c.visit(http.MethodPost, page, "action="+action)
}

func returnsTo(shop string) set {
	return set{"successUrl": shop + "/thanks?order=7", "cancelUrl": shop + "/cart"}
}

func TestButtonsEndASessionAndLeadToTheShop(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	for _, button := range []struct{ action, status, path, words string }{
		{"pay", "PAID", "/thanks?order=7", "Payment complete"},
		{"fail", "FAILED", "/cart", "Payment failed"},
		{"expire", "EXPIRED", "/cart", "Payment expired"},
	} {
		session := c.checkout(returnsTo("https://shop.example"))
		page := session.Field("data.checkoutUrl")
		c.open(page+"?return").is(303).header("Location", strings.TrimPrefix(page, c.URL))
		// The later presses come too late to change anything.
		for _, action := range []string{button.action, "pay", "fail", "expire"} {
			c.press(page, action).is(303).header("Location", "https://shop.example"+button.path)
			c.sessionStatus(session).has("data.status", button.status)
		}
		c.wantEvents(c.lastPayment().ID, "created", strings.ToLower(button.status))
		c.open(page).is(200).holds(button.words, `href="https://shop.example`+button.path)
	}
}

func TestOnlyWebReturnURLsAreFollowed(t *testing.T) {
	c := newClient(t)
	for _, target := range []any{nil, "javascript:alert(1)", "JavaScript://shop.example/%0Aalert(1)", "data:text/html,hello", "shopapp://done"} {
		page := c.checkout(set{"successUrl": target}).is(201).Field("data.checkoutUrl")
		c.press(page, "pay").is(303).header("Location", strings.TrimPrefix(page, c.URL))
		if body := string(c.open(page).Body); strings.Contains(body, "<a ") {
			t.Errorf("%v became a link: %s", target, body)
		}
	}
}

func TestPagesShowTheirMethod(t *testing.T) {
	c := newClient(t)
	c.open(c.create("", byCrypto).Field("data.checkoutUrl")).holds("Sandbox", "R$ 19,90", "US$ 3.98", "Curso", "Ana Souza", "it is paid 5 seconds after")
	c.open(c.checkout(set{"paymentMethods": []string{"credit_card"}}).Field("data.checkoutUrl")).holds("Pay by card")
	c.open(c.create("", c.card(150000, control.Card3DS)).Field("data.nextActionUrl")).holds("3-D Secure", "R$ 1.500,00", "visa •••• 4242")

	page := c.checkout().Field("data.checkoutUrl")
	c.open(page).holds(c.lastPayment().PixCode)
	c.move(c.lastPayment().ID, "processing")
	if body := string(c.open(page).holds("Processing", `value="pay"`).Body); strings.Contains(body, `value="expire"`) {
		t.Error("a payment that is processing cannot expire, but has the button")
	}
}

func TestAPageSeesTheClock(t *testing.T) {
	c := newClient(t)
	page := c.checkout().Field("data.checkoutUrl")
	c.open(page + "?status").holds("waiting_payment")
	c.Advance(30 * time.Minute)
	c.press(page, "pay")
	c.open(page + "?status").holds("expired")
}

func TestPageRefusals(t *testing.T) {
	c := newClient(t)
	session := c.checkout()
	page := session.Field("data.checkoutUrl")
	c.open(page+"x").is(404).holds("Sandbox", "No payment has this link")
	c.press(strings.Replace(page, "/checkout/", "/3ds/", 1), "pay").is(404)
	c.press(page, "refund").is(400).hints("action=pay")
	c.open(page + "?action=pay").is(200)
	c.sessionStatus(session).has("data.status", "PENDING")
}

func TestPagesHaveAStrictPolicy(t *testing.T) {
	c := newClient(t)
	page := c.checkout().Field("data.checkoutUrl")
	for _, url := range []string{page, page + "x"} {
		policy := c.open(url).header("Cache-Control", "no-store").Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") || strings.Contains(policy, "*") {
			t.Errorf("the policy is %q", policy)
		}
	}
}

func TestPageURLsUseTheAddressThatTheClientUsed(t *testing.T) {
	c := newClient(t)
	const mapped = "localhost:49153"
	for member, call := range map[string]harness.Call{
		"data.checkoutUrl":    c.postCall(sessionsPath, "", []byte(`{"amountCents":100}`)),
		"data.nextActionUrl":  c.createCall("", c.card(1990, control.Card3DS)),
		"data.nextAction.url": c.createCall("", c.card(1990, control.Card3DS)),
	} {
		page := c.send(call.With("Host", mapped)).matches(member, "^http://"+mapped+"/_sandbox/bob/").Field(member)
		path := strings.TrimPrefix(page, "http://"+mapped)
		if body := string(c.open(c.URL + path).is(200).Body); strings.Contains(body, c.URL) {
			t.Errorf("the page names the sandbox's own address: %s", body)
		}
		c.press(c.URL+path, "pay").header("Location", path)
	}
}
