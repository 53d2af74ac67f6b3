// Package verdict judges a client's traffic. It reads only the journal, the ledger and the webhook
// deliveries, changes nothing, and knows neither provider.
//
// It reads the evidence, groups the attempts into operations (by key and header, then by likeness),
// and puts each finding's question to them. docs/findings.md states the rules.
package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/evidence"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Input is all that a verdict depends on.
type Input struct {
	evidence.Evidence
	// After limits the verdict to what followed that request.
	After  journal.ID
	Strict bool
	// Baseline is the same program's Usage without faults, or nil.
	Baseline map[string]control.Usage
}

// trial is the working state of one verdict.
type trial struct {
	Input
	sorted
	report
	operations []*operation
	// keys holds every key that was used, in order of first use.
	keys []*keyUse
	// payments holds what creates committed, less what the provider itself doubled.
	payments []commit
	usage    map[string]*tally
	// withheld counts the payments that a webhook on its way may yet tell the client of.
	withheld int
	// latestLike holds the last attempt with each look. It is nil until it is needed.
	latestLike map[look]journal.ID
}

// Judge returns the verdict. Its time grows in line with the journal, and its size is bounded.
func Judge(in Input) control.Verdict {
	t := &trial{Input: in, usage: map[string]*tally{}}
	t.readJournal()
	t.readWebhooks()
	t.group()
	t.joinAlike()
	for _, op := range t.operations {
		t.checkPayments(op)
		t.checkKeyChange(op)
		t.checkManners(op)
	}
	t.checkKeys()
	t.checkMissingKeys()
	t.checkBaseline()
	t.checkExpect()
	t.checkWebhooks()

	verdict := control.Verdict{Findings: t.findings(), Reasons: t.reasons(), Usage: map[string]control.Usage{}}
	for api, tally := range t.usage {
		verdict.Usage[api] = tally.Usage
	}
	return Conclude(verdict, in.Strict, in.Ignore)
}

// Conclude takes the ignored findings out of a verdict, orders the others, and sets the result from
// them and the reasons. Call it again after adding a finding or a reason, or to ignore more.
func Conclude(verdict control.Verdict, strict bool, ignore []string) control.Verdict {
	kept := slices.DeleteFunc(append([]control.Finding{}, verdict.Findings...), func(finding control.Finding) bool {
		return slices.Contains(ignore, finding.ID)
	})
	ids := finding.IDs()
	slices.SortStableFunc(kept, func(a, b control.Finding) int {
		// "error" sorts before "warning".
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), slices.Index(ids, a.ID)-slices.Index(ids, b.ID))
	})
	verdict.Findings = kept
	switch {
	case len(kept) > 0 && (strict || kept[0].Severity == control.SeverityError):
		verdict.Result = control.Fail
	case len(verdict.Reasons) > 0:
		verdict.Result = control.Inconclusive
	default:
		verdict.Result = control.Pass
	}
	return verdict
}

// reasons says why the evidence is not enough for a pass.
func (t *trial) reasons() []string {
	var reasons []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	if reason := t.nothingToJudge(); reason != "" {
		reasons = append(reasons, reason)
	}
	idle := slices.DeleteFunc(slices.Clone(t.Faults), func(fault control.Fault) bool {
		return fault.Fired > 0 || fault.Probability != nil || fault.Window != control.Window{}
	})
	for _, fault := range idle[:min(len(idle), maxCited)] {
		add(true, "Rule %s (%s at %s) never fired, so the client was not put to that test.", fault.ID, fault.Do, fault.At)
	}
	add(len(idle) > maxCited, "%s never fired either.", text.Count(len(idle)-maxCited, "more rule"))
	add(t.running > 0, "The sandbox is still at work on %s. Wait, or release what a fault holds, and ask again.", text.Count(t.running, "request"))
	add(t.withheld > 0, "The client has not learned of %s, but a webhook is on its way. Wait, and ask again.", text.Count(t.withheld, "payment"))
	add(t.unsent > 0, "The receiver has yet to answer %s that a fault changed. Wait, and ask again.", text.Count(t.unsent, "webhook"))
	add(t.unsent == 0 && t.unheard(), "No receiver answered any webhook, so the webhook faults tested nothing. The list of webhooks says why.")
	add(t.Journal.Dropped > t.After, "The journal was full, and dropped the requests up to %s. Judge only what followed, reset between tests, or raise --max-journal-entries and --max-journal-mib.", t.Journal.Dropped)
	add(t.lacksWebhooks(), "The list of webhooks was full, and dropped the oldest. Reset the sandbox between tests, or raise --max-webhooks.")
	add(t.overLimit != 0, "%s was refused by one of the sandbox's own limits, which the provider does not have. Reset the sandbox between tests.", t.overLimit)
	return reasons
}

func (t *trial) nothingToJudge() string {
	const none = "No create was accepted or faulted, so there is nothing to judge."
	switch {
	case slices.ContainsFunc(t.attempts, (*attempt).tested):
		return ""
	case len(t.sessions) > 0:
		if t.Expect.Payments != nil || len(t.Expect.Totals) > 0 || slices.ContainsFunc(t.deliveries, (*webhook.Record).Reached) {
			return ""
		}
		return "The client made only checkout sessions. They take no idempotency key, so its retries cannot be judged: " +
			"only its webhook receiver and a scenario's expect can, and neither was tried."
	case len(t.attempts) > 0:
		last := t.attempts[len(t.attempts)-1]
		return fmt.Sprintf("%s The last one, %s, %s.", none, last.ID, fate(last.Entry))
	case t.strangers > 0:
		return fmt.Sprintf("%s The sandbox did not know the API key of %s.", none, text.Count(t.strangers, "create"))
	default:
		return none
	}
}
