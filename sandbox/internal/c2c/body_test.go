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
		a, b := describe([]byte(first)), describe([]byte(strings.Replace(first, c.old, c.new, 1)))
		shared := slices.DeleteFunc(a.Likeness, func(print string) bool { return !slices.Contains(b.Likeness, print) })
		if a.Label != "R" || len(a.Terms) != 7 || maps.Equal(a.Terms, b.Terms) != c.sameTerms || len(shared) != c.sharedLikeness {
			t.Errorf("with %s: got %+v, sharing %q", c.new, b, shared)
		}
	}
	for _, raw := range []string{``, `[]`, `{"amount":`} {
		if got := describe([]byte(raw)); got.Terms != nil || got.Likeness != nil {
			t.Errorf("%q: got %+v", raw, got)
		}
	}
}
