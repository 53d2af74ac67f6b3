// Package ruledocs keeps an API's page of rules and its tests in step.
package ruledocs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const idPattern = `[A-Z][A-Z0-9]*[-_][A-Z]+[-_][0-9]+`

var (
	ruleRow  = regexp.MustCompile("(?m)^\\| *`?(" + idPattern + ")`? *\\|(.*)$")
	grade    = regexp.MustCompile(`(?i)\| *(documented|historical|assumed)\b`)
	ruleTest = regexp.MustCompile(`(?m)^func Test_?(` + idPattern + `)[_(]`)
)

// Check compares a page with the tests in the current folder. A rule is a table row that starts with
// an id such as C2C-IDEM-4. It needs a cell that starts with its grade, and a function named
// TestC2C_IDEM_4, with any "_suffix". A test that is named after a rule needs that row.
func Check(t *testing.T, page string) {
	t.Helper()
	files, _ := filepath.Glob("*_test.go")
	var tests strings.Builder
	for _, file := range files {
		tests.WriteString(read(t, file))
	}
	for _, gap := range gaps(read(t, page), tests.String()) {
		t.Errorf("%s: %s", page, gap)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func gaps(page, tests string) []string {
	var tested, listed, found []string
	for _, test := range ruleTest.FindAllStringSubmatch(tests, -1) {
		tested = append(tested, strings.ReplaceAll(test[1], "_", "-"))
	}
	for _, row := range ruleRow.FindAllStringSubmatch(page, -1) {
		id, cells := row[1], "|"+row[2]
		listed = append(listed, id)
		if !grade.MatchString(cells) {
			found = append(found, id+" has no grade")
		}
		if !slices.Contains(tested, id) {
			found = append(found, id+" has no test named Test"+strings.ReplaceAll(id, "-", "_"))
		}
	}
	for _, id := range tested {
		if !slices.Contains(listed, id) {
			found = append(found, id+" has a test but no row")
		}
	}
	if len(listed) == 0 {
		found = append(found, "no table row starts with a rule id")
	}
	return found
}
