package fault

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// The values of match.kind.
const (
	kindCreate = "create"
	kindRead   = "read"
	kindAny    = "any"
)

// routeParameter finds /{id} or /:id, which in a rule's path stand for any value.
var routeParameter = regexp.MustCompile(`/(\{\w+\}|:\w+)`)

var errPathSpelling = errors.New("matches no route: letter case and punctuation matter in a path")

// Subject is the request, webhook or payment that has reached a point.
type Subject struct {
	API string

	Kind              provider.Kind
	Method, Path, Key string

	Event string

	// Payment is true for a new payment.
	Payment bool

	// Admits, if set, leaves out rules that cannot apply here. They are not used up.
	Admits func(*Rule) bool
}

// Matches reports whether the rule's match picks the subject, whatever its point and counts.
func (r *Rule) Matches(subject Subject) bool {
	if r.Match.API != "" && r.Match.API != subject.API {
		return false
	}
	if r.At == control.AtPayment || subject.Payment {
		return subject.Payment && slices.Contains(r.moves, subject.API)
	}
	if r.At == control.AtWebhook {
		return subject.Event != "" && (r.Match.Event == "" || r.Match.Event == subject.Event)
	}
	return subject.Event == "" && r.matchesRoute(subject.Kind, subject.Method) &&
		(r.key == nil || r.key.Match(subject.Key)) &&
		(r.path == nil || r.path.Match(strings.TrimSuffix(subject.Path, "/")))
}

func (r *Rule) matchesRoute(kind provider.Kind, method string) bool {
	if r.Match.Method != "" && r.Match.Method != method {
		return false
	}
	switch r.Match.Kind {
	case kindCreate:
		return kind == provider.Create
	case kindRead:
		return kind == provider.Read || kind == provider.List
	default:
		return true
	}
}

// canName reports whether the rule's path may match a request to the route.
func (r *Rule) canName(route provider.Route) bool {
	if r.path == nil || r.path.Match(route.Path) {
		return true
	}
	// The path may give the parameter a value, or a glob of its own.
	before, _, hasParameter := strings.Cut(route.Path, "{")
	return hasParameter && strings.HasPrefix(r.Match.Path, before)
}
