package verdict

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	duplicatePayment   = finding.DuplicatePayment
	keyChanged         = finding.KeyChanged
	bodyChanged        = finding.BodyChanged
	keyReused          = finding.KeyReused
	orphanedPayment    = finding.OrphanedPayment
	missingPayment     = finding.MissingPayment
	expectation        = finding.Expectation
	providerDuplicate  = finding.ProviderDuplicate
	clientFailed       = finding.ClientFailed
	missingKey         = finding.MissingKey
	gaveUp             = finding.GaveUp
	retriedRejection   = finding.RetriedRejection
	ignoredRetryAfter  = finding.IgnoredRetryAfter
	acceptedBadWebhook = finding.AcceptedBadWebhook
	refusedGoodWebhook = finding.RefusedGoodWebhook
)

// GiveUpIDs returns the findings that a correct client gets when its attempts run out. None of them
// is needed to catch a client that goes on to pay again.
func GiveUpIDs() []string { return []string{orphanedPayment, missingPayment, clientFailed, gaveUp} }

// fairAttempts is how often a correct client tries one key before it may give up.
const fairAttempts = 3

// Exhausted reports whether the client gave up, and only ever after a fair number of attempts with
// one key. The verdict must not have ignored gave-up. If so, the GiveUpIDs are no fault of the client's.
func Exhausted(verdict control.Verdict) bool {
	exhausted := false
	for _, finding := range verdict.Findings {
		if finding.ID == gaveUp {
			if len(finding.Requests) < fairAttempts {
				return false
			}
			exhausted = true
		}
	}
	return exhausted
}

// ClientFailed is the finding for a program that exited non-zero when nothing else was found.
func ClientFailed(exitCode int) control.Finding {
	return control.Finding{
		ID: clientFailed, Severity: control.SeverityWarning, Requests: []string{},
		Message: fmt.Sprintf("The program exited with status %d, though its traffic shows no lost or doubled payment.", exitCode),
		Fix:     "Read its output. It may have shown a failure for a payment that went through, or not have retried a read.",
	}
}

const (
	// maxFindings bounds the findings of one kind, and maxCited each list of IDs in a finding.
	maxFindings = 100
	maxCited    = 12
)

// kind is a finding's ID and severity.
type kind struct {
	id       string
	severity control.Severity
}

func failure(id string) kind { return kind{id, control.SeverityError} }
func warning(id string) kind { return kind{id, control.SeverityWarning} }

// failureIf is an error if the evidence leaves no doubt, and else a warning.
func failureIf(certain bool, id string) kind {
	if certain {
		return failure(id)
	}
	return warning(id)
}

// report collects findings. The zero value is ready to use.
type report struct {
	found  []control.Finding
	counts map[kind]int
}

// add counts a finding. It calls write, which may be slow, only for one that will be shown.
func (r *report) add(k kind, write func() control.Finding) {
	if r.counts == nil {
		r.counts = map[kind]int{}
	}
	if r.counts[k]++; r.counts[k] > maxFindings {
		return
	}
	finding := write()
	finding.ID, finding.Severity = k.id, k.severity
	finding.Message = text.Printable(finding.Message)
	if finding.Requests == nil {
		finding.Requests = []string{}
	}
	r.found = append(r.found, finding)
}

// findings ends the report. The first finding of a kind tells how many were left out.
func (r *report) findings() []control.Finding {
	for i, finding := range r.found {
		k := kind{finding.ID, finding.Severity}
		if r.counts[k] > maxFindings {
			r.found[i].Message += fmt.Sprintf(" (There are %d findings of this kind; the first %d are listed.)", r.counts[k], maxFindings)
		}
		delete(r.counts, k)
	}
	return r.found
}

// cite lists the essential requests, and as many of the attempts as fit, oldest first.
func cite(attempts []*attempt, essential ...journal.ID) []string {
	var ids []journal.ID
	add := func(id journal.ID) {
		if id != 0 && len(ids) < maxCited && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, id := range essential {
		add(id)
	}
	for _, a := range attempts[:min(len(attempts), maxCited)] {
		add(a.ID)
	}
	slices.Sort(ids)
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return names
}
