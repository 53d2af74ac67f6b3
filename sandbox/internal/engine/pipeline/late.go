package pipeline

import (
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
)

// postpone hands the request, or its claimed work, to a goroutine that lands it after commitAfter.
// All that makes it visible happens here, before the client sees the fault.
func (x *exchange) postpone(firing *fault.Firing) {
	late := *x
	x.work, x.thens = nil, nil
	late.record(func(entry *journal.Entry) { entry.Parts++ })
	resume := late.park(firing)
	turn := newTurn()
	span, withdraw := time.Duration(firing.CommitAfter), func() {}
	if firing.CommitAfter == control.OnRetry {
		span, withdraw = 0, late.retries.enqueue(late.retryKey(), turn)
	}
	go func() {
		firing.Wait(span, turn.begin)
		resume()
		late.land(turn.over)
		withdraw()
	}()
}

// sendCopy delivers the request a second time. It returns when the copy is done, or has to wait.
func (x *exchange) sendCopy() {
	duplicate := x.admit(wire.Conn{}, x.Call, x.entry.ID)
	turn := newTurn()
	go duplicate.land(turn.over)
	<-turn.ended
}

// land finishes a request that no client waits for, and that meets no rules. It calls over when it
// is done, and before that if it has to wait.
func (x *exchange) land(over func()) {
	answer := x.finishAlone(over).answer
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
	over()
	if x.Observe != nil {
		x.Observe(seen)
	}
}

func (x *exchange) finishAlone(beforeWait func()) (finished outcome) {
	defer x.rescue(&finished)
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

// turn lets an attempt start late work and wait until it has landed.
type turn struct {
	begin, ended chan struct{}
	start, over  func()
}

func newTurn() *turn {
	t := &turn{begin: make(chan struct{}), ended: make(chan struct{})}
	t.start, t.over = sync.OnceFunc(func() { close(t.begin) }), sync.OnceFunc(func() { close(t.ended) })
	return t
}
