package pipeline

import (
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
)

// postpone hands the request, or its claimed work, to a goroutine that finishes it after commitAfter.
// The work is journalled and queued before the client sees the fault, so a retry always finds it.
func (x *exchange) postpone(firing *fault.Firing) {
	late := *x
	x.work, x.thens = nil, nil
	late.record(func(entry *journal.Entry) { entry.Parts++ })
	resume := late.markHeld(firing)
	work := newLateWork()
	span, withdraw := time.Duration(firing.CommitAfter), func() {}
	if firing.CommitAfter == control.OnRetry {
		span, withdraw = 0, late.retries.enqueue(late.retryKey(), work)
	}
	go func() {
		firing.Wait(span, work.started)
		resume()
		late.finishDetached(work.yield)
		withdraw()
	}()
}

// sendCopy delivers the request a second time. It returns when the copy is done, or has to wait.
func (x *exchange) sendCopy() {
	duplicate := x.admit(wire.Conn{}, x.Call, x.entry.ID)
	work := newLateWork()
	go duplicate.finishDetached(work.yield)
	<-work.yielded
}

// finishDetached finishes a request that no client waits for. No rule fires on it. It calls yield when it is
// done, and before that if it has to wait.
func (x *exchange) finishDetached(yield func()) {
	answer := x.processDetached(yield).answer
	x.refusePendingThens()
	x.hintRefusals(&answer)
	var seen journal.Entry
	x.record(func(entry *journal.Entry) {
		if entry.Answer.Status == 0 {
			entry.Answer = answer
		}
		entry.Parts--
		seen = *entry
	})
	yield()
	if x.Observe != nil {
		x.Observe(seen)
	}
}

func (x *exchange) processDetached(beforeWait func()) (finished outcome) {
	defer x.recoverPanic(&finished)
	if x.work == nil {
		finished.answer = x.handle(func(settled <-chan struct{}) bool {
			beforeWait()
			return x.awaitSettled(settled)
		})
	}
	if x.work != nil {
		finished.answer = x.commit("")
	}
	x.applyThens()
	return finished
}

// lateWork lets an attempt start postponed work, and wait until that work is done or has to wait.
type lateWork struct {
	started, yielded chan struct{}
	start, yield     func()
}

func newLateWork() *lateWork {
	t := &lateWork{started: make(chan struct{}), yielded: make(chan struct{})}
	t.start, t.yield = sync.OnceFunc(func() { close(t.started) }), sync.OnceFunc(func() { close(t.yielded) })
	return t
}
