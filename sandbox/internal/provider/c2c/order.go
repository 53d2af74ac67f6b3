package c2c

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// order is a deposit or a withdrawal. Its fields stay in the bytes of the request that made it, which
// the journal shares, and are read again on the rare occasions that need them.
type order struct {
	scope     *scope
	id        string
	key       string // "" if fixtures gave it none
	legacy    bool   // its key is older than the check of terms (IDEM-11)
	payout    bool   // set where a request made it
	first     uint8  // its first status, as an index of statuses that fits the padding here
	raw       []byte
	reference string
	origin    control.Origin

	status               status
	stage                string
	createdAt, updatedAt int64 // Unix nanoseconds
	trail                *ledger.Trail
}

// add completes a draft, and gives it its key and its reference. The caller holds the lock.
func (s *scope) add(draft order) *order {
	env, made := &s.merchant.service.env, &draft
	made.scope, made.id = s, newID(env.Rand)
	made.first = uint8(slices.Index(statuses, made.status))
	made.stage = cmp.Or(made.stage, made.status.firstStage())
	made.createdAt = env.Clock.Now().UnixNano()
	made.updatedAt = made.createdAt
	if made.key != "" {
		s.keys.Bind(made.key, made)
	}
	if made.status.holdsReference() {
		s.merchant.references[made.reference] = made
	}
	env.Ledger.Add(made.id, made)
	return made
}

// newID returns a version 4 UUID from a seeded stream.
func newID(stream *rand.Rand) string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], stream.Uint64()&^0xf000|0x4000)
	binary.BigEndian.PutUint64(id[8:], stream.Uint64()>>2|1<<63)
	return id.String()
}

func (o *order) body() *body {
	parsed, _ := parseBody(o.raw) // it was read before the order was made
	return parsed
}

// data is an order as C2C shows it, in an answer and in a callback (BODY-1, HOOK-1).
type data struct {
	OrderID        string `json:"orderId"`
	OrderReference string `json:"orderReference"`
	Status         status `json:"status"`
	Stage          string `json:"stage"`
	terms
	Metadata  jsontext.Value `json:"metadata"`
	CreatedAt string         `json:"createdAt"`
	UpdatedAt string         `json:"updatedAt"`
	Signature string         `json:"signature,omitzero"`
}

func (o *order) data(original *body) *data {
	created := timestamp(o.createdAt)
	updated := created
	if o.updatedAt != o.createdAt {
		updated = timestamp(o.updatedAt)
	}
	return &data{
		OrderID:        o.id,
		OrderReference: o.shortID(),
		Status:         o.status,
		Stage:          o.stage,
		terms:          original.terms,
		Metadata:       original.Metadata,
		CreatedAt:      created,
		UpdatedAt:      updated,
	}
}

// encode cannot fail: all but the stage has been through the decoder.
func (d *data) encode() []byte {
	encoded, _ := json.Marshal(d, jsontext.AllowInvalidUTF8(true))
	return encoded
}

func (o *order) answer(original *body, outcome provider.Outcome) provider.Response {
	// The envelope is put on by hand, so that metadata nests no deeper for the encoder than it did for
	// the decoder, whose limit is the same.
	envelope := slices.Concat([]byte(`{"success":true,"data":`), o.data(original).encode(), []byte("}"))
	return provider.Response{Status: http.StatusOK, Header: jsonHeader, Body: envelope, Outcome: outcome, Payment: o.id}
}

func instant(unixNano int64) time.Time { return time.Unix(0, unixNano).UTC() }
func timestamp(unixNano int64) string {
	return string(text.AppendTime(make([]byte, 0, 32), instant(unixNano)))
}

func (o *order) Brief() ledger.Brief {
	defer o.scope.lock().Unlock()
	history := o.history()
	return ledger.Brief{
		ID: o.id, API: apiName, Status: string(o.status), Key: o.key, Standing: o.status.standing(), Origin: o.origin,
		Reference: o.reference, Payout: o.payout, Created: instant(o.createdAt), Changed: history[len(history)-1].At,
	}
}

// history leaves out the changes of stage alone, which updatedAt counts.
func (o *order) history() []control.StatusAt {
	return o.trail.History(
		control.StatusAt{Status: string(statuses[o.first]), At: instant(o.createdAt)},
		control.StatusAt{Status: string(o.status), At: instant(o.updatedAt)})
}

func (o *order) Amount() string { return o.body().Amount.text }

func (o *order) Aliases() []string { return []string{o.shortID()} }

// shortID is the orderReference.
func (o *order) shortID() string { return strings.ToUpper("ORD-" + o.id[:8] + o.id[28:]) }

func (o *order) View() control.Payment {
	original := o.body()
	customer, beneficiary := original.CustomerAccountName.text, ""
	if original.OrderType == stringValue(withdrawal) {
		customer, beneficiary = "", customer+", "+original.CustomerAccountNumber.text
	}
	defer o.scope.lock().Unlock()
	return control.Payment{
		ID:          o.id,
		Aliases:     o.Aliases(),
		API:         apiName,
		Account:     o.scope.caller.Account,
		Status:      string(o.status),
		Stage:       o.stage,
		Next:        names(o.status.next()),
		Amount:      original.Amount.text,
		Currency:    original.Currency.text,
		Key:         o.key,
		Reference:   o.reference,
		Customer:    customer,
		Beneficiary: beneficiary,
		Method:      original.OrderType.text,
		Origin:      o.origin,
		CreatedAt:   instant(o.createdAt),
		History:     o.history(),
	}
}

// Move is ORDER-5. An order that is not final may also change its stage alone, with no callback.
func (o *order) Move(change control.StatusChange) error {
	target, err := text.Choose(status(change.Status), statuses)
	if err != nil {
		return fmt.Errorf("the status %w", err)
	}
	defer o.scope.lock().Unlock()
	stageOnly := target == o.status && change.Stage != ""
	switch {
	case o.status.final():
		return fmt.Errorf("the order is %s, which is final", o.status)
	case !stageOnly && !slices.Contains(o.status.next(), target):
		return fmt.Errorf("a %s order cannot become %s; choose from %s", o.status, target, strings.Join(names(o.status.next()), ", "))
	}
	o.become(target, cmp.Or(change.Stage, target.firstStage()), o.scope.merchant.service.env.Clock.Now().UnixNano())
	return nil
}

// become changes the stage, and perhaps the status. The caller holds the lock, so that callbacks are
// queued in the order of the moves.
func (o *order) become(target status, stage string, at int64) {
	if o.status != statuses[o.first] {
		o.trail = o.trail.With(string(o.status), instant(o.updatedAt))
	}
	stageOnly := target == o.status
	o.status, o.stage, o.updatedAt = target, stage, at
	if stageOnly {
		return
	}
	merchant := o.scope.merchant
	switch holder := merchant.references[o.reference]; {
	case holder == o && !target.holdsReference():
		delete(merchant.references, o.reference)
	case holder == nil && target.holdsReference(): // ORDER-6
		merchant.references[o.reference] = o
	}
	merchant.service.env.NoteChange()
	for _, hook := range o.callbacks() {
		merchant.service.env.Notify(hook)
	}
}
