// Package harness starts a real sandbox on loopback for this module's tests, and calls it.
package harness

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/server"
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

// Call is a request to make.
type Call struct {
	Method, Path string
	Header       http.Header
	Body         []byte
}

// Bob is a create on Bob's demo project. An empty key sends none.
func Bob(key string, body []byte) Call {
	return create("/api/v1/transactions", key, body).With("Authorization", "Bearer sk_test_sandbox")
}

// BobGet is a GET on Bob's demo project.
func BobGet(path string) Call {
	return Call{Method: http.MethodGet, Path: path}.With("Authorization", "Bearer sk_test_sandbox")
}

// C2C is a create for C2C's demo merchant, with the API key that takes any signature. An empty key sends none.
func C2C(key string, body []byte) Call {
	return create("/api/merchant/orders", key, body).With("C2C-API-Key", "mk_live_sandbox")
}

func create(path, key string, body []byte) Call {
	call := Call{Method: http.MethodPost, Path: path, Body: body}.With("Content-Type", "application/json")
	if key != "" {
		return call.With("Idempotency-Key", key)
	}
	return call
}

// With returns the call with a header set.
func (c Call) With(name, value string) Call {
	if c.Header = c.Header.Clone(); c.Header == nil {
		c.Header = http.Header{}
	}
	c.Header.Set(name, value)
	return c
}

// Reply is what a client saw. With Err set, the other fields hold what had arrived.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	Err    error
}

// Hint returns the X-Sandbox-Hint header.
func (r Reply) Hint() string { return r.Header.Get(control.HeaderHint) }

// Field returns the value at a path of the JSON body, such as "data.id": a string, number or boolean
// as its text, an object or array as JSON, and "" if it is null or absent.
func (r Reply) Field(path string) string {
	root, _ := document.Parse("", r.Body)
	node := root.At(path)
	if value, ok := node.Scalar(); ok || node.Absent() {
		return value
	}
	encoded, _ := node.JSON()
	return string(encoded)
}

// Decode unmarshals the JSON body, with exact member names.
func (r Reply) Decode(t testing.TB, target any) {
	t.Helper()
	if err := json.Unmarshal(r.Body, target); err != nil {
		t.Fatalf("%v in %s", err, r.Body)
	}
}

// Send makes a call on a connection of its own. It is safe in any goroutine.
func (s *Sandbox) Send(ctx context.Context, call Call) Reply { return call.Send(ctx, s.client, s.URL) }

// Send makes the call to any sandbox.
func (c Call) Send(ctx context.Context, client *http.Client, origin string) Reply {
	request, err := http.NewRequestWithContext(ctx, c.Method, origin+c.Path, bytes.NewReader(c.Body))
	if err != nil {
		return Reply{Err: err}
	}
	if c.Header != nil {
		request.Header, request.Host = c.Header, c.Header.Get("Host")
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{Err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body, Err: err}
}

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
