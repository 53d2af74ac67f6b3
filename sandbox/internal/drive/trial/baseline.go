package trial

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The reasons why a happy path gives no baseline. Each reads as the end of a sentence about the client.
var (
	ErrNoCalls        = errors.New("never called the sandbox")
	ErrNothingCreated = errors.New("called the sandbox, but made no payment")
)

// Baseline is what the client does without faults.
type Baseline struct {
	Usage map[string]control.Usage
	// Payments is what it made. Alike is true if two of them look like one purchase.
	Payments []control.Payment
	Alike    bool
	// Settled is true if rounds took its payments to their end.
	Settled bool
	Can     Abilities
	// subjects holds each distinct request, webhook and payment that a rule could have met.
	subjects map[subject]bool
}

// subject is the part of a fault.Subject that can be a map's key.
type subject struct {
	api, kind, method, path, key, event string
	payment                             bool
}

// Baseline reads the happy path's trial, given its verdict.
func (t *Trial) Baseline(ctx context.Context, judged control.Verdict) (*Baseline, error) {
	b := &Baseline{Usage: judged.Usage, subjects: map[subject]bool{}, Can: Abilities{
		Repeat: "only `paysandbox run` can place one order twice", Reconcile: "only `paysandbox run` can run a recovery job",
	}}
	made, looks := map[string]bool{}, map[string]bool{}
	var telling control.Request // the last create or, without one, the last request
	for request, err := range t.Requests(ctx) {
		if err != nil {
			return nil, err
		}
		if create := provider.Create.String(); request.Kind == create || telling.Kind != create {
			telling = request
		}
		if !request.Ignored {
			b.subjects[subjectOf(request)] = true
		}
		if request.Committed && !request.Ignored {
			made[request.Payment], b.subjects[subject{api: request.API, payment: true}] = true, true
			for _, look := range looksOf(request) {
				b.Alike, looks[look] = b.Alike || looks[look], true
			}
		}
	}
	for payment, err := range t.Payments(ctx) {
		if err != nil {
			return nil, err
		}
		if made[payment.ID] {
			b.Payments = append(b.Payments, payment)
		}
	}
	for delivery, err := range t.Webhooks(ctx) {
		if err != nil {
			return nil, err
		}
		b.subjects[subject{api: delivery.API, event: delivery.Event}] = true
	}
	switch total := Total(b.Usage); {
	case telling.ID == "":
		return nil, ErrNoCalls
	case total.Payments+total.Sessions == 0:
		return nil, fmt.Errorf("%w: %s", ErrNothingCreated, fate(telling))
	}
	return b, nil
}

func looksOf(request control.Request) []string {
	api, err := apis.All().Find(request.API)
	if err != nil || request.Kind != provider.Create.String() {
		return nil
	}
	return api.Describe([]byte(request.Request.Body)).Likeness
}

func fate(request control.Request) string {
	story := request.Request.Method + " " + text.Clip(request.Request.Path, 100)
	switch {
	case request.Ignored:
		return story + " carried " + control.HeaderIgnore
	case request.Replayed:
		return story + " only replayed an earlier payment, since its key had been used"
	case request.Answer == nil:
		return story + " got no answer"
	case request.Hint != "":
		return fmt.Sprintf("%s got %d (%s)", story, request.Answer.Status, request.Hint)
	default:
		return fmt.Sprintf("%s got %d", story, request.Answer.Status)
	}
}

// Total adds up the usage of all APIs.
func Total(usage map[string]control.Usage) (total control.Usage) {
	for _, one := range usage {
		total.Payments += one.Payments
		total.Keys += one.Keys
		total.Operations += one.Operations
		total.Untouched += one.Untouched
		total.Sessions += one.Sessions
	}
	return total
}

func subjectOf(request control.Request) subject {
	s := subject{api: request.API, kind: request.Kind, method: request.Request.Method, key: request.Key}
	if target, err := url.ParseRequestURI(request.Request.Path); err == nil {
		s.path = target.Path
	}
	return s
}

func (s subject) expand() fault.Subject {
	expanded := fault.Subject{API: s.api, Method: s.method, Path: s.path, Key: s.key, Event: s.event, Payment: s.payment}
	for kind := range provider.Browser {
		if kind.String() == s.kind {
			expanded.Kind = kind
		}
	}
	return expanded
}

func (s subject) isRead() bool {
	return s.kind == provider.Read.String() || s.kind == provider.List.String()
}
