package jsonvalue

import (
	"bytes"
	"math/big"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{
		`{"b":[1.50,{"d":null,"c":"\u00e9"}],"a":true}`, `{"a":1,"a":2}`, `"\ud800"`, "{\"\xff\":1,\"\xfe\":2}",
		`1e999999999`, `-0.0`, `{`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		canonical, err := Canonical(text)
		lenient := jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if (err == nil) != lenient {
			t.Fatalf("got the error %v for a text whose validity is %v", err, lenient)
		}
		if isObject := lenient && jsontext.Value(text).Kind() == '{'; (Fields(text) != nil) != isObject {
			t.Errorf("Fields gave %v", Fields(text))
		}
		if err != nil {
			return
		}
		if again, _ := Canonical(canonical); !bytes.Equal(again, canonical) {
			t.Errorf("%s became %s, and then %s", text, canonical, again)
		}
		respelled := jsontext.Value(bytes.Clone(text))
		if respelled.Format(jsontext.SpaceAfterColon(true), jsontext.EscapeForHTML(true), jsontext.ReorderRawObjects(true)) == nil && !Equal(text, respelled) {
			t.Errorf("%s differs from %s", text, respelled)
		}
	})
}

// FuzzNumbers checks equality against math/big, wherever the exponent is small enough to write out.
func FuzzNumbers(f *testing.F) {
	f.Add("1500.00", "1.5E+3")
	f.Add("9007199254740993", "9007199254740992")
	f.Add("-0", "0e5")
	f.Add("-0.010", "1e-2")
	exact := func(literal string) *big.Rat {
		if _, power, _ := strings.Cut(strings.ToLower(literal), "e"); len(power) > 4 || !jsontext.Value(literal).IsValid() {
			return nil
		}
		number, _ := new(big.Rat).SetString(literal)
		return number
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		first, second := exact(a), exact(b)
		if first != nil && second != nil && Equal([]byte(a), []byte(b)) != (first.Cmp(second) == 0) {
			t.Errorf("Equal is wrong about %s and %s", a, b)
		}
	})
}

// FuzzEqual holds Equal's short cut to the canonical forms.
func FuzzEqual(f *testing.F) {
	f.Add(`{"a":1,"b":["x",2]}`, `{"a":1.0,"b":["\u0078",3]}`)
	f.Add(`{"a":1,"b":"x"}`, `{"a":1e0,"b":"\u0078"}`)
	f.Add(`{"a":1,"b":2}`, `{"b":2,"a":1}`)
	f.Add(`{"a":1,"a":2}`, `{"a":3,"a":2}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		first, errFirst := Canonical([]byte(a))
		second, errSecond := Canonical([]byte(b))
		if errFirst == nil && errSecond == nil && Equal([]byte(a), []byte(b)) != bytes.Equal(first, second) {
			t.Errorf("Equal is wrong about %s and %s", a, b)
		}
	})
}
