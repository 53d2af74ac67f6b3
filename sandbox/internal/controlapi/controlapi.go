// Package controlapi is the HTTP interface under /_sandbox. Its handlers return a value or an error,
// and one adapter guards the request and writes the answer.
package controlapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
	"github.com/paysandbox/paysandbox/sandbox/internal/wire"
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

// call is a request that has passed the guard.
type call struct {
	*API
	request *http.Request
	conn    wire.Conn
	// param is the value of the path's parameter.
	param string
	query url.Values
	// in is nil on a global route.
	in *namespace.Namespace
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

// read returns the body, whatever its Content-Type.
func (c call) read() ([]byte, error) {
	data, tooLarge, err := c.conn.ReadBody(document.MaxBytes)
	if tooLarge {
		return nil, refusal(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d MiB", document.MaxBytes>>20)
	}
	return data, err
}

func (c call) document() (document.Node, error) {
	data, err := c.read()
	if err != nil {
		return document.Node{}, err
	}
	return document.Parse("", data)
}

func (c call) decode(target any) error {
	root, err := c.document()
	if err != nil {
		return err
	}
	return root.Decode(target)
}

func refusal(status int, format string, arguments ...any) error {
	return &statusError{status, fmt.Errorf(format, arguments...)}
}

// statusError is an error that is not a plain 400.
type statusError struct {
	status int
	error
}

func statusOf(err error) int {
	if known, ok := errors.AsType[*statusError](err); ok {
		return known.status
	}
	switch {
	case errors.Is(err, namespace.ErrUnknown):
		return http.StatusNotFound
	case errors.Is(err, namespace.ErrTaken):
		return http.StatusConflict
	default:
		return http.StatusBadRequest
	}
}

// Refuse writes a problem+json answer.
func Refuse(writer http.ResponseWriter, status int, detail string) {
	if status == http.StatusUnauthorized {
		writer.Header().Set("WWW-Authenticate", "Bearer")
	}
	problem := control.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
	write(writer, status, "application/problem+json", problem)
}

func write(writer http.ResponseWriter, status int, mediaType string, value any) {
	header := writer.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	_ = http.NewResponseController(writer).SetWriteDeadline(time.Now().Add(wire.Patience))
	if value == nil {
		writer.WriteHeader(status)
		return
	}
	header.Set("Content-Type", mediaType)
	writer.WriteHeader(status)
	// The only error left is a client that has gone.
	_ = json.MarshalEncode(jsontext.NewEncoder(writer, jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}

// list returns the values of a parameter that may be repeated or hold commas.
func (c call) list(name string) []string {
	return strings.FieldsFunc(strings.Join(c.query[name], ","), func(r rune) bool { return r == ',' })
}
