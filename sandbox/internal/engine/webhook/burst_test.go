package webhook_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// burstAt sends a burst of one event to a URL.
func burstAt(t *testing.T, url, copies string) shop {
	s := shop{t: t, Sandbox: harness.Start(t, func(config *server.Config) { config.WebhookURL = url })}
	s.Freeze()
	s.Arm("{at: webhook, do: burst, copies: " + copies + "}")
	s.buy("a")
	return s
}

func allDelivered(copies int) []string { return slices.Repeat([]string{"delivered 200"}, copies) }

func TestEachCopyOfABurstIsValidAndMarked(t *testing.T) {
	t.Parallel()
	s := burstAt(t, harness.Receive(t, careful).URL, "12")
	wantStates(t, s.Webhooks(), allDelivered(12)...)
	s.wantMet(control.Burst, 12)
}

func TestABurstReachesAReceiverThatServesOneAtATime(t *testing.T) {
	t.Parallel()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
				_, _ = io.Copy(io.Discard, request.Body)
				_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\n")
			}
			_ = conn.Close()
		}
	}()
	wantStates(t, burstAt(t, "http://"+listener.Addr().String(), "8").Webhooks(), allDelivered(8)...)
}

func TestAReceiverThatAnswersBeforeItReadsStillGetsTheEvent(t *testing.T) {
	t.Parallel()
	whole := make(chan struct{}, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		controller := http.NewResponseController(writer)
		_ = controller.EnableFullDuplex()
		// It answers with at most the last byte unread, and does not wait long for that.
		_, _ = io.CopyN(io.Discard, request.Body, request.ContentLength-1)
		_ = controller.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
		if n, _ := request.Body.Read(make([]byte, 1)); n == 1 {
			whole <- struct{}{}
		}
	}))
	t.Cleanup(receiver.Close)
	wantStates(t, burstAt(t, receiver.URL, "2").Webhooks(), allDelivered(2)...)
	if len(whole) == 0 {
		t.Error("no copy came whole")
	}
}

func TestRefusedCopiesOfABurstAreRetried(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int32
	receiver := harness.Receive(t, func(harness.Hook) int {
		if arrived.Add(1) <= 3 {
			return http.StatusConflict
		}
		return http.StatusOK
	})
	s := burstAt(t, receiver.URL, "3")
	wantStates(t, s.Webhooks(), slices.Repeat([]string{"pending 409"}, 3)...)
	s.Advance(time.Second)
	wantStates(t, s.Webhooks(), slices.Repeat([]string{"delivered 409 200"}, 3)...)
}

func TestAForwarderGetsABurstAtOnce(t *testing.T) {
	t.Parallel()
	s := openShop(t, nil)
	in, err := s.Namespaces.Get(namespace.Default)
	s.Check(err)
	pulled := make(chan []webhook.RelayedRequest)
	go func() {
		var all []webhook.RelayedRequest
		for len(all) < 8 && t.Context().Err() == nil {
			all = append(all, in.Relay.Pull(t.Context(), s.URL)...)
		}
		pulled <- all
	}()
	for in.Relay.Target() == "" {
		s.Payments()
	}
	s.Arm("{at: webhook, do: burst, then: {setStatus: cancelled}}")
	s.Arm("{at: webhook, do: drop}")
	s.buy("a")
	for _, request := range <-pulled {
		in.Relay.Report(request.Number, webhook.Answer{Status: http.StatusOK}, "")
	}
	wantStates(t, s.Webhooks(), append(allDelivered(8), "dropped")...)
}
