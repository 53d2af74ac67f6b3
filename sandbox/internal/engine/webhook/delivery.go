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

	sender  *Sender
	copyOf  ID
	flaw    control.Action // reformat, forge or stale, if one of them changes what is sent
	created time.Time
	queued  journal.ID

	// The sender's lock covers the rest.
	state    state
	reason   string
	faults   []control.Hit
	attempts []attempt
	// acknowledged is the journal's latest ID when the first attempt that got a 2xx was sent.
	acknowledged journal.ID
	// due is when, on the sandbox clock, the latest attempt was due or, while resting, the next is.
	due     time.Time
	resting bool
	// lined is the real time at which the latest attempt joined the queues.
	lined time.Time
	place place
	// decoy is the latest forged or stale copy that went ahead of this delivery.
	decoy *Delivery
	// unhold is set while a fault keeps the delivery back.
	unhold func()
	// tried, if set, is called once the delivery's first attempt is over, or it will have none.
	tried func()
}

// attempt leaves out what was sent, which follows from the instant.
type attempt struct {
	sent   time.Time
	status int
	// said is the receiver's body or, without a status, the error. Most attempts share it with others.
	said unique.Handle[string]
}

func (d *Delivery) invalid() bool { return d.flaw == control.Forge || d.flaw == control.Stale }

func (d *Delivery) body() []byte {
	if d.flaw == control.Reformat {
		return reformat(d.Body())
	}
	return d.Body()
}

// seal returns what an attempt sends at a real instant.
func (d *Delivery) seal(body []byte, at time.Time) Parcel {
	if d.flaw == control.Stale {
		at = at.Add(-staleAge)
	}
	body, header := d.Channel.Seal(body, at, d.flaw == control.Forge)
	return Parcel{Delivery: d.ID, Event: d.Event, URL: d.URL, Header: header, Body: body}
}

func (d *Delivery) record(sent time.Time, mark journal.ID, answer Answer, err error) {
	if err != nil {
		answer.Body = err.Error()
	}
	if answer.Status/100 == 2 && d.acknowledged == 0 {
		d.acknowledged = mark
	}
	d.attempts = append(d.attempts, attempt{sent, answer.Status, unique.Make(answer.Body)})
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
	if d.resting {
		view.RetryAt = d.due
	}
	attempts := d.attempts
	d.sender.mu.Unlock()

	body := d.body()
	view.Body = string(d.seal(body, d.created).Body)
	for _, a := range attempts {
		shown := control.DeliveryAttempt{SentAt: a.sent.UTC(), Headers: d.seal(body, a.sent).Header, Status: a.status}
		if a.status == 0 {
			shown.Error = a.said.Value()
		} else {
			shown.Answer = a.said.Value()
		}
		view.Attempts = append(view.Attempts, shown)
	}
	return view
}
