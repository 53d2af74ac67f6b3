package controlapi

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
)

func (c call) listScenarios() (any, error) {
	views, err := scenario.Views(c.Namespaces.APIs())
	if err != nil {
		return nil, err
	}
	return pageOf(c, views, func(view control.Scenario) string { return view.Name })
}

func (c call) loadScenario() (any, error) {
	data, err := c.read()
	if err != nil {
		return nil, err
	}
	loaded, err := scenario.Parse("", data, c.Namespaces.APIs())
	if err != nil {
		return nil, err
	}
	if err := c.in.LoadScenario(loaded); err != nil {
		return nil, err
	}
	c.letLand()
	return loaded.View(), nil
}

func (c call) loadFixtures() (any, error) {
	data, err := c.read()
	if err != nil {
		return nil, err
	}
	file, err := accounts.Parse("", data, c.Namespaces.APIs())
	if err != nil {
		return nil, err
	}
	return nil, c.in.LoadFixtures(file)
}

func (c call) reset() (any, error) { return nil, c.Namespaces.Reset(c.in) }
