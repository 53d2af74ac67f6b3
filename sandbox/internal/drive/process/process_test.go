//go:build unix

package process

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
)

// TestMain lets the test binary play a chain of processes. Each takes the first word of the chain
// as its part, and passes the rest on.
func TestMain(m *testing.M) {
	chain := strings.Fields(os.Getenv("CHAIN"))
	if len(chain) == 0 {
		os.Exit(m.Run())
	}
	part, rest := chain[0], chain[1:]
	if part == "runner" {
		// The shell stands for the program, and the rest of the chain for what it starts.
		mark := fmt.Sprint("MARK=", os.Getpid())
		env := append(os.Environ(), "CHAIN="+strings.Join(rest, " "), mark)
		_, _ = Start(Command{Mark: mark, Args: []string{"/bin/sh", "-c", `"$0"; exit`, os.Args[0]}, Env: env, Input: os.Stdin, Output: os.Stdout})
		time.Sleep(time.Minute)
	}
	if strings.Contains(part, "deaf") {
		signal.Ignore(syscall.SIGTERM)
	}
	if len(rest) > 0 {
		child := exec.Command(os.Args[0])
		child.Env, child.Stdin, child.Stdout = append(os.Environ(), "CHAIN="+strings.Join(rest, " ")), os.Stdin, os.Stdout
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: strings.Contains(rest[0], "session"), Setpgid: strings.Contains(rest[0], "group")}
		if strings.Contains(rest[0], "unmarked") {
			child.Env = append(child.Env, "MARK=")
		}
		_ = child.Start()
	} else {
		fmt.Println("ready")
	}
	if !strings.Contains(part, "exits") {
		time.Sleep(time.Minute)
	}
	os.Exit(7)
}

// startChain returns once the last process is ready. Writing to lifeline fails when all are dead.
func startChain(t *testing.T, chain string) (tree *Tree, lifeline *os.File) {
	input, lifeline, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	t.Cleanup(func() { _ = lifeline.Close() })
	reader, writer := io.Pipe()
	mark := "MARK=" + t.TempDir()
	env := []string{"CHAIN=" + chain, mark, testkit.QuickExit}
	if tree, err = Start(Command{Args: os.Args[:1], Env: env, Mark: mark, Input: input, Output: writer}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.Kill)
	if line, _ := bufio.NewReader(reader).ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q", line)
	}
	return tree, lifeline
}

func alive(lifeline *os.File) bool {
	_, err := lifeline.WriteString(".")
	return err == nil
}

// The cases take turns: a process that one is starting would hold another's lifeline for a moment.
func TestNothingIsLeftRunning(t *testing.T) {
	for _, test := range []struct {
		chain     string
		linuxOnly bool
		code      int
	}{
		{chain: "stays stays stays", code: 128 + 15},
		{chain: "exits stays", code: 7},
		{chain: "deaf deaf", code: 128 + 9},
		{chain: "exits group,unmarked", linuxOnly: true, code: 7},
		{chain: "stays session,unmarked,deaf", linuxOnly: true, code: 128 + 15},
		{chain: "exits session,exits stays unmarked", linuxOnly: true, code: 7},
	} {
		if test.linuxOnly && runtime.GOOS != "linux" {
			continue
		}
		t.Run(test.chain, func(t *testing.T) {
			tree, lifeline := startChain(t, test.chain)
			if test.code == 7 {
				<-tree.Exited()
			}
			if !alive(lifeline) {
				t.Fatal("nothing was running")
			}
			if strings.Contains(test.chain, "deaf") {
				tree.end(200 * time.Millisecond)
			}
			if tree.Stop(); alive(lifeline) || tree.Code() != test.code {
				t.Errorf("alive: %v, with status %d; want none, and %d", alive(lifeline), tree.Code(), test.code)
			}
		})
	}
}

func TestKillGivesNoWarningAndSparesOtherTrees(t *testing.T) {
	tree, lifeline := startChain(t, "stays stays")
	_, otherLifeline := startChain(t, "exits session")
	if tree.Kill(); alive(lifeline) || !alive(otherLifeline) || tree.Code() != 128+9 {
		t.Errorf("alive: %v, the other: %v, status %d", alive(lifeline), alive(otherLifeline), tree.Code())
	}
}

func TestTailIsBoundedAndPrintable(t *testing.T) {
	var tail Tail
	for i := range 100_000 {
		fmt.Fprintln(&tail, i)
	}
	fmt.Fprint(&tail, "\x1b[1;31mred\x1b[0m\ttab\r\n\n\x1b]0;title\a\u202e\n", strings.Repeat("x", 1000))
	lines := tail.Lines()
	want := []string{"99999", "red    tab", `\x1b]0;title\a\u202e`, strings.Repeat("x", lineCharacters-1) + "…"}
	if len(tail.kept) > 2*tailBytes || len(lines) != tailLines || !slices.Equal(lines[tailLines-len(want):], want) {
		t.Errorf("kept %d bytes, and got %q", len(tail.kept), lines)
	}
}

func TestATreeDoesNotOutliveARunnerThatIsKilled(t *testing.T) {
	t.Parallel()
	chain := "deaf"
	if runtime.GOOS == "linux" {
		need.Tool(t, "grep")
		chain += " session"
	}
	// Each process holds the writing end of this pipe, as its standard input, until it dies.
	death, held, err := os.Pipe()
	testkit.Check(t, err)
	defer death.Close()
	runner := exec.Command(os.Args[0])
	runner.Env, runner.Stdin = []string{"CHAIN=runner " + chain, testkit.QuickExit}, held
	output, err := runner.StdoutPipe()
	testkit.Check(t, errors.Join(err, runner.Start(), held.Close()))
	_, err = bufio.NewReader(output).ReadString('\n')
	testkit.Check(t, errors.Join(err, runner.Process.Kill(), death.SetReadDeadline(time.Now().Add(30*time.Second))))
	_ = runner.Wait()
	if _, err := io.ReadAll(death); err != nil {
		t.Errorf("the program's child lives on: %v", err)
	}
}
