// Package trial puts a client through one scenario and judges it, by the control API alone. It does
// not know what the client is: a process for `paysandbox run`, or a function in a Go test.
//
// For each scenario, call Begin, let the client run, then call Settle and Judge. The first scenario
// is the happy path, whose Baseline says which of the others to skip and is given to their Judge.
package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/verdict"
)

// Skipped is the result of a scenario that matches nothing the client does.
const Skipped control.Result = "skipped"

// Expectation is the ID of the finding for an unmet `expect`, and for a failed check of the caller's.
const Expectation = "expectation"

const missingPayment = "missing-payment"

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
	// lastRequest and lastWebhook are the newest from before the trial, if the namespace was in use.
	lastRequest, lastWebhook string
	forward                  forward
}

// Begin loads a scenario. What the namespace saw before is not judged.
func Begin(ctx context.Context, sandbox *control.Client, s *scenario.Scenario, options Options) (*Trial, error) {
	document, err := s.JSON()
	if err != nil {
		return nil, err
	}
	t := &Trial{sandbox: sandbox, scenario: s, options: options}
	// The mark comes first, so that no request can use up a rule and go unjudged.
	newest, err := sandbox.Requests(ctx, control.RequestQuery{Page: control.Page{Limit: 1, Newest: true}})
	if err != nil {
		return nil, err
	}
	for _, request := range newest.Items {
		t.lastRequest = request.ID
	}
	t.forward = forward{lastRead: t.lastRequest, inDoubt: map[string]time.Duration{}}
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
	return t, nil
}

// Exit is how the client ended. The zero value is a success.
type Exit struct {
	// Code is the exit status of a process. For anything else, 1 means that it failed.
	Code int
	// StoppedAt is when the client ran out of time, if it did.
	StoppedAt time.Time
}

// Judgement is a trial's verdict.
type Judgement struct {
	control.Verdict
	// GaveUp is true if Options.MayGiveUp excused the client.
	GaveUp bool
}

// Judge returns the verdict on a settled trial. The baseline is nil for the happy path itself.
func (t *Trial) Judge(ctx context.Context, baseline *Baseline, exit Exit) (Judgement, error) {
	query := control.VerdictQuery{After: t.lastRequest}
	if baseline != nil && !t.options.NoBaseline {
		query.Baseline = baseline.Usage
	}
	found, err := t.sandbox.Verdict(ctx, query)
	if err != nil {
		return Judgement{}, err
	}
	ignore, gaveUp := slices.Concat(t.options.Ignore, t.scenario.Ignore), false
	switch {
	case !exit.StoppedAt.IsZero():
		// What the client left undone says nothing, since it was not allowed to finish.
		ignore = slices.Concat(ignore, verdict.GiveUpIDs(), []string{Expectation})
		reason, err := t.explainStop(ctx, exit.StoppedAt)
		if err != nil {
			return Judgement{}, err
		}
		found.Reasons = slices.Insert(found.Reasons, 0, reason)
	case t.options.MayGiveUp && verdict.Exhausted(found):
		ignore, gaveUp = append(ignore, verdict.GiveUpIDs()...), true
	}
	if slices.ContainsFunc(found.Findings, func(f control.Finding) bool { return f.ID == missingPayment }) {
		replay, err := t.oldReplay(ctx)
		if err != nil {
			return Judgement{}, err
		}
		if replay != "" {
			ignore = append(ignore, missingPayment)
			found.Reasons = append(found.Reasons, replay+" only replayed an old payment: its key was used before this scenario. Have each run place new orders.")
		}
	}
	found = verdict.Conclude(found, t.options.Strict, ignore)
	if exit.Code != 0 && len(found.Findings) == 0 {
		found.Findings = append(found.Findings, verdict.ClientFailed(exit.Code))
		found = verdict.Conclude(found, t.options.Strict, ignore)
	}
	return Judgement{found, gaveUp}, nil
}

// Amend adds the finding of a check of the caller's own.
func (t *Trial) Amend(judged Judgement, finding control.Finding) Judgement {
	judged.Findings = append(slices.Clone(judged.Findings), finding)
	judged.Verdict = verdict.Conclude(judged.Verdict, t.options.Strict, slices.Concat(t.options.Ignore, t.scenario.Ignore))
	return judged
}

// oldReplay returns the ID of a request that replayed a payment from before the trial, if one did.
func (t *Trial) oldReplay(ctx context.Context) (string, error) {
	if t.lastRequest == "" {
		return "", nil
	}
	var replays []control.Request
	made := map[string]bool{}
	for request, err := range t.Requests(ctx) {
		if err != nil {
			return "", err
		}
		made[request.Payment] = made[request.Payment] || request.Committed
		if request.Replayed && !request.Ignored {
			replays = append(replays, request)
		}
	}
	if i := slices.IndexFunc(replays, func(replay control.Request) bool { return !made[replay.Payment] }); i >= 0 {
		return replays[i].ID, nil
	}
	return "", nil
}

func (t *Trial) explainStop(ctx context.Context, stoppedAt time.Time) (string, error) {
	const stopped = "The client ran out of time, and was stopped."
	for request, err := range t.Requests(ctx) {
		if err != nil {
			return "", err
		}
		if Hung(request) && (request.Ending != control.EndAbandoned || !request.EndedAt.Before(stoppedAt)) {
			return fmt.Sprintf("%s It never timed out a hung request (%s): give its HTTP calls a time-out.", stopped, request.ID), nil
		}
	}
	return stopped, nil
}

// Hung reports whether a fault left the request without an answer, on an open connection.
func Hung(request control.Request) bool {
	return slices.ContainsFunc(request.Faults, func(hit control.Hit) bool { return hit.Do == control.Hang })
}

// Overall is the result of a run, from that of its happy path and those of the other scenarios.
func Overall(happyPath control.Result, others []control.Result) control.Result {
	switch {
	case happyPath == control.Fail || slices.Contains(others, control.Fail):
		return control.Fail
	case len(others) == 0:
		return happyPath
	case slices.Contains(others, control.Inconclusive) || !slices.Contains(others, control.Pass):
		return control.Inconclusive
	default:
		return control.Pass
	}
}
