package bob

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The route that mints card tokens is the sandbox's own (BOB-CARD-7), so it reads and refuses as the
// control API does. A shop's page calls it, so it is open to any origin.

const cardTokensPath = browserPrefix + "/card-tokens"

var anyOrigin = provider.Field{Name: "Access-Control-Allow-Origin", Value: "*"}

func allowMinting() provider.Response {
	return provider.Response{Status: http.StatusNoContent, Header: []provider.Field{
		anyOrigin, {Name: "Access-Control-Allow-Methods", Value: http.MethodPost},
		{Name: "Access-Control-Allow-Headers", Value: "*, Authorization, Content-Type"},
	}}
}

// readCard returns the card of a body, with its defaults. ClientSecret may be set despite an error.
func readCard(r *provider.Request) (card control.Card, err error) {
	if r.TooLarge {
		return card, fmt.Errorf("the body is over the limit of %d MiB", maxBody>>20)
	}
	root, err := document.Parse("", r.Body)
	if err == nil {
		err = root.Decode(&card)
	}
	if err != nil {
		return card, err
	}
	card.ClientSecret, card.ID = strings.TrimSpace(card.ClientSecret), strings.TrimSpace(card.ID)
	card.Brand, card.LastFour = cmp.Or(card.Brand, "visa"), cmp.Or(card.LastFour, "4242")
	outcomes := []control.CardOutcome{control.CardApprove, control.CardDecline, control.Card3DS}
	card.Outcome, err = text.Choose(cmp.Or(card.Outcome, control.CardApprove), outcomes)
	switch {
	case card.ClientSecret == "":
		err = errors.New("client_secret: is required; POST " + prefix + "/card-tokenization-sessions gives one")
	case err != nil:
		err = fmt.Errorf("outcome: %w", err)
	case utf8.RuneCountInString(card.Brand) > 40:
		err = errors.New("brand: must have at most 40 characters")
	case len(card.LastFour) != 4 || digits(card.LastFour) != card.LastFour:
		err = errors.New("lastFour: must be four digits")
	}
	return card, err
}

// mintCardToken applies BOB-CARD-1 and BOB-CARD-2.
func (s *service) mintCardToken(r *provider.Request) provider.Response {
	var card control.Card
	var err error
	s.unlocked(func() { card, err = readCard(r) })
	session := s.tokenizations[r.Credential]
	switch full := s.checkCardRoom(len(s.cardTokens)); {
	case err != nil:
		return refuseMinting(http.StatusBadRequest, err.Error())
	case session == nil:
		return refuseMinting(http.StatusUnauthorized, "client_secret: no tokenization session has this secret")
	case card.ID != "" && card.ID != session.id:
		return refuseMinting(http.StatusUnauthorized, "id: the client_secret belongs to another tokenization session")
	case s.now() >= session.expires:
		return refuseMinting(http.StatusUnprocessableEntity, "the tokenization session expired at "+session.expires.String())
	case full != nil:
		return refuseMinting(full.status, full.hint)
	}
	minted := control.CardToken{Token: s.newID("btk_") + s.Suffix, Outcome: card.Outcome, Brand: card.Brand, LastFour: card.LastFour}
	s.cardTokens[minted.Token] = &cardToken{tokenization: session, CardToken: minted}
	return answerAnyOrigin(http.StatusCreated, "application/json", minted)
}

func refuseMinting(status int, detail string) provider.Response {
	answer := answerAnyOrigin(status, "application/problem+json",
		control.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail})
	answer.Hint = detail
	return answer
}

func answerAnyOrigin(status int, mediaType string, body any) provider.Response {
	return provider.Response{Status: status, Body: encode(body), Header: []provider.Field{{Name: "Content-Type", Value: mediaType}, anyOrigin}}
}
