package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// api is what these tests need to know of a provider.
type api struct {
	name    string
	created int
	idField string
	order   func(key string, seed uint64) harness.Call
}

var (
	bob = api{"bob", http.StatusCreated, "data.id", func(key string, seed uint64) harness.Call {
		return harness.Bob(key, fixtures.New(seed).BobTransaction().JSON())
	}}
	c2c = api{"c2c", http.StatusOK, "data.orderId", func(key string, seed uint64) harness.Call {
		return harness.C2C(key, fixtures.New(seed).C2CDeposit().JSON())
	}}
)

func onEachAPI(t *testing.T, test func(t *testing.T, sb *harness.Sandbox, api api)) {
	for _, api := range []api{bob, c2c} {
		t.Run(api.name, func(t *testing.T) { test(t, harness.Start(t), api) })
	}
}

// saw names what a client saw.
func saw(reply harness.Reply) string {
	switch {
	case errors.Is(reply.Err, syscall.ECONNRESET):
		return "reset"
	case errors.Is(reply.Err, io.ErrUnexpectedEOF) && reply.Status/100 == 2:
		return "half"
	case errors.Is(reply.Err, io.EOF):
		return "close"
	case reply.Err != nil:
		return reply.Err.Error()
	case reply.Status/100 == 2:
		return "payment"
	default:
		return fmt.Sprint(reply.Status)
	}
}

func TestEveryPairOnARealSocket(t *testing.T) {
	for _, c := range []struct {
		rule, saw string
		committed bool
	}{
		{"at: on-arrival, do: delay, for: 1ms", "payment", true},
		{"at: in-flight, do: delay, for: 1ms", "payment", true},
		{"at: after-commit, do: delay, for: 1ms", "payment", true},
		{"at: on-arrival, do: hang, for: 1ms", "close", false},
		{"at: in-flight, do: hang, for: 1ms", "close", true},
		{"at: after-commit, do: hang, for: 1ms", "close", true},
		{"at: on-arrival, do: tcp-reset", "reset", false},
		{"at: in-flight, do: tcp-reset", "reset", true},
		{"at: after-commit, do: tcp-reset", "reset", true},
		{"at: on-arrival, do: close", "close", false},
		{"at: in-flight, do: close", "close", true},
		{"at: after-commit, do: close", "close", true},
		{"at: on-arrival, do: gateway-error, status: 429", "429", false},
		{"at: in-flight, do: gateway-error, status: 504", "504", true},
		{"at: after-commit, do: gateway-error", "502", true},
		{"at: in-flight, do: provider-error", "500", false},
		{"at: after-commit, do: truncate", "half", true},
		{"at: after-commit, do: drip, for: 5ms", "payment", true},
		{"at: on-arrival, do: duplicate", "payment", true},
	} {
		t.Run(c.rule, func(t *testing.T) {
			onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
				sb.Arm("{" + c.rule + "}")
				if got := saw(sb.Send(t.Context(), api.order("k", 1))); got != c.saw {
					t.Fatalf("the client saw %s, want %s", got, c.saw)
				}
				entry, before := sb.Requests()[0], sb.Payments()
				wantDelivered := c.saw != "close" && c.saw != "reset" && c.saw != "half"
				if entry.Committed != c.committed || (len(before) == 1) != c.committed || entry.Delivered != wantDelivered || len(entry.Faults) != 1 {
					t.Fatalf("%d payments, and the journal says %+v", len(before), entry)
				}

				retry := sb.Do(api.order("k", 1), api.created)
				sb.WantPayments(1)
				if c.committed && retry.Field(api.idField) != before[0].ID {
					t.Errorf("the retry got %s, not the first payment %s", retry.Field(api.idField), before[0].ID)
				}
			})
		})
	}
}

func TestHoldStopsAtItsPointUntilReleased(t *testing.T) {
	for point, paymentsWhileHeld := range map[string]int{"on-arrival": 0, "in-flight": 0, "after-commit": 1} {
		t.Run(point, func(t *testing.T) {
			onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
				rule := sb.Arm("{do: hold, at: " + point + "}")
				reply := sb.Go(t.Context(), api.order("k", 1))
				sb.AwaitHeld(1)
				sb.WantPayments(paymentsWhileHeld)
				if claimed := !sb.Requests()[0].ClaimedAt.IsZero(); claimed != (point != "on-arrival") {
					t.Errorf("claimed = %v", claimed)
				}
				if faults, _ := sb.Control.Faults(t.Context()); faults[0].Fired != 1 || faults[0].Held != 1 {
					t.Errorf("got %+v, want one fired and one held", faults)
				}
				sb.Release(rule)
				sb.WantPayments(1)
				if got := saw(<-reply); got != "payment" {
					t.Errorf("the client saw %s", got)
				}
			})
		})
	}
}

