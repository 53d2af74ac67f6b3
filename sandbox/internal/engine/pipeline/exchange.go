package pipeline

import (
	"fmt"
	"net/http"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// exchange is the state of one request. One goroutine owns it; work that outlives the client's attempt
// gets a copy.
type exchange struct {
	*Pipeline
	Call
	conn wire.Conn
	// entry changes only through the journal. Its ID, times and caller may be read freely.
	entry *journal.Entry

	// work is the provider's claim on the key, until it is committed or aborted.
	work provider.Work
	// payment is what the provider made, replayed or read.
	payment string
	// unread bounds the webhooks that were waiting for a read before the provider answered.
	unread webhook.ID
	// thens has an item for each rule that fired with a `then`, in the order they fired.
	thens []pendingThen
	// refusals says why parts of them could not be carried out.
	refusals string
	// clientKilled is true once the client was restarted, whether or not its socket shows it yet.
	clientKilled bool
	// overHeldLimit is true if the last rule to fire would hold one request too many.
	overHeldLimit bool
}

// outcome is what decide leaves for deliver.
type outcome struct {
	// answer has no status if the provider never saw the request.
	answer provider.Response
	// fault, if set, breaks the answer on the wire or, with commitAfter, leaves work to commit later.
	fault *fault.Firing
}

// decide runs the request through the fault points and the provider, and writes nothing to the client.
func (x *exchange) decide() (decided outcome) {
	defer x.recoverPanic(&decided)

	arrival := x.fire(control.OnArrival, nil)
	decided, stopped := x.applyFault(arrival, provider.Response{})
	if !stopped {
		decided = x.process()
	}
	if arrival != nil && arrival.Do == control.Duplicate {
		x.sendCopy()
	}
	x.retries.run(x.retryKey())
	x.applyThens()
	x.awaitWebhookDuringRead(decided)
	return decided
}

func (x *exchange) process() outcome {
	x.unread = x.Webhooks.Unread()
	answer := x.handle(x.awaitKeyHolder)
	work := x.work
	if work != nil {
		flight := x.fire(control.InFlight, func(rule *fault.Rule) bool {
			return rule.Variant() == "" || work.Allows(rule.Variant())
		})
		if flight != nil && flight.Loses() && flight.CommitAfter == 0 && !x.overHeldLimit {
			answer = x.commit("")
		}
		if decided, stopped := x.applyFault(flight, answer); stopped {
			if decided.fault == nil {
				x.abort()
			}
			return decided
		}
		variant := ""
		if flight != nil {
			variant = flight.Variant()
		}
		answer = x.commit(variant)
		x.awaitEarlyWebhook(answer)
	}
	if !answer.Outcome.Succeeded() {
		return outcome{answer: answer}
	}

	replayed := answer.Outcome == provider.Replayed
	committed := x.fire(control.AfterCommit, func(rule *fault.Rule) bool {
		return rule.Do != control.ProviderError || !replayed
	})
	if committed != nil && committed.Do == control.ProviderError && work != nil {
		work.Fail()
	}
	decided, _ := x.applyFault(committed, answer)
	return decided
}

// applyFault carries out the action of a rule that fired, if one did, and reports whether the client's
// attempt stops there. Answer is the provider's, if it has one yet.
func (x *exchange) applyFault(firing *fault.Firing, answer provider.Response) (decided outcome, stopped bool) {
	switch {
	case firing == nil:
	case x.overHeldLimit:
		return outcome{answer: x.tooManyHeld()}, true
	case firing.Do == control.Delay, firing.Do == control.Hold:
		x.pause(firing)
	case firing.Do == control.ProviderError:
		return outcome{answer: x.injected(firing)}, true
	case firing.Do == control.GatewayError:
		return outcome{x.injected(firing), firing}, true
	case firing.Loses(), firing.Do == control.Truncate, firing.Do == control.Drip:
		return outcome{answer, firing}, true
	}
	return outcome{answer: answer}, false
}

func (x *exchange) fire(point control.Point, admits func(*fault.Rule) bool) *fault.Firing {
	if x.Faults.Empty() || x.entry.Ignored {
		return nil
	}
	firing := x.Faults.Fire(point, fault.Subject{
		API: x.API.Name, Kind: x.entry.Kind, Method: x.Request.Method, Path: x.Request.Path, Key: x.Request.Key,
		Admits: admits,
	})
	if firing != nil {
		x.overHeldLimit = firing.Waits() && x.atHeldLimit()
		x.record(func(entry *journal.Entry) {
			if firing.Then != (control.Then{}) {
				x.thens = append(x.thens, pendingThen{firing.Then, len(entry.Faults)})
			}
			entry.Faults = append(entry.Faults, firing.Hit())
		})
	}
	return firing
}

// handle asks the provider until it answers or hands out work. Whenever it says to wait for another
// request, await does so, or returns false if too many wait already.
func (x *exchange) handle(await func(settled <-chan struct{}) bool) provider.Response {
	for {
		step := x.Service.Handle(x.Request)
		switch {
		case step.Work != nil:
			x.work = step.Work
			x.record(func(entry *journal.Entry) { entry.ClaimedAfter = x.elapsed() })
			return provider.Response{}
		case step.Wait == nil:
			if step.SameBody != nil {
				x.record(func(entry *journal.Entry) { entry.Body = step.SameBody })
			}
			return x.recordResult(step.Response)
		case !await(step.Wait):
			return x.tooManyHeld()
		}
	}
}

func (x *exchange) commit(variant string) provider.Response {
	if x.Ledger.Room() <= 0 {
		x.abort()
		return x.failure(http.StatusInsufficientStorage, provider.OverLimit, fmt.Sprintf(
			"this namespace holds its limit of %d payments; reset it, or raise --max-payments", x.Ledger.Limit()))
	}
	answer := x.work.Commit(variant)
	x.work = nil
	return x.recordResult(answer)
}

func (x *exchange) abort() {
	if work := x.work; work != nil {
		x.work = nil
		work.Abort()
	}
}

// recordResult records what the provider did, which stands whatever the client is told.
func (x *exchange) recordResult(answer provider.Response) provider.Response {
	if answer.Outcome.Succeeded() {
		x.payment = answer.Payment
		x.record(func(entry *journal.Entry) {
			entry.Payment, entry.Replayed = answer.Payment, answer.Outcome == provider.Replayed
			if answer.Outcome == provider.Created {
				entry.Committed, entry.CommitAfter = true, x.elapsed()
			}
		})
	}
	return answer
}

// recoverPanic, when deferred, frees the key after a panic and makes the outcome a 500.
func (x *exchange) recoverPanic(decided *outcome) {
	if cause := recover(); cause != nil {
		x.abort()
		*decided = outcome{answer: x.failure(http.StatusInternalServerError, provider.Failed,
			fmt.Sprintf("this is a bug in paysandbox, not a fault rule: %v", cause))}
	}
}

func (x *exchange) record(change func(*journal.Entry)) {
	x.Journal.Update(x.entry, func(entry *journal.Entry, _ journal.ID) { change(entry) })
}

// elapsed is never zero, which the journal reads as "not reached".
func (x *exchange) elapsed() time.Duration { return max(1, time.Since(x.entry.Arrived)) }
