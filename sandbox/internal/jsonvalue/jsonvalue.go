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

// Canonical returns one spelling for all texts of the same value.
func Canonical(text []byte) ([]byte, error) {
	value, err := parse(text)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value, json.Deterministic(true))
}

// Equal reports whether two texts are the same bytes, or valid JSON of the same value.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	first, errFirst := Canonical(a)
	second, errSecond := Canonical(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

// Fields returns the canonical text of each member of an object, by dotted name, or nil if the text
// is no object. Arrays, and objects nested more than a few levels deep, stay whole.
func Fields(text []byte) map[string]string {
	value, _ := parse(text)
	object, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	fields := map[string]string{}
	flatten(fields, "", object)
	return fields
}

func flatten(fields map[string]string, prefix string, object map[string]any) {
	const longestPrefix = 64
	for name, value := range object {
		if inner, ok := value.(map[string]any); ok && len(inner) > 0 && len(prefix)+len(name) < longestPrefix {
			flatten(fields, prefix+name+".", inner)
			continue
		}
		fields[prefix+name] = spell(value)
	}
}

// spell is the canonical text of a parsed value. Most are scalars, which need no encoder.
func spell(value any) string {
	var text []byte
	switch value := value.(type) {
	case string:
		text, _ = jsontext.AppendQuote(make([]byte, 0, 64), value)
	case jsontext.Value:
		text = value
	default:
		text, _ = json.Marshal(value, json.Deterministic(true))
	}
	return string(text)
}

func parse(text []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if !jsontext.Value(text).IsValid(decoder.Options()) {
		return nil, errInvalid
	}
	return read(decoder), nil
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
