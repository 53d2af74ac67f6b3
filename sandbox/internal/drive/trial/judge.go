package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/verdict"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Exit is how the client ended. The zero value is a success.
type Exit struct {
	// Code is the exit status of a process. For anything else, 1 means that it failed.
	Code int
	// StoppedAt is when the client ran out of time, if it did.
	StoppedAt time.Time
	// Killed is true if the app that the client talks to was killed.
	Killed bool
}

// Judgement is a trial's verdict.
type Judgement struct {
	control.Verdict
	// Policy is what was applied to the sandbox's findings.
	Policy verdict.Policy
}

// Judge returns the verdict on a settled trial. The baseline is nil for the happy path itself.
func (t *Trial) Judge(ctx context.Context, baseline *Baseline, exit Exit) (Judgement, error) {
	t.compareWith(baseline)
	found, err := t.sandbox.Verdict(ctx, t.query())
	if err != nil {
		return Judgement{}, err
	}
	policy := verdict.Policy{
		Strict: t.options.Strict, Ignore: slices.Concat(t.options.Ignore, t.scenario.Ignore), ExitCode: exit.Code, Stopped: !exit.StoppedAt.IsZero(),
		Killed: exit.Killed, Jobs: t.jobs,
	}
	if policy.Stopped {
		reason, err := t.explainStop(ctx, exit.StoppedAt)
		if err != nil {
			return Judgement{}, err
		}
		found.Reasons = slices.Insert(found.Reasons, 0, reason)
	} else if t.options.MayGiveUp {
		unfinished, err := Collect(t.Operations(ctx, history.Open, history.Throttled))
		if err != nil {
			return Judgement{}, err
		}
		policy.Exhausted = verdict.Exhausted(unfinished)
	}
	if intact, err := t.intact(ctx); err != nil {
		return Judgement{}, err
	} else if !intact {
		found.Reasons = append(found.Reasons, "The scenario's rules were gone by the end. The client must not reset the sandbox or clear its faults.")
	}
	return Judgement{policy.Apply(found), policy}, nil
}

func (t *Trial) compareWith(baseline *Baseline) {
	if baseline != nil && !t.options.NoBaseline {
		t.usual = baseline.Usage
	}
}

func (t *Trial) query() control.VerdictQuery {
	return control.VerdictQuery{After: t.lastRequest, Baseline: t.usual, Books: t.books}
}

// Doubt adds a reason why the evidence is not enough for a pass.
func (j *Judgement) Doubt(reason string) {
	j.Reasons = append(slices.Clip(j.Reasons), text.Printable(reason))
	j.Verdict = j.Policy.Apply(j.Verdict)
}

// Add adds the finding of a check of the caller's own.
func (j *Judgement) Add(found control.Finding) {
	j.Findings = append(slices.Clip(j.Findings), found)
	j.Verdict = j.Policy.Apply(j.Verdict)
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
