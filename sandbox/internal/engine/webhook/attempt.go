package webhook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// result is an attempt that is over, and not yet on record.
type result struct {
	delivery *Delivery
	sent     time.Time
	span     journal.Span
	answer   Answer
	err      error
}

// start makes the attempt whose turn has come.
func (s *Sender) start(d *Delivery) {
	if s.life.Err() != nil {
		return
	}
	if s.thens.restarts > 0 {
		s.thens.parked = append(s.thens.parked, d)
		return
	}
	burst := d.burst
	d.burst = nil
	for _, member := range burst {
		member.due, member.enqueuedAt = d.due, d.enqueuedAt
	}
	s.working.Go(func() {
		if burst != nil {
			s.conclude(d, s.postBurst(burst)...)
			return
		}
		ctx, cancel := context.WithTimeout(s.life, AnswerTime)
		defer cancel()
		s.conclude(d, s.post(ctx, d, nil))
	})
}

// post makes one attempt, and holds no lock.
func (s *Sender) post(ctx context.Context, d *Delivery, gate *gate) result {
	r := result{delivery: d, sent: time.Now(), span: journal.Span{From: s.config.Journal.Latest()}}
	request := d.request(d.body(), r.sent)
	request.gate, request.onStatus = gate, func(status int) { s.thenAfterAnswer(d, status) }
	r.answer, r.err = s.config.Post(ctx, request)
	r.span.To = s.config.Journal.Latest()
	return r
}

// conclude frees a delivery's place in the queues, and records the attempts that were made in it.
func (s *Sender) conclude(queued *Delivery, results ...result) {
	s.mu.Lock()
	defer s.unlockAndSignal()
	s.queues.leave(queued)
	for _, r := range results {
		if refusal, ok := errors.AsType[*refusedError](r.err); ok {
			s.finish(r.delivery, refused, refusal.Error())
		} else {
			r.delivery.record(r)
			s.finishOrRetry(r.delivery, r.answer.Status)
		}
	}
	s.releaseOvertaken(queued)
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
