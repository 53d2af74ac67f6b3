package controlapi

import (
	"errors"
	"fmt"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

func (c call) readClock() (any, error) {
	return control.Clock{Now: c.in.Clock.Now(), Frozen: c.in.Clock.Frozen(), Next: c.in.Clock.NextProgress()}, nil
}

func (c call) changeClock() (any, error) {
	root, err := c.document()
	if err != nil {
		return nil, err
	}
	if root.Absent() {
		return nil, errors.New(`the body is empty; send {"advance":"61m"} or {"frozen":true}`)
	}
	var change control.ClockChange
	if err := root.Decode(&change); err != nil {
		return nil, err
	}
	if err := c.in.Clock.Advance(time.Duration(change.Advance)); err != nil {
		return nil, fmt.Errorf("advance: %w", err)
	}
	if change.Frozen != nil {
		c.in.Clock.SetFrozen(*change.Frozen)
	}
	return c.readClock()
}
