package harness

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

// Receiver is a merchant's webhook endpoint on loopback.
type Receiver struct {
	URL     string
	t       testing.TB
	arrived chan Hook
}

// Hook is a request that a Receiver got.
type Hook struct {
	Method, Target string
	Header         http.Header
	Body           []byte
}

// Field is Reply.Field for the webhook's body.
func (h Hook) Field(path string) string { return Reply{Body: h.Body}.Field(path) }

// Receive starts a receiver that answers each webhook with the status that answer returns, or with
// 200 if answer is nil. It keeps the first thousand for Next.
func Receive(t testing.TB, answer func(Hook) int) *Receiver {
	r := &Receiver{t: t, arrived: make(chan Hook, 1000)}
	listening := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		hook := Hook{request.Method, request.RequestURI, request.Header, body}
		select {
		case r.arrived <- hook:
		default:
		}
		if answer != nil {
			writer.WriteHeader(answer(hook))
		}
	}))
	t.Cleanup(listening.Close)
	r.URL = listening.URL
	return r
}

// AsWebhookURL is an argument of Start that sends the events of Bob's demo project to the receiver.
func (r *Receiver) AsWebhookURL(config *server.Config) { config.WebhookURL = r.URL }

// Next waits for the next webhook.
func (r *Receiver) Next() Hook {
	r.t.Helper()
	select {
	case hook := <-r.arrived:
		return hook
	case <-time.After(Patience):
		r.t.Fatal("gave up waiting for a webhook")
		return Hook{}
	}
}

// Webhooks waits until no attempt is due or under way, and returns all deliveries.
func (s *Sandbox) Webhooks() []control.Delivery {
	s.t.Helper()
	list, err := s.Control.Webhooks(s.t.Context(), control.WebhookQuery{Page: control.Page{Limit: 100_000}, Drain: Patience})
	s.Check(err)
	return list.Items
}

// Move sets a payment's status.
func (s *Sandbox) Move(payment, status string) {
	s.t.Helper()
	_, err := s.Control.SetStatus(s.t.Context(), payment, control.StatusChange{Status: status})
	s.Check(err)
}
