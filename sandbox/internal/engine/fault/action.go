// Package fault checks fault rules and decides which one fires. It knows what each action means,
// and leaves carrying it out to the pipeline and the webhook sender.
package fault

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// This file is the table of faults. The parser, the flags' help and the inspector's form read it. After
// a change, write the docs' tables and the schema again:
//
//	go test ./sandbox/internal/engine/fault ./sandbox/internal/config/scenario -update

const (
	// defaultSpan is long enough to notice, and shorter than most clients' timeouts: a receiver
	// that waits for an `early` create to return must not make its own client time out.
	defaultSpan = control.Duration(2 * time.Second)
	// reorderSpan outlasts the settling of a test payment.
	reorderSpan              = control.Duration(10 * time.Second)
	maxStatus                = 599
	defaultCopies, maxCopies = 8, 64
)

// Point is a place where a fault can strike.
type Point struct {
	At      control.Point
	Summary string
	// OnRequest is true if the fault strikes a request, so that a rule can match its kind.
	OnRequest bool
}

// Points returns every point.
func Points() []Point {
	return []Point{
		{At: control.OnArrival, OnRequest: true, Summary: "Before the provider gets the request."},
		{At: control.InFlight, OnRequest: true, Summary: "Between the claim of the key and the commit."},
		{At: control.AfterCommit, OnRequest: true, Summary: "Just before a 2xx goes out, for a new payment or a replay."},
		{At: control.AtWebhook, Summary: "A webhook is about to be sent."},
		{At: control.AtPayment, Summary: "A payment has just been made."},
	}
}

// Action is one row of the table. A word that means different things at different points has a row for each.
type Action struct {
	Do      control.Action
	Points  []control.Point
	Summary string
	// loses is true if the provider's answer never reaches the client, and its work may outlive it.
	loses bool
	// takesFor is true if the action lasts a while. Span is the default `for`, if it has a fixed one.
	takesFor bool
	span     control.Duration
	// spanUnstated keeps the default out of the rule as it is listed, as version 1 has it.
	spanUnstated bool
	// status is the default `status` of an action that answers with an error, and minStatus the lowest.
	status, minStatus int
	takesBody         bool
}

// Table is a list of actions.
type Table []Action

// Actions returns every action, those of the providers included.
func Actions(apis provider.APIs) Table {
	var (
		arrival = []control.Point{control.OnArrival}
		flight  = []control.Point{control.InFlight}
		commit  = []control.Point{control.AfterCommit}
		webhook = []control.Point{control.AtWebhook}
		request = slices.Concat(arrival, flight, commit)
	)
	table := Table{
		{Do: control.Delay, Points: request, takesFor: true, span: defaultSpan, Summary: "The request pauses, then goes on."},
		{Do: control.Hold, Points: request, takesFor: true, Summary: "The request pauses until the rule is released."},
		{Do: control.Hang, Points: request, loses: true, takesFor: true, Summary: "No answer comes, and in the end the connection is closed."},
		{Do: control.TCPReset, Points: request, loses: true, Summary: "The connection is reset, with no answer."},
		{Do: control.Close, Points: request, loses: true, Summary: "The connection is closed, with no answer."},
		{Do: control.GatewayError, Points: request, loses: true, status: 502, minStatus: 400, takesBody: true, Summary: "A gateway answers with an error, which neither frees nor binds the key."},
		{Do: control.ProviderError, Points: flight, status: 500, minStatus: 500, Summary: "The provider answers 5xx, and commits nothing."},
		{Do: control.ProviderError, Points: commit, status: 500, minStatus: 500, Summary: "The provider answers 5xx, though the payment stands."},
		{Do: control.Truncate, Points: commit, Summary: "The answer is cut off in the middle of its body."},
		{Do: control.Drip, Points: commit, takesFor: true, span: defaultSpan, Summary: "The answer arrives slowly."},
		{Do: control.Duplicate, Points: arrival, Summary: "The network delivers the request twice, and the client gets one answer."},

		{Do: control.Delay, Points: webhook, takesFor: true, span: defaultSpan, Summary: "The webhook is sent late."},
		{Do: control.Drop, Points: webhook, Summary: "The webhook is never sent."},
		{Do: control.Duplicate, Points: webhook, Summary: "The webhook is sent twice."},
		{Do: control.Reorder, Points: webhook, takesFor: true, span: reorderSpan, spanUnstated: true, Summary: "The next webhook overtakes this one."},
		{Do: control.Early, Points: webhook, takesFor: true, span: defaultSpan, spanUnstated: true, Summary: "The webhook comes before the create is answered."},
		{Do: control.Reformat, Points: webhook, Summary: "The JSON is spelled differently, and its signature is valid."},
		{Do: control.Forge, Points: webhook, Summary: "An extra copy has a wrong signature."},
		{Do: control.Stale, Points: webhook, Summary: "An extra copy has an old timestamp."},
		{Do: control.Hold, Points: webhook, takesFor: true, Summary: "The webhook waits until the rule is released."},
		{Do: control.Repeat, Points: webhook, takesFor: true, Summary: "The webhook is sent, and again when the rule is released."},
		{Do: control.Burst, Points: webhook, Summary: "Several copies arrive at the same instant."},
		{Do: control.DuringRead, Points: webhook, Summary: "The webhook waits until a read is about to show the same news."},
		{Do: control.Deliver, Points: webhook, Summary: "The webhook is sent as usual, for the sake of the rule's `then`."},

		{Do: control.Move, Points: []control.Point{control.AtPayment}, Summary: "The payment takes the given steps, in place of its own settlement."},
	}
	for _, api := range apis {
		for _, variant := range slices.Sorted(maps.Keys(api.Variants)) {
			table = append(table, Action{Do: control.Action(api.Name + "." + variant), Points: flight, Summary: api.Variants[variant]})
		}
	}
	return table
}

// Settings lists the fields of a rule that tune the action at one of its points.
func (a Action) Settings(at control.Point) []string {
	var settings []string
	if a.takesFor {
		settings = append(settings, "for")
	}
	if a.status != 0 {
		settings = append(settings, "status", "retryAfter")
	}
	if a.takesBody {
		settings = append(settings, "body")
	}
	if a.loses && at != control.AfterCommit {
		settings = append(settings, "commitAfter")
	}
	switch a.Do {
	case control.Burst:
		settings = append(settings, "copies")
	case control.Move:
		settings = append(settings, "to", "before")
	}
	return settings
}

// At returns the actions that can happen at a point.
func (t Table) At(at control.Point) Table {
	return slices.DeleteFunc(slices.Clone(t), func(row Action) bool { return !slices.Contains(row.Points, at) })
}

// Names returns each action's word once.
func (t Table) Names() []string {
	var names []string
	for _, row := range t {
		if !slices.Contains(names, string(row.Do)) {
			names = append(names, string(row.Do))
		}
	}
	return names
}

// splitVariant takes a provider's own action apart. Both results are empty for any other action.
func splitVariant(do control.Action) (api, variant string) {
	if api, variant, ok := strings.Cut(string(do), "."); ok {
		return api, variant
	}
	return "", ""
}
