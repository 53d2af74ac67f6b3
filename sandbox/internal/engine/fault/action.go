// Package fault checks fault rules and decides which one fires. It knows what each action means,
// and leaves carrying it out to the pipeline and the webhook sender.
package fault

import (
	"slices"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// defaultSpan is long enough to notice, and shorter than most clients' timeouts.
const defaultSpan = control.Duration(2 * time.Second)

// action is one row of the table of faults.
type action struct {
	do     control.Action
	points []control.Point
	// loses is true if the provider's answer never reaches the client, and its work may outlive it.
	loses bool
	// takesFor is true if the action lasts a while. Span is the default `for`, unless that is left to
	// whoever carries the action out.
	takesFor bool
	span     control.Duration
	// status is the default `status` of an action that answers with an error.
	status int
}

func actions(apis provider.APIs) []action {
	var (
		arrival = []control.Point{control.OnArrival}
		flight  = []control.Point{control.InFlight}
		commit  = []control.Point{control.AfterCommit}
		webhook = []control.Point{control.AtWebhook}
		request = slices.Concat(arrival, flight, commit)
	)
	table := []action{
		{do: control.Delay, points: slices.Concat(request, webhook), takesFor: true, span: defaultSpan},
		{do: control.Hold, points: request, takesFor: true},
		{do: control.Hang, points: request, loses: true, takesFor: true},
		{do: control.TCPReset, points: request, loses: true},
		{do: control.Close, points: request, loses: true},
		{do: control.GatewayError, points: request, loses: true, status: 502},
		{do: control.ProviderError, points: slices.Concat(flight, commit), status: 500},
		{do: control.Truncate, points: commit},
		{do: control.Drip, points: commit, takesFor: true, span: defaultSpan},
		{do: control.Duplicate, points: slices.Concat(arrival, webhook)},
		{do: control.Drop, points: webhook},
		{do: control.Reorder, points: webhook, takesFor: true},
		{do: control.Early, points: webhook, takesFor: true},
		{do: control.Reformat, points: webhook},
		{do: control.Forge, points: webhook},
		{do: control.Stale, points: webhook},
	}
	for _, api := range apis {
		for _, variant := range api.Variants {
			table = append(table, action{do: control.Action(api.Name + "." + variant), points: flight})
		}
	}
	return table
}

// splitVariant takes a provider's own action apart. Both results are empty for any other action.
func splitVariant(do control.Action) (api, variant string) {
	if api, variant, ok := strings.Cut(string(do), "."); ok {
		return api, variant
	}
	return "", ""
}
