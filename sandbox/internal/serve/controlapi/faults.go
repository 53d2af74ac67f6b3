package controlapi

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
)

func (c call) listFaults() (any, error) {
	return pageOf(c, c.in.Faults.List(), func(armed control.Fault) string { return armed.ID })
}

func (c call) addFault() (any, error) {
	root, err := c.document()
	if err != nil {
		return nil, err
	}
	rule, err := fault.Parse(root, c.Namespaces.APIs())
	if err != nil {
		return nil, err
	}
	return c.in.AddFault(rule)
}

func (c call) clearFaults() (any, error) {
	c.in.Faults.Replace(nil, nil)
	c.letLand()
	return nil, nil
}

func (c call) removeFault() (any, error) {
	if !c.in.Faults.Remove(c.param) {
		return nil, c.notFound("fault rule")
	}
	c.letLand()
	return nil, nil
}

func (c call) releaseFault() (any, error) {
	released, found := c.in.Faults.Release(c.param)
	if !found {
		return nil, c.notFound("fault rule")
	}
	c.letLand()
	return released, nil
}
