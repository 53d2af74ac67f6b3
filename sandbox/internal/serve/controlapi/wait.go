package controlapi

import (
	"context"
	"fmt"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

const (
	maxWait = 5 * time.Minute
	// searchPause keeps a waiting caller from searching a list anew for every request under load.
	searchPause = 10 * time.Millisecond
	// landingTime bounds the wait for released requests, since other traffic may never pause.
	landingTime = time.Second
)

// patience reads a query parameter that says how long to wait. It is zero if absent.
func (c call) patience(name string) (time.Duration, error) {
	var wait control.Duration
	if given := c.query.Get(name); given != "" {
		if err := wait.UnmarshalText([]byte(given)); err != nil {
			return 0, fmt.Errorf("%s: %w", name, err)
		}
		if time.Duration(wait) > maxWait {
			return 0, fmt.Errorf("%s: %v is longer than the limit of %v", name, wait, control.Duration(maxWait))
		}
	}
	return time.Duration(wait), nil
}

// await blocks until done is true, the time is up, the caller leaves or the namespace closes.
func (c call) await(longest time.Duration, done func() bool) {
	ctx, cancel := c.within(longest)
	defer cancel()
	c.in.Journal.Await(ctx, done)
}

// within returns a context that ends after that long, with the request, or with the namespace.
func (c call) within(longest time.Duration) (context.Context, context.CancelFunc) {
	ctx, unbind := c.in.Bind(c.request.Context())
	ctx, cancel := context.WithTimeout(ctx, longest)
	return ctx, func() { cancel(); unbind() }
}

// letLand waits for what a release woke, so that the caller's next look at the ledger shows it.
func (c call) letLand() { c.await(landingTime, c.in.Journal.Calm) }

func (c call) awaitWebhooks(longest time.Duration, done func() bool) {
	ctx, cancel := c.within(longest)
	defer cancel()
	c.in.Webhooks.Await(ctx, done)
}

// sparingly returns search with a pause between its calls.
func sparingly(search func() bool) func() bool {
	var searched time.Time
	return func() bool {
		time.Sleep(time.Until(searched.Add(searchPause)))
		found := search()
		searched = time.Now()
		return found
	}
}
