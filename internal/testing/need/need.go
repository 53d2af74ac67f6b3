// Package need skips a test whose outside tool or file is missing. Where PAYSANDBOX_TEST_ALL is set,
// as in CI, it fails the test instead.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Skip ends a test that cannot run here, and says why.
func Skip(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("PAYSANDBOX_TEST_ALL") != "" {
		t.Fatal("PAYSANDBOX_TEST_ALL forbids skipping: " + why)
	}
	t.Skip(why)
}

// Tool returns the path of a program, or ends the test if it is not installed.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, "this test needs "+name+" on the PATH")
	}
	return path
}
