package verdict_test

import (
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
)

// notify adds a webhook for the oldest payment, as if it were sent now.
func (s *shop) notify(d webhook.Record, faults ...control.Action) {
	d.ID, d.API, d.Event, d.Payment = "webhook_1", "bob", "transaction.paid", s.Payments()[0].ID
	d.Queued = s.in().Journal.Latest()
	for _, fault := range faults {
		d.Faults = append(d.Faults, control.Hit{At: control.AtWebhook, Do: fault})
	}
	s.webhooks = append(s.webhooks, d)
}

func valid(answers ...int) webhook.Record { return webhook.Record{Answers: answers} }
func forged(answers ...int) webhook.Record {
	return webhook.Record{Answers: answers, Invalid: true}
}
func pending(answers ...int) webhook.Record {
	return webhook.Record{Answers: answers, Pending: true}
}

func TestWebhooksTellOfPayments(t *testing.T) {
	lost := func(s *shop) { s.under(lostAnswer, pix("a")) }
	cases{
		"acknowledged":            {func(s *shop) { lost(s); s.notify(valid(200)) }, "pass orphaned-payment?", "only by a webhook"},
		"acknowledged on a retry": {func(s *shop) { lost(s); s.notify(valid(0, 500, 204)) }, "pass orphaned-payment?", ""},
		"refused":                 {func(s *shop) { lost(s); s.notify(valid(500)) }, "fail orphaned-payment gave-up? refused-good-webhook?", ""},
		"forged":                  {func(s *shop) { lost(s); s.notify(forged(200)) }, "fail orphaned-payment gave-up? accepted-bad-webhook?", ""},
		"on its way":              {func(s *shop) { lost(s); s.notify(pending()) }, "inconclusive gave-up?", "a webhook is on its way"},
		"before an equal order":   {func(s *shop) { lost(s); s.notify(valid(200)); s.send(pix("b")) }, "fail duplicate-payment key-changed orphaned-payment?", ""},
		"after a new key":         {func(s *shop) { lost(s); s.send(pix("b")); s.notify(valid(200)) }, "fail duplicate-payment key-changed orphaned-payment?", ""},
	}.run(t)
}

func TestWebhookFindings(t *testing.T) {
	paid := func(d webhook.Record, faults ...control.Action) func(*shop) {
		return func(s *shop) { s.send(pix("a")); s.notify(d, faults...) }
	}
	cases{
		"forged, refused":         {paid(forged(401), control.Forge), "pass", ""},
		"forged, accepted":        {paid(forged(200), control.Forge), "pass accepted-bad-webhook?", "wrong signature"},
		"stale, accepted":         {paid(forged(200), control.Stale), "pass accepted-bad-webhook?", "five minutes"},
		"reformatted, accepted":   {paid(valid(200), control.Reformat), "pass", ""},
		"reformatted, refused":    {paid(pending(401), control.Reformat), "pass refused-good-webhook?", "the bytes that arrived"},
		"repeated, refused":       {paid(valid(409), control.Duplicate), "pass refused-good-webhook?", "sent twice"},
		"early, refused":          {paid(valid(404), control.Early), "pass refused-good-webhook?", "before the create was answered"},
		"early, taken on a retry": {paid(valid(404, 200), control.Early), "pass", ""},
		"refused, and then gone":  {paid(valid(401, 0)), "pass refused-good-webhook?", "its last answer was 401"},
		"the receiver is down":    {paid(pending(0)), "pass", ""},
		"and never came back":     {paid(valid(0, 0)), "pass refused-good-webhook?", "listens at"},
		"dropped by a fault":      {paid(valid(), control.Drop), "pass", ""},
		"a fault's is unanswered": {paid(pending(), control.Delay), "inconclusive", "yet to answer 1 webhook"},
		"for a test's own set-up": {func(s *shop) { s.send(ignored(pix("a")), pix("b")); s.notify(valid(404)) }, "pass", ""},
	}.run(t)
}

func TestWebhooksOutOfView(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.send(pix("x", dearer))
	s.notify(forged(200))
	s.under(lostAnswer, pix("a"), pix("b"))
	in := s.evidence()
	in.Webhooks.Records = s.webhooks
	if got := summary(judge(in, 1)); got != doubled {
		t.Errorf("a webhook from before: got %q, want %q", got, doubled)
	}
	in.Webhooks.Dropped, in.Webhooks.DroppedAt = true, 1
	if got := summary(judge(in, 1)); got != doubled {
		t.Errorf("with only webhooks from before dropped: got %q, want %q", got, doubled)
	}
	// This one may have told the client of the payment.
	in.Webhooks.DroppedAt = 2
	if got, want := summary(judge(in, 1)), "fail duplicate-payment key-changed orphaned-payment?"; got != want {
		t.Errorf("with webhooks dropped: got %q, want %q", got, want)
	}
}
