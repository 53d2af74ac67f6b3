package controlapi

import (
	"context"
	"net/http"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// landingTime bounds the wait for released requests, since other traffic may never pause.
const landingTime = time.Second

func (c call) listFaults() (any, error) {
	return pageOf(c, c.in.Faults.List(), func(armed control.Fault) string { return armed.ID })
}

func (c call) addFault() (any, error) {
	root, err := c.document()
	if err != nil {
		return nil, err
	}
	rule, err := fault.Parse(root, c.Namespaces.APIs())
	if err != nil {
		return nil, err
	}
	return c.in.AddFault(rule)
}

func (c call) clearFaults() (any, error) {
	c.in.Faults.Replace(nil, nil)
	c.letLand()
	return nil, nil
}

func (c call) removeFault() (any, error) {
	if !c.in.Faults.Remove(c.param) {
		return nil, c.notFound("fault rule")
	}
	c.letLand()
	return nil, nil
}

func (c call) releaseFault() (any, error) {
	released, found := c.in.Faults.Release(c.param)
	if !found {
		return nil, c.notFound("fault rule")
	}
	c.letLand()
	return released, nil
}

// letLand waits for what a release woke, so that the caller's next look at the ledger shows it.
func (c call) letLand() { c.await(landingTime, c.in.Journal.Calm) }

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

func (c call) notFound(what string) error {
	return refusal(http.StatusNotFound, "namespace %s has no %s with the id %q", c.in.Name, what, text.Clip(c.param, 100))
}
