package fault

import (
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

func TestASpanIsTheRulesOwnOrTheDefault(t *testing.T) {
	for source, want := range map[string]time.Duration{
		"{at: webhook, do: reorder}":          10 * time.Second,
		"{at: webhook, do: reorder, for: 1s}": time.Second,
		"{at: webhook, do: early}":            2 * time.Second,
		"{at: in-flight, do: hold}":           0,
	} {
		node, err := document.Parse("", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		rule, err := Parse(node, apis.All())
		if err != nil {
			t.Fatal(err)
		}
		if rule.Span() != want {
			t.Errorf("%s lasts %v, want %v", source, rule.Span(), want)
		}
	}
}
