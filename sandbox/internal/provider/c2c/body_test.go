package c2c

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	const first = `{` + validFields + `,"signature":"s"}`
	for _, c := range []struct {
		old, new       string
		sameTerms      bool
		sharedLikeness int
	}{
		{`"amount":1`, `"amount":1.0e0`, true, 2},
		{`"signature":"s"`, `"metadata":1,"customerAccountName":null`, true, 2},
		{`"amount":1`, `"amount":"1"`, false, 1},
		{`"signature":"s"`, `"customerAccountName":"null"`, false, 1},
		{`"R"`, `"S"`, false, 1},
		{`"BRL","merchantOrderRef":"R"`, `"USD"`, false, 0},
	} {
		second := []byte(strings.Replace(first, c.old, c.new, 1))
		a, b, terms := describe([]byte(first)), describe(second), termsIn([]byte(first))
		shared := slices.DeleteFunc(a.Likeness, func(print string) bool { return !slices.Contains(b.Likeness, print) })
		if a.Label != "R" || len(terms) != 7 || maps.Equal(terms, termsIn(second)) != c.sameTerms || len(shared) != c.sharedLikeness {
			t.Errorf("with %s: got %+v, sharing %q", c.new, b, shared)
		}
	}
	for _, raw := range []string{``, `[]`, `{"amount":`} {
		if got := describe([]byte(raw)); termsIn([]byte(raw)) != nil || got.Likeness != nil {
			t.Errorf("%q: got %+v", raw, got)
		}
	}
}
