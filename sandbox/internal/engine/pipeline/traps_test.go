package pipeline_test

// The ways in which mock servers commonly go wrong.

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAResetComesOnlyWhenItsRuleFires(t *testing.T) {
	sb := harness.Start(t)
	sb.Arm("{at: after-commit, do: tcp-reset, skip: 1}")
	var got []string
	for seed := range uint64(3) {
		got = append(got, saw(sb.Send(t.Context(), bob.order("", seed))))
	}
	if want := []string{"payment", "reset", "payment"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDelayedRequestsOverlapAndSlowNothingElse(t *testing.T) {
	const many = 100
	sb := harness.Start(t)
	rule := sb.Arm("{match: {idempotencyKey: 'slow-*'}, at: in-flight, do: delay, for: 1h, times: always}")
	var replies []<-chan harness.Reply
	for i := range many {
		replies = append(replies, sb.Go(t.Context(), bob.order(fmt.Sprint("slow-", i), 1)))
	}
	sb.AwaitHeld(many)
	sb.Do(bob.order("quick", 1), http.StatusCreated)
	sb.Release(rule)
	for _, reply := range replies {
		if got := saw(<-reply); got != "payment" {
			t.Fatalf("a client saw %s", got)
		}
	}
}

func TestResetAndShutdownLetEveryWaitGo(t *testing.T) {
	for name, stop := range map[string]func(*harness.Sandbox){
		"reset":    func(sb *harness.Sandbox) { sb.Check(sb.Control.Reset(t.Context())); sb.WantPayments(0) },
		"shutdown": (*harness.Sandbox).Close,
	} {
		t.Run(name, func(t *testing.T) {
			sb := harness.Start(t)
			var replies []<-chan harness.Reply
			for i, rule := range []string{"in-flight, do: hold", "after-commit, do: hang", "after-commit, do: drip, for: 1h", "on-arrival, do: close, commitAfter: 1h"} {
				sb.Arm("{at: " + rule + "}")
				replies = append(replies, sb.Go(t.Context(), c2c.order(fmt.Sprint(i), uint64(i))))
				sb.AwaitHeld(i + 1)
			}
			replies = append(replies, sb.Go(t.Context(), c2c.order("0", 0))) // waits behind the first
			sb.AwaitHeld(len(replies))

			stop(sb)
			for i, want := range []string{"payment", "close", "payment", "close", "payment"} {
				if got := saw(<-replies[i]); got != want {
					t.Errorf("client %d saw %s, want %s", i, got, want)
				}
			}
		})
	}
}

// fragile is a provider whose first commit panics.
type fragile struct {
	provider.Service
	broke *atomic.Bool
}

type fragileWork struct{ provider.Work }

func (fragileWork) Commit(string) provider.Response { panic("planted") }

func (f fragile) Handle(request *provider.Request) provider.Step {
	step := f.Service.Handle(request)
	if step.Work != nil && !f.broke.Swap(true) {
		step.Work = fragileWork{step.Work}
	}
	return step
}

func TestAPanicFreesTheKey(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) {
		for _, sound := range apis.All() {
			broken := *sound
			broken.Open = func(env provider.Env) provider.Service { return fragile{sound.Open(env), &atomic.Bool{}} }
			config.APIs = append(config.APIs, &broken)
		}
	})
	for _, api := range []api{bob, c2c} {
		if hint := sb.Do(api.order("k", 1), http.StatusInternalServerError).Hint(); !strings.Contains(hint, "planted") {
			t.Errorf("the hint is %q", hint)
		}
		sb.Do(api.order("k", 1), api.created)
	}
	sb.WantPayments(2)
}

func TestSimultaneousDuplicatesCommitOnce(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		var replies []<-chan harness.Reply
		call := api.order("k", 1)
		for range 50 {
			replies = append(replies, sb.Go(t.Context(), call))
		}
		for _, reply := range replies {
			if got := saw(<-reply); got != "payment" && (got != "409" || api.name != "bob") {
				t.Errorf("a client saw %s", got)
			}
		}
		sb.WantPayments(1)
	})
}

