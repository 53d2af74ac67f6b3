// Package cli is the paysandbox command. It alone reads flags and the environment.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/fatih/color"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The exit codes.
const (
	exitPass = iota
	exitFail
	exitUsage
	exitInconclusive
)

type defaultCommand struct {
	Serve serveCommand `cmd:"" default:"withargs" help:"Serve both APIs. This is the default command."`
}

type commands struct {
	defaultCommand
	Run       runCommand       `cmd:"" help:"Run a program or a whole shop under each scenario, and judge it."`
	Explore   exploreCommand   `cmd:"" help:"Search for a sequence of faults that breaks a program."`
	Fault     faultCommand     `cmd:"" help:"Arm, list, release and remove fault rules."`
	Clock     clockCommand     `cmd:"" help:"Read, advance or freeze the sandbox clock."`
	Payments  paymentsCommand  `cmd:"" help:"List the payments, or move one to another status."`
	Verdict   verdictCommand   `cmd:"" help:"Say whether the traffic so far lost or doubled a payment."`
	Forward   forwardCommand   `cmd:"" help:"Carry a sandbox's webhooks to a receiver that it cannot reach."`
	Reset     resetCommand     `cmd:"" help:"Go back to the start-up state."`
	Health    healthCommand    `cmd:"" help:"Exit 0 if a sandbox is ready, and 1 if not."`
	Scenarios scenariosCommand `cmd:"" help:"List the built-in scenarios, or check one."`
	Fake      fakeCommand      `cmd:"" help:"Print a valid request body."`
	Version   versionCommand   `cmd:"" help:"Print the build."`
}

const description = `A sandbox for the Bob Payments and C2C APIs that fails at the worst moment, on demand, and then
tells you whether your code lost or doubled a payment.

Examples:

	paysandbox
	paysandbox fault --at after-commit --do hang
	paysandbox run -- npm test
	paysandbox run --config shop/paysandbox.yaml

The exit code is 0 for a pass, 1 for a failure, 2 for a mistake in usage or set-up, and 3 if inconclusive.`

// exitError ends a command with a code of its own. Without a cause, the command has said all there is to say.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string { return fmt.Sprint(e.cause) }

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	ctx, stop := untilSignalled()
	defer stop()

	dropEmptyVariables()
	parser := kong.Must(grammar(os.Args[1:]),
		kong.Name("paysandbox"), kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.PostBuild(bindServeVariables), defaultValues(),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(&output{color.Output}),
	)
	parsed, err := parser.Parse(os.Args[1:])
	if err != nil {
		printError(err)
		fmt.Fprintln(os.Stderr, "Add --help for the commands, flags and examples.")
		return exitUsage
	}
	err = parsed.Run()
	if exit, ok := errors.AsType[*exitError](err); ok {
		printError(exit.cause)
		return exit.code
	}
	if err != nil {
		printError(err)
		return exitUsage
	}
	return exitPass
}

// grammar leaves the other commands out when the arguments can only mean serve. That saves 15% of an
// idle server's memory: 17 MiB against 20 MiB.
func grammar(args []string) any {
	asksForHelp := slices.Contains(args, "--help") || slices.Contains(args, "-h")
	if len(args) == 0 || args[0] == "serve" || strings.HasPrefix(args[0], "--") && !asksForHelp {
		return &defaultCommand{}
	}
	return &commands{}
}

// untilSignalled returns a context that ends when the process is asked to stop.
func untilSignalled() (context.Context, context.CancelFunc) {
	// Otherwise a closed pipe, as after `| head`, would kill a server, or leave run's program running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // listening for it would undo nohup
		stops = append(stops, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), stops...)
}

func printError(err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq("paysandbox: "+err.Error(), "\n") {
		fmt.Fprintln(os.Stderr, text.Printable(line))
	}
}

// dropEmptyVariables makes an empty variable mean the default. Compose and CI files leave one
// wherever they pass on a value that was not set.
func dropEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "PAYSANDBOX_") {
			_ = os.Unsetenv(name)
		}
	}
}

// bindServeVariables names a variable for each of serve's flags. Tags cannot do it, because `run`
// shares some of the flags and must not read the variables.
func bindServeVariables(parser *kong.Kong) error {
	for _, flag := range parser.Model.DefaultCmd.Flags {
		flag.Envs = []string{"PAYSANDBOX_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))}
		flag.Tag.Envs = flag.Envs
	}
	return nil
}
