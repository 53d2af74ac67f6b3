package proof

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

var soakRequests = flag.Int64("soak", 1500, "how many requests TestSoak sends, at least")

// weather holds every kind of fault that retrying survives.
var weather = []string{
	"at: on-arrival, do: tcp-reset", "at: on-arrival, do: duplicate", "at: on-arrival, do: gateway-error, status: 429",
	"at: on-arrival, do: close, commitAfter: retry", "at: on-arrival, do: hang, for: 2ms, commitAfter: 3ms",
	"at: in-flight, do: provider-error", "at: in-flight, do: delay, for: 2ms", "at: in-flight, do: tcp-reset",
	"at: in-flight, do: gateway-error, commitAfter: retry",
	"at: after-commit, do: close", "at: after-commit, do: truncate", "at: after-commit, do: hang, for: 2ms",
	"at: after-commit, do: drip, for: 2ms", "at: after-commit, do: gateway-error, body: html",
}

// TestSoak is not parallel, because it counts the whole process's goroutines and sockets.
func TestSoak(t *testing.T) {
	const shoppers = 32
	goroutines, sockets := goleak.IgnoreCurrent(), openSockets()
	sb := harness.Start(t, func(config *server.Config) {
		// The verdict needs the whole journal.
		config.Limits.JournalEntries, config.Limits.JournalMiB = 2*int(*soakRequests), 4096
	})
	for _, rule := range weather {
		sb.Arm("{" + rule + ", probability: 0.015, times: always}")
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: shoppers}, Timeout: harness.Patience}
	var (
		sent, orders atomic.Int64
		told         sync.Map // the payment that each key's client was told of
		group        sync.WaitGroup
	)
	began := time.Now()
	for range shoppers {
		group.Go(func() {
			for sent.Load() < *soakRequests && !t.Failed() {
				number := int(orders.Add(1))
				key := fmt.Sprint("order-", number)
				call := create([]string{"bob", "c2c"}[number%2], key, number, number%1000)
				told.Store(key, payPersistently(t, client, sb.URL, call, &sent))
			}
		})
	}
	group.Wait()
	sb.Check(sb.Control.ClearFaults(t.Context()))
	sb.AwaitHeld(0)

	payments := 0
	for page := (control.Page{Limit: 10_000}); ; {
		list, err := sb.Control.Payments(t.Context(), control.PaymentQuery{Page: page})
		if sb.Check(err); len(list.Items) == 0 {
			break
		}
		for _, payment := range list.Items {
			if id, _ := told.Load(payment.Key); id != payment.ID {
				t.Fatalf("the ledger holds %s for %s, whose client was told of %v", payment.ID, payment.Key, id)
			}
			payments, page.After = payments+1, payment.ID
		}
	}
	if payments != int(orders.Load()) {
		t.Errorf("%d orders made %d payments", orders.Load(), payments)
	}
	verdict, err := sb.Control.Verdict(t.Context(), control.VerdictQuery{Strict: true})
	if sb.Check(err); verdict.Result != control.Pass {
		t.Errorf("the verdict is %s: %.1000s", verdict.Result, fmt.Sprint(verdict.Reasons, verdict.Findings))
	}
	t.Logf("%d requests for %d orders made %d payments in %v", sent.Load(), orders.Load(), payments, time.Since(began).Round(time.Second))

	client.CloseIdleConnections()
	sb.Close()
	goleak.VerifyNone(t, goroutines)
	if left := openSockets() - sockets; left > 0 {
		t.Errorf("%d sockets are left open", left)
	}
}

// payPersistently retries one call until it is answered, and returns the payment's id.
func payPersistently(t *testing.T, client *http.Client, origin string, call harness.Call, sent *atomic.Int64) string {
	for range 1000 {
		request, _ := http.NewRequestWithContext(t.Context(), call.Method, origin+call.Path, bytes.NewReader(call.Body))
		request.Header = call.Header
		sent.Add(1)
		response, err := client.Do(request)
		if err != nil {
			continue
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		switch status := response.StatusCode; {
		case err != nil, status >= 500, status == http.StatusTooManyRequests:
		case status == http.StatusConflict:
			time.Sleep(time.Millisecond) // a client's backoff, while the first attempt lands
		case status < 300:
			return paymentIn(harness.Reply{Body: body})
		default:
			t.Errorf("a correct client was refused: %d %s", status, body)
			return ""
		}
	}
	t.Errorf("%s was never answered", call.Header.Get("Idempotency-Key"))
	return ""
}

// openSockets counts this process's sockets on Linux, and is zero elsewhere.
func openSockets() (count int) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			count++
		}
	}
	return count
}
