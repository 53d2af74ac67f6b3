package schema

import (
	"net/url"
	"strconv"
)

// Query gives a query string's parameters as members, so that the same checks apply.
type Query struct{ values url.Values }

// ReadQuery parses a raw query. A part that cannot be decoded is an issue.
func (c *Checker) ReadQuery(raw string) Query {
	values, err := url.ParseQuery(raw)
	if err != nil {
		c.Failf("query", "is malformed: %v", err)
	}
	return Query{values}
}

// String returns a parameter. One that is given twice counts as an array.
func (q Query) String(name string) String {
	switch values := q.values[name]; len(values) {
	case 0:
		return String{}
	case 1:
		return StringOf(values[0])
	default:
		return String{Member[string]{kind: '['}}
	}
}

// Number returns a parameter as a number, if it spells one.
func (q Query) Number(name string) Number {
	given := q.String(name)
	if value, err := strconv.ParseFloat(given.Value, 64); err == nil {
		return Number{Member[float64]{'0', value}}
	}
	return Number{Member[float64]{kind: given.kind}}
}
