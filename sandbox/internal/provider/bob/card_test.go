package bob_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

const mintPath = "/_sandbox/bob/card-tokens"

// mint posts a body in which SECRET and ID stand for those of a tokenization session.
func (c client) mint(session answer, body string) answer {
	body = strings.NewReplacer("SECRET", session.Field("client_secret"), "ID", session.Field("id")).Replace(body)
	return c.send(harness.Call{Method: http.MethodPost, Path: mintPath, Body: []byte(body)}.With("Origin", "https://loja.example.com"))
}

func TestBOB_CARD_1(t *testing.T) {
	c := newClient(t)
	session := c.tokenize("k", set{"payment_id": "pay_7"}).is(201).has("payment_id", "pay_7")
	minted := c.mint(session, `{"id":"ID","client_secret":"SECRET"}`).is(201).matches("token", "^btk_")
	c.create("", set{"paymentMethod": "credit_card", "card.token": minted.Field("token"), "card.installments": 3}).is(201).has("data.installments", "3")
}

func TestBOB_CARD_2(t *testing.T) {
	c := newClient(t)
	session := c.tokenize("k").has("expires_at", c.in(10*time.Minute))
	c.Advance(10*time.Minute - time.Millisecond)
	c.mint(session, "client_secret: SECRET").is(201)
	c.Advance(time.Millisecond)
	c.mint(session, "client_secret: SECRET").is(422).hints("expired")
}

func TestBOB_CARD_3(t *testing.T) {
	c := newClient(t)
	for _, outcome := range []control.CardOutcome{control.CardApprove, control.CardDecline} {
		card := c.card(1990, outcome)
		c.create("", card, amount(1991)).is(422)
		first := c.create(string(outcome), card).fresh()
		c.Advance(5 * time.Second)
		c.create(string(outcome), card).replays(first)
		c.create("", card).is(422)
	}
	c.WantPayments(2)
}

func TestBOB_CARD_3_TwoCreatesRaceForOneToken(t *testing.T) {
	c := newClient(t)
	card := c.card(1990, control.CardApprove)
	finish := c.hold(c.createCall("slow", card))
	c.create("quick", card).fresh()
	finish().refused(422, "ERR_CARD_TOKEN")
	c.create("slow").fresh()
}

func TestBOB_CARD_4(t *testing.T) {
	c := newClient(t)
	card := c.card(1990, control.CardApprove)
	for _, path := range []string{"card.number", "card.cvv", "card.expiry", "cardNumber", "payment.card_cvv", "customer.expMonth"} {
		c.create("", card, set{path: "123"}).invalid("body", path)
	}
	c.tokenize("k", set{"cvv": "123"}).invalid("body", "cvv")
	c.create("", card).is(201)
}

func TestBOB_CARD_5(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	for action, event := range map[string]string{"pay": "paid", "fail": "failed"} {
		created := c.create("", c.card(1990, control.Card3DS)).is(201)
		page := created.Field("data.nextActionUrl")
		created.has("data.status", "waiting_payment", "data.nextAction.type", "redirect", "data.nextAction.url", page)
		c.Advance(time.Minute)
		c.read(created.id()).has("data.status", "waiting_payment", "data.checkoutUrl", "")
		c.press(page, action).is(303)
		c.wantEvents(created.id(), "created", event)
	}
}

func TestBOB_CARD_6(t *testing.T) {
	c := newClient(t)
	card, spent := c.card(1990, control.CardApprove), c.card(1990, control.CardApprove)
	c.charge(spent)
	c.create("", set{"paymentMethod": "credit_card"}).invalid("body", "card")
	c.create("", card, set{"card.number": "4242424242424242"}).invalid("body", "card.number")
	c.create("", card, set{"card.token": "btk_unknown"}).refused(422, "ERR_CARD_TOKEN").hints(mintPath)
	c.create("", spent).refused(422, "ERR_CARD_TOKEN").hints("spent")
	c.create("", card, amount(5)).refused(422, "ERR_CARD_TOKEN").hints("for 1990 cents")
	c.live().create("", card).refused(422, "ERR_CARD_TOKEN").hints("environment")
	c.Advance(10 * time.Minute)
	c.create("", card).refused(422, "ERR_CARD_TOKEN").hints("expired")
	c.WantPayments(1)
}

func TestBOB_CARD_7(t *testing.T) {
	c := newClient(t)
	c.create("", c.card(1990, "")).has("data.cardBrand", "visa", "data.cardLastFour", "4242", "data.installments", "1")
	token := c.mint(c.tokenize("k"), "{clientSecret: SECRET, outcome: Decline, brand: elo, last_four: 0042}").is(201).Field("token")
	c.create("", set{"paymentMethod": "credit_card", "card.token": token}).has("data.cardBrand", "elo", "data.cardLastFour", "0042")
	c.Advance(5 * time.Second)
	if got := c.lastPayment().Status; got != "failed" {
		t.Errorf("the declined payment is %s", got)
	}
}

func TestMintingRefusals(t *testing.T) {
	c := newClient(t)
	session := c.tokenize("k")
	for _, bad := range []struct {
		body   string
		status int
		detail string
	}{
		{``, 400, ""},
		{`{}`, 400, "client_secret: is required"},
		{`{"client_secret":`, 400, "not valid"},
		{`{client_secret: SECRET, number: "4242424242424242"}`, 400, "number"},
		{`{client_secret: SECRET, outcome: declien}`, 400, "decline"},
		{`{client_secret: SECRET, lastFour: 42}`, 400, "lastFour"},
		{`{client_secret: SECRET, brand: ` + strings.Repeat("b", 41) + `}`, 400, "brand"},
		{strings.Repeat(" ", 1<<20+1), 400, "1 MiB"},
		{`{client_secret: cts_secret_guess}`, 401, "client_secret"},
		{`{client_secret: SECRET, id: cts_other}`, 401, "another tokenization session"},
	} {
		c.mint(session, bad.body).is(bad.status).matches("detail", bad.detail).
			header("Content-Type", "application/problem+json").header("Access-Control-Allow-Origin", "*")
	}
	_, err := c.Control.CreateCardToken(t.Context(), control.Card{ClientSecret: "guess"})
	if problem, ok := errors.AsType[*control.Problem](err); !ok || problem.Status != 401 {
		t.Errorf("the typed client gave %v", err)
	}
}

func TestBrowserRoutesFindTheirNamespaceWithoutTheAdminToken(t *testing.T) {
	t.Parallel()
	c := startClient(t, func(config *server.Config) { config.AdminToken = "secret" })
	made, err := c.Control.CreateNamespace(t.Context(), "shop")
	c.Check(err)
	c = c.as(made.Env["BOB_API_KEY"])
	token := c.mint(c.tokenize("k"), "{client_secret: SECRET, outcome: 3ds}").is(201).Field("token")
	created := c.create("", set{"paymentMethod": "credit_card", "card.token": token}).is(201)
	c.press(created.Field("data.nextActionUrl"), "pay").is(303)
	c.wantStatus(created.id(), "paid")

	session := c.checkout()
	c.press(session.Field("data.checkoutUrl"), "fail").is(303)
	c.sessionStatus(session).has("data.status", "FAILED")
	c.WantPayments(0) // in the default namespace
}

func TestCardsAreBoundedLikePayments(t *testing.T) {
	t.Parallel()
	c := startClient(t, func(config *server.Config) { config.Limits.Payments = 1 })
	session := c.tokenize("first").is(201)
	c.tokenize("second").is(507).hints("--max-payments")
	c.mint(session, "client_secret: SECRET").is(201)
	c.mint(session, "client_secret: SECRET").is(507).hints("--max-payments")
}
