package bob

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
)

const tokenizationLifetime = 10 * time.Minute // BOB-CARD-2

// tokenization is a session in which a browser turns a card into a token.
type tokenization struct {
	account *account
	id      string
	cents   int64
	expires instant
}

type cardToken struct {
	*tokenization
	control.CardToken
	spent bool
}

type tokenizationOrder struct {
	AmountCents schema.Number  `json:"amount_cents"`
	Currency    schema.String  `json:"currency"`
	Origin      schema.String  `json:"origin"`
	PaymentID   schema.String  `json:"payment_id"`
	Unknown     jsontext.Value `json:",embed"`
}

func (o *tokenizationOrder) check(c *schema.Checker) {
	c.Ignore("", o.Unknown)
	c.Integer("amount_cents", o.AmountCents, required, 1, maxCents)
	c.Enum("currency", o.Currency, required, "BRL")
	c.Text("origin", o.Origin, required, 1, 2048)
	c.Formatted("payment_id", o.PaymentID, optional, schema.PaymentID, 128)
	c.Refuse("", o.Unknown)
}

// tokenizationCreation is the making of a tokenization session, in flight.
type tokenizationCreation struct {
	attempt
	order *tokenizationOrder
}

func (a *account) createTokenization(r *provider.Request) provider.Step {
	c := &tokenizationCreation{attempt: attempt{account: a, request: r, keys: &a.tokenizationKeys}}
	var final provider.Step
	if c.order, final = checkAttempt(&c.attempt, required, (*tokenizationOrder).check); c.order == nil {
		return final
	}
	if refused := a.project.admit("", int64(c.order.AmountCents.Value), a.now(), creditCard); refused != nil {
		return refused.step(r)
	}
	c.claim()
	return provider.Step{Work: c}
}

func (c *tokenizationCreation) Commit(string) provider.Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	if refused := c.checkCardRoom(len(c.tokenizations)); refused != nil {
		c.release()
		return refused.answer(c.request)
	}
	made := &tokenization{c.account, c.newID("cts_"), int64(c.order.AmountCents.Value), c.now().add(tokenizationLifetime)}
	secret := c.newID("cts_secret_")
	c.tokenizations[secret] = made
	answer := serve(http.StatusCreated, struct {
		ID           string  `json:"id"`
		ClientSecret string  `json:"client_secret"`
		PaymentID    string  `json:"payment_id"`
		ExpiresAt    instant `json:"expires_at"`
	}{made.id, secret + c.Suffix, c.order.PaymentID.Or(c.newID("pay_")), made.expires})
	c.store(func() provider.Response { return answer })
	return answer
}

// checkCardRoom holds tokenization sessions, and card tokens, to the number of payments that they could make.
func (s *service) checkCardRoom(held int) *refusal {
	if held < s.Ledger.Limit() {
		return nil
	}
	return errSandboxLimit.because("the sandbox holds its limit of %d tokenization sessions or card tokens; reset it, or raise --max-payments", held)
}

// card returns the token that pays the order, or nil if the order is not paid by card (BOB-CARD-3, BOB-CARD-6).
func (c *creation) card(now instant) (*cardToken, *refusal) {
	if c.order.method() != creditCard {
		return nil, nil
	}
	switch token := c.cardTokens[c.order.Card.Value.Token.Value]; {
	case token == nil:
		return nil, errCardToken.because("no such card token; mint one with POST %s", cardTokensPath)
	case token.account != c.account:
		return nil, errCardToken.because("this card token was minted for another project or environment")
	case token.spent:
		return nil, errCardToken.because("this card token is spent; each works once, even when the card is declined")
	case now >= token.expires:
		return nil, errCardToken.because("this card token expired with its tokenization session, at %s", token.expires)
	case token.cents != c.order.cents():
		return nil, errCardToken.because("this card token is for %d cents, not %d", token.cents, c.order.cents())
	default:
		return token, nil
	}
}

// spendOn lets the card's outcome override that of the amount (BOB-SANDBOX-3).
func (k *cardToken) spendOn(t *transaction, r *provider.Request, returnURL string) {
	k.spent = true
	switch k.Outcome {
	case control.CardDecline:
		t.fate = failed
	case control.Card3DS:
		t.fate = pending
		page := t.host(r, challengePath, "tds_")
		page.card, page.successURL, page.cancelURL = k.Brand+" •••• "+k.LastFour, returnURL, returnURL
	}
}
