package verdict

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// timerSlack forgives a client whose timer fires a little early.
const timerSlack = 50 * time.Millisecond

// checkManners reports each lapse in how an operation was retried, once.
func (t *trial) checkManners(op *operation) {
	t.checkGaveUp(op)
	if refusal, retry := op.firstRetry(repeatsRefusal); retry != nil {
		t.add(warning(retriedRejection), func() control.Finding {
			return control.Finding{
				Message: fmt.Sprintf("%s was sent again, unchanged, after a definite refusal. %s %s, and %s repeated it.",
					label(refusal), refusal.name(), fate(refusal.Entry), retry.ID),
				Fix:      "Retry only a timeout, a broken connection, a 5xx, a 429 and an in-flight 409. For any other 4xx, correct the request or report the failure.",
				Requests: cite(op.attempts, refusal.ID, retry.ID),
			}
		})
	}
	if refusal, retry := op.firstRetry(tooSoon); retry != nil {
		t.add(warning(ignoredRetryAfter), func() control.Finding {
			return control.Finding{
				Message: fmt.Sprintf("%s was retried too soon. %s %s with a Retry-After of %s, and %s came %s later.",
					label(refusal), refusal.name(), fate(refusal.Entry), control.Duration(retryAfter(refusal)),
					retry.ID, pause(refusal, retry).Round(time.Millisecond)),
				Fix:      "Wait at least as many seconds as the Retry-After header says.",
				Requests: cite(op.attempts, refusal.ID, retry.ID),
			}
		})
	}
}

// firstRetry returns the first answer, and the attempt sent after it came, that show a lapse.
func (op *operation) firstRetry(lapse func(answer, retry *attempt) bool) (answer, retry *attempt) {
	for i, retry := range op.attempts[1:] {
		answer := op.attempts[i]
		if answer.Delivered() && retry.ID > answer.EndMark && retry.API == answer.API && lapse(answer, retry) {
			return answer, retry
		}
	}
	return nil, nil
}

func repeatsRefusal(answer, retry *attempt) bool {
	return refused(answer) && retry.scopedKey() == answer.scopedKey() && bytes.Equal(retry.Body, answer.Body)
}

// refused reports whether the client was told that the same request can never succeed.
func refused(a *attempt) bool {
	outcome := told(a.Entry)
	return outcome == provider.Refused || outcome == provider.KeyMismatch || outcome == provider.SignatureReplayed
}

func tooSoon(answer, retry *attempt) bool {
	wait := retryAfter(answer)
	return wait > 0 && pause(answer, retry)+timerSlack < wait
}

func retryAfter(a *attempt) time.Duration {
	for _, field := range a.Answer.Header {
		if field.Name == "Retry-After" {
			seconds, _ := strconv.Atoi(field.Value)
			return time.Duration(seconds) * time.Second
		}
	}
	return 0
}

// pause is the time from an answer to the next attempt. A test may move the clock in place of waiting.
func pause(answer, retry *attempt) time.Duration {
	return retry.Arrived.Sub(answer.Arrived.Add(answer.EndsAfter)) + max(0, retry.ClockLead-answer.ClockLead)
}

// abandoned reports whether the client stopped at an outcome that called for another attempt.
func (op *operation) abandoned() bool {
	last := op.last()
	return op.seen == never && !op.waiting() && (op.doubt == last || told(last.Entry) == provider.Throttled)
}

// resumed reports whether an order that was only turned away, so is safe to send under any key, came
// again under another. A client that used up its attempts has given up whatever follows.
func (t *trial) resumed(op *operation) bool {
	if op.doubt != nil || op.name != "" || len(op.attempts) >= fairAttempts {
		return false
	}
	var m matcher
	if t.latestLike == nil {
		t.latestLike = map[look]journal.ID{}
		for _, a := range t.attempts {
			for _, l := range m.looksOf(a) {
				t.latestLike[l] = a.ID
			}
		}
	}
	return slices.ContainsFunc(m.looksOf(op.last()), func(l look) bool { return t.latestLike[l] > op.ended })
}

func (t *trial) checkGaveUp(op *operation) {
	if !op.abandoned() || t.resumed(op) {
		return
	}
	t.add(warning(gaveUp), func() control.Finding {
		// Exhausted counts the cited requests, so they are the attempts with the last key and no others.
		last := op.last()
		tries := slices.DeleteFunc(slices.Clone(op.attempts), func(a *attempt) bool { return a != last && !a.sharesKey(last) })
		fix := "Keep the order as unknown, not as failed, and try it again later with the same key."
		if len(tries) < fairAttempts {
			fix = fmt.Sprintf("Make at least %d attempts with the same key and body, with a growing pause between them.", fairAttempts)
		}
		return control.Finding{
			Message: fmt.Sprintf("%s was given up after %s with %s. The last one (%s) %s.",
				label(last), text.Count(len(tries), "attempt"), keyName(last.Key), last.ID, fate(last.Entry)),
			Fix:      fix,
			Requests: cite(tries, last.ID),
		}
	})
}
