package books

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

func TestThePageListsEveryStatus(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/books.md")
	testkit.Check(t, err)
	for _, status := range []string{Pending, Paid, Failed, Refunded} {
		var others []string
		for word, meaning := range statusWords(apis.All()) {
			if meaning == status && word != status {
				others = append(others, " `"+word+"`")
			}
		}
		slices.Sort(others)
		row := "| `" + status + "` |" + strings.Join(others, ",") + " |"
		if !strings.Contains(strings.ReplaceAll(string(page), "_", ""), row) {
			t.Errorf("the page lacks the row %s", row)
		}
	}
}
