package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// forwarder is a running `paysandbox forward`.
type forwarder struct {
	t     *testing.T
	lines *bufio.Scanner
	stop  func()
}

func startForwarder(t *testing.T, from remoteFlags, to string) forwarder {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	reader, writer := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		if err := (&forwardCommand{To: to, remoteFlags: from}).Run(ctx, &output{writer}); err != nil {
			t.Error(err)
		}
		_ = writer.Close()
	})
	f := forwarder{t, bufio.NewScanner(reader), func() { cancel(); _ = reader.Close(); running.Wait() }}
	t.Cleanup(f.stop)
	f.says("Forwarding the webhooks of " + from.URL + " to " + to)
	return f
}

func (f forwarder) says(start string) {
	f.t.Helper()
	if f.lines.Scan(); !strings.HasPrefix(f.lines.Text(), start) {
		f.t.Fatalf("forward said %q, want %q", f.lines.Text(), start)
	}
}

func buyOnBob(s *harness.Sandbox) {
	s.Do(harness.Bob("k", fixtures.New(1).BobTransaction().JSON()), http.StatusCreated)
}

func TestForwardCarriesAttemptsAndTheirAnswers(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	own := harness.Receive(t, nil)
	receiver := harness.Receive(t, func(harness.Hook) int { return map[bool]int{true: 503, false: 200}[calls.Add(1) == 1] })
	s := harness.Start(t, func(c *server.Config) { c.WebhookURL, c.AdminToken = own.URL+"/bob?shop=1", "token" })
	s.Freeze()
	f := startForwarder(t, remoteFlags{URL: s.URL, AdminToken: "token"}, receiver.URL)
	buyOnBob(s)
	f.says("wh_1 transaction.created -> " + receiver.URL + "/bob?shop=1 503")
	s.Advance(time.Second)
	f.says("wh_1 transaction.created -> " + receiver.URL + "/bob?shop=1 200")
	d := s.Webhooks()[0]
	if d.State != "delivered" || len(d.Attempts) != 2 || d.Attempts[0].Status != 503 {
		t.Fatalf("got %+v", d)
	}
	const signature = "X-Webhook-Signature"
	if hook := receiver.Next(); string(hook.Body) != d.Body || hook.Header.Get(signature) != d.Attempts[0].Headers.Get(signature) {
		t.Errorf("the receiver got %+v, want %+v", hook, d)
	}
}

func TestForwardNeedsNoWebhookURLAndOutlivesAReset(t *testing.T) {
	t.Parallel()
	s, receiver := harness.Start(t), harness.Receive(t, nil)
	f := startForwarder(t, remoteFlags{URL: s.URL}, receiver.URL+"/hook")
	for range 2 {
		s.Freeze()
		buyOnBob(s)
		f.says("wh_1 transaction.created -> " + receiver.URL + "/hook 200")
		if got := receiver.Next(); got.Field("apiVersion") != "v2" {
			t.Errorf("got %s", got.Body)
		}
		s.Check(s.Control.Reset(t.Context()))
	}
}

func TestForwardReportsABrokenReceiver(t *testing.T) {
	t.Parallel()
	broken := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(broken.Close)
	s := harness.Start(t)
	s.Freeze()
	f := startForwarder(t, remoteFlags{URL: s.URL}, broken.URL)
	buyOnBob(s)
	f.says("wh_1 transaction.created -> " + broken.URL + " EOF")
	if d := s.Webhooks()[0]; d.State != "pending" || d.Attempts[0].Error != "EOF" {
		t.Errorf("got %+v", d)
	}
}

func TestForwardWaitsForASandboxThatHasGone(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	_, err := s.Control.CreateNamespace(t.Context(), "mine")
	s.Check(err)
	f := startForwarder(t, remoteFlags{URL: s.URL, Namespace: "mine"}, harness.Receive(t, nil).URL)
	s.Check(s.Control.DeleteNamespace(t.Context(), "mine"))
	f.says("Waiting for the sandbox: no such namespace")
	_, err = s.Control.CreateNamespace(t.Context(), "mine")
	s.Check(err)
	f.says("Forwarding")
}

func TestTheSandboxPostsItselfOnceForwardHasEnded(t *testing.T) {
	t.Parallel()
	own := harness.Receive(t, nil)
	s := harness.Start(t, own.AsWebhookURL)
	startForwarder(t, remoteFlags{URL: s.URL}, harness.Receive(t, nil).URL).stop()
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	for in.Relay.Target() != "" { // until the hang-up is seen, or the lease is over
		time.Sleep(time.Millisecond)
	}
	buyOnBob(s)
	own.Next()
}

func TestForwardRefusesABadStart(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	for want, command := range map[string]*forwardCommand{
		`--to: "localhost:3000" is not a URL`: {To: "localhost:3000", remoteFlags: remoteFlags{URL: s.URL}},
		"no such namespace":                   {To: s.URL, remoteFlags: remoteFlags{URL: s.URL, Namespace: "nope"}},
	} {
		if err := command.Run(t.Context(), &output{io.Discard}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
