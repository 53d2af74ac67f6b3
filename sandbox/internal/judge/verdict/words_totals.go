package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func counts(h *history.History, api string) string {
	title, made := api, 0
	if usage := h.Usage[api]; usage != nil {
		title, made = usage.API.Title, usage.Payments
	}
	return fmt.Sprintf("The client made %s on %s, against %d without faults.", text.Count(made, "payment"), title, h.Baseline[api].Payments)
}

// tellSurplus tells of extra payments that no one operation explains. The likeliest story is that the
// first fault made the client repeat a payment from before it.
func tellSurplus(h *history.History, api string) control.Finding {
	told := control.Finding{
		Message: counts(h, api),
		Fix:     "Store each order's key before the first attempt and its payment's id after it. When a later step fails, repeat that step, not the charge.",
	}
	fault := firstFault(h, api)
	if fault == nil {
		return told
	}
	told.Requests = cite(nil, fault.ID)
	first, second := repeatedAround(h, api, fault.ID)
	if first == nil {
		told.Message += fmt.Sprintf(" The first fault struck %s, which %s.", requestName(fault), fate(fault))
		return told
	}
	if second.ID <= first.EndMark {
		told.Fix = fixOnePayment
	}
	story := fmt.Sprintf("%s (%s) %s.", first.ID, keyName(first.Key), fate(first.Entry))
	if fault.ID != first.ID {
		story += fmt.Sprintf(" Then %s %s.", requestName(fault), fate(fault))
	}
	told.Message = fmt.Sprintf("%s seems to have been charged twice. %s %s Then %s (%s) paid for an order that looks the same.",
		label(first.By), told.Message, story, second.ID, keyName(second.Key))
	told.Requests = cite(nil, first.ID, fault.ID, second.ID)
	told.Payments = []string{first.Payment, second.Payment}
	return told
}

// firstFault returns the first request on an API that met a fault or, failing that, on any.
func firstFault(h *history.History, api string) (first *journal.Entry) {
	for _, entry := range h.Requests {
		if len(entry.Faults) == 0 {
			continue
		}
		if entry.API.Name == api {
			return entry
		}
		first = cmp.Or(first, entry)
	}
	return first
}

// repeatedAround looks near a request for a payment up to it and one after it that look alike.
func repeatedAround(h *history.History, api string, id journal.ID) (first, second *history.Payment) {
	const reach = 100
	var before, after []*history.Payment
	for _, op := range h.Operations {
		for _, p := range op.Own() {
			switch {
			case p.API.Name != api:
			case p.ID <= id:
				before = append(before, p)
			case len(after) < reach:
				after = append(after, p)
			}
		}
	}
	latest := map[string]*history.Payment{}
	for _, p := range before[max(0, len(before)-reach):] {
		for _, fingerprint := range p.API.Describe(p.Body).Likeness {
			latest[fingerprint] = p
		}
	}
	for _, p := range after {
		for _, fingerprint := range p.API.Describe(p.Body).Likeness {
			if latest[fingerprint] != nil {
				return latest[fingerprint], p
			}
		}
	}
	return nil, nil
}

func tellShortfall(h *history.History, api string) control.Finding {
	told := control.Finding{
		Message: counts(h, api),
		Fix:     "Retry " + retryable(cmp.Or(h.Usage[api], &history.Usage{}).API) + " with the same key, and do not let one order's trouble stop the others.",
	}
	if i := slices.IndexFunc(h.Operations, func(op *history.Operation) bool {
		// An order that was refused outright was refused without faults too.
		return op.First().API.Name == api && len(op.Payments) == 0 && slices.ContainsFunc(op.Attempts, (*history.Attempt).Tested)
	}); i >= 0 {
		op := h.Operations[i]
		told.Message = fmt.Sprintf("%s made no payment. %s %s, and none followed. %s", label(op.First()), attemptName(op.Last()), fate(op.Last().Entry), told.Message)
		told.Requests = cite(op.Attempts, op.Last().ID)
	} else if fault := firstFault(h, api); fault != nil {
		told.Message += fmt.Sprintf(" The other orders were never sent. The first fault struck %s, which %s.", requestName(fault), fate(fault))
		told.Requests = cite(nil, fault.ID)
	}
	return told
}

func tellWrongCount(made []*journal.Entry, want int) control.Finding {
	return citePayments(made,
		fmt.Sprintf("The scenario expects %s, and the client made %d.", text.Count(want, "payment"), len(made)),
		"With too few, look for an order that was dropped, or for two that share a key. With too many, look for one that was sent again under a new key.")
}

func tellWrongTotal(made []*journal.Entry, currency string, got, want decimal.Decimal) control.Finding {
	return citePayments(made,
		fmt.Sprintf("The scenario expects payments of %s %s in all, and the client's come to %s.",
			want.StringFixed(-want.Exponent()), currency, got.StringFixed(max(0, -got.Exponent(), -want.Exponent()))),
		"If the count is right, check how amounts are worked out: in floating point, 19.99 times 100 is cut to 1998. Keep money in whole cents or an exact decimal.")
}

func citePayments(made []*journal.Entry, message, fix string) control.Finding {
	told := control.Finding{Message: message, Fix: fix}
	var ids []journal.ID
	for _, entry := range made[:min(len(made), maxCited)] {
		ids, told.Payments = append(ids, entry.ID), append(told.Payments, entry.Payment)
	}
	told.Requests = cite(nil, ids...)
	return told
}
