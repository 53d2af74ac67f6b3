package webhook

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unique"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// ID numbers a namespace's deliveries from 1.
type ID int

const idPrefix = "wh_"

func (id ID) String() string { return idPrefix + strconv.Itoa(int(id)) }

// ParseID reads what ID.String wrote.
func ParseID(written string) (ID, error) {
	digits, prefixed := strings.CutPrefix(written, idPrefix)
	number, err := strconv.ParseUint(digits, 10, 31)
	if !prefixed || err != nil {
		return 0, fmt.Errorf("%q is not the id of a webhook, such as %s", text.Clip(written, 100), ID(1))
	}
	return ID(number), nil
}

type state = string

const (
	pending   state = "pending"
	delivered state = "delivered"
	failed    state = "failed"
	dropped   state = "dropped"
	refused   state = "refused"
)

// States lists what Delivery.State may return.
func States() []string { return []string{pending, delivered, failed, dropped, refused} }

// Delivery is one webhook on its way to one URL. Its exported fields never change.
type Delivery struct {
	ID  ID
	API *provider.API
	provider.Webhook

	sender     *Sender
	copyOf     ID
	alteration control.Action // reformat, forge or stale, if one of them changes what is sent
	created    time.Time
	queued     journal.ID

	// The sender's lock covers the rest.
	state    state
	reason   string
	faults   []control.Hit
	attempts []attempt
	// due is when, on the sandbox clock, the latest attempt was due or, if awaitsRetry is set, the next is.
	due         time.Time
	awaitsRetry bool
	// enqueuedAt is the real time at which the latest attempt joined the queues.
	enqueuedAt time.Time
	position   position
	// invalidCopy is the latest forged or stale copy that was sent before this delivery.
	invalidCopy *Delivery
	// cancelHold is set while a fault keeps the delivery back.
	cancelHold func()
	// tried, if set, is called once the delivery's first attempt is over, or it will have none.
	tried func()
	// then, if set, waits for the acknowledgement of this delivery or of a copy.
	then *pendingThen
	// burst, if set, holds the deliveries, this one included, whose first attempts share its place in the queues.
	burst []*Delivery
	// awaitsOwn is true if only an event of the same payment may overtake this delivery when it is reordered.
	awaitsOwn bool
}

// attempt is one POST. What it sent is not kept, since request can build it again from the time.
type attempt struct {
	sent   time.Time
	span   journal.Span
	status int
	// reply is the receiver's body or, without a status, the error. Most attempts get the same one.
	// Interning it saves 20% of a delivery's memory with a 150-byte body, and 60% with 1 KiB.
	reply unique.Handle[string]
}

func (d *Delivery) invalid() bool {
	return d.alteration == control.Forge || d.alteration == control.Stale
}

func (d *Delivery) body() []byte {
	if d.alteration == control.Reformat {
		return reformat(d.Body())
	}
	return d.Body()
}

// request returns what an attempt sends at a real instant.
func (d *Delivery) request(body []byte, at time.Time) Request {
	if d.alteration == control.Stale {
		at = at.Add(-staleAge)
	}
	body, header := d.Channel.Seal(body, at, d.alteration == control.Forge)
	return Request{Delivery: d.ID, Event: d.Event, URL: d.URL, Header: header, Body: body}
}

func (d *Delivery) record(r result) {
	if r.err != nil {
		r.answer.Body = r.err.Error()
	}
	d.attempts = append(d.attempts, attempt{r.sent, r.span, r.answer.Status, unique.Make(r.answer.Body)})
	d.markTried()
}

func (d *Delivery) markTried() {
	if d.tried != nil {
		d.tried()
		d.tried = nil
	}
}

// State returns one of States.
func (d *Delivery) State() string {
	d.sender.mu.Lock()
	defer d.sender.mu.Unlock()
	return d.state
}

// View returns the delivery's public form.
func (d *Delivery) View() control.Delivery {
	view := control.Delivery{
		ID: d.ID.String(), API: d.API.Name, Event: d.Event, Payment: d.Payment, URL: d.URL,
		Invalid: d.invalid(), Attempts: []control.DeliveryAttempt{}, CreatedAt: d.created.UTC(),
	}
	if d.copyOf != 0 {
		view.CopyOf = d.copyOf.String()
	}
	d.sender.mu.Lock()
	view.State, view.Reason, view.Faults = d.state, d.reason, d.faults
	if d.awaitsRetry {
		view.RetryAt = d.due
	}
	attempts := d.attempts
	d.sender.mu.Unlock()

	body := d.body()
	view.Body = string(d.request(body, d.created).Body)
	for _, a := range attempts {
		shown := control.DeliveryAttempt{SentAt: a.sent.UTC(), Headers: d.request(body, a.sent).Header, Status: a.status}
		if a.status == 0 {
			shown.Error = a.reply.Value()
		} else {
			shown.Answer = a.reply.Value()
		}
		view.Attempts = append(view.Attempts, shown)
	}
	return view
}
