package verdict

import (
	"math"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// never is the mark of what did not happen. A mark is the ID of the latest arrival at some instant, so
// a request came after that instant exactly if its ID is greater.
const never journal.ID = math.MaxUint64

// sorted is the judged part of the journal and of the webhooks, sorted by what it can show.
type sorted struct {
	attempts []*attempt
	// sessions holds the checkout sessions that were accepted.
	sessions   []*journal.Entry
	deliveries []*webhook.Record

	// sightings holds what the client was shown, by payment.
	sightings map[string]sighting
	// lists holds the lists of payments that the client read, oldest first.
	lists map[account][]journal.ID
	// announced holds the payments with a webhook that waits for its first attempt.
	announced map[string]bool
	// setUp holds the payments that ignored requests made.
	setUp map[string]bool
	// faulted holds the first request on each API that met a fault.
	faulted map[string]*journal.Entry

	// running counts requests, strangers creates with an unknown credential, and unsent the
	// deliveries that a fault changed and that wait for their first attempt.
	running, strangers, unsent int
	overLimit                  journal.ID
}

// sighting is how the client came to know of a payment.
type sighting struct {
	// mark is when it first could have.
	mark journal.ID
	// named is true if the payment came by itself, and list is the first list that held it.
	named bool
	list  journal.ID
}

type account struct {
	api  *provider.API
	name string
}

// tally is an API's Usage, and what the comparison with a baseline needs beside it.
type tally struct {
	control.Usage
	title string
	// doubled counts the payments that a duplicate-payment error already explains.
	doubled int
}

func (t *trial) readJournal() {
	t.sightings = map[string]sighting{}
	t.lists = map[account][]journal.ID{}
	t.setUp = map[string]bool{}
	t.faulted = map[string]*journal.Entry{}

	entries := t.Journal.After(t.After)
	byPosition := make([]attempt, len(entries))
	for i, entry := range entries {
		if entry.Answer.Outcome == provider.OverLimit && t.overLimit == 0 {
			t.overLimit = entry.ID
		}
		switch {
		case entry.Ignored:
			if entry.Committed {
				t.setUp[entry.Payment] = true
			}
			continue
		case entry.Running():
			t.running++
		}
		if t.usage[entry.API.Name] == nil {
			t.usage[entry.API.Name] = &tally{title: entry.API.Title}
		}
		if len(entry.Faults) > 0 && t.faulted[entry.API.Name] == nil {
			t.faulted[entry.API.Name] = entry
		}
		if answered(entry) {
			t.readAnswer(entry)
		}
		switch {
		case entry.Kind == provider.Session:
			if entry.Committed || entry.Answer.Outcome.Succeeded() {
				t.sessions = append(t.sessions, entry)
				t.usage[entry.API.Name].Sessions++
			}
		case entry.Kind != provider.Create:
		case entry.Caller == nil:
			t.strangers++
		case entry.CopyOf == 0:
			byPosition[i].Entry = entry
			t.attempts = append(t.attempts, &byPosition[i])
		case entry.CopyOf >= entries[0].ID:
			original := &byPosition[entry.CopyOf-entries[0].ID]
			original.copies = append(original.copies, entry)
		}
	}
}

// readAnswer notes the payments that a delivered 2xx showed.
func (t *trial) readAnswer(entry *journal.Entry) {
	t.sight(entry.Payment, entry.EndMark, 0)
	for _, payment := range entry.Answer.Listed {
		t.sight(payment, entry.EndMark, entry.ID)
	}
	if entry.Kind == provider.List && entry.Caller != nil {
		t.lists[accountOf(entry)] = append(t.lists[accountOf(entry)], entry.ID)
	}
}

// sight notes that the client was shown a payment, in a list or, if list is zero, by itself.
func (t *trial) sight(payment string, mark, list journal.ID) {
	if payment == "" {
		return
	}
	seen, ok := t.sightings[payment]
	if !ok || mark < seen.mark {
		seen.mark = mark
	}
	seen.named = seen.named || list == 0
	if seen.list == 0 {
		seen.list = list
	}
	t.sightings[payment] = seen
}

// seenAt marks when the client first saw a payment.
func (t *trial) seenAt(payment string) journal.ID {
	if seen, ok := t.sightings[payment]; ok {
		return seen.mark
	}
	return never
}

// complete reports whether every payment that the client tried to make can be counted.
func (t *trial) complete() bool {
	return t.running == 0 && t.overLimit == 0 && t.Journal.Dropped <= t.After
}

func accountOf(entry *journal.Entry) account { return account{entry.API, entry.Caller.Account} }

// told returns the outcome that the client was given, or zero if it was given none.
func told(entry *journal.Entry) provider.Outcome {
	if !entry.Delivered() {
		return 0
	}
	return entry.Answer.Outcome
}

func answered(entry *journal.Entry) bool { return told(entry).Succeeded() }

// unknown reports whether an attempt is over and left the client unable to say what became of it.
func unknown(entry *journal.Entry) bool {
	if !entry.Delivered() {
		return entry.Ending != ""
	}
	return entry.Answer.Outcome == provider.Failed || entry.Answer.Outcome == provider.KeyBusy
}
