package control

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// everything asks for the largest page that the sandbox gives.
func everything() url.Values { return url.Values{"limit": {"100000"}} }

// Health succeeds if the sandbox is ready.
func (c *Client) Health(ctx context.Context) (Health, error) {
	return call[Health](ctx, c, http.MethodGet, "/health", nil, nil)
}

// AddFault arms a rule, after those already armed.
func (c *Client) AddFault(ctx context.Context, rule Rule) (Fault, error) {
	return call[Fault](ctx, c, http.MethodPost, "/faults", nil, rule)
}

// Faults lists the rules, spent ones too, in the order they are tried.
func (c *Client) Faults(ctx context.Context) ([]Fault, error) {
	list, err := call[List[Fault]](ctx, c, http.MethodGet, "/faults", everything(), nil)
	return list.Items, err
}

// ReleaseFault lets the requests and delayed commits that wait on a rule go on. The rule stays armed.
func (c *Client) ReleaseFault(ctx context.Context, id string) (Fault, error) {
	return call[Fault](ctx, c, http.MethodPost, "/faults/"+url.PathEscape(id)+"/release", nil, nil)
}

// RemoveFault releases a rule and removes it.
func (c *Client) RemoveFault(ctx context.Context, id string) error {
	return c.send(ctx, http.MethodDelete, "/faults/"+url.PathEscape(id), nil)
}

// ClearFaults releases and removes every rule.
func (c *Client) ClearFaults(ctx context.Context) error {
	return c.send(ctx, http.MethodDelete, "/faults", nil)
}

// Clock reads the sandbox clock.
func (c *Client) Clock(ctx context.Context) (Clock, error) {
	return call[Clock](ctx, c, http.MethodGet, "/clock", nil, nil)
}

// ChangeClock freezes, thaws or advances the clock. The timers that it passes fire before it returns.
func (c *Client) ChangeClock(ctx context.Context, change ClockChange) (Clock, error) {
	return call[Clock](ctx, c, http.MethodPost, "/clock", nil, change)
}

// Advance is ChangeClock for a jump alone.
func (c *Client) Advance(ctx context.Context, by time.Duration) (Clock, error) {
	return c.ChangeClock(ctx, ClockChange{Advance: Duration(by)})
}

// Requests reads a page of the journal.
func (c *Client) Requests(ctx context.Context, query RequestQuery) (List[Request], error) {
	values := query.values(url.Values{
		"api": {query.API}, "key": {query.Key}, "status": {query.Status}, "state": {query.State}, "q": {query.Text},
	})
	if query.Wait != 0 {
		values.Set("wait", query.Wait.String())
	}
	return call[List[Request]](ctx, c, http.MethodGet, "/requests", values, nil)
}

// Request reads one entry of the journal.
func (c *Client) Request(ctx context.Context, id string) (Request, error) {
	return call[Request](ctx, c, http.MethodGet, "/requests/"+url.PathEscape(id), nil, nil)
}

// Payments reads a page of the ledger.
func (c *Client) Payments(ctx context.Context, query PaymentQuery) (List[Payment], error) {
	values := query.values(url.Values{"api": {query.API}, "key": {query.Key}, "status": {query.Status}})
	return call[List[Payment]](ctx, c, http.MethodGet, "/payments", values, nil)
}

// Payment reads one payment.
func (c *Client) Payment(ctx context.Context, id string) (Payment, error) {
	return call[Payment](ctx, c, http.MethodGet, "/payments/"+url.PathEscape(id), nil, nil)
}

// SetStatus moves a payment. A move that the provider would not make is refused.
func (c *Client) SetStatus(ctx context.Context, id string, change StatusChange) (Payment, error) {
	return call[Payment](ctx, c, http.MethodPost, "/payments/"+url.PathEscape(id)+"/status", nil, change)
}

// Verdict judges the traffic so far.
func (c *Client) Verdict(ctx context.Context, query VerdictQuery) (Verdict, error) {
	values := url.Values{
		"after": {query.After}, "strict": {strconv.FormatBool(query.Strict)}, "ignore": query.Ignore, "baseline": baselineValues(query.Baseline),
	}
	return withBooks[Verdict](ctx, c, "/verdict", values, query.Books)
}

// withBooks calls a route that takes the books, if there are any, as the body of a POST.
func withBooks[Answer any](ctx context.Context, c *Client, path string, query url.Values, books []byte) (Answer, error) {
	if books == nil {
		return call[Answer](ctx, c, http.MethodGet, path, query, nil)
	}
	return call[Answer](ctx, c, http.MethodPost, path, query, books)
}

func baselineValues(baseline map[string]Usage) (values []string) {
	for api, usage := range baseline {
		values = append(values, fmt.Sprintf("%s:%d:%d", api, usage.Payments, usage.Keys))
	}
	return values
}

// Scenarios lists the built-in scenarios, the standard set first.
func (c *Client) Scenarios(ctx context.Context) ([]Scenario, error) {
	list, err := call[List[Scenario]](ctx, c, http.MethodGet, "/scenarios", everything(), nil)
	return list.Items, err
}

// LoadScenario replaces the faults with a scenario's, all or nothing. The document is the YAML or
// JSON of a scenario file, or just the name of a built-in one.
func (c *Client) LoadScenario(ctx context.Context, document []byte) (Scenario, error) {
	return call[Scenario](ctx, c, http.MethodPut, "/scenario", nil, document)
}

// LoadFixtures loads the YAML or JSON of a fixtures file, all or nothing.
func (c *Client) LoadFixtures(ctx context.Context, document []byte) error {
	return c.send(ctx, http.MethodPost, "/fixtures", document)
}

// Reset takes the namespace back to the state it started in. Its credentials stay.
func (c *Client) Reset(ctx context.Context) error {
	return c.send(ctx, http.MethodPost, "/reset", nil)
}

// Namespaces lists the namespaces, oldest first.
func (c *Client) Namespaces(ctx context.Context) ([]Namespace, error) {
	list, err := call[List[Namespace]](ctx, c, http.MethodGet, "/namespaces", everything(), nil)
	return list.Items, err
}

// Namespace describes one namespace. Every sandbox has one named "default".
func (c *Client) Namespace(ctx context.Context, name string) (Namespace, error) {
	return call[Namespace](ctx, c, http.MethodGet, "/namespaces/"+url.PathEscape(name), nil, nil)
}

// CreateNamespace makes a namespace. With an empty name the sandbox picks one.
func (c *Client) CreateNamespace(ctx context.Context, name string) (Namespace, error) {
	return call[Namespace](ctx, c, http.MethodPost, "/namespaces", nil, map[string]string{"name": name})
}

// DeleteNamespace ends a namespace's waits and frees its memory.
func (c *Client) DeleteNamespace(ctx context.Context, name string) error {
	return c.send(ctx, http.MethodDelete, "/namespaces/"+url.PathEscape(name), nil)
}
