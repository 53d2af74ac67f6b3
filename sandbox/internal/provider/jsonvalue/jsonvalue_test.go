package jsonvalue

import (
	"maps"
	"testing"
)

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1500,"b":"é"}`, ` { "b":"\u00e9", "a":1.5e3 } `, true},
		{`[1500.00,-0,0.10]`, `[15E+2,0,1e-1]`, true},
		{`{"a":{"x":1},"a":{"y":2}}`, `{"a":{"y":2}}`, true},
		{`1e999999999`, `10e999999998`, true},
		{`12345678901234567`, `12345678901234568`, false},
		{`[1,2]`, `[2,1]`, false},
		{`1`, `"1"`, false},
		{`1`, `-1`, false},
		{`{"a":null}`, `{}`, false},
		{`{} x`, `{}`, false},
	} {
		if got := Equal([]byte(c.a), []byte(c.b)); got != c.want {
			t.Errorf("Equal(%s, %s) = %v", c.a, c.b, got)
		}
	}
}

func TestFields(t *testing.T) {
	got := Fields([]byte(`{"a":{"b":"x","c":[10]},"d":{}}`))
	if want := map[string]string{"a.b": `"x"`, "a.c": "[1e1]", "d": "{}"}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	got = Fields([]byte("{\"a\":{\"x\":1},\"a\":{\"y\":2.0},\"b\":\"\xff\",\"c\":null}"))
	if want := map[string]string{"a.y": "2e0", "b": "\"\ufffd\"", "c": "null"}; !maps.Equal(got, want) {
		t.Errorf("with a repeated name and bad UTF-8, got %v", got)
	}
	if Fields([]byte(`[]`)) != nil || Fields([]byte(`{"a":1`)) != nil || Fields(nil) != nil {
		t.Error("want nil for what is no object")
	}
}
