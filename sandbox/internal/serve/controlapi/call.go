package controlapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// call is a request that has passed the guard.
type call struct {
	*API
	request *http.Request
	conn    wire.Conn
	// param is the value of the path's parameter.
	param string
	query url.Values
	// in is nil on a global route.
	in *namespace.Namespace
}

// read returns the body, whatever its Content-Type.
func (c call) read() ([]byte, error) {
	data, tooLarge, err := c.conn.ReadBody(document.MaxBytes)
	if tooLarge {
		return nil, refusal(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d MiB", document.MaxBytes>>20)
	}
	return data, err
}

func (c call) document() (document.Node, error) {
	data, err := c.read()
	if err != nil {
		return document.Node{}, err
	}
	return document.Parse("", data)
}

func (c call) decode(target any) error {
	root, err := c.document()
	if err != nil {
		return err
	}
	return root.Decode(target)
}

// list returns the values of a parameter that may be repeated or hold commas.
func (c call) list(name string) []string {
	return strings.FieldsFunc(strings.Join(c.query[name], ","), func(r rune) bool { return r == ',' })
}

// choice returns the option that a query parameter spells, or "" if it is absent.
func (c call) choice(name string, options ...string) (string, error) {
	if c.query.Get(name) == "" {
		return "", nil
	}
	chosen, err := text.Choose(c.query.Get(name), options)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return chosen, nil
}
