package c2c

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider/jsonvalue"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// maxDigits is the most digits that an amount has on each side of its point.
const maxDigits = 30

// value is one member of a body, of whatever type the client sent, so that a wrong type is a field's
// error and not the body's. Two values are == exactly when C2C finds them equal (ORDER-3). The zero
// value is absent or null.
type value struct {
	kind jsontext.Kind
	// text is a string's content, or the one spelling of any other JSON value.
	text string
}

func stringValue(content string) value {
	if content == "" {
		return value{}
	}
	return value{jsontext.KindString, content}
}

// numberValue writes a JSON number out if it has at most maxDigits on each side, and else keeps its
// exponent.
func numberValue(literal string) value {
	if len(literal) <= maxDigits && !strings.ContainsAny(literal, "-eE") { // the usual case, made quick
		if strings.Contains(literal, ".") {
			literal = strings.TrimSuffix(strings.TrimRight(literal, "0"), ".")
		}
		return value{jsontext.KindNumber, literal}
	}
	normal := jsonvalue.Number(literal)
	digits, power, _ := strings.Cut(strings.TrimPrefix(normal, "-"), "e")
	exponent, err := strconv.Atoi(power)
	if err != nil || len(power) > maxDigits || exponent < -maxDigits || exponent > maxDigits-len(digits) {
		return value{jsontext.KindNumber, normal}
	}
	return value{jsontext.KindNumber, decimal.RequireFromString(normal).String()}
}

func (v *value) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	kind := decoder.PeekKind()
	if kind == jsontext.KindBeginObject || kind == jsontext.KindBeginArray {
		raw, err := decoder.ReadValue()
		canonical, _ := jsonvalue.Canonical(raw)
		*v = value{kind, string(canonical)}
		return err
	}
	token, err := decoder.ReadToken()
	switch {
	case err != nil || kind == jsontext.KindNull:
	case kind == jsontext.KindNumber:
		*v = numberValue(token.String())
	default:
		*v = value{kind, token.String()}
	}
	return err
}

func (v value) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if v.isString() {
		return encoder.WriteToken(jsontext.String(v.text))
	}
	return encoder.WriteValue(jsontext.Value(v.String()))
}

// String differs for values that differ.
func (v value) String() string {
	switch {
	case v.absent():
		return "null"
	case v.isString():
		return strconv.Quote(v.text)
	}
	return v.text
}

// shown is String, cut to fit a hint.
func (v value) shown() string { return text.Clip(v.String(), 80) }

func (v value) absent() bool   { return v == value{} }
func (v value) isString() bool { return v.kind == jsontext.KindString }
func (v value) hasText() bool  { return v.isString() && v.text != "" }

// amountProblem says why the value is no amount, or returns "".
func (v value) amountProblem() string {
	switch {
	case v.absent():
		return "is required"
	case v.kind != jsontext.KindNumber:
		return "must be a number, such as 1500.50"
	case v.text == "0" || v.text[0] == '-':
		return "must be greater than zero"
	case strings.ContainsAny(v.text, "eE"):
		return "must have at most " + strconv.Itoa(maxDigits) + " digits on each side of the point"
	}
	return ""
}

// decimal is for a value with no amountProblem.
func (v value) decimal() decimal.Decimal { return decimal.RequireFromString(v.text) }
