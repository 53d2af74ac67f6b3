package server

import (
	"fmt"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/controlapi"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// unmatched answers an unknown path or a wrong method, and names the route that was probably meant.
// Outside /_sandbox it is a merchant's wiring mistake, so it is journalled under the likeliest API.
func (r *router) unmatched(writer http.ResponseWriter, request *http.Request) {
	asked := text.Clip(strings.TrimSuffix(request.URL.Path, "/"), 200)
	if asked == "" && strings.Contains(request.Header.Get("Accept"), "text/html") {
		http.Redirect(writer, request, controlapi.Prefix+"/", http.StatusFound)
		return
	}
	if asked == "" || asked == "/favicon.ico" {
		controlapi.Refuse(writer, http.StatusNotFound, "this is paysandbox; its inspector is at "+controlapi.Prefix+"/")
		return
	}
	nearest, allowed := r.nearest(request.Method, asked)
	status, hint := http.StatusNotFound, fmt.Sprintf("there is no %s %s; did you mean %s %s?", request.Method, asked, nearest.method, nearest.path)
	if allowed != "" {
		status, hint = http.StatusMethodNotAllowed, fmt.Sprintf("%s takes %s, not %s", nearest.path, allowed, request.Method)
		writer.Header().Set("Allow", allowed)
	}
	if slices.Contains(r.endpoints, endpoint{request.Method, controlapi.Prefix + asked, nil}) {
		hint += fmt.Sprintf(" The control API has %s %s%s.", request.Method, controlapi.Prefix, asked)
	}
	if nearest.api == nil {
		controlapi.Refuse(writer, status, hint)
		return
	}
	conn := wire.New(writer, request)
	in, call, _ := r.receive(conn, request, nearest.api, nil, "")
	in.Refuse(conn, call, status, hint)
}

// nearest returns the endpoint most like a request and, if only the method is wrong, the right ones.
func (r *router) nearest(method, asked string) (nearest endpoint, allowed string) {
	var owner *provider.API
	for _, api := range r.namespaces.APIs() {
		if strings.HasPrefix(asked, api.Prefix) {
			owner = api
		}
	}
	var methods []string
	best := math.MaxInt
	for _, e := range r.endpoints {
		if strings.HasPrefix(asked, controlapi.Prefix) != (e.api == nil) || owner != nil && e.api != owner {
			continue
		}
		distance := levenshtein.ComputeDistance(asked, e.filledFrom(asked))
		if distance == 0 && e.method != method {
			methods = append(methods, e.method)
		}
		score := 2 * distance
		if e.method != method {
			score++
		}
		if score < best {
			nearest, best = e, score
		}
	}
	return nearest, strings.Join(methods, ", ")
}

// filledFrom returns the endpoint's path with its parameter taken from the same place in another
// path, counted from the end, since a wrong base URL changes the start.
func (e endpoint) filledFrom(asked string) string {
	before, rest, hasParameter := strings.Cut(e.path, "{")
	if !hasParameter {
		return e.path
	}
	_, after, _ := strings.Cut(rest, "}")
	for range strings.Count(after, "/") {
		asked = path.Dir(asked)
	}
	return before + path.Base(asked) + after
}
