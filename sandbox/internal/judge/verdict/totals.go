package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// checkBaseline compares each API's payments with those of the run without faults.
func (t *trial) checkBaseline() {
	if t.Baseline == nil {
		return
	}
	apis := slices.AppendSeq(slices.Collect(maps.Keys(t.usage)), maps.Keys(t.Baseline))
	slices.Sort(apis)
	for _, api := range slices.Compact(apis) {
		usage, usual := cmp.Or(t.usage[api], &tally{title: api}), t.Baseline[api].Payments
		counts := fmt.Sprintf("The client made %s on %s, against %d without faults.", text.Count(usage.Payments, "payment"), usage.title, usual)
		switch {
		case usage.Payments-usage.doubled > usual:
			t.add(failure(duplicatePayment), func() control.Finding { return t.surplus(api, counts) })
		case usage.Payments < usual && t.complete():
			t.add(failure(missingPayment), func() control.Finding { return t.shortfall(api, counts) })
		}
	}
}

// surplus tells of extra payments that no one operation explains. The likeliest story is that the
// first fault made the client repeat a payment from before it.
func (t *trial) surplus(api, counts string) control.Finding {
	finding := control.Finding{
		Message: counts,
		Fix:     "Store each order's key before the first attempt and its payment's id after it. When a later step fails, repeat that step, not the charge.",
	}
	fault := t.firstFault(api)
	if fault == nil {
		return finding
	}
	finding.Requests = cite(nil, fault.ID)
	first, second, ok := t.repeatedAround(api, fault.ID)
	if !ok {
		finding.Message += fmt.Sprintf(" The first fault struck %s, which %s.", requestName(fault), fate(fault))
		return finding
	}
	story := fmt.Sprintf("%s (%s) %s.", first.ID, keyName(first.Key), fate(first.Entry))
	if fault.ID != first.ID {
		story += fmt.Sprintf(" Then %s %s.", requestName(fault), fate(fault))
	}
	finding.Message = fmt.Sprintf("%s seems to have been charged twice. %s %s Then %s (%s) paid for an order that looks the same.",
		label(first.by), counts, story, second.ID, keyName(second.Key))
	finding.Requests = cite(nil, first.ID, fault.ID, second.ID)
	finding.Payments = []string{first.Payment, second.Payment}
	return finding
}

// firstFault returns the first request on an API that met a fault or, failing that, on any.
func (t *trial) firstFault(api string) *journal.Entry {
	if t.faulted[api] != nil || len(t.faulted) == 0 {
		return t.faulted[api]
	}
	return slices.MinFunc(slices.Collect(maps.Values(t.faulted)), func(a, b *journal.Entry) int { return cmp.Compare(a.ID, b.ID) })
}

// repeatedAround looks near a request for a payment up to it and one after it that look alike.
func (t *trial) repeatedAround(api string, id journal.ID) (first, second commit, ok bool) {
	const reach = 100
	var before, after []commit
	for _, c := range t.payments {
		switch {
		case c.API.Name != api:
		case c.ID <= id:
			before = append(before, c)
		case len(after) < reach:
			after = append(after, c)
		}
	}
	latest := map[string]commit{}
	for _, c := range before[max(0, len(before)-reach):] {
		for _, fingerprint := range c.API.Describe(c.Body).Likeness {
			latest[fingerprint] = c
		}
	}
	for _, second := range after {
		for _, fingerprint := range second.API.Describe(second.Body).Likeness {
			if first, ok := latest[fingerprint]; ok {
				return first, second, true
			}
		}
	}
	return commit{}, commit{}, false
}

func (t *trial) shortfall(api, counts string) control.Finding {
	finding := control.Finding{
		Message: counts,
		Fix:     "Retry a timeout, a broken connection, a 5xx, a 429 and an in-flight 409 with the same key, and do not let one order's trouble stop the others.",
	}
	if i := slices.IndexFunc(t.operations, func(op *operation) bool {
		// An order that was refused outright was refused without faults too.
		return op.first().API.Name == api && len(op.commits()) == 0 && slices.ContainsFunc(op.attempts, (*attempt).tested)
	}); i >= 0 {
		op := t.operations[i]
		finding.Message = fmt.Sprintf("%s made no payment. %s %s, and none followed. %s", label(op.first()), op.last().name(), fate(op.last().Entry), counts)
		finding.Requests = cite(op.attempts, op.last().ID)
	} else if fault := t.firstFault(api); fault != nil {
		finding.Message += fmt.Sprintf(" The other orders were never sent. The first fault struck %s, which %s.", requestName(fault), fate(fault))
		finding.Requests = cite(nil, fault.ID)
	}
	return finding
}

// checkExpect holds the payments of creates and of checkout sessions against the scenario's expect.
func (t *trial) checkExpect() {
	if t.Expect.Payments == nil && len(t.Expect.Totals) == 0 {
		return
	}
	var made []*journal.Entry
	for _, c := range t.payments {
		made = append(made, c.Entry)
	}
	for _, session := range t.sessions {
		if session.Committed {
			made = append(made, session)
		}
	}
	// While evidence is missing, only too much is proof.
	unmet := func(comparison int, message, fix string) {
		if comparison == 0 || comparison < 0 && !t.complete() {
			return
		}
		t.add(failure(expectation), func() control.Finding {
			finding := control.Finding{Message: message, Fix: fix}
			var ids []journal.ID
			for _, entry := range made[:min(len(made), maxCited)] {
				ids, finding.Payments = append(ids, entry.ID), append(finding.Payments, entry.Payment)
			}
			finding.Requests = cite(nil, ids...)
			return finding
		})
	}
	if want := t.Expect.Payments; want != nil {
		unmet(cmp.Compare(len(made), *want),
			fmt.Sprintf("The scenario expects %s, and the client made %d.", text.Count(*want, "payment"), len(made)),
			"With too few, look for an order that was dropped, or for two that share a key. With too many, look for one that was sent again under a new key.")
	}
	if len(t.Expect.Totals) == 0 {
		return
	}
	totals := t.totals(made)
	for _, currency := range slices.Sorted(maps.Keys(t.Expect.Totals)) {
		// The scenario's loader has checked the number.
		want, _ := decimal.NewFromString(t.Expect.Totals[currency])
		got := totals[strings.ToUpper(currency)]
		unmet(got.Cmp(want),
			fmt.Sprintf("The scenario expects payments of %s %s in all, and the client's come to %s.", t.Expect.Totals[currency], currency, got.StringFixed(max(0, -got.Exponent(), -want.Exponent()))),
			"If the count is right, check how amounts are worked out: in floating point, 19.99 times 100 is cut to 1998. Keep money in whole cents or an exact decimal.")
	}
}

// totals sums payments by currency, in upper case.
func (t *trial) totals(made []*journal.Entry) map[string]decimal.Decimal {
	totals := map[string]decimal.Decimal{}
	for _, entry := range made {
		if payment := t.Ledger.Find(entry.Payment); payment != nil {
			view := payment.View()
			amount, _ := decimal.NewFromString(view.Amount)
			currency := strings.ToUpper(view.Currency)
			totals[currency] = totals[currency].Add(amount)
		}
	}
	return totals
}
