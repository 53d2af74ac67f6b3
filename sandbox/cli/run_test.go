//go:build unix

package cli

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

func TestCtrlCEndsTheProgramsWholeTree(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) { interruptRun(t, signal) })
	}
}

func interruptRun(t *testing.T, signal os.Signal) {
	folder := t.TempDir()
	// Whoever has the pipe open for writing keeps its reader from the end.
	if err := syscall.Mkfifo(filepath.Join(folder, "alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	run := exec.Command("paysandbox", "run", "--json", "report.json", "--", need.Tool(t, "sh"), "-c", `echo "$PAYSANDBOX_RUN_DIR" >dir; (sleep 600 & sleep 600) >alive`)
	run.Dir, run.Env, run.Stderr = folder, testkit.Environ(), &output
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	alive, err := os.Open(filepath.Join(folder, "alive"))
	if err = errors.Join(err, run.Process.Signal(signal)); err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	if _, err := io.ReadAll(alive); err != nil {
		t.Fatal(err)
	}
	_ = run.Wait()
	report, _ := os.ReadFile(filepath.Join(folder, "report.json"))
	if run.ProcessState.ExitCode() != exitInconclusive || !strings.Contains(string(report), `"error": "interrupted"`) {
		t.Errorf("got %v, %q and %s", run.ProcessState, output.String(), report)
	}
	runDir, _ := os.ReadFile(filepath.Join(folder, "dir"))
	if _, err := os.Stat(strings.TrimSpace(string(runDir))); len(runDir) == 0 || err == nil {
		t.Errorf("the folder %q is still there", runDir)
	}
}

func TestAShellReadsTheCommandToReproduceBack(t *testing.T) {
	t.Parallel()
	words := []string{"", "a b", "it's", `"$HOME" \n`, "two\nlines, 'one' \\ \x1b", "*", "~", "#", "ação"}
	line := shellLine(append([]string{"printf", "%s|"}, words...))
	got, err := exec.Command(need.Tool(t, "bash"), "-c", line).Output()
	if want := strings.Join(words, "|") + "|"; string(got) != want || strings.ContainsAny(line, "\n\x1b") {
		t.Errorf("%q gives %q, %v, want %q", line, got, err, want)
	}
}
