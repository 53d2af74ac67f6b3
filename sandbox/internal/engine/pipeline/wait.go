package pipeline

import (
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

func (x *exchange) atHeldLimit() bool { return int(x.held.Load()) >= x.MaxHeld }

// markHeld counts the request as held, in the journal and on the firing if there is one, until resume is called.
func (x *exchange) markHeld(firing *fault.Firing) (resume func()) {
	leave := func() {}
	if firing != nil {
		leave = firing.Hold()
	}
	x.held.Add(1)
	x.record(func(entry *journal.Entry) { entry.Waits++ })
	return func() {
		x.record(func(entry *journal.Entry) { entry.Waits-- })
		x.held.Add(-1)
		leave()
		x.Clock.CatchUp() // time has passed since the request arrived
	}
}

// pause carries out a delay or a hold. Before the commit it outlasts the client, as a slow provider
// would; after it, nothing is left to do for a client that has gone.
func (x *exchange) pause(firing *fault.Firing) {
	x.applyThens()
	var interrupt <-chan struct{}
	if firing.At == control.AfterCommit {
		interrupt = x.conn.Gone()
	}
	defer x.markHeld(firing)()
	firing.Wait(time.Duration(firing.For), interrupt)
}

// awaitEarlyWebhook keeps a create's answer back, if an `early` rule fires, until the receiver has
// had the webhook.
func (x *exchange) awaitEarlyWebhook(answer provider.Response) {
	if !answer.Announced || x.Faults.Empty() || x.entry.Ignored || x.atHeldLimit() {
		return
	}
	if firing, tried := x.Webhooks.Early(x.API, answer.Payment, x.entry.ID); firing != nil {
		defer x.markHeld(firing)()
		firing.Wait(firing.Span(), tried)
	}
}

// awaitWebhookDuringRead keeps a read's answer back while the webhooks that a `during-read` rule holds
// bring the same news first. An answer that the client will not get sets none off.
func (x *exchange) awaitWebhookDuringRead(decided outcome) {
	if x.unread == 0 || x.entry.Ignored || x.entry.Kind != provider.Read && x.entry.Kind != provider.List {
		return
	}
	lost := x.clientKilled || decided.fault != nil && decided.fault.Do != control.Drip
	if answer := decided.answer; answer.Outcome.Succeeded() && !lost {
		x.Webhooks.OvertakeRead(append([]string{answer.Payment}, answer.Listed...), x.unread)
	}
}

// awaitKeyHolder waits for the request that holds the key. If that is late work which waits for this
// retry, it is started first.
func (x *exchange) awaitKeyHolder(settled <-chan struct{}) bool {
	stopWaiting := x.retries.beginWait(x.retryKey())
	defer stopWaiting()
	return x.awaitSettled(settled)
}

func (x *exchange) awaitSettled(settled <-chan struct{}) bool {
	select {
	case <-settled:
		return true
	default:
	}
	if x.atHeldLimit() {
		return false
	}
	defer x.markHeld(nil)()
	<-settled
	return true
}
