// Package c2c emulates C2C's one public route, POST /api/merchant/orders, and its callback.
// Ids such as IDEM-4 in comments are the rules of docs/c2c.md, less their "C2C-".
package c2c

import (
	"net/http"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

const (
	apiName      = "c2c"
	apiKeyHeader = "C2c-Api-Key" // in canonical form, which Header.Get need not copy
	maxBody      = 64 << 10
	maxKeyLength = 100

	keyVariable, secretVariable = "C2C_API_KEY", "C2C_SIGNING_SECRET"

	keyLengthProblem = "must have at most 100 characters"
)

// API describes C2C to the core.
func API() *provider.API {
	api := &provider.API{
		Name:   apiName,
		Title:  "C2C",
		Prefix: "/api/merchant",
		Routes: []provider.Route{
			{Name: "createOrder", Method: http.MethodPost, Path: "/api/merchant/orders", Kind: provider.Create},
		},
		MaxBody:          maxBody,
		Statuses:         names(statuses),
		UniqueReferences: true,
		Standings:        map[string]ledger.Standing{},
		Steps:            map[string]string{},
		Events:           map[string]string{},
		Variables:        []string{keyVariable, secretVariable},
		Credential:       func(request *provider.Request) string { return request.Header.Get(apiKeyHeader) },
		Error:            func(_ *provider.Request, status int, _ int64) provider.Response { return generic(status).answer("") },
		Describe:         describe,
		Terms:            termsIn,
		SameTerms:        sameTerms,
		ParseFixtures:    parseFixtures,
		Open:             open,
	}
	for _, s := range statuses {
		api.Standings[string(s)] = s.standing()
	}
	for _, reached := range pending.next() {
		api.Steps[reached.step()] = string(reached)
		api.Events[reached.event()] = string(reached)
	}
	return api
}
