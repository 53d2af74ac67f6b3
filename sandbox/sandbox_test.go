package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/shop"
)

// spy is a test whose failures are kept, and not reported.
type spy struct {
	testing.TB
	failed, stopped bool
	output          string
}

func (s *spy) Logf(format string, args ...any)   { s.output += fmt.Sprintf(format, args...) }
func (s *spy) Errorf(format string, args ...any) { s.failed = true; s.Logf(format, args...) }
func (s *spy) Fatal(args ...any)                 { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	s.stopped = true
	runtime.Goexit()
}

func watch(t *testing.T, test func(testing.TB)) *spy {
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	return s
}

func fixedBooks(books string) sandbox.VerdictOption {
	return sandbox.Books(func(*sandbox.Sandbox) ([]byte, error) { return []byte(books), nil })
}

func TestBadInputEndsTheTestWithItsCause(t *testing.T) {
	t.Parallel()
	sb := sandbox.Start(t)
	starting := func(option sandbox.Option) func(testing.TB) {
		return func(t testing.TB) { sandbox.Start(t, option) }
	}
	for want, test := range map[string]func(testing.TB){
		`did you mean "timeout-after-commit"`:  starting(sandbox.WithScenario("timeout-after-comit")),
		"restartClient":                        starting(sandbox.WithScenario("crash-after-commit")),
		"absent.yaml":                          starting(sandbox.WithFixtures("absent.yaml")),
		"accounts.yaml:2":                      starting(sandbox.WithFixtures(testkit.File(t, "accounts.yaml", "bob:\n  projets: []"))),
		`WithWebhookURL: "localhost:3000"`:     starting(sandbox.WithWebhookURL("localhost:3000")),
		"WithMaxHang: -1ns":                    starting(sandbox.WithMaxHang(-1)),
		"in use":                               starting(sandbox.WithListen(strings.TrimPrefix(sb.URL, "http://"))),
		"after-commit":                         func(t testing.TB) { sb.AddFault(t, control.Rule{At: control.OnArrival, Do: control.Truncate}) },
		`the books, line 2: the status "sent"`: func(t testing.TB) { sb.AssertPass(t, fixedBooks("order,status\n1,sent")) },
		"reading the books: EOF": func(t testing.TB) {
			sb.AssertPass(t, sandbox.Books(func(*sandbox.Sandbox) ([]byte, error) { return nil, io.EOF }))
		},
		"needs a function":           func(t testing.TB) { sb.AssertPass(t, sandbox.Books(nil)) },
		`did you mean "missing-key"`: func(t testing.TB) { sb.AssertPass(t, sandbox.Ignore("mising-key")) },
	} {
		if got := watch(t, test); !got.stopped || !strings.Contains(got.output, want) {
			t.Errorf("got %+v, want a stop with %s", got, want)
		}
	}
}

func TestAssertPass(t *testing.T) {
	t.Parallel()
	lostAnswer := []control.Rule{{At: control.AfterCommit, Do: control.TCPReset}}
	for name, c := range map[string]struct {
		shop    shop.Shop
		rules   []control.Rule
		options []sandbox.VerdictOption
		fails   bool
		says    []string
	}{
		"right":        {rules: lostAnswer},
		"new keys":     {shop: shop.Shop{NewKeys: true}, rules: lostAnswer, fails: true, says: []string{"duplicate-payment", "req_1", "tcp-reset", "Fix:"}},
		"a rule idles": {rules: []control.Rule{{At: control.OnArrival, Do: control.Close, Skip: 1}}, fails: true, says: []string{"inconclusive", "fired"}},
		"a warning":    {shop: shop.Shop{NoKey: true}, says: []string{"missing-key"}},
		"strict":       {shop: shop.Shop{NoKey: true}, options: []sandbox.VerdictOption{sandbox.Strict()}, fails: true, says: []string{"missing-key"}},
		"wrong books":  {options: []sandbox.VerdictOption{fixedBooks("order,status\n1041,paid")}, fails: true, says: []string{"booked-not-paid", "1041"}},
		"ignored":      {shop: shop.Shop{NoKey: true}, options: []sandbox.VerdictOption{sandbox.Strict(), sandbox.Ignore("Missing-Key")}},
	} {
		t.Run(name, func(t *testing.T) {
			sb := sandbox.Start(t)
			for _, rule := range c.rules {
				sb.AddFault(t, rule)
			}
			testkit.Check(t, c.shop.Checkout(t, sb))
			got := watch(t, func(t testing.TB) { sb.AssertPass(t, c.options...) })
			if got.failed != c.fails || got.stopped || c.says == nil && got.output != "" {
				t.Errorf("got %+v", got)
			}
			for _, want := range c.says {
				if !strings.Contains(got.output, want) {
					t.Errorf("%q is not in:\n%s", want, got.output)
				}
			}
		})
	}
}

func TestAssertPassWorksInACleanUp(t *testing.T) {
	t.Parallel()
	sb := sandbox.Start(t).Namespace(t)
	t.Cleanup(func() { sb.AssertPass(t) })
	testkit.Check(t, shop.Shop{}.Checkout(t, sb))
}

