// Package testkit does the chores that the tests of many packages share. It imports nothing of the
// product, so any test can use it; package harness is the one that starts a sandbox.
package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// File writes a file in a folder of its own, which is removed with the test, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// SeedProperties makes rapid's checks repeatable. Call it in TestMain: the command line is parsed
// later, so -rapid.seed still searches elsewhere.
func SeedProperties() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}
