package explore

import (
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// mishap is a kind of fault that a correct client survives.
type mishap struct {
	name string
	// rule has no match, unless the mishap is one API's alone.
	rule control.Rule
}

// mishaps returns those that can befall a kind of request. The ones that cost real time come last.
func mishaps(kind string) []mishap {
	var (
		unavailable = mishap{"503", control.Rule{At: control.OnArrival, Do: control.GatewayError, Status: 503}}
		lost        = mishap{"lost-request", control.Rule{At: control.OnArrival, Do: control.Close}}
		reset       = mishap{"reset", control.Rule{At: control.AfterCommit, Do: control.TCPReset}}
		truncated   = mishap{"truncated", control.Rule{At: control.AfterCommit, Do: control.Truncate}}
		errorPage   = mishap{"502-page", control.Rule{At: control.AfterCommit, Do: control.GatewayError, Status: 502, Body: "html"}}
		timeout     = mishap{"timeout", control.Rule{At: control.AfterCommit, Do: control.Hang}}
		limited     = mishap{"429", control.Rule{
			Match: control.Match{API: "bob"}, // C2C documents no 429
			At:    control.OnArrival, Do: control.GatewayError, Status: 429, RetryAfter: control.Duration(time.Second),
		}}
	)
	switch kind {
	case provider.Create.String():
		return []mishap{
			reset, truncated, errorPage, lost, unavailable,
			{"500", control.Rule{At: control.InFlight, Do: control.ProviderError}},
			{"still-in-flight", control.Rule{At: control.InFlight, Do: control.GatewayError, Status: 504, CommitAfter: control.OnRetry}},
			{"late-request", control.Rule{At: control.OnArrival, Do: control.Close, CommitAfter: control.OnRetry}},
			{"duplicated", control.Rule{At: control.OnArrival, Do: control.Duplicate}},
			limited, timeout,
		}
	case provider.Read.String():
		return []mishap{reset, truncated, errorPage, unavailable, limited, timeout}
	default:
		return nil
	}
}