func TestOnlyKeepAliveLetsNetHTTPHideAFault(t *testing.T) {
	t.Parallel()
	for hidden, sb := range map[bool]*sandbox.Sandbox{false: sandbox.Start(t), true: sandbox.Start(t, sandbox.WithKeepAlive())} {
		sb.AddFault(t, control.Rule{At: control.AfterCommit, Do: control.Close, Skip: 1})
		client := &http.Client{Transport: &http.Transport{MaxConnsPerHost: 1}}
		testkit.Check(t, shop.Bob(sb, "first", 1).Send(t.Context(), client, sb.URL).Err)
		if err := shop.Bob(sb, "second", 2).Send(t.Context(), client, sb.URL).Err; (err == nil) != hidden {
			t.Errorf("with keep-alive %v, the client saw the error %v", hidden, err)
		}
	}
}

func TestMaxHangEndsAHang(t *testing.T) {
	t.Parallel()
	sb := sandbox.Start(t, sandbox.WithMaxHang(time.Millisecond), sandbox.WithScenario("timeout-after-commit"))
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	if err := shop.Bob(sb, "key", 1).Send(ctx, http.DefaultClient, sb.URL).Err; !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want a close", err)
	}
}

func TestWebhooksGoToTheGivenURL(t *testing.T) {
	t.Parallel()
	receiver := harness.Receive(t, nil)
	sb := sandbox.Start(t, sandbox.WithWebhookURL(receiver.URL+"/hooks")).Namespace(t)
	testkit.Check(t, shop.Shop{}.Checkout(t, sb))
	_, err := sb.Control.Advance(t.Context(), time.Hour)
	testkit.Check(t, err)
	if path := receiver.Next().Target; path != "/hooks" {
		t.Errorf("the webhook went to %s", path)
	}
}

func TestANamespaceFollowsItsTest(t *testing.T) {
	t.Parallel()
	var ids []string
	for _, root := range []*sandbox.Sandbox{sandbox.Start(t, sandbox.WithSeed(7)), sandbox.Start(t, sandbox.WithSeed(7))} {
		root = root.Namespace(t)
		ids = append(ids, shop.Bob(root, "key", 1).Send(t.Context(), http.DefaultClient, root.URL).Field("data.id"))
	}
	if ids[0] == "" || ids[0] != ids[1] {
		t.Errorf("one seed and one test gave the ids %q", ids)
	}

	root := sandbox.Start(t)
	var first, second *sandbox.Sandbox
	t.Run("ação?/"+strings.Repeat("long", 50), func(t *testing.T) { first, second = root.Namespace(t), root.Namespace(t) })
	if first.BobAPIKey == second.BobAPIKey || first.Key("sk_test_sandbox") != first.BobAPIKey {
		t.Errorf("the keys are %s and %s, and Key gives %s", first.BobAPIKey, second.BobAPIKey, first.Key("sk_test_sandbox"))
	}
	_, err := first.Control.Clock(t.Context())
	problem, ok := errors.AsType[*control.Problem](err)
	if !ok || problem.Status != http.StatusNotFound || !strings.Contains(problem.Detail, first.Env["PAYSANDBOX_NAMESPACE"]) {
		t.Errorf("after its test, the namespace answers %v", err)
	}
}

// This test is not parallel, so every goroutine that starts while it runs is its own.
func TestNoGoroutineOutlivesAClose(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	hooked := make(chan struct{}, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		hooked <- struct{}{}
		<-r.Context().Done()
	}))
	defer receiver.Close()
	server, err := sandbox.New(sandbox.WithKeepAlive(), sandbox.WithWebhookURL(receiver.URL))
	testkit.Check(t, err)
	defer server.Close()

	testkit.Check(t, shop.Shop{}.Checkout(t, server.Sandbox))
	_, err = server.Control.Advance(t.Context(), time.Hour)
	testkit.Check(t, err)
	<-hooked
	unused, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	testkit.Check(t, err)
	defer unused.Close()

	var clients sync.WaitGroup
	for _, rule := range []control.Rule{
		{At: control.InFlight, Do: control.Hold},
		{At: control.AfterCommit, Do: control.Hang},
		{At: control.OnArrival, Do: control.Delay, For: control.Duration(time.Hour)},
		{At: control.OnArrival, Do: control.Close, CommitAfter: control.OnRetry},
	} {
		sb := server.Namespace(t)
		sb.AddFault(t, rule)
		clients.Go(func() { shop.Bob(sb, "key", 1).Send(t.Context(), http.DefaultClient, sb.URL) })
		_, err := sb.Control.Requests(t.Context(), control.RequestQuery{State: "held", Wait: harness.Patience})
		testkit.Check(t, err)
	}
	server.Close()
	clients.Wait()
}

func BenchmarkStartCreateClose(b *testing.B) {
	call := harness.Bob("key", fixtures.New(1).BobTransaction().JSON())
	b.ReportAllocs()
	for b.Loop() {
		server, err := sandbox.New()
		testkit.Check(b, err)
		if reply := call.Send(b.Context(), http.DefaultClient, server.URL); reply.Status != http.StatusCreated {
			b.Fatalf("got %d, %v", reply.Status, reply.Err)
		}
		server.Close()
	}
}
