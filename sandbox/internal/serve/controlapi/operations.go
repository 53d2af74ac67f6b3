package controlapi

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/evidence"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func (c call) listOperations() (any, error) {
	options, err := c.historyOptions("since")
	if err != nil {
		return nil, err
	}
	var states []history.State
	for _, given := range c.list("state") {
		state, err := text.Choose(history.State(given), history.States())
		if err != nil {
			return nil, fmt.Errorf("state: %w", err)
		}
		states = append(states, state)
	}
	var requests []journal.ID
	for _, given := range c.list("request") {
		id, err := journal.ParseID(given)
		if err != nil {
			return nil, fmt.Errorf("request: %w", err)
		}
		requests = append(requests, id)
	}

	h := history.Build(evidence.Collect(c.in), options)
	holds := h.Holding(requests)
	return listing[*history.Operation, control.Operation]{
		records: h.Operations, view: h.View,
		keep: func(op *history.Operation) bool {
			return (states == nil || slices.Contains(states, op.State())) && (requests == nil || holds(op))
		},
		position: positionBy(h.Operations, func(op *history.Operation) string { return op.First().ID.String() }),
	}.page(c)
}
