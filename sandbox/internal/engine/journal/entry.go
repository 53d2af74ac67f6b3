package journal

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// ID numbers the entries of one journal from 1, in order of arrival.
type ID uint64

const idPrefix = "req_"

func (id ID) String() string { return idPrefix + strconv.FormatUint(uint64(id), 10) }

// ParseID reads what String wrote.
func ParseID(text string) (ID, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(text, idPrefix), 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%q is not a request's id, such as req_12", text)
	}
	return ID(number), nil
}

// Entry is one request. It shares its bodies with the provider.
type Entry struct {
	ID  ID
	API *provider.API
	// Caller is nil if the credential was unknown.
	Caller *provider.Caller
	// CopyOf is set on the copy that a duplicate fault delivered, which is no attempt of the client's.
	CopyOf ID

	Method string
	// Target is the path and query, as sent.
	Target string
	Header Header
	Body   []byte
	// Key is the idempotency key. Operation is the X-Sandbox-Operation header.
	Key, Operation string

	Faults []control.Hit
	// Answer is what was sent or, if it was lost, what would have been. If a fault replaced the
	// provider's answer, this is the replacement.
	Answer provider.Response
	// Payment is the payment that the provider made, replayed or read, whatever the client was told.
	Payment string
	// Ending is empty while the client waits, and on a copy.
	Ending control.Ending
	// EndMark orders the attempt's end among arrivals: an entry arrived after this attempt ended
	// exactly if its ID is greater. An abandoned attempt ended on arrival, so its mark is its own ID.
	EndMark ID

	// Arrived is real time, and the three durations count from it. Zero means not reached.
	Arrived                              time.Time
	ClaimedAfter, CommitAfter, EndsAfter time.Duration
	// ClockLead is how far the sandbox clock was ahead of real time on arrival.
	ClockLead time.Duration

	Kind    provider.Kind
	Ignored bool
	// Committed is true if this request made Payment, at once or as a straggler.
	Committed bool
	// Replayed is true if the provider answered with the result of an earlier request.
	Replayed bool
	// Parts counts what still runs: the client's attempt, and work that outlives it.
	Parts int8
	// Waits counts the parts that wait on a fault or on another request.
	Waits int8

	size int32
}

// Running reports whether the entry may still change.
func (e *Entry) Running() bool { return e.Parts > 0 }

// Held reports whether all that still runs is waiting.
func (e *Entry) Held() bool { return e.Running() && e.Waits >= e.Parts }

// Delivered reports whether the whole answer was written while the client was connected.
func (e *Entry) Delivered() bool { return e.Ending == control.EndAnswered }

// State returns control.Request's State.
func (e *Entry) State() string {
	switch {
	case !e.Running():
		return "done"
	case e.Held():
		return "held"
	default:
		return "running"
	}
}

// View returns the entry as the control API shows it.
func (e *Entry) View() control.Request {
	view := control.Request{
		ID: e.ID.String(), API: e.API.Name, Kind: e.Kind.String(), Operation: e.operation(),
		Key: e.Key, Ignored: e.Ignored,
		Request: message(e.Header.expand(e.Key), e.Body),
		Hint:    e.Answer.Hint, Faults: e.Faults,
		Payment: e.Payment, Committed: e.Committed, Replayed: e.Replayed,
		Delivered: e.Delivered(), Ending: e.Ending, State: e.State(),
		ArrivedAt: e.Arrived.UTC(), ClaimedAt: e.instant(e.ClaimedAfter),
		CommittedAt: e.instant(e.CommitAfter), EndedAt: e.instant(e.EndsAfter),
	}
	view.Request.Method, view.Request.Path = e.Method, e.Target
	if e.Caller != nil {
		view.Account = e.Caller.Account
	}
	if e.CopyOf != 0 {
		view.CopyOf = e.CopyOf.String()
	}
	if e.Answer.Status != 0 {
		answer := message(http.Header{}, e.Answer.Body)
		answer.Status = e.Answer.Status
		for _, field := range e.Answer.Header {
			answer.Headers.Add(field.Name, field.Value)
		}
		view.Answer = &answer
	}
	return view
}

func (e *Entry) operation() string {
	switch {
	case e.Operation != "":
		return e.Operation
	case e.Key != "" && e.Caller != nil && e.Kind == provider.Create:
		return e.API.Name + ":" + e.Caller.Scope + ":" + e.Key
	case e.CopyOf != 0:
		return e.CopyOf.String()
	default:
		return e.ID.String()
	}
}

func (e *Entry) instant(after time.Duration) time.Time {
	if after == 0 {
		return time.Time{}
	}
	return e.Arrived.Add(after).UTC()
}

func message(header http.Header, body []byte) control.Message {
	shown := control.Message{Headers: header, Body: string(body)}
	if !utf8.Valid(body) {
		shown.BodyBase64 = body
	}
	return shown
}
