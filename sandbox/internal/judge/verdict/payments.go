package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
)

// commit is one payment of an operation, made by an attempt or by the network's copy of it.
type commit struct {
	*journal.Entry
	by *attempt
}

// releasedKey reports whether the provider failed after this commit, which may free the key.
func (c commit) releasedKey() bool {
	return slices.ContainsFunc(c.Faults, func(hit control.Hit) bool {
		return hit.At == control.AfterCommit && hit.Do == control.ProviderError
	})
}

func (op *operation) commits() []commit {
	var commits []commit
	for _, a := range op.attempts {
		if a.Committed {
			commits = append(commits, commit{a.Entry, a})
		}
		for _, twin := range a.copies {
			if twin.Committed {
				commits = append(commits, commit{twin, a})
			}
		}
	}
	return commits
}

// checkPayments counts an operation's payments, and looks for doubled and forgotten ones.
func (t *trial) checkPayments(op *operation) {
	usage := t.usage[op.first().API.Name]
	usage.Operations++
	if !slices.ContainsFunc(op.attempts, func(a *attempt) bool { return len(a.Faults) > 0 }) {
		usage.Untouched++
	}
	commits := t.excuseProvider(op, op.commits())
	t.checkDuplicates(op, commits)
	for _, c := range commits {
		t.usage[c.API.Name].Payments++
		t.checkOrphan(op, c)
	}
	t.payments = append(t.payments, commits...)
}

// excuseProvider reports and removes the payments that the provider forgot and made again.
func (t *trial) excuseProvider(op *operation, commits []commit) []commit {
	if len(commits) < 2 {
		return commits
	}
	// A straggler commits after attempts that arrived later.
	latest := map[scopedKey]commit{}
	for _, c := range commits {
		if other, ok := latest[c.by.scopedKey()]; !ok || !committedAt(c).Before(committedAt(other)) {
			latest[c.by.scopedKey()] = c
		}
	}
	return slices.DeleteFunc(commits, func(c commit) bool {
		again := latest[c.by.scopedKey()]
		if c.Key == "" || !c.releasedKey() || again == c {
			return false
		}
		t.add(warning(providerDuplicate), func() control.Finding {
			return control.Finding{
				Message: fmt.Sprintf("%s was charged twice, and %s is the cause. %s %s, and the error freed the key. %s rightly kept the key, and made a second payment.",
					label(c.by), c.API.Title, c.name(), fate(c.Entry), again.name()),
				Fix:      "No key can prevent this. After the provider's own 5xx, list its payments before you retry, or reconcile later and refund the extra one.",
				Requests: cite(op.attempts, c.ID, again.ID),
				Payments: []string{c.Payment, again.Payment},
			}
		})
		return true
	})
}

func committedAt(c commit) time.Time { return c.Arrived.Add(c.CommitAfter) }

func (t *trial) checkDuplicates(op *operation, commits []commit) {
	if len(commits) < 2 {
		return
	}
	// The story is about the first two payments that surely belong together, if any do.
	first, second, certain := commits[0], commits[1], false
	for i, c := range commits[1:] {
		if c.by.doubtful == commits[i].by.doubtful {
			t.usage[c.API.Name].doubled++
			if !certain {
				first, second, certain = commits[i], c, true
			}
		}
	}
	t.add(failureIf(certain, duplicatePayment), func() control.Finding {
		cause, fix := secondPayment(first, second)
		verb := "was"
		if !certain {
			verb = "may have been"
		}
		finding := control.Finding{
			Message: fmt.Sprintf("%s %s charged %s. %s %s. %s%s",
				label(first.by), verb, times(len(commits)), first.name(), fate(first.Entry), cause, caveat(first.by, second.by)),
			Fix:      fix,
			Requests: cite(op.attempts, first.ID, first.by.ID, second.ID, second.by.ID),
		}
		for _, c := range commits[:min(len(commits), maxCited)] {
			finding.Payments = append(finding.Payments, c.Payment)
		}
		return finding
	})
}

// secondPayment says why the provider took the second commit for a new order.
func secondPayment(first, second commit) (cause, fix string) {
	switch {
	case second.Key == "" && second.by == first.by:
		return fmt.Sprintf("The network then delivered a copy of it (%s), and with no key %s took that for a new order.", second.ID, second.API.Title), fixSendKey
	case !second.by.sharesKey(first.by):
		change, fix := keyChange(first.by, second.by)
		return fmt.Sprintf("%s %s, and committed again.", second.name(), change), fix
	default:
		lifetime := control.Duration(second.API.KeyLifetime)
		return fmt.Sprintf("%s had the same key, but %s keeps a key for only %s and had forgotten it.", second.name(), second.API.Title, lifetime),
			fmt.Sprintf("Store the time of the first attempt with the key. After %s, look for the payment in the provider's list, and send the order again only if it is not there.", lifetime)
	}
}

func (t *trial) checkOrphan(op *operation, c commit) {
	seen := t.sightings[c.Payment]
	switch {
	case seen.named || op.waiting():
		return
	case t.announced[c.Payment]:
		t.withheld++
		return
	}
	t.add(failureIf(seen.list == 0 && !t.lacksWebhooks(), orphanedPayment), func() control.Finding {
		finding := control.Finding{
			Message: fmt.Sprintf("%s has a payment that the client never learned of: %s. %s %s, and no replay, read or webhook showed it later.",
				label(c.by), t.paymentName(c.Payment), c.name(), fate(c.Entry)),
			Fix:      "A timeout, a broken connection, a 5xx or an in-flight 409 does not mean that the payment failed. Retry with the same key until the answer is definite, and keep the order as unknown until then.",
			Requests: cite(op.attempts, c.ID, c.by.ID, seen.list),
			Payments: []string{c.Payment},
		}
		switch {
		case seen.list != 0:
			finding.Message = fmt.Sprintf("%s has a payment that the client saw only in a list (%s): %s. %s %s. Traffic cannot show whether the client matched it to its order.",
				label(c.by), seen.list, t.paymentName(c.Payment), c.name(), fate(c.Entry))
			finding.Fix = "If the client does match it, all is well: read the payment by its id to show so."
		case c.CopyOf != 0 && c.Key == "":
			finding.Fix = fixSendKey
		}
		return finding
	})
}
