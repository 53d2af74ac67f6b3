package verdict

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// morePaymentsThanUsual finds the APIs with more payments than without faults, beyond those that one
// operation surely made twice, and those that had ended before a later one was made.
func morePaymentsThanUsual(h *history.History) (facts []fact) {
	if h.Baseline == nil {
		return nil
	}
	newest := map[string]*history.Payment{}
	for _, op := range h.Operations {
		for _, p := range op.Own() {
			if other := newest[p.API.Name]; other == nil || !p.Now.Created.Before(other.Now.Created) {
				newest[p.API.Name] = p
			}
		}
	}
	explained := map[string]int{}
	for _, op := range h.Operations {
		for _, r := range repeats(op) {
			if r.sure() {
				explained[r.second.API.Name]++
			}
		}
		for _, p := range op.Own() {
			if last := newest[p.API.Name]; p != last && p.EndedBefore(last.Now.Created) {
				explained[p.API.Name]++
			}
		}
	}
	for _, api := range slices.Sorted(maps.Keys(h.Usage)) {
		if h.Usage[api].Payments-explained[api] > h.Baseline[api].Payments {
			facts = append(facts, fact{tell: func() control.Finding { return tellSurplus(h, api) }})
		}
	}
	return facts
}

// fewerPaymentsThanUsual finds the APIs with fewer payments than without faults.
func fewerPaymentsThanUsual(h *history.History) (facts []fact) {
	if !h.Complete() || oldReplay(h) != nil {
		return nil
	}
	for _, api := range shortAPIs(h) {
		facts = append(facts, fact{tell: func() control.Finding { return tellShortfall(h, api) }})
	}
	return facts
}

func shortAPIs(h *history.History) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.Baseline)), func(api string) bool {
		return cmp.Or(h.Usage[api], &history.Usage{}).Payments >= h.Baseline[api].Payments
	})
}

// oldReplay returns an attempt that replayed a payment from before the history, or nil. Such a client
// makes fewer payments because it repeats its keys, whatever the faults.
func oldReplay(h *history.History) *history.Attempt {
	if h.After == 0 || len(shortAPIs(h)) == 0 {
		return nil
	}
	made := map[string]bool{}
	for _, entry := range h.Requests {
		made[entry.Payment] = made[entry.Payment] || entry.Committed
	}
	if i := slices.IndexFunc(h.Attempts, func(a *history.Attempt) bool { return a.Replayed && !made[a.Payment] && !h.Ignores(a.Payment) }); i >= 0 {
		return h.Attempts[i]
	}
	return nil
}

// unmetExpectations holds the payments of creates and of checkout sessions against the scenario's expect.
func unmetExpectations(h *history.History) (facts []fact) {
	if h.Expect.Payments == nil && len(h.Expect.Totals) == 0 {
		return nil
	}
	var made []*journal.Entry
	for _, op := range h.Operations {
		for _, p := range op.Own() {
			made = append(made, p.Entry)
		}
	}
	for _, session := range h.Sessions {
		if session.Committed {
			made = append(made, session)
		}
	}
	// While evidence is missing, only too much is proof.
	unmet := func(comparison int) bool { return comparison > 0 || comparison < 0 && h.Complete() }
	if want := h.Expect.Payments; want != nil && unmet(cmp.Compare(len(made), *want)) {
		facts = append(facts, fact{tell: func() control.Finding { return tellWrongCount(made, *want) }})
	}
	if len(h.Expect.Totals) == 0 {
		return facts
	}
	sums := totals(h, made)
	for _, currency := range slices.Sorted(maps.Keys(h.Expect.Totals)) {
		// The scenario's loader has checked the number.
		want, _ := decimal.NewFromString(h.Expect.Totals[currency])
		if got := sums[strings.ToUpper(currency)]; unmet(got.Cmp(want)) {
			facts = append(facts, fact{tell: func() control.Finding { return tellWrongTotal(made, currency, got, want) }})
		}
	}
	return facts
}

// totals sums payments by currency, in upper case.
func totals(h *history.History, made []*journal.Entry) map[string]decimal.Decimal {
	sums := map[string]decimal.Decimal{}
	for _, entry := range made {
		if payment := h.Ledger.Find(entry.Payment); payment != nil {
			view := payment.View()
			amount, _ := decimal.NewFromString(view.Amount)
			currency := strings.ToUpper(view.Currency)
			sums[currency] = sums[currency].Add(amount)
		}
	}
	return sums
}
