// Package trial puts a client through one scenario and judges it, by the control API alone. It does
// not know what the client is: a process for `paysandbox run`, or a function in a Go test.
//
// For each scenario, call Begin, let the client run, then call Settle and Judge. The first scenario
// is the happy path, whose Baseline says which of the others to skip and is given to their Judge.
package trial

import (
	"context"
	"fmt"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// Skipped is the result of a scenario that matches nothing the client does.
const Skipped control.Result = "skipped"

// Options are the same for every scenario of a run.
type Options struct {
	Strict bool
	// Ignore holds finding IDs, in their exact spelling.
	Ignore []string
	// NoBaseline leaves the count of payments uncompared with the happy path's.
	NoBaseline bool
	// Settle is how long background work gets once the client has ended.
	Settle time.Duration
	// FastForward skips the clock to each settlement and webhook retry, in Pass and in Settle.
	FastForward bool
	// MayGiveUp excuses a client that used up a fair number of attempts with one key.
	MayGiveUp bool
}

// Trial is one scenario, loaded in one namespace.
type Trial struct {
	sandbox  *control.Client
	scenario *scenario.Scenario
	options  Options
	// These are the newest from before the trial, if the namespace was in use.
	lastRequest, lastWebhook, lastPayment string
	// usual is the baseline that the trial was judged with.
	usual map[string]control.Usage
	// books is the shop's records, or nil.
	books []byte
	// jobs holds when the recovery job ran.
	jobs []journal.Span
	// lead is how far the clock was ahead of real time when Rounds froze it, if it did.
	lead    *time.Duration
	forward forward
}

// Begin loads a scenario. What the namespace saw before is not judged.
func Begin(ctx context.Context, sandbox *control.Client, s *scenario.Scenario, options Options) (*Trial, error) {
	document, err := s.JSON()
	if err != nil {
		return nil, err
	}
	t := &Trial{sandbox: sandbox, scenario: s, options: options}
	// The mark comes first, so that no request can use up a rule and go unjudged.
	if t.lastRequest, err = t.newestRequest(ctx); err != nil {
		return nil, err
	}
	sent, err := sandbox.Webhooks(ctx, control.WebhookQuery{Page: control.Page{Limit: 1, Newest: true}})
	if err != nil {
		return nil, err
	}
	for _, delivery := range sent.Items {
		t.lastWebhook = delivery.ID
	}
	if _, err := sandbox.LoadScenario(ctx, document); err != nil {
		return nil, fmt.Errorf("loading the scenario %s: %w", s.Name, err)
	}
	// This one comes last, since the scenario's fixtures may add payments.
	made, err := sandbox.Payments(ctx, control.PaymentQuery{Page: control.Page{Limit: 1, Newest: true}})
	for _, payment := range made.Items {
		t.lastPayment = payment.ID
	}
	return t, err
}

// SetBooks gives Judge the shop's records. Empty books have no rows.
func (t *Trial) SetBooks(books []byte) { t.books = append([]byte{}, books...) }
