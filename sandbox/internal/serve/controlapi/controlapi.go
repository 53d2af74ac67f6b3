// Package controlapi is the HTTP interface under /_sandbox. Its handlers return a value or an error,
// and one adapter guards the request and writes the answer.
package controlapi

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Prefix starts the path of every control route.
const Prefix = "/_sandbox"

// API serves the control routes of one sandbox.
type API struct {
	Namespaces *namespace.Registry
	// AdminToken, if set, is required as a bearer token.
	AdminToken string
	// AllowHosts adds to the host names that the API answers under.
	AllowHosts []string
	Version    string
}

// Route is one control route.
type Route struct {
	// Path follows Prefix, and has at most one parameter, written as {id}.
	Method, Path string

	summary string
	// query lists the parameters that the route takes, beside namespace.
	query []string
	// body and answer are zero values of what the route takes and gives. A nil answer is a 204.
	body, answer any
	// created makes a success 201.
	created bool
	// public routes need no admin token.
	public bool
	// global routes belong to no namespace.
	global bool
	handle func(call) (any, error)
}

// Serve answers a request to a route.
func (a *API) Serve(writer http.ResponseWriter, request *http.Request, route *Route, param string) {
	answer, err := a.call(writer, request, route, param)
	if err != nil {
		Refuse(writer, statusOf(err), err.Error())
		return
	}
	write(writer, route.success(), "application/json", answer)
}

func (r *Route) success() int {
	switch {
	case r.answer == nil:
		return http.StatusNoContent
	case r.created:
		return http.StatusCreated
	default:
		return http.StatusOK
	}
}

func (a *API) call(writer http.ResponseWriter, request *http.Request, route *Route, param string) (any, error) {
	if err := a.guard(request, route.public); err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the query is malformed: %w", err)
	}
	c := call{API: a, request: request, conn: wire.New(writer, request), param: param, query: url.Values{}}
	for given, values := range query {
		// A misspelt parameter must not pass: ?namspace=a would reset the default namespace.
		name, err := text.Choose(given, append(slices.Clip(route.query), "namespace"))
		if err != nil {
			return nil, fmt.Errorf("the query parameter %w", err)
		}
		c.query[name] = append(c.query[name], values...)
	}
	if !route.global {
		if c.in, err = a.Namespaces.Get(cmp.Or(c.query.Get("namespace"), namespace.Default)); err != nil {
			return nil, err
		}
		c.in.Clock.CatchUp()
	}
	return route.handle(c)
}
