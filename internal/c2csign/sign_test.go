package c2csign

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestCanonical(t *testing.T) {
	for object, want := range map[string]string{
		`{ "b": 1.50e3, "signature": "x", "a": "\u00e9\/<" }`: `{"a":"é/<","b":1500}`,
		`{"m":{"signature":1,"a":[1.0,null]}}`:                `{"m":{"a":[1,null],"signature":1}}`,
		`{"\ufb33":1,"\ud83d\ude00":2}`:                       "{\"\U0001F600\":2,\"\ufb33\":1}", // UTF-16 order
		`{"n":1e21,"s":0.0000001}`:                            `{"n":1e+21,"s":1e-7}`,
	} {
		if got, err := Canonical([]byte(object)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", object, got, err, want)
		}
	}
}

func FuzzSign(f *testing.F) {
	for _, seed := range []string{`{"b":1,"a":{"y":[1e3],"x":"\u00e9"},"signature":"s"}`, `{"n":1e999999999}`, `{"a":1,"a":2}`, `[]`, ``} {
		f.Add([]byte(seed), "secret")
	}
	f.Fuzz(func(t *testing.T, object []byte, secret string) {
		signature, err := Sign(object, secret)
		if err != nil {
			return
		}
		respelled := jsontext.Value(bytes.Clone(object))
		if err := respelled.Format(jsontext.Multiline(true), jsontext.EscapeForHTML(true), jsontext.ReorderRawObjects(true)); err != nil {
			t.Fatalf("signed what is not JSON: %v", err)
		}
		if again, _ := Sign(respelled, secret); again != signature {
			t.Errorf("%s and %s sign differently", object, respelled)
		}
		if other, _ := Sign(object, secret+"x"); other == signature {
			t.Errorf("the secret does not count")
		}
	})
}
