package verdict

import (
	"fmt"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func tellGaveUp(op *history.Operation) control.Finding {
	last, tries := op.Last(), op.Tries()
	fix := "Keep the order as unknown, not as failed, and try it again later with the same key."
	if len(tries) < history.FairAttempts {
		fix = fmt.Sprintf("Make at least %d attempts with the same key and body, with a growing pause between them.", history.FairAttempts)
	}
	return control.Finding{
		Message: fmt.Sprintf("%s was given up after %s with %s. The last one (%s) %s.",
			label(last), text.Count(len(tries), "attempt"), keyName(last.Key), last.ID, fate(last.Entry)),
		Fix:      fix,
		Requests: cite(tries, last.ID),
	}
}

func tellRetriedRejection(op *history.Operation, refusal, retry *history.Attempt) control.Finding {
	return control.Finding{
		Message: fmt.Sprintf("%s was sent again, unchanged, after a definite refusal. %s %s, and %s repeated it.",
			label(refusal), attemptName(refusal), fate(refusal.Entry), retry.ID),
		Fix:      "Retry only " + retryable(refusal.API) + ". For any other 4xx, correct the request or report the failure.",
		Requests: cite(op.Attempts, refusal.ID, retry.ID),
	}
}

func tellEarlyRetry(_ *history.Operation, refusal, retry *history.Attempt) control.Finding {
	return control.Finding{
		Message: fmt.Sprintf("%s was retried too soon. %s %s with a Retry-After of %s, and %s came %s later.",
			label(refusal), attemptName(refusal), fate(refusal.Entry), control.Duration(retryAfter(refusal)),
			retry.ID, pause(refusal, retry).Round(time.Millisecond)),
		Fix: "Wait at least as many seconds as the Retry-After header says.",
		// The policy takes the last of these for the retry.
		Requests: cite(nil, refusal.ID, retry.ID),
	}
}

func clientFailed(exitCode int) control.Finding {
	return control.Finding{
		ID: finding.ClientFailed, Severity: control.SeverityWarning, Requests: []string{},
		Message: fmt.Sprintf("The program exited with status %d, though its traffic shows no lost or doubled payment.", exitCode),
		Fix:     "Read its output. It may have shown a failure for a payment that went through, or not have retried a read.",
	}
}
