// Package webhook delivers the events that the providers announce: it applies the webhook faults,
// retries on the sandbox clock, guards where a delivery may go, and keeps every attempt on record.
//
// Only an attempt that is under way has a goroutine. Any other delivery waits in a queue or on a timer.
package webhook

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/changes"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Config holds the parts of a namespace that its sender uses.
type Config struct {
	Clock   *clock.Clock
	Ledger  *ledger.Ledger
	Journal *journal.Journal
	Faults  *fault.Set
	// Limit is the most deliveries to keep. Beyond it the oldest is dropped, even if it is pending.
	Limit int
	// Post makes one attempt, and returns promptly once the context ends.
	Post func(context.Context, Request) (Answer, error)
	// RestartClient returns once the program under test is dead. It is nil if there is none.
	RestartClient func()
}

// Sender holds the webhooks of one namespace. It is safe for concurrent use.
type Sender struct {
	config  Config
	life    context.Context
	end     context.CancelFunc
	working sync.WaitGroup
	// newestUnread is what Unread returns. It changes under the lock.
	newestUnread atomic.Int64

	mu         sync.Mutex
	deliveries []*Delivery // oldest first, with consecutive IDs
	last       ID
	// droppedAt is the journal's latest ID when the newest delivery that was dropped was queued.
	droppedAt journal.ID
	queues    queues
	// reordered holds what a reorder fault keeps back, oldest first, by the webhook that it waits for.
	// One that was released stays in its slice until those before it are released too.
	reordered map[stream][]*Delivery
	// unread holds what a during-read fault keeps back, oldest first, by payment.
	unread  map[string][]*Delivery
	thens   thens
	changed changes.Signal
}

// NewSender returns a sender with nothing to do.
func NewSender(config Config) *Sender {
	s := &Sender{config: config, reordered: map[stream][]*Delivery{}, unread: map[string][]*Delivery{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.queues = queues{active: map[queueKey]*queue{}, start: s.start}
	return s
}

// Notify queues a webhook. It neither blocks nor calls a provider. A forged one meets no rule, and
// carries the hit of the rule that forged it.
func (s *Sender) Notify(api *provider.API, hook provider.Webhook, forgedBy ...control.Hit) {
	s.mu.Lock()
	defer s.unlockAndSignal()
	if hook.Forged {
		forged := &Delivery{API: api, Webhook: hook, alteration: control.Forge, faults: forgedBy}
		s.add(forged)
		s.enqueue(forged)
		return
	}
	s.dispatch(&Delivery{API: api, Webhook: hook})
}

// Resend queues a copy of a delivery, which meets no fault rule. It returns nil if there is no such delivery.
func (s *Sender) Resend(id ID) *Delivery {
	s.mu.Lock()
	defer s.unlockAndSignal()
	original := s.find(id)
	if original == nil {
		return nil
	}
	again := &Delivery{API: original.API, Webhook: original.Webhook, copyOf: id, alteration: original.alteration}
	if again.alteration != "" {
		again.faults = original.faults
	}
	s.add(again)
	s.enqueue(again)
	return again
}

// add records a delivery, and drops the oldest if the list is full.
func (s *Sender) add(d *Delivery) {
	s.last++
	d.sender, d.ID, d.state = s, s.last, pending
	d.created, d.queued = time.Now(), s.config.Journal.Latest()
	if len(s.deliveries) == s.config.Limit {
		oldest := s.deliveries[0]
		s.deliveries[0], s.deliveries, s.droppedAt = nil, s.deliveries[1:], oldest.queued
		s.queues.cancel(oldest)
		s.finish(oldest, dropped, "the list of webhooks was full; raise --max-webhooks")
	}
	s.deliveries = append(s.deliveries, d)
}

func (s *Sender) find(id ID) *Delivery {
	if id > s.last || s.last-id >= ID(len(s.deliveries)) {
		return nil
	}
	return s.deliveries[len(s.deliveries)-1-int(s.last-id)]
}

// enqueue queues a delivery for its first attempt.
func (s *Sender) enqueue(d *Delivery) { s.enqueueAt(d, s.config.Clock.Now()) }

func (s *Sender) enqueueAt(d *Delivery, due time.Time) {
	s.resendInvalidCopy(d)
	if d.state == pending {
		d.due, d.enqueuedAt, d.awaitsRetry = due, time.Now(), false
		s.queues.join(d)
	}
}

func (s *Sender) finish(d *Delivery, final state, reason string) {
	if d.state == pending {
		d.state, d.reason, d.awaitsRetry = final, reason, false
		s.endHold(d)
		d.markTried()
		d.giveUpThen()
	}
}

// unlockAndSignal releases the lock, and wakes whoever waits for a change.
func (s *Sender) unlockAndSignal() {
	s.changed.Tell()
	s.mu.Unlock()
}

// Await calls done now and after each change, until it returns true or the context ends.
func (s *Sender) Await(ctx context.Context, done func() bool) { s.changed.Await(ctx, done) }

// Idle reports whether no attempt and no rule's `then` is due or under way. Deliveries may still wait on
// a fault, or for a retry that is not due, and a `then` with them.
func (s *Sender) Idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queues.active) == 0 && s.thens.due == 0
}

// All returns the deliveries, oldest first, and how many older ones were dropped.
func (s *Sender) All() (deliveries []*Delivery, dropped int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.deliveries), int(s.last) - len(s.deliveries)
}

// Close cuts off the attempts that are under way, and returns when they are over. No other starts.
func (s *Sender) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.working.Wait()
}