func TestAClientThatTimesOutGetsTheFirstPaymentBack(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		sb.Arm("{at: after-commit, do: hang}")
		ctx, giveUp := context.WithCancel(t.Context())
		reply := sb.Go(ctx, api.order("k", 1))
		sb.AwaitHeld(1)
		giveUp()
		<-reply
		sb.AwaitHeld(0)
		first := sb.Requests()[0]
		if first.Ending != control.EndAbandoned || first.Delivered || !first.Committed {
			t.Errorf("the journal says %+v", first)
		}
		if got := sb.Do(api.order("k", 1), api.created).Field(api.idField); got != first.Payment {
			t.Errorf("the retry got %s, want %s", got, first.Payment)
		}
	})
}

func TestWorkGoesOnWhenTheClientLeaves(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		rule := sb.Arm("{at: in-flight, do: hold}")
		ctx, giveUp := context.WithCancel(t.Context())
		reply := sb.Go(ctx, api.order("k", 1))
		sb.AwaitHeld(1)
		giveUp()
		<-reply
		sb.WantPayments(0)
		sb.Release(rule)
		sb.WantPayments(1)
	})
}

func TestProviderErrorAfterCommit(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		sb.Do(api.order("earlier", 2), api.created)
		sb.Arm("{at: after-commit, do: provider-error, status: 503}")
		sb.Do(api.order("earlier", 2), api.created) // never on a replay
		sb.Do(api.order("k", 1), http.StatusServiceUnavailable)
		sb.WantPayments(2)
		sb.Do(api.order("k", 1), api.created)
		sb.WantPayments(map[string]int{"bob": 3, "c2c": 2}[api.name])
	})
}

func TestGatewayErrorBodies(t *testing.T) {
	sb := harness.Start(t)
	sb.Arm("{at: on-arrival, do: gateway-error, status: 429, retryAfter: 1500ms}")
	sb.Arm("{at: on-arrival, do: gateway-error, status: 504, body: html}")
	throttled := sb.Do(bob.order("k", 1), http.StatusTooManyRequests)
	if throttled.Header.Get("Retry-After") != "2" || throttled.Field("errorCode") != "ERR_RATE_LIMIT_001" {
		t.Errorf("got %v %s", throttled.Header, throttled.Body)
	}
	page := sb.Do(bob.order("k", 1), http.StatusGatewayTimeout)
	if page.Header.Get("Content-Type") != "text/html" || !strings.Contains(string(page.Body), "<h1>504 Gateway Timeout") {
		t.Errorf("got %v %s", page.Header, page.Body)
	}
}

func TestCommitAfterRetry(t *testing.T) {
	for _, c := range []struct {
		api         api
		point       string
		retryStatus int
		committer   int
	}{
		{bob, "in-flight", http.StatusConflict, 0},
		{c2c, "in-flight", http.StatusOK, 0},
		{bob, "on-arrival", http.StatusCreated, 2},
		{c2c, "on-arrival", http.StatusOK, 2},
	} {
		t.Run(c.api.name+" "+c.point, func(t *testing.T) {
			sb := harness.Start(t)
			sb.Arm("{do: close, commitAfter: retry, at: " + c.point + "}")
			sb.Send(t.Context(), c.api.order("k", 1))
			sb.Do(c.api.order("another key", 2), c.api.created)
			sb.WantPayments(1)

			sb.Do(c.api.order("k", 1), c.retryStatus)
			sb.WantPayments(2)
			if journal := sb.Requests(); !journal[c.committer].Committed || journal[0].State != "done" {
				t.Errorf("want request %d to have committed, and the first done: %+v", c.committer, journal)
			}
		})
	}
}

