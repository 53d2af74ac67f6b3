package explore

import (
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// move is a kind of fault that a correct client survives.
type move struct {
	name string
	// rule has no match yet.
	rule control.Rule
}

// moves returns those that can strike the requests that a match picks. The ones that cost real time come last.
func moves(match control.Match) (all []move) {
	var (
		unavailable = move{"503", control.Rule{At: control.OnArrival, Do: control.GatewayError, Status: 503}}
		lost        = move{"lost-request", control.Rule{At: control.OnArrival, Do: control.Close}}
		reset       = move{"reset", control.Rule{At: control.AfterCommit, Do: control.TCPReset}}
		truncated   = move{"truncated", control.Rule{At: control.AfterCommit, Do: control.Truncate}}
		errorPage   = move{"502-page", control.Rule{At: control.AfterCommit, Do: control.GatewayError, Status: 502, Body: "html"}}
		timeout     = move{"timeout", control.Rule{At: control.AfterCommit, Do: control.Hang}}
		limited     = move{"429", control.Rule{
			At: control.OnArrival, Do: control.GatewayError, Status: 429, RetryAfter: control.Duration(time.Second),
		}}
	)
	switch match.Kind {
	case provider.Create.String():
		all = []move{
			reset, truncated, errorPage, lost, unavailable,
			{"500", control.Rule{At: control.InFlight, Do: control.ProviderError}},
			{"still-in-flight", control.Rule{At: control.InFlight, Do: control.GatewayError, Status: 504, CommitAfter: control.OnRetry}},
			{"late-request", control.Rule{At: control.OnArrival, Do: control.Close, CommitAfter: control.OnRetry}},
			{"duplicated", control.Rule{At: control.OnArrival, Do: control.Duplicate}},
			limited, timeout,
		}
	case provider.Read.String():
		all = []move{reset, truncated, errorPage, unavailable, limited, timeout}
	}
	if api, _ := apis.All().Find(match.API); !api.Throttles {
		all = slices.DeleteFunc(all, func(m move) bool { return m == limited })
	}
	return all
}
