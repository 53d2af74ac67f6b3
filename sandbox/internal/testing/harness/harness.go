// Package harness starts a real sandbox on loopback for this module's tests, and calls it.
package harness

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

// Patience bounds a wait for an event that ought to come at once.
const Patience = 30 * time.Second

// Sandbox is a running server. Its methods fail the test on an error, bar Send and Go.
type Sandbox struct {
	*server.Server
	Control *control.Client
	t       testing.TB
	client  *http.Client
}

// Start starts a sandbox that is closed with the test.
func Start(t testing.TB, adjust ...func(*server.Config)) *Sandbox {
	t.Helper()
	var config server.Config
	for _, change := range adjust {
		change(&config)
	}
	started, err := server.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(started.Close)
	return &Sandbox{
		Server: started, t: t,
		Control: control.NewClient(started.URL, control.WithAdminToken(config.AdminToken)),
		// On a reused connection net/http would resend a dropped request in silence.
		client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: Patience},
	}
}

// Send makes a call on a connection of its own. It is safe in any goroutine.
func (s *Sandbox) Send(ctx context.Context, call Call) Reply { return call.Send(ctx, s.client, s.URL) }

// Go makes a call in the background.
func (s *Sandbox) Go(ctx context.Context, call Call) <-chan Reply {
	reply := make(chan Reply, 1)
	go func() { reply <- s.Send(ctx, call) }()
	return reply
}

// Do makes a call that must get a whole answer with the given status.
func (s *Sandbox) Do(call Call, status int) Reply {
	s.t.Helper()
	reply := s.Send(s.t.Context(), call)
	if reply.Err != nil || reply.Status != status {
		s.t.Fatalf("%s %s: got %d %.600s (hint %q, error %v), want %d", call.Method, call.Path, reply.Status, reply.Body, reply.Hint(), reply.Err, status)
	}
	return reply
}
