package control

import (
	"context"
	"net/http"
)

// CardOutcome is what a test card does when it is charged.
type CardOutcome string

// The outcomes.
const (
	// CardApprove leaves the outcome to the amount's last two digits, as for any test payment.
	CardApprove CardOutcome = "approve"
	// CardDecline makes the payment fail about 5 seconds after it is created.
	CardDecline CardOutcome = "decline"
	// Card3DS keeps the payment pending until the buyer answers the page at its nextActionUrl.
	Card3DS CardOutcome = "3ds"
)

// Card is a test card to turn into a token. Only ClientSecret is required.
type Card struct {
	// ClientSecret and ID are those of a Bob tokenization session.
	ClientSecret string `json:"client_secret"`
	ID           string `json:"id,omitzero"`
	// The defaults are CardApprove, "visa" and "4242".
	Outcome  CardOutcome `json:"outcome,omitzero"`
	Brand    string      `json:"brand,omitzero"`
	LastFour string      `json:"lastFour,omitzero"`
}

// CardToken pays for one Bob transaction, as its card.token.
type CardToken struct {
	Token    string      `json:"token"`
	Outcome  CardOutcome `json:"outcome"`
	Brand    string      `json:"brand"`
	LastFour string      `json:"lastFour"`
}

// CreateCardToken does what Bob.js does in a buyer's browser. The client secret picks the namespace.
func (c *Client) CreateCardToken(ctx context.Context, card Card) (CardToken, error) {
	return call[CardToken](ctx, c, http.MethodPost, "/bob/card-tokens", nil, card)
}
