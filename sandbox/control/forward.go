package control

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Errand is one attempt at a webhook, signed and ready to post, that a forwarder makes for the sandbox.
type Errand struct {
	ID string `json:"id"`
	// Delivery is the ID of the delivery, and URL is where the provider would send it.
	Delivery string      `json:"delivery"`
	Event    string      `json:"event"`
	URL      string      `json:"url"`
	Headers  http.Header `json:"headers"`
	Body     string      `json:"body"`
}

// ErrandReport is the receiver's Status and Answer or, if it gave none, an Error.
type ErrandReport struct {
	Status int    `json:"status,omitzero"`
	Answer string `json:"answer,omitzero"`
	Error  string `json:"error,omitzero"`
}

// PullErrands waits up to that long for attempts to make. While calls of it follow each other, the
// sandbox posts no webhook itself, and the payments of Bob's demo project that have no receiver are
// announced to the URL `to`. It is how `paysandbox forward` works.
func (c *Client) PullErrands(ctx context.Context, to string, wait time.Duration) ([]Errand, error) {
	list, err := call[List[Errand]](ctx, c, http.MethodPost, "/errands", url.Values{"to": {to}, "wait": {wait.String()}}, nil)
	return list.Items, err
}

// ReportErrand ends an attempt. After ten seconds the sandbox has given it up, and refuses the report.
func (c *Client) ReportErrand(ctx context.Context, id string, report ErrandReport) error {
	return c.send(ctx, http.MethodPost, "/errands/"+url.PathEscape(id), report)
}
