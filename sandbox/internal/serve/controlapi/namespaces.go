package controlapi

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
)

type newNamespace struct {
	Name string `json:"name,omitzero"`
}

// show gives the URLs that the caller itself used, which are right behind a mapped port too.
func (c call) show(n *namespace.Namespace) control.Namespace {
	return n.View(wire.Scheme(c.request) + "://" + wire.Host(c.request))
}

func (c call) listNamespaces() (any, error) {
	all := c.Namespaces.All()
	return listing[*namespace.Namespace, control.Namespace]{
		records: all, view: c.show, position: positionBy(all, func(n *namespace.Namespace) string { return n.Name }),
	}.page(c)
}

func (c call) createNamespace() (any, error) {
	var body newNamespace
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	created, err := c.Namespaces.Create(body.Name)
	if err != nil {
		return nil, err
	}
	return c.show(created), nil
}

func (c call) readNamespace() (any, error) {
	found, err := c.Namespaces.Get(c.param)
	if err != nil {
		return nil, err
	}
	return c.show(found), nil
}

func (c call) deleteNamespace() (any, error) { return nil, c.Namespaces.Delete(c.param) }