func TestATrailingSlashAndACharsetChangeNothing(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		first := sb.Do(api.order("k", 1), api.created)
		other := api.order("k", 1).With("Content-Type", "application/json; charset=UTF-8")
		other.Path += "/"
		id := sb.Do(other, api.created).Field(api.idField)
		if id != first.Field(api.idField) || len(sb.Requests()) != 2 {
			t.Errorf("got another payment, %s, or a redirect", id)
		}
		if api.name == "bob" {
			sb.Do(harness.BobGet("/api/v1/transactions/"+id), http.StatusOK)
			sb.Do(harness.BobGet("/api/v1/transactions/"+id+"/"), http.StatusOK)
		}
	})
}

func rawRequest(t *testing.T, sb *harness.Sandbox, length int, body []byte) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(sb.URL, "http://"))
	sb.Check(err)
	t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "POST /api/v1/transactions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer sk_test_sandbox\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", length, body)
	return conn
}

func TestADisconnectIsNoticedDuringAWaitOnArrival(t *testing.T) {
	sb := harness.Start(t)
	sb.Arm("{at: on-arrival, do: hang}")
	body := bob.order("", 1).Body
	conn := rawRequest(t, sb, len(body), body)
	sb.AwaitHeld(1)
	conn.Close()
	sb.AwaitHeld(0)
	if ending := sb.Requests()[0].Ending; ending != control.EndAbandoned {
		t.Errorf("the attempt ended as %q", ending)
	}
}

func TestABodyThatBreaksOffNeverReachesTheProvider(t *testing.T) {
	sb := harness.Start(t)
	body := bob.order("", 1).Body
	conn := rawRequest(t, sb, len(body)+1, body)
	sb.Check(conn.(*net.TCPConn).CloseWrite())
	if answer, _ := io.ReadAll(conn); !strings.HasPrefix(string(answer), "HTTP/1.1 400") {
		t.Errorf("got %s", answer)
	}
	sb.WantPayments(0)
}

func TestTheJournalKeepsRawBytes(t *testing.T) {
	sb := harness.Start(t)
	for _, body := range []string{`{ "amount": 0.00, "n": 1234567890123456789012 }`, "\xff\x00<"} {
		sb.Send(t.Context(), harness.C2C("k", []byte(body)))
		kept := sb.Requests()[len(sb.Requests())-1].Request
		if kept.Body != body && string(kept.BodyBase64) != body || kept.Headers.Get("C2C-API-Key") != "mk_live_sandbox" {
			t.Errorf("sent %q, kept %+v", body, kept)
		}
	}
}

func TestURLsNameTheLoopbackAddress(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) { config.Listen = "localhost:0" })
	if !strings.HasPrefix(sb.URL, "http://127.0.0.1:") {
		t.Errorf("got %s", sb.URL)
	}
}

func TestLimitsRefuseAndNameTheirFlag(t *testing.T) {
	sb := harness.Start(t, func(config *server.Config) { config.Limits.Payments, config.Limits.Held = 2, 1 })
	rule := sb.Arm("{at: in-flight, do: hold, times: 2}")
	held := sb.Go(t.Context(), c2c.order("a", 1))
	sb.AwaitHeld(1)
	for _, call := range []harness.Call{c2c.order("a", 1), c2c.order("b", 2)} {
		if hint := sb.Do(call, http.StatusServiceUnavailable).Hint(); !strings.Contains(hint, "--max-held") {
			t.Errorf("the hint is %q", hint)
		}
	}
	sb.Release(rule)
	<-held
	sb.Do(c2c.order("b", 2), http.StatusOK)

	if hint := sb.Do(c2c.order("c", 3), http.StatusInsufficientStorage).Hint(); !strings.Contains(hint, "--max-payments") {
		t.Errorf("the hint is %q", hint)
	}
	sb.Do(c2c.order("a", 1), http.StatusOK) // nothing was evicted
	sb.WantPayments(2)
}
