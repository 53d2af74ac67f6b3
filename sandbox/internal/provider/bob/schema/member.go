// Package schema reads and checks Bob's inputs. A member of the wrong type does not stop the
// reading, so one pass over a body yields both its values and all of its issues.
package schema

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Member is a value and the kind of JSON that was sent in its place. Value is zero unless that kind
// is the expected one.
type Member[T any] struct {
	kind  jsontext.Kind // zero if the member is absent
	Value T
}

// Given reports whether the member was sent at all.
func (m *Member[T]) Given() bool { return m.kind != 0 }

// Or returns the value, or a default if the member is absent.
func (m *Member[T]) Or(fallback T) T {
	if m.Given() {
		return m.Value
	}
	return fallback
}

// begin forgets an earlier member of the same name, as JavaScript does, and reports whether the next
// value is of the expected kind.
func (m *Member[T]) begin(in *jsontext.Decoder, expected jsontext.Kind) bool {
	*m = Member[T]{kind: in.PeekKind()}
	return m.kind == expected
}

func (m *Member[T]) decode(in *jsontext.Decoder, expected jsontext.Kind) error {
	if !m.begin(in, expected) {
		return in.SkipValue()
	}
	return json.UnmarshalDecode(in, &m.Value)
}

// The members, by expected kind. A Number is read as JavaScript reads it, so 15e2 is an integer.
type (
	String        struct{ Member[string] }
	Number        struct{ Member[float64] }
	Object[T any] struct{ Member[T] }
	Array[T any]  struct{ Member[[]T] }
)

// StringOf returns a member that holds a text which did not come as JSON.
func StringOf(value string) String { return String{Member[string]{'"', value}} }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *String) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if !s.begin(in, '"') {
		return in.SkipValue()
	}
	token, err := in.ReadToken()
	s.Value = token.String()
	return err
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Number) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if !n.begin(in, '0') {
		return in.SkipValue()
	}
	token, err := in.ReadToken()
	if err == nil {
		n.Value, _ = token.Float() // a number too large comes back past every bound
	}
	return err
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (o *Object[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error { return o.decode(in, '{') }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (a *Array[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error { return a.decode(in, '[') }

// Read fills a body. It fails only on text that is not JSON.
func Read[T any](text []byte, body *Object[T]) error {
	return json.Unmarshal(text, body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
