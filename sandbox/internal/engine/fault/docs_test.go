package fault

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

var update = flag.Bool("update", false, "write the tables of docs/faults.md from the table of faults")

// cutTable returns the rows of the table under a heading row, and the page's text around them.
func cutTable(t *testing.T, page, heading string) (before, rows, after string) {
	t.Helper()
	heading += "\n" + strings.Repeat("|---", strings.Count(heading, "|")-1) + "|\n"
	before, rest, found := strings.Cut(page, heading)
	if !found {
		t.Fatalf("no table starts with\n%s", heading)
	}
	rows, after, _ = strings.Cut(rest, "\n\n")
	return before + heading, rows, "\n\n" + after
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func actionRow(row Action) string {
	var points, settings []string
	for _, at := range row.Points {
		points = append(points, fmt.Sprintf("`%s`", at))
	}
	for _, name := range row.Settings(row.Points[0]) {
		setting := "`" + name + "`"
		switch {
		case name == "for" && row.span != 0:
			setting += fmt.Sprintf(" (default %s)", row.span)
		case name == "status":
			setting += fmt.Sprintf(" (%d to %d, default %d)", row.minStatus, maxStatus, row.status)
		}
		settings = append(settings, setting)
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s |", row.Do, row.Summary, strings.Join(points, ", "), strings.Join(settings, ", "))
}

func TestTheDocsShowTheTable(t *testing.T) {
	const path = "../../../../docs/faults.md"
	var points, actions []string
	for _, point := range Points() {
		points = append(points, fmt.Sprintf("| `%s` | %s |", point.At, point.Summary))
	}
	for _, row := range Actions(apis.All()) {
		actions = append(actions, actionRow(row))
	}
	page := readPage(t, path)
	for heading, rows := range map[string][]string{
		"| `at` | When the fault strikes |": points, "| `do` | What happens | `at` | Settings |": actions,
	} {
		before, got, after := cutTable(t, page, heading)
		want := strings.Join(rows, "\n")
		if page = before + want + after; got != want && !*update {
			t.Errorf("docs/faults.md is out of date; run this test with -update. It has\n%s\nin place of\n%s", got, want)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// That page says by hand what a correct receiver does under each fault.
func TestTheWebhooksPageHasEachWebhookAction(t *testing.T) {
	_, rows, _ := cutTable(t, readPage(t, "../../../../docs/webhooks.md"), "| `do` | What happens | A correct receiver |")
	lines, table := strings.Split(rows, "\n"), Actions(apis.All()).At(control.AtWebhook)
	if len(lines) != len(table) {
		t.Errorf("docs/webhooks.md has %d actions, want %v", len(lines), table.Names())
	}
	for _, row := range table {
		i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, fmt.Sprintf("| `%s` |", row.Do)) })
		if i < 0 {
			t.Errorf("docs/webhooks.md lacks %s", row.Do)
		} else if row.span != 0 && !strings.Contains(strings.ReplaceAll(lines[i], " ", ""), fmt.Sprintf("`for`(%s)", row.span)) {
			t.Errorf("docs/webhooks.md does not give %s its default of %s", row.Do, row.span)
		}
	}
}
