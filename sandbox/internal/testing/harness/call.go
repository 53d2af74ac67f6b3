package harness

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
)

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
