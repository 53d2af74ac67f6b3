package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/pipeline"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/controlapi"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/inspector"
)

// maxHeaderKiB lies below net/http's own limit of 1 MiB, whose refusal explains nothing.
const maxHeaderKiB = 64

type router struct {
	*echo.Echo
	namespaces *namespace.Registry
	endpoints  []endpoint
}

// endpoint is a method and a path with at most one {parameter}.
type endpoint struct {
	method, path string
	// api is nil for what the sandbox itself serves.
	api *provider.API
}

// methods adds HEAD, which readiness probes send, to the sandbox's own GET. No provider documents it.
func (e endpoint) methods() []string {
	if e.method == http.MethodGet && e.api == nil {
		return []string{http.MethodGet, http.MethodHead}
	}
	return []string{e.method}
}

type handler func(writer http.ResponseWriter, request *http.Request, param string)

func newRouter(control *controlapi.API) *router {
	r := &router{Echo: echo.New(), namespaces: control.Namespaces}
	for _, api := range r.namespaces.APIs() {
		for i := range api.Routes {
			r.addProviderRoute(api, &api.Routes[i])
		}
	}
	for _, route := range controlapi.Routes() {
		r.add(endpoint{route.Method, controlapi.Prefix + route.Path, nil}, func(w http.ResponseWriter, request *http.Request, param string) {
			control.Serve(w, request, &route, param)
		})
	}
	for path, serve := range inspector.Routes() {
		// Not through add: no hint should offer one of these files as the route that was meant.
		r.Match(endpoint{method: http.MethodGet}.methods(), controlapi.Prefix+path, echo.WrapHandler(serve))
	}
	// Without a catch-all, Echo answers OPTIONS itself.
	r.RouteNotFound("/*", echo.NotFoundHandler)
	// Handlers return no errors, so all that reaches this is Echo's own 404.
	r.HTTPErrorHandler = func(_ error, c echo.Context) { r.unmatched(c.Response().Writer, c.Request()) }
	return r
}

// add serves an endpoint with and without a trailing slash.
func (r *router) add(e endpoint, serve handler) {
	r.endpoints = append(r.endpoints, e)
	handle := func(c echo.Context) error {
		request, param := c.Request(), ""
		if len(c.ParamNames()) > 0 {
			// Echo lets a final parameter swallow further segments, and leaves it escaped if the path is.
			if param = strings.TrimSuffix(c.ParamValues()[0], "/"); param == "" || strings.Contains(param, "/") {
				return echo.ErrNotFound
			}
			if request.URL.RawPath != "" {
				param, _ = url.PathUnescape(param)
			}
		}
		serve(c.Response().Writer, request, param)
		return nil
	}
	path := strings.ReplaceAll(strings.ReplaceAll(e.path, "{", ":"), "}", "")
	r.Match(e.methods(), path, handle)
	r.Match(e.methods(), path+"/", handle)
}

func (r *router) addProviderRoute(api *provider.API, route *provider.Route) {
	e := endpoint{route.Method, route.Path, api}
	if route.Kind == provider.Browser {
		e.api = nil
	}
	r.add(e, func(writer http.ResponseWriter, request *http.Request, param string) {
		conn := wire.New(writer, request)
		in, call, err := r.receive(conn, request, api, route, param)
		switch {
		case err != nil:
			in.Refuse(conn, call, http.StatusBadRequest, "the body did not arrive whole, so the provider never saw it: "+err.Error())
		case len(call.Target)+len(call.Header)+len(call.Request.Key) > maxHeaderKiB<<10:
			in.Refuse(conn, call, http.StatusRequestHeaderFieldsTooLarge, fmt.Sprintf("the URL and headers pass the fixed limit of %d KiB", maxHeaderKiB))
		default:
			in.Serve(conn, call)
		}
	})
}

// receive reads a provider request and finds its namespace, even if the body breaks off.
func (r *router) receive(conn wire.Conn, raw *http.Request, api *provider.API, route *provider.Route, param string) (
	in *namespace.Namespace, call pipeline.Call, err error,
) {
	request := &provider.Request{
		Route: route, Method: raw.Method, Path: raw.URL.Path, Query: raw.URL.RawQuery, Param: param,
		Header: raw.Header, Scheme: wire.Scheme(raw), Host: wire.Host(raw),
	}
	request.Body, request.TooLarge, err = conn.ReadBody(api.MaxBody)
	if keys := raw.Header["Idempotency-Key"]; keys != nil {
		request.Key, request.HasKey = strings.Join(keys, ", "), true // as HTTP joins a repeated header
	}
	target := raw.RequestURI
	if route != nil && target == route.Path {
		// The route's own strings let the journal drop the request line that net/http's point into.
		target, request.Method = route.Path, route.Method
	}
	in, request.Credential = r.namespaces.Route(api, api.Credential(request))
	return in, pipeline.Call{
		API: api, Service: in.Service(api), Request: request,
		Target: target, Header: in.Journal.Compact(raw.Host, raw.Header),
	}, err
}
