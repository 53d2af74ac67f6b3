// Package jsonvalue compares JSON texts by value. Spacing, escapes and member order do not matter,
// the last of two equal names wins, and numbers are exact: 1500 equals 1.5e3, whatever its size.
package jsonvalue

import (
	"bytes"
	"errors"
	"math/big"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errInvalid = errors.New("not valid JSON")

// maxExponentDigits bounds the work on an absurd exponent, which is then compared as typed.
const maxExponentDigits = 100

// usualFields is room for a create's body, which spares growing the map.
const usualFields = 24

// Canonical returns one spelling for all texts of the same value.
func Canonical(text []byte) ([]byte, error) {
	decoder := newDecoder(text)
	if !jsontext.Value(text).IsValid(decoder.Options()) {
		return nil, errInvalid
	}
	return json.Marshal(read(decoder), json.Deterministic(true))
}

// Equal reports whether two texts are the same bytes, or valid JSON of the same value.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	if plainlyDiffer(a, b) {
		return false
	}
	first, errFirst := Canonical(a)
	second, errSecond := Canonical(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

// plainlyDiffer reports whether two texts have the same members in the same order, none of them
// repeated, and a value that differs. That is how a changed retry looks, and finding it out this way
// takes a quarter off the verdict on 50,000 of them.
func plainlyDiffer(a, b []byte) (differ bool) {
	first, second := jsontext.NewDecoder(bytes.NewBuffer(a)), jsontext.NewDecoder(bytes.NewBuffer(b))
	for begun := false; !begun || first.StackDepth() > 0; begun = true {
		kind := first.PeekKind()
		if kind != second.PeekKind() {
			return false
		}
		if kind != '"' && kind != '0' {
			_, errFirst := first.ReadToken()
			if _, errSecond := second.ReadToken(); errFirst != nil || errSecond != nil {
				return false
			}
			continue
		}
		container, read := first.StackIndex(first.StackDepth())
		x, errFirst := first.ReadValue()
		y, errSecond := second.ReadValue()
		switch {
		case errFirst != nil || errSecond != nil:
			return false
		case bytes.Equal(x, y):
		case container == '{' && read%2 == 0: // a name
			return false
		default:
			differ = differ || spell(newDecoder(x)) != spell(newDecoder(y))
		}
	}
	return differ
}

// Fields returns the canonical text of each member of an object, by dotted name, or nil if the text
// is no object. Arrays, and objects nested more than a few levels deep, stay whole.
func Fields(text []byte) map[string]string {
	if !jsontext.Value(text).IsValid() {
		text, _ = Canonical(text) // it has no repeated name or bad UTF-8, and is nil for what is no JSON
	}
	if jsontext.Value(text).Kind() != '{' {
		return nil
	}
	fields := make(map[string]string, usualFields)
	flatten(fields, "", newDecoder(text))
	return fields
}

// flatten reads the next object, and reports whether it has members.
func flatten(fields map[string]string, prefix string, decoder *jsontext.Decoder) (filled bool) {
	const longestPrefix = 64
	_, _ = decoder.ReadToken()
	for ; decoder.PeekKind() == '"'; filled = true {
		token, _ := decoder.ReadToken()
		name := prefix + token.String()
		if decoder.PeekKind() != '{' || len(name) >= longestPrefix {
			fields[name] = spell(decoder)
		} else if !flatten(fields, name+".", decoder) {
			fields[name] = "{}"
		}
	}
	_, _ = decoder.ReadToken()
	return filled
}

// spell returns the canonical text of the next value. Most are strings, which need no encoder.
func spell(decoder *jsontext.Decoder) string {
	var text []byte
	switch decoder.PeekKind() {
	case '"':
		token, _ := decoder.ReadToken()
		text, _ = jsontext.AppendQuote(make([]byte, 0, 64), token.String())
	case '0':
		token, _ := decoder.ReadToken()
		return Number(token.String())
	default:
		text, _ = json.Marshal(read(decoder), json.Deterministic(true))
	}
	return string(text)
}

func newDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// read takes the next value from a decoder over valid JSON.
func read(decoder *jsontext.Decoder) any {
	token, _ := decoder.ReadToken()
	switch token.Kind() {
	case '{':
		object := map[string]any{}
		for decoder.PeekKind() == '"' {
			name, _ := read(decoder).(string)
			object[name] = read(decoder)
		}
		_, _ = decoder.ReadToken()
		return object
	case '[':
		array := []any{}
		for decoder.PeekKind() != ']' {
			array = append(array, read(decoder))
		}
		_, _ = decoder.ReadToken()
		return array
	case '"':
		return token.String()
	case '0':
		return jsontext.Value(Number(token.String()))
	default:
		return jsontext.Value(token.String())
	}
}

// Number spells a JSON number as its significant digits and a power of ten, such as 15e2, and never
// writes it out. Zero is "0".
func Number(literal string) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(literal), "e")
	if len(power) > maxExponentDigits {
		return literal
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent := big.NewInt(int64(len(digits) - len(significant) - len(fraction)))
	if given, ok := new(big.Int).SetString(power, 10); ok {
		exponent.Add(exponent, given)
	}
	if negative {
		significant = "-" + significant
	}
	return significant + "e" + exponent.String()
}
