package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/codeblocks"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

const page = "../../../../docs/scenarios.md"

func TestThePageListsTheBuiltins(t *testing.T) {
	views, err := Views(apis.All())
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]string{}
	for _, view := range views {
		heading := "By name"
		if view.Standard {
			heading = "Standard"
		} else if view.Shop {
			heading = "Shop set"
		}
		rows[heading] += fmt.Sprintf("| `%s` | %s |\n", view.Name, view.Description)
	}
	for heading := range rows {
		table := "| " + heading + " | What happens |\n|---|---|\n" + rows[heading] + "\n"
		if !strings.Contains(read(t, page), table) {
			t.Errorf("docs/scenarios.md needs this table:\n%s", table)
		}
	}
}

func TestThePagesExamplesLoad(t *testing.T) {
	for _, example := range codeblocks.In(t, page, "yaml") {
		checkRoundTrip(t, example)
	}
}
