package pipeline

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// failure is an error that the core raises, in the provider's envelope.
func (x *exchange) failure(status int, class provider.Outcome, hint string) provider.Response {
	answer := x.API.Error(x.Request, status, 0)
	answer.Outcome, answer.Hint = class, hint
	return answer
}

func (x *exchange) tooManyHeld() provider.Response {
	return x.failure(http.StatusServiceUnavailable, provider.OverLimit, fmt.Sprintf(
		"this namespace already holds its limit of %d waiting requests; release some, or raise --max-held", x.MaxHeld))
}

// injected is the answer of a gateway-error or a provider-error.
func (x *exchange) injected(firing *fault.Firing) provider.Response {
	class := provider.Refused
	switch {
	case firing.Status == http.StatusTooManyRequests:
		class = provider.Throttled
	case firing.Status >= 500, firing.Status == http.StatusRequestTimeout:
		class = provider.Failed
	}
	var seconds int64
	if firing.RetryAfter != 0 {
		seconds = int64((firing.RetryAfter-1)/control.Duration(time.Second) + 1) // the header has no fractions
	}
	answer := x.API.Error(x.Request, firing.Status, seconds)
	if answer.Outcome == provider.KeyBusy && firing.Body != "html" {
		class = provider.KeyBusy // the client cannot tell this envelope from the provider's own "try again"
	}
	answer.Outcome, answer.Hint = class, fmt.Sprintf("injected by %s: %s %s", firing.Hit().Fault, firing.Do, firing.At)
	if firing.Body == "html" {
		answer.Header = []provider.Field{{Name: "Content-Type", Value: "text/html"}}
		answer.Body = fmt.Appendf(nil, "<html><head><title>%[1]d %[2]s</title></head><body><h1>%[1]d %[2]s</h1></body></html>\n",
			firing.Status, http.StatusText(firing.Status))
	}
	if seconds != 0 {
		answer.Header = append(slices.Clip(answer.Header), provider.Field{Name: "Retry-After", Value: strconv.FormatInt(seconds, 10)})
	}
	return answer
}
