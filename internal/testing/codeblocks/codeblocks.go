// Package codeblocks hands tests the examples on a page of the docs.
package codeblocks

import (
	"os"
	"regexp"
	"testing"
)

// In returns the page's fenced blocks of one language, in order. It fails the test if there is none.
func In(tb testing.TB, page, language string) []string {
	tb.Helper()
	content, err := os.ReadFile(page)
	if err != nil {
		tb.Fatal(err)
	}
	var blocks []string
	fenced := regexp.MustCompile("(?ms)^```" + regexp.QuoteMeta(language) + "\r?\n(.*?)^```")
	for _, match := range fenced.FindAllSubmatch(content, -1) {
		blocks = append(blocks, string(match[1]))
	}
	if len(blocks) == 0 {
		tb.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}
