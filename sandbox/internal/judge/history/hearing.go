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
	// Announced is true while a valid webhook waits for its first attempt.
	Announced bool

	// known marks when the client surely knew of it.
	known journal.ID
}

// Heard reports whether the client heard of the payment in any way.
func (h *Hearing) Heard() bool { return h.Shown != nil || h.Listed != nil || h.Webhook != nil }

var unheard = Hearing{known: Never}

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
	for _, d := range h.Deliveries {
		switch {
		case d.Invalid:
		case d.Accepted():
			heard := h.hear(d.Payment)
			heard.Webhook, heard.known = cmp.Or(heard.Webhook, d), min(heard.known, d.Acknowledged)
		case d.Pending && len(d.Answers) == 0:
			h.hear(d.Payment).Announced = true
		}
	}
	for _, entry := range h.Requests {
		if Told(entry).Succeeded() {
			h.readAnswer(entry)
		}
	}
}

func (h *History) readAnswer(entry *journal.Entry) {
	if entry.Payment != "" {
		heard := h.hear(entry.Payment)
		heard.Shown, heard.known = cmp.Or(heard.Shown, entry), min(heard.known, entry.EndMark)
	}
	for _, payment := range entry.Answer.Listed {
		heard := h.hear(payment)
		heard.Listed, heard.known = cmp.Or(heard.Listed, entry), min(heard.known, entry.EndMark)
	}
	if entry.Kind == provider.List && entry.Caller != nil {
		h.lists[accountOf(entry)] = append(h.lists[accountOf(entry)], entry.ID)
	}
}

// ListBetween returns a list of payments that the client read between two attempts, or zero.
func (h *History) ListBetween(from, to *Attempt) journal.ID {
	lists := h.lists[accountOf(from.Entry)]
	if i, _ := slices.BinarySearch(lists, from.ID); i < len(lists) && lists[i] < to.ID {
		return lists[i]
	}
	return 0
}
