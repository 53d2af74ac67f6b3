package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// programs are on the PATH of every script.
var programs = map[string]func(){
	"paysandbox": func() { os.Exit(Main()) },
	"shop":       runShop,
}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "serve": serve, "terminate": terminate, "pay": pay, "await": await,
		},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, testkit.QuickExit)
			env.Values["serve"] = &served{}
			return nil
		},
	})
}

// exits CODE PROGRAM ARG... runs a program that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		code = -1
		if exit, ok := err.(interface{ ExitCode() int }); ok {
			code = exit.ExitCode()
		}
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exited with %d, want %s", code, args[0])
	}
}

type served struct {
	process *exec.Cmd
	output  *bufio.Reader
}

// serve FLAG... starts `paysandbox serve` on a free port, and exports the variables that it prints.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value("serve").(*served)
	s.process = exec.Command("paysandbox", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	s.process.Dir, s.process.Env = ts.MkAbs("."), []string{testkit.QuickExit}
	pipe, err := s.process.StdoutPipe()
	ts.Check(err)
	s.process.Stderr, s.output = s.process.Stdout, bufio.NewReader(pipe)
	ts.Check(s.process.Start())
	ts.Defer(func() { _ = s.process.Process.Kill(); _ = s.process.Wait() })
	for line := ""; !strings.HasPrefix(line, "Seed:"); {
		line, err = s.output.ReadString('\n')
		_, _ = io.WriteString(ts.Stdout(), line)
		ts.Check(err)
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			ts.Setenv(name, value)
		}
	}
}

// terminate sends the server SIGTERM, requires exit code 0, and prints its request log.
func terminate(ts *testscript.TestScript, _ bool, _ []string) {
	s := ts.Value("serve").(*served)
	ts.Check(s.process.Process.Signal(syscall.SIGTERM))
	_, _ = io.Copy(ts.Stdout(), s.output)
	ts.Check(s.process.Wait())
}

// pay [&] bob|c2c KEY sends one fixed order and prints the status and body, or the error.
// With & it does not wait for the answer.
func pay(ts *testscript.TestScript, _ bool, args []string) {
	key := args[len(args)-1]
	call := harness.Bob(key, fixtures.New(1).BobTransaction().JSON())
	if args[len(args)-2] == "c2c" {
		call = harness.C2C(key, fixtures.New(1).C2CDeposit().JSON())
	}
	client, origin := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, ts.Getenv("PAYSANDBOX_URL")
	send := func(out io.Writer) {
		if reply := call.Send(context.Background(), client, origin); reply.Status == 0 {
			fmt.Fprint(out, reply.Err)
		} else {
			fmt.Fprintf(out, "%d %s\n%s", reply.Status, http.StatusText(reply.Status), reply.Body)
		}
	}
	if args[0] == "&" {
		go send(io.Discard)
		return
	}
	send(ts.Stdout())
}

// await waits until a request is held, and exports its payment's id as PAYMENT.
func await(ts *testscript.TestScript, _ bool, _ []string) {
	query := control.RequestQuery{State: "held", Wait: harness.Patience}
	held, err := control.NewClient(ts.Getenv("PAYSANDBOX_URL")).Requests(context.Background(), query)
	if ts.Check(err); held.Total == 0 {
		ts.Fatalf("no request is held")
	}
	ts.Setenv("PAYMENT", held.Items[0].Payment)
}
