// Package shop is a merchant for the tests of the public packages: a right one, or one with a chosen bug.
package shop

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// Shop makes three attempts at a Bob charge. The zero value does so correctly.
type Shop struct {
	// NewKeys sends each attempt under a key of its own. NoKey sends none.
	NewKeys, NoKey bool
	// HTTP, if nil, is http.DefaultClient.
	HTTP *http.Client
}

// Checkout charges one order.
func (s Shop) Checkout(t *testing.T, sb *sandbox.Sandbox) error {
	var reply harness.Reply
	key := rand.Text()
	for range 3 {
		if s.NewKeys {
			key = rand.Text()
		} else if s.NoKey {
			key = ""
		}
		reply = s.Send(t.Context(), sb, Bob(sb, key, 1))
		if reply.Err == nil && reply.Status < 300 {
			return nil
		}
	}
	return errors.Join(fmt.Errorf("gave up, with status %d", reply.Status), reply.Err)
}

// Bob is a create, in the sandbox's namespace, of the order that a seed gives.
func Bob(sb *sandbox.Sandbox, key string, order uint64) harness.Call {
	return harness.Bob(key, fixtures.New(order).BobTransaction().JSON()).With("Authorization", "Bearer "+sb.BobAPIKey)
}

// Send makes one call. In place of a time-out, which a busy machine could trip, it gives up once the
// journal shows that the call hangs.
func (s Shop) Send(ctx context.Context, sb *sandbox.Sandbox, call harness.Call) harness.Reply {
	ctx, cancel := context.WithTimeout(ctx, harness.Patience)
	defer cancel()
	before, err := sb.Control.Requests(ctx, control.RequestQuery{Page: control.Page{Limit: 1, Newest: true}})
	if err != nil {
		return harness.Reply{Err: err}
	}
	next := control.RequestQuery{State: "held", Wait: harness.Patience}
	for _, request := range before.Items {
		next.After = request.ID
	}
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		held, _ := sb.Control.Requests(ctx, next)
		if len(held.Items) > 0 && trial.Hung(held.Items[0]) {
			cancel()
		}
	}()
	defer func() { cancel(); <-watched }()
	return call.Send(ctx, cmp.Or(s.HTTP, http.DefaultClient), sb.URL)
}
