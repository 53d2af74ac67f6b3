package ruledocs

import (
	"strings"
	"testing"
)

func TestGaps(t *testing.T) {
	const row = "| API-KEY-1 | Keys last. | assumed |\n"
	const test = "func TestAPI_KEY_1(t *testing.T) {}\n"
	for name, c := range map[string]struct{ page, tests, want string }{
		"in step":        {row, test, ""},
		"suffix":         {row, "func TestAPI_KEY_1_KeysLast(t *testing.T) {}", ""},
		"no test":        {row, "// " + test, "API-KEY-1 has no test named TestAPI_KEY_1"},
		"a longer id":    {row, "func TestAPI_KEY_12(t *testing.T) {}", "API-KEY-1 has no test named TestAPI_KEY_1; API-KEY-12 has a test but no row"},
		"no grade":       {"| API-KEY-1 | Keys are assumed to last. |", test, "API-KEY-1 has no grade"},
		"no rule at all": {"See API-KEY-1.", "", "no table row starts with a rule id"},
	} {
		if got := strings.Join(gaps(c.page, c.tests), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
