package testkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/need"
)

// QuickExit is a variable for a child process, which under -race otherwise sleeps for a second
// before it exits.
const QuickExit = "GORACE=atexit_sleep_ms=0"

// Environ is the environment for a child process: this one's, with no proxy, and the given variables.
func Environ(more ...string) []string {
	return slices.Concat(os.Environ(), []string{QuickExit, "no_proxy=*"}, more)
}

// Build compiles main packages into a folder. The arguments are those of `go build`.
func Build(folder string, arguments ...string) error {
	build := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", folder}, arguments...)...)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", build, err, output)
	}
	return nil
}

// Run runs a command to its end, and returns all that it printed and its exit code.
func Run(t testing.TB, command *exec.Cmd) (output string, exit int) {
	t.Helper()
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		Check(t, err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// MustRun is Run for a command that has to succeed.
func MustRun(t testing.TB, command *exec.Cmd) (output string) {
	t.Helper()
	output, exit := Run(t, command)
	if exit != 0 {
		t.Fatalf("%s: exit code %d\n%s", command, exit, output)
	}
	return output
}

// Shell returns a command that runs a script from the docs, and stops at its first failure. The
// sandbox at the URL takes the place of the one at the default address.
func Shell(t testing.TB, script, url string) *exec.Cmd {
	t.Helper()
	script = strings.NewReplacer("http://127.0.0.1:8402", url, "127.0.0.1:8402", url).Replace(script)
	shell := exec.CommandContext(t.Context(), need.Tool(t, "sh"), "-ec", script)
	shell.Env = Environ("PAYSANDBOX_URL=" + url)
	return shell
}
