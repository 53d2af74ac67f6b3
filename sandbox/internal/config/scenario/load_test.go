package scenario

import (
	"os"
	"slices"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

func TestAFileHidesANewerNameButNoMemberOfASet(t *testing.T) {
	t.Chdir(t.TempDir())
	var kept []string
	for _, name := range Names() {
		testkit.Check(t, os.WriteFile(name, []byte("faults: []"), 0o600))
		loaded, err := Load(name, apis.All())
		if testkit.Check(t, err); loaded.Builtin {
			kept = append(kept, name)
		}
	}
	if len(kept) != 27 || !slices.Contains(kept, "webhook-stale") || slices.Contains(kept, "webhook-burst") {
		t.Errorf("got %v, want the 27 names of the first release", kept)
	}

	testkit.Check(t, os.Mkdir("shop", 0o700)) // the shop's own code
	choices, err := Select("shop", "", apis.All())
	if err != nil || len(choices) != len(Shop()) || slices.ContainsFunc(choices, func(c Choice) bool { return !c.Builtin || c.Named }) {
		t.Errorf("got %+v, %v", choices, err)
	}
}
