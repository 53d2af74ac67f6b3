// Package pipeline takes a request through the three fault points, one way:
//
//	on-arrival -> provider checks and claim -> in-flight -> commit -> after-commit -> wire
//
// A client that hangs up cancels nothing, every path commits or frees the key that it claimed, and a
// waiting request holds no lock.
package pipeline

import (
	"sync/atomic"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Pipeline serves the provider requests of one namespace. Its fields are set once, before use.
type Pipeline struct {
	Clock    *clock.Clock
	Ledger   *ledger.Ledger
	Journal  *journal.Journal
	Faults   *fault.Set
	Webhooks *webhook.Sender

	// MaxHang ends a hang that has no `for`.
	MaxHang time.Duration
	// MaxHeld is the most requests that may wait at once.
	MaxHeld int
	// RestartClient returns once the program under test is dead. It is nil if there is none.
	RestartClient func()
	// Observe, if set, sees an entry when its attempt has ended, and again when work that outlived
	// the attempt has finished.
	Observe func(journal.Entry)

	held    atomic.Int32
	retries retries
}

// Call is a routed request.
type Call struct {
	API     *provider.API
	Service provider.Service
	Request *provider.Request
	// Target is the path and query, as sent.
	Target string
	Header journal.Header
}

// Serve answers a request to one of the provider's routes.
func (p *Pipeline) Serve(conn wire.Conn, call Call) {
	if call.Request.Route.Kind == provider.Browser {
		p.Clock.CatchUp()
		answer := call.Service.Handle(call.Request).Response
		conn.Begin(&answer)
		_ = conn.Write(answer.Body)
		return
	}
	x := p.admit(conn, call, 0)
	x.deliver(x.decide())
}

// Refuse answers, with the provider's error envelope, a request that its code never gets to see.
func (p *Pipeline) Refuse(conn wire.Conn, call Call, status int, hint string) {
	x := p.admit(conn, call, 0)
	x.deliver(outcome{answer: x.failure(status, provider.Refused, hint)})
}

func (p *Pipeline) admit(conn wire.Conn, call Call, copyOf journal.ID) exchange {
	request, arrived := call.Request, time.Now()
	entry := &journal.Entry{
		API: call.API, Caller: call.Service.Identify(request.Credential), CopyOf: copyOf,
		Method: request.Method, Target: call.Target, Header: call.Header, Body: request.Body,
		Key: request.Key, Arrived: arrived, ClockLead: p.Clock.CatchUp().Sub(arrived),
		Ignored: request.Header[control.HeaderIgnore] != nil,
	}
	if operation := request.Header[control.HeaderOperation]; operation != nil {
		entry.Operation = operation[0]
	}
	if request.Route != nil {
		entry.Kind = request.Route.Kind
	}
	p.Journal.Add(entry)
	return exchange{Pipeline: p, Call: call, conn: conn, entry: entry}
}
