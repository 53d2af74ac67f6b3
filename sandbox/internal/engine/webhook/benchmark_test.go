package webhook_test

import (
	"net/http"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// Each payment's webhook is queued for a receiver that never answers.
func BenchmarkSettle100000WithWebhooks(b *testing.B) {
	const payments = 100_000
	s := harness.Start(b, harness.Receive(b, func(harness.Hook) int { <-b.Context().Done(); return http.StatusOK }).AsWebhookURL)
	bob, err := s.Namespaces.APIs().Find("bob")
	s.Check(err)
	call := purchase("")
	create := provider.Request{Route: &bob.Routes[0], Method: call.Method, Header: call.Header, Body: call.Body, Credential: "sk_test_sandbox"}
	for b.Loop() {
		b.StopTimer()
		s.Check(s.Control.Reset(b.Context()))
		s.Freeze()
		in, err := s.Namespaces.Get(namespace.Default)
		s.Check(err)
		for range payments {
			in.Service(bob).Handle(&create).Work.Commit("")
		}
		b.StartTimer()
		s.Advance(settlement)
	}
	if list, err := s.Control.Webhooks(b.Context(), control.WebhookQuery{Event: paid}); list.Total != payments {
		b.Fatalf("%d webhooks, %v", list.Total, err)
	}
}