func TestAHedgedWaiterLandsWorkThatWaitsForARetry(t *testing.T) {
	sb := harness.Start(t)
	sb.Arm("{at: in-flight, do: close, commitAfter: retry, times: always}")
	for seed := range uint64(30) {
		call := c2c.order(fmt.Sprint("k", seed), seed)
		first, second := sb.Go(t.Context(), call), sb.Go(t.Context(), call)
		if got := saw(<-first) + " " + saw(<-second); got != "close payment" && got != "payment close" {
			t.Fatalf("the two attempts saw %s", got)
		}
	}
}

func TestAStragglerLandsAfterItsTimeOrARelease(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		sb.Arm("{at: on-arrival, do: gateway-error, commitAfter: 1ms}")
		slow := sb.Arm("{at: on-arrival, do: close, commitAfter: 1h}")
		sb.Do(api.order("a", 1), http.StatusBadGateway)
		sb.AwaitHeld(0)
		sb.Send(t.Context(), api.order("b", 2))
		sb.WantPayments(1)
		sb.Release(slow)
		sb.WantPayments(2)
		if first := sb.Requests()[0]; !first.Committed || first.Answer.Status != http.StatusBadGateway {
			t.Errorf("want the gateway's answer and the late commit on one entry: %+v", first)
		}
	})
}

func TestACopyWithoutAKeyIsASecondPayment(t *testing.T) {
	sb := harness.Start(t)
	sb.Arm("{at: on-arrival, do: duplicate, times: always}")
	sb.Do(bob.order("", 1), http.StatusCreated)
	sb.WantPayments(2)
	if journal := sb.Requests(); len(journal) != 2 || journal[1].CopyOf != journal[0].ID || journal[1].Operation != journal[0].Operation {
		t.Errorf("got %+v", journal)
	}
}

func TestThenIsCompleteBeforeTheClientSeesTheFault(t *testing.T) {
	sb := harness.Start(t)
	sb.Arm("{match: {api: bob}, at: after-commit, do: close, then: {advanceClock: 61m}}")
	sb.Arm("{match: {api: c2c}, at: in-flight, do: close, then: {setStatus: completed}}")
	for _, api := range []api{bob, c2c} {
		sb.Send(t.Context(), api.order("k", 1))
	}
	if status := sb.Do(c2c.order("k", 1), http.StatusOK).Field("data.status"); status != "Completed" {
		t.Errorf("the order is %s", status)
	}
	sb.Do(bob.order("k", 1), http.StatusCreated)
	sb.WantPayments(3)

	sb.Arm("{at: after-commit, do: delay, for: 1ms, then: {setStatus: refunded, advanceClock: 1s}}")
	if hint := sb.Do(bob.order("other", 2), http.StatusCreated).Hint(); !strings.Contains(hint, "`then` failed") {
		t.Errorf("a move that Bob would not make gave the hint %q", hint)
	}
}

func TestRefusedAndIgnoredRequestsUseNoRuleUp(t *testing.T) {
	onEachAPI(t, func(t *testing.T, sb *harness.Sandbox, api api) {
		sb.Arm("{at: after-commit, do: close}")
		invalid := api.order("k", 1)
		invalid.Body = []byte("{")
		sb.Do(invalid, http.StatusBadRequest)
		sb.Do(api.order("set-up", 2).With(control.HeaderIgnore, "1"), api.created)
		if got := saw(sb.Send(t.Context(), api.order("k", 1))); got != "close" {
			t.Errorf("the client saw %s", got)
		}
	})
}

func TestDripTakesItsTime(t *testing.T) {
	sb := harness.Start(t)
	rule := sb.Arm("{at: after-commit, do: drip, for: 10h}")
	call := bob.order("k", 1)
	request, _ := http.NewRequestWithContext(t.Context(), call.Method, sb.URL+call.Path, strings.NewReader(string(call.Body)))
	request.Header = call.Header
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	sb.Check(err)
	defer response.Body.Close()
	start := make([]byte, response.ContentLength)
	read, _ := response.Body.Read(start)
	if response.StatusCode != http.StatusCreated || read == 0 || read > len(start)/10 {
		t.Fatalf("got %d and %d of %d bytes at once", response.StatusCode, read, len(start))
	}
	sb.Release(rule)
	rest, _ := io.ReadAll(response.Body)
	if whole := string(start[:read]) + string(rest); whole != string(sb.Do(call, http.StatusCreated).Body) {
		t.Errorf("the dripped body is %s", whole)
	}
}
