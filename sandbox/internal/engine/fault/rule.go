package fault

import (
	"cmp"
	"time"

	"github.com/gobwas/glob"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Rule is a checked rule, with its words in their proper spelling and its defaults filled in.
// It holds no state, so many namespaces can arm it.
type Rule struct {
	control.Rule
	action    Action
	key, path *glob.Pattern // nil matches everything
	// moves names the APIs that have every step of a move.
	moves []string
}

// Loses reports whether the client never gets the provider's answer, whose work goes on without it.
func (r *Rule) Loses() bool { return r.action.loses }

// Span returns the rule's `for`, or else its action's default. It is zero if there is neither.
func (r *Rule) Span() time.Duration { return time.Duration(cmp.Or(r.For, r.action.span)) }

// Waits reports whether a request or its work waits on the rule.
func (r *Rule) Waits() bool { return r.action.takesFor || r.CommitAfter != 0 }

// MustFire reports whether a verdict is inconclusive if the rule never fires.
func MustFire(rule control.Rule) bool {
	return !rule.Optional && rule.Probability == nil && rule.Window == control.Window{}
}

// Variant returns the provider's own word for the action, or "" if the core carries it out.
func (r *Rule) Variant() string {
	_, variant := splitVariant(r.Do)
	return variant
}
