// Package verdict judges a history, in three steps. Each check (check_*.go) is a pure function that
// returns the facts of one finding, and sees no other check's. The policy (policy.go) then sets
// severities, applies excuses and gives the result. Words (words*.go) are written only for the
// findings that are shown. docs/findings.md states the rules.
package verdict

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// fact is one instance of a finding.
type fact struct {
	id string
	// unsure is true if the evidence has an innocent reading too.
	unsure bool
	// order is the one that a finding in the books is about. payment is one that the client may not know of.
	order   *history.Order
	payment *history.Payment
	// tell writes the finding, less its ID and severity. It may be slow.
	tell func() control.Finding
}

// checks holds the check for each finding that a history can show.
var checks = []struct {
	id    string
	check func(*history.History) []fact
}{
	{finding.DuplicatePayment, duplicatePayments},
	{finding.DuplicatePayment, morePaymentsThanUsual},
	{finding.DuplicatePayment, eachOrder(paidTwiceWithoutCreates)},
	{finding.PaidNotBooked, eachOrder(paidNotBooked)},
	{finding.PaidNotBooked, withBooks(paidWithNoOrder)},
	{finding.BookedNotPaid, eachOrder(bookedNotPaid)},
	{finding.BookedTwice, eachOrder(bookedTwice)},
	{finding.WrongAmount, eachOrder(wrongAmount)},
	{finding.StaleOrder, eachOrder(staleOrder)},
	{finding.KeyChanged, changedKeys},
	{finding.BodyChanged, changedBodies},
	{finding.KeyReused, reusedKeys},
	{finding.OrphanedPayment, orphanedPayments},
	{finding.MissingPayment, fewerPaymentsThanUsual},
	{finding.Expectation, unmetExpectations},
	{finding.ProviderDuplicate, providerDuplicates},
	{finding.MissingKey, missingKeys},
	{finding.GaveUp, abandonedOperations},
	{finding.RetriedRejection, retriedRejections},
	{finding.IgnoredRetryAfter, earlyRetries},
	{finding.AcceptedBadWebhook, acceptedBadWebhooks},
	{finding.RefusedGoodWebhook, refusedGoodWebhooks},
}

// maxFindings bounds the findings with one ID and severity.
const maxFindings = 100

// Judge returns the verdict. Its time grows in line with the history, and its size is bounded.
func Judge(h *history.History, policy Policy) control.Verdict {
	type kind struct {
		id       string
		severity control.Severity
	}
	found := control.Verdict{Reasons: reasons(h), Usage: map[string]control.Usage{}}
	counts := map[kind]int{}
	var facts []fact
	for _, c := range checks {
		found := c.check(h)
		for i := range found {
			found[i].id = c.id
		}
		facts = append(facts, found...)
	}
	for _, f := range trustBooks(h.Books, facts) {
		k := kind{f.id, severity(f.id, f.unsure)}
		if counts[k]++; counts[k] <= maxFindings {
			found.Findings = append(found.Findings, f.write(k.severity))
		}
	}
	for i, f := range found.Findings {
		k := kind{f.ID, f.Severity}
		if counts[k] > maxFindings {
			found.Findings[i].Message += fmt.Sprintf(" (There are %d findings of this kind; the first %d are listed.)", counts[k], maxFindings)
		}
		delete(counts, k)
	}
	for api, usage := range h.Usage {
		found.Usage[api] = usage.Usage
	}
	policy.Ignore = slices.Concat(policy.Ignore, h.Ignore)
	return policy.Apply(found)
}

func (f fact) write(severity control.Severity) control.Finding {
	written := f.tell()
	written.ID, written.Severity, written.Message = f.id, severity, text.Printable(written.Message)
	if written.Requests == nil {
		written.Requests = []string{}
	}
	return written
}
