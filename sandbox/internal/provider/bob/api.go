// Package bob emulates Bob Payments. Comments cite rules by the ids that docs/bob.md gives them.
//
// One lock covers a namespace's whole state. Handle takes it for each route, and lets go of it
// only to parse a body or draw a page.
package bob

import (
	"net/http"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/jsonvalue"
)

const (
	apiName = "bob"
	prefix  = "/api/v1"
	// browserPrefix starts the routes that stand in for Bob's unpublished browser side.
	browserPrefix = "/_sandbox/bob"
	maxBody       = 1 << 20

	keyVariable, secretVariable = "BOB_API_KEY", "BOB_WEBHOOK_SECRET"

	// unpersisted is the variant of a create that answers 202 (BOB-TX-4).
	unpersisted = "unpersisted"
)

// The routes' names.
const (
	routeCreate         = "create-transaction"
	routeRead           = "get-transaction"
	routeList           = "list-transactions"
	routePay            = "pay-transaction"
	routeCheckout       = "create-checkout-session"
	routeCheckoutStatus = "get-checkout-status"
	routeCustomers      = "list-customers"
	routeCustomer       = "get-customer"
	routeStore          = "get-store"
	routeTokenization   = "create-tokenization-session"
	routeCardToken      = "create-card-token"
	routePreflight      = "allow-card-token"
	routeCheckoutPage   = "checkout-page"
	routeChallengePage  = "3ds-page"
)

// API describes Bob Payments to the core.
func API() *provider.API {
	const get, post = http.MethodGet, http.MethodPost
	return &provider.API{
		Name: apiName, Title: "Bob Payments", Prefix: prefix,
		Routes: []provider.Route{
			{Name: routeCreate, Method: post, Path: prefix + "/transactions", Kind: provider.Create},
			{Name: routeList, Method: get, Path: prefix + "/transactions", Kind: provider.List},
			{Name: routeRead, Method: get, Path: prefix + "/transactions/{id}", Kind: provider.Read},
			{Name: routePay, Method: post, Path: prefix + "/sandbox/transactions/{id}/pay"},
			{Name: routeCheckout, Method: post, Path: prefix + "/checkout-sessions", Kind: provider.Session},
			{Name: routeCheckoutStatus, Method: get, Path: prefix + "/checkout-sessions/{id}/status", Kind: provider.Read},
			{Name: routeCustomers, Method: get, Path: prefix + "/customers", Kind: provider.Read},
			{Name: routeCustomer, Method: get, Path: prefix + "/customers/{id}", Kind: provider.Read},
			{Name: routeStore, Method: get, Path: prefix + "/store", Kind: provider.Read},
			{Name: routeTokenization, Method: post, Path: prefix + "/card-tokenization-sessions"},

			{Name: routeCardToken, Method: post, Path: cardTokensPath, Kind: provider.Browser},
			{Name: routePreflight, Method: http.MethodOptions, Path: cardTokensPath, Kind: provider.Browser},
			{Name: routeCheckoutPage, Method: get, Path: checkoutPath + "{id}", Kind: provider.Browser},
			{Name: routeCheckoutPage, Method: post, Path: checkoutPath + "{id}", Kind: provider.Browser},
			{Name: routeChallengePage, Method: get, Path: challengePath + "{id}", Kind: provider.Browser},
			{Name: routeChallengePage, Method: post, Path: challengePath + "{id}", Kind: provider.Browser},
		},
		MaxBody:       maxBody,
		KeyLifetime:   keyLifetime,
		KeyBusyStatus: errKeyBusy.status,
		Throttles:     true,
		Statuses:      statusNames,
		Standings:     standings(),
		Steps:         steps(),
		Settles:       true,
		Events:        eventStatuses(),
		Variants:      map[string]string{unpersisted: "Bob answers a Pix create with a 202 whose id is null."},
		Variables:     []string{keyVariable, secretVariable},

		Credential:    credential,
		Error:         coreError,
		Describe:      describe,
		Terms:         jsonvalue.Fields,
		SameTerms:     jsonvalue.Equal,
		ParseFixtures: parseFixtures,
		Open:          open,
	}
}

func credential(r *provider.Request) string {
	if r.Route != nil {
		switch r.Route.Name {
		case routeCheckoutStatus, routeCheckoutPage, routeChallengePage:
			return r.Param
		case routeCardToken:
			card, _ := readCard(r)
			return card.ClientSecret
		}
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(key)
}
