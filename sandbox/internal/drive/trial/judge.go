package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
)

const (
	missingPayment = "missing-payment"
	gaveUp         = "gave-up"
)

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
	// GaveUp is true if Options.MayGiveUp excused the client. Its gave-up warning then fails nothing.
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
	ignore, excused := slices.Concat(t.options.Ignore, t.scenario.Ignore), false
	var remarks []control.Finding // told, but with no bearing on the result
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
		remarks = slices.DeleteFunc(slices.Clone(found.Findings), func(f control.Finding) bool { return f.ID != gaveUp || slices.Contains(ignore, gaveUp) })
		ignore, excused = append(ignore, verdict.GiveUpIDs()...), true
	}
	if intact, err := t.intact(ctx); err != nil {
		return Judgement{}, err
	} else if !intact {
		found.Reasons = append(found.Reasons, "The scenario's rules were gone by the end. The client must not reset the sandbox or clear its faults.")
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
	found.Findings = append(found.Findings, remarks...)
	return Judgement{found, excused}, nil
}

// Amend adds the finding of a check of the caller's own.
func (t *Trial) Amend(judged Judgement, finding control.Finding) Judgement {
	judged.Findings = append(slices.Clone(judged.Findings), finding)
	judged.Verdict = verdict.Conclude(judged.Verdict, t.options.Strict, slices.Concat(t.options.Ignore, t.scenario.Ignore))
	return judged
}

// intact reports whether the scenario's rules are still armed. A test suite's set-up may have removed
// them, and the verdict misses no rule that it does not see.
func (t *Trial) intact(ctx context.Context) (bool, error) {
	armed, err := t.sandbox.Faults(ctx)
	rules := t.scenario.View().Faults
	return slices.EqualFunc(rules, armed[:min(len(rules), len(armed))], func(rule control.Rule, fault control.Fault) bool {
		return rule.Match == fault.Match && rule.At == fault.At && rule.Do == fault.Do
	}), err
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
