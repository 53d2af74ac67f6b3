package fault

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The values of a move's `before`.
const (
	ForgedPaid  = "forged-paid"
	ForeignPaid = "foreign-paid"
)

const maxOtherBuyers = 10_000

// follows lists the steps that may come after each, and under "" those that may come first. That a
// payment which ended unpaid can still be paid is an assumption, which only a life cycle makes.
var follows = map[string][]string{
	"":           {"processing", "paid", "expired", "cancelled", "failed"},
	"processing": {"paid", "cancelled", "failed"},
	"paid":       {"refunded"},
	"expired":    {"paid"},
	"cancelled":  {"paid"},
	"failed":     {"paid"},
}

// Steps returns the words of a move's life cycle.
func (r *Rule) Steps() []string { return strings.Split(string(r.To), ",") }

// lifeCycle checks a move's steps, and finds the APIs that have them all.
func (p *parser) lifeCycle() error {
	if p.Do != control.Move {
		return nil
	}
	if p.To == "" {
		return p.refuse("to", "is required: list the payment's next statuses, such as [paid, refunded]")
	}
	steps, last := p.Steps(), ""
	for i := range steps {
		for _, api := range p.apis {
			for word, status := range api.Steps {
				if text.Fold(status) == text.Fold(steps[i]) {
					steps[i] = word
				}
			}
		}
		if err := choose(p, "to", &steps[i], append(slices.Clip(follows[""]), "refunded")); err != nil {
			return err
		}
		if !slices.Contains(follows[last], steps[i]) {
			return p.refuse("to", "a payment cannot go from %s to %s", cmp.Or(last, "pending"), steps[i])
		}
		last = steps[i]
	}
	p.To = control.Steps(strings.Join(steps, ","))
	for _, api := range p.apis {
		if !slices.ContainsFunc(steps, func(step string) bool { return api.Steps[step] == "" }) {
			p.moves = append(p.moves, api.Name)
		}
	}
	switch {
	case len(p.moves) == 0:
		return p.refuse("to", "has a status that %s lacks", p.Match.API)
	case p.Before != "":
		return choose(p, "before", &p.Before, []string{ForgedPaid, ForeignPaid})
	}
	return nil
}
