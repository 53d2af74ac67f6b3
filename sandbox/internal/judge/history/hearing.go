package history

import (
	"cmp"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Hearing is each way in which the client heard of one payment.
type Hearing struct {
	// Shown is the first delivered 2xx that showed the payment by itself: a create's answer, or a read.
	Shown *journal.Entry
	// Listed is the first delivered list that held it.
	Listed *journal.Entry
	// Webhook is the first valid delivery that the receiver accepted.
	Webhook *webhook.Record
	// Deliveries holds all its webhooks, valid or not.
	Deliveries []*webhook.Record
	// Announced is true while a valid webhook waits for its first attempt.
	Announced bool

	// known marks when the client surely knew of it, and glimpsed when it first may have.
	known, glimpsed journal.ID
}

// Heard reports whether the client heard of the payment in any way.
func (h *Hearing) Heard() bool { return h.Shown != nil || h.Listed != nil || h.Webhook != nil }

var unheard = Hearing{known: Never, glimpsed: Never}

// Hearing returns how the client heard of a payment.
func (h *History) Hearing(payment string) *Hearing { return cmp.Or(h.hearings[payment], &unheard) }

func (h *History) hear(payment string) *Hearing {
	if h.hearings[payment] == nil {
		h.hearings[payment] = new(unheard)
	}
	return h.hearings[payment]
}

func (h *History) readHearings() {
	h.hearings, h.lists = make(map[string]*Hearing, len(h.Attempts)), map[account][]journal.ID{}
	// A webhook sets no mark. Shops answer 200 to events that they throw away.
	for _, d := range h.Deliveries {
		heard := h.hear(d.Payment)
		switch heard.Deliveries = append(heard.Deliveries, d); {
		case d.Invalid:
		case d.Accepted():
			heard.Webhook = cmp.Or(heard.Webhook, d)
		case d.Pending && len(d.Answers) == 0:
			heard.Announced = true
		}
	}
	h.readEarlierAnswers()
	for _, entry := range h.Requests {
		if Told(entry).Succeeded() {
			h.readAnswer(entry)
		}
	}
}

// readEarlierAnswers finds the keys that were answered before the history began, and that it retries.
// What a client knows does not depend on where the history begins.
func (h *History) readEarlierAnswers() {
	retried := map[scopedKey][]*Attempt{}
	for _, a := range h.Attempts {
		if h.After != 0 && a.Key != "" && a.unknown() {
			retried[a.scopedKey()] = append(retried[a.scopedKey()], a)
		}
	}
	for _, entry := range h.Journal.Entries {
		if len(retried) == 0 || entry.ID > h.After {
			break
		}
		if entry.Kind != provider.Create || entry.Ignored || !Told(entry).Succeeded() {
			continue
		}
		key := (&Attempt{Entry: entry}).scopedKey()
		for _, a := range retried[key] {
			// A commit shows that the key had expired.
			a.answeredBefore = !a.Committed
		}
		delete(retried, key)
	}
}

// duringWebhook reports whether a request is a read that the receiver made while it handled a webhook. A
// receiver may look a payment up, find no order for it, and drop it.
func (h *Hearing) duringWebhook(entry *journal.Entry) bool {
	return entry.Kind != provider.Create && slices.ContainsFunc(h.Deliveries, func(d *webhook.Record) bool {
		return slices.ContainsFunc(d.Spans, func(s journal.Span) bool { return s.Holds(entry.ID) })
	})
}

func (h *History) readAnswer(entry *journal.Entry) {
	if entry.Payment != "" {
		heard := h.hear(entry.Payment)
		heard.Shown, heard.glimpsed = cmp.Or(heard.Shown, entry), min(heard.glimpsed, entry.EndMark)
		if entry.EndMark < heard.known && !heard.duringWebhook(entry) {
			heard.known = entry.EndMark
		}
	}
	for _, payment := range entry.Answer.Listed {
		heard := h.hear(payment)
		heard.Listed, heard.glimpsed = cmp.Or(heard.Listed, entry), min(heard.glimpsed, entry.EndMark)
	}
	if entry.Kind == provider.List && entry.Caller != nil {
		h.lists[accountOf(entry)] = append(h.lists[accountOf(entry)], entry.ID)
	}
}

// Glimpse returns a request that may have shown the client a payment of the operation before it sent
// that attempt, or nil.
func (h *History) Glimpse(op *Operation, before *Attempt) *journal.Entry {
	for _, p := range op.Payments {
		if heard := p.Hearing; heard.glimpsed < before.ID {
			if heard.Listed != nil && heard.Listed.EndMark < before.ID {
				return heard.Listed
			}
			return heard.Shown
		}
	}
	return nil
}

// ListBetween returns a list of payments that the client read between two attempts, or zero.
func (h *History) ListBetween(from, to *Attempt) journal.ID {
	lists := h.lists[accountOf(from.Entry)]
	if i, _ := slices.BinarySearch(lists, from.ID); i < len(lists) && lists[i] < to.ID {
		return lists[i]
	}
	return 0
}
