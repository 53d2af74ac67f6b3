package bob

import (
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
)

// status is where a transaction stands.
type status uint8

const (
	pending status = iota
	processing
	paid
	expired
	cancelled
	failed // the spec lacks it, so the API shows it as cancelled
	refunded
)

// statuses holds all that follows from a status.
var statuses = [...]struct {
	name, session string
	next          []status // BOB-TX-6
	// The webhook that reaching the status fires. The message takes the amount.
	event, title, message string
}{
	pending: {"waiting_payment", "PENDING", []status{processing, paid, expired, cancelled, failed},
		"transaction.created", "Transação Criada", "Nova transação de {amount} aguardando pagamento"},
	processing: {"processing", "PENDING", []status{paid, cancelled, failed}, "", "", ""},
	paid:       {"paid", "PAID", []status{refunded}, "transaction.paid", "Transação Paga", "Transação de {amount} confirmada"},
	expired:    {"expired", "EXPIRED", nil, "transaction.expired", "Transação Expirada", "Transação de {amount} expirou"},
	cancelled:  {"cancelled", "CANCELLED", nil, "transaction.cancelled", "Transação Cancelada", "Transação de {amount} cancelada"},
	failed:     {"failed", "FAILED", nil, "transaction.failed", "transaction_failed", "transaction_failed"},
	refunded:   {"refunded", "REFUNDED", nil, "transaction.refunded", "Transação Reembolsada", "Transação de {amount} reembolsada"},
}

var statusNames = namesOf(pending, processing, paid, expired, cancelled, failed, refunded)

func (s status) String() string { return statuses[s].name }

// shown is the status as the API words it.
func (s status) shown() string {
	if s == failed {
		s = cancelled
	}
	return s.String()
}

// isOpen reports whether the payment may still be paid.
func (s status) isOpen() bool { return s.leadsTo(paid) }

func (s status) leadsTo(next status) bool { return slices.Contains(statuses[s].next, next) }

// statusNamed takes one of statusNames.
func statusNamed(name string) status { return status(slices.Index(statusNames, name)) }

func namesOf(listed ...status) []string {
	names := make([]string, len(listed))
	for i, s := range listed {
		names[i] = s.String()
	}
	return names
}

func (s status) standing() ledger.Standing {
	switch {
	case s.isOpen():
		return ledger.Open
	case s == paid:
		return ledger.Paid
	case s == refunded:
		return ledger.Refunded
	default:
		return ledger.Unpaid
	}
}

func standings() map[string]ledger.Standing {
	all := map[string]ledger.Standing{}
	for _, name := range statusNames {
		all[name] = statusNamed(name).standing()
	}
	return all
}

// steps holds every status but the first, under Bob's own word.
func steps() map[string]string {
	all := map[string]string{}
	for _, name := range statusNames[processing:] {
		all[name] = name
	}
	return all
}

func eventStatuses() map[string]string {
	events := map[string]string{statuses[pending].event: ""}
	for _, s := range statuses[paid:] {
		events[s.event] = s.name
	}
	return events
}

// method is a way to pay.
type method uint8

const (
	pixMethod method = iota
	creditCard
	crypto
	boleto
)

var methodNames = []string{"pix", "credit_card", "crypto", "boleto"}

func (m method) String() string { return methodNames[m] }

// methodNamed gives Bob's default, Pix, for any name that it does not know.
func methodNamed(name string) method { return method(max(0, slices.Index(methodNames, name))) }
