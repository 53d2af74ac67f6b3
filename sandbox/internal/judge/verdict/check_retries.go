package verdict

import (
	"strconv"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// timerSlack forgives a client whose timer fires a little early.
const timerSlack = 50 * time.Millisecond

// abandonedOperations finds the orders that the client stopped retrying, having heard of no payment.
func abandonedOperations(h *history.History) (facts []fact) {
	for _, op := range h.Operations {
		if op.Abandoned() && !op.Heard {
			f := fact{tell: func() control.Finding { return tellGaveUp(op) }}
			if len(op.Payments) > 0 {
				f.payment = op.Payments[len(op.Payments)-1]
			}
			facts = append(facts, f)
		}
	}
	return facts
}

// retriedRejections finds the orders that came again, unchanged, though they can never succeed.
func retriedRejections(h *history.History) []fact {
	return badRetries(h, tellRetriedRejection, func(answer, retry *history.Attempt) bool {
		outcome := answer.Answer.Outcome
		return (outcome == provider.Refused || outcome == provider.KeyMismatch || outcome == provider.SignatureReplayed) && retry.Repeats(answer)
	})
}

// earlyRetries finds the orders that came again before Retry-After allowed.
func earlyRetries(h *history.History) []fact {
	return badRetries(h, tellEarlyRetry, func(answer, retry *history.Attempt) bool {
		wait := retryAfter(answer)
		return wait > 0 && pause(answer, retry)+timerSlack < wait
	})
}

// badRetries finds each operation's first delivered answer that was followed by a bad retry.
func badRetries(
	h *history.History, tell func(op *history.Operation, answer, retry *history.Attempt) control.Finding, bad func(answer, retry *history.Attempt) bool,
) (facts []fact) {
	for _, op := range h.Operations {
		for i, retry := range op.Attempts[1:] {
			if answer := op.Attempts[i]; answer.Delivered() && retry.ID > answer.EndMark && retry.API == answer.API && bad(answer, retry) {
				facts = append(facts, fact{tell: func() control.Finding { return tell(op, answer, retry) }})
				break
			}
		}
	}
	return facts
}

func retryAfter(a *history.Attempt) time.Duration {
	for _, field := range a.Answer.Header {
		if field.Name == "Retry-After" {
			seconds, _ := strconv.Atoi(field.Value)
			return time.Duration(seconds) * time.Second
		}
	}
	return 0
}

// pause is the time from an answer to the next attempt. A test may move the clock in place of waiting.
func pause(answer, retry *history.Attempt) time.Duration {
	return retry.Arrived.Sub(answer.Arrived.Add(answer.EndsAfter)) + max(0, retry.ClockLead-answer.ClockLead)
}
