package c2c

import (
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
)

// status is where an order stands (ORDER-5).
type status string

const (
	pending    status = "Pending"
	processing status = "Processing"
	completed  status = "Completed"
	failed     status = "Failed"
	cancelled  status = "Cancelled"
	expired    status = "Expired"
)

// statuses is in the order of an order's life: two open ones, then the final ones.
var statuses = []status{pending, processing, completed, failed, cancelled, expired}

func (s status) next() []status {
	switch s {
	case pending:
		return statuses[1:]
	case processing:
		return statuses[2:]
	}
	return nil
}

func (s status) final() bool { return len(s.next()) == 0 }

func (s status) standing() ledger.Standing {
	switch {
	case !s.final():
		return ledger.Open
	case s == completed:
		return ledger.Paid
	}
	return ledger.Unpaid
}

// step is the status's word in a life cycle.
func (s status) step() string {
	if s == completed {
		return "paid"
	}
	return strings.ToLower(string(s))
}

func (s status) firstStage() string {
	switch s {
	case pending:
		return "Created"
	case processing:
		return "AwaitingConfirmation"
	}
	return "Closed"
}

// holdsReference reports whether the order keeps others from its merchantOrderRef (REF-1, REF-2).
func (s status) holdsReference() bool { return !s.final() || s == completed }

// event is the sandbox's own name for the callback that reports this status.
func (s status) event() string { return "order." + strings.ToLower(string(s)) }

func names(list []status) []string {
	words := make([]string, len(list))
	for i, s := range list {
		words[i] = string(s)
	}
	return words
}
