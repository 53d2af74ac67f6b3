// Package webhook delivers the events that the providers announce: it applies the webhook faults,
// retries on the sandbox clock, guards where a delivery may go, and keeps every attempt on record.
//
// Only an attempt that is under way has a goroutine. Any other delivery waits in a queue or on a timer.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/changes"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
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
}

// Sender holds the webhooks of one namespace. It is safe for concurrent use.
type Sender struct {
	config   Config
	life     context.Context
	end      context.CancelFunc
	attempts sync.WaitGroup

	mu         sync.Mutex
	deliveries []*Delivery // oldest first, with consecutive IDs
	last       ID
	// droppedAt is the journal's latest ID when the newest delivery that was dropped was queued.
	droppedAt journal.ID
	queues    queues
	// reordered holds what a reorder fault keeps back, oldest first, by the webhook that it waits for.
	// One that was released stays in its slice until those before it are released too.
	reordered map[stream][]*Delivery
	changed   changes.Signal
}

// NewSender returns a sender with nothing to do.
func NewSender(config Config) *Sender {
	s := &Sender{config: config, reordered: map[stream][]*Delivery{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.queues = queues{active: map[queueKey]*queue{}, start: s.start}
	return s
}

// Notify queues a webhook. It neither blocks nor calls a provider.
func (s *Sender) Notify(api *provider.API, hook provider.Webhook) {
	s.mu.Lock()
	defer s.unlockAndSignal()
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

// start makes the attempt whose turn has come.
func (s *Sender) start(d *Delivery) {
	if s.life.Err() != nil {
		return
	}
	s.attempts.Go(func() {
		ctx, cancel := context.WithTimeout(s.life, AnswerTime)
		defer cancel()
		sent, mark := time.Now(), s.config.Journal.Latest()
		answer, err := s.config.Post(ctx, d.request(d.body(), sent))

		s.mu.Lock()
		defer s.unlockAndSignal()
		s.queues.leave(d)
		if refusal, ok := errors.AsType[*refusedError](err); ok {
			s.finish(d, refused, refusal.Error())
		} else {
			d.record(sent, mark, answer, err)
			s.finishOrRetry(d, answer.Status)
		}
		s.releaseOvertaken(d)
	})
}

// finishOrRetry decides what follows an attempt that got that status, or none.
func (s *Sender) finishOrRetry(d *Delivery, status int) {
	pauses := d.Channel.Backoff()
	switch made := len(d.attempts); {
	case d.Channel.Accepts(status):
		s.finish(d, delivered, "")
	case d.invalid() && status != 0:
		s.finish(d, failed, fmt.Sprintf("the receiver answered %d to an invalid copy, which is not retried", status))
	case made > len(pauses):
		s.finish(d, failed, fmt.Sprintf("the receiver gave no answer that %s accepts in %s", d.API.Title, text.Count(made, "attempt")))
	default:
		s.retry(d, pauses[made-1])
	}
}

// retry counts the pause from when the last attempt was due, plus the time it took. Counting from
// the clock's present reading would swallow a jump that was made while the attempt was under way.
func (s *Sender) retry(d *Delivery, pause time.Duration) {
	if !s.config.Clock.Frozen() {
		pause += time.Since(d.enqueuedAt)
	}
	due, id := d.due.Add(pause), d.ID
	if !due.After(s.config.Clock.Now()) {
		s.enqueueAt(d, due)
		return
	}
	d.due, d.awaitsRetry = due, true
	s.config.Clock.At(due, clock.Progress, clock.Func(func(time.Time) {
		s.mu.Lock()
		defer s.unlockAndSignal()
		if d := s.find(id); d != nil {
			s.enqueueAt(d, due)
		}
	}))
}

func (s *Sender) finish(d *Delivery, final state, reason string) {
	if d.state == pending {
		d.state, d.reason, d.awaitsRetry = final, reason, false
		s.endHold(d)
		d.markTried()
	}
}

// unlockAndSignal releases the lock, and wakes whoever waits for a change.
func (s *Sender) unlockAndSignal() {
	s.changed.Tell()
	s.mu.Unlock()
}

// Await calls done now and after each change, until it returns true or the context ends.
func (s *Sender) Await(ctx context.Context, done func() bool) { s.changed.Await(ctx, done) }

// Idle reports whether no attempt is due or under way. Deliveries may still wait on a fault, or
// for a retry that is not due.
func (s *Sender) Idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queues.active) == 0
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
	s.attempts.Wait()
}
