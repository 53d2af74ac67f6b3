package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// WiringError says why the parts that a run was given do not work together.
type WiringError struct {
	// Subject starts a sentence, and Problem ends it.
	Subject, Problem string
	Output           []string
	Advice           string
}

func (e *WiringError) Error() string {
	message := e.Subject + " " + e.Problem + "\n"
	if len(e.Output) > 0 {
		message += "\nIts last output:\n  | " + strings.Join(e.Output, "\n  | ") + "\n"
	}
	return strings.TrimSpace(message + "\n" + e.Advice)
}

const (
	theProgram = "without any fault, the program"

	startAdvice = `Give the program and its arguments after --, as separate words. For a pipe or a variable, use a shell:
  paysandbox run -- npm test
  paysandbox run -- sh -c 'curl "$PAYSANDBOX_URL/..."'`

	remoteAdvice = `The program must cause a new payment in that sandbox and exit 0. Check that the app uses the sandbox's
URL and a key of that namespace, and that each run places a new order. If the app pays in the
background, add --settle, such as --settle 2s.`

	timeoutAdvice = `The program must place its orders and then exit. Raise --timeout if it needs longer. Give a server to --app,
and let the program be the command that places an order.`
)

func variablesAdvice() string {
	var rows [][]string
	for _, api := range apis.All() {
		rows = append(rows, append([]string{"", api.Title, api.URLVariable()}, api.Variables...))
	}
	example := apis.All()[0]
	return fmt.Sprintf(`The program must make a payment in the sandbox and exit 0. The sandbox's address changes with each
scenario, so have the program read it, and its key, from these variables:
%s
The URLs have no path. To fit the program's own names:
  paysandbox run --env 'API_URL=${%s}%s' --env 'API_KEY=${%s}' -- CMD
If a server makes the payments, give it to --app. If it is already running, point it at %s and add --url.`,
		strings.Join(text.Table(rows, 100), "\n"), example.URLVariable(), example.Prefix, example.Variables[0], "`paysandbox serve`")
}

// takeBaseline reads the happy path.
func (x *execution) takeBaseline(ctx context.Context) (err error) {
	if x.baseline != nil {
		return nil
	}
	var problems []string
	advice := variablesAdvice()
	if x.config.Remote != nil {
		advice = remoteAdvice
	}
	switch {
	case x.TimedOut:
		problems, advice = append(problems, fmt.Sprintf("was still running after %v", control.Duration(x.config.Timeout))), timeoutAdvice
	case x.ExitCode != 0:
		problems = append(problems, fmt.Sprintf("exited with status %d", x.ExitCode))
	}
	x.Baseline, err = x.trial.Baseline(ctx, x.Verdict)
	if errors.Is(err, trial.ErrNoCalls) || errors.Is(err, trial.ErrNothingCreated) {
		problems, err = append(problems, err.Error()), nil
	} else if !x.TimedOut {
		advice = exitAdvice(x.Findings)
	}
	if err != nil {
		return err
	}
	if len(problems) == 0 {
		x.Baseline.Can, x.Baseline.Settled = x.abilities(), x.config.IsShop()
		return x.checkBooksAreOurs()
	}
	x.program.stop()
	output := x.program.output.Lines()
	for _, app := range x.apps.outputs() {
		for _, line := range app.Lines {
			output = append(output, "app: "+line)
		}
	}
	return &WiringError{Subject: theProgram, Problem: strings.Join(problems, ", and "), Output: output, Advice: advice}
}

// exitAdvice is for a program that paid in the sandbox, so is wired right, and then failed.
func exitAdvice(findings []control.Finding) string {
	advice := "The program reached the sandbox, but it must also exit 0 when nothing goes wrong."
	// client-failed would only repeat the exit status.
	if len(findings) == 0 || findings[0].ID == finding.ClientFailed {
		return advice
	}
	gravest := findings[0]
	return fmt.Sprintf("%s Its traffic shows %s:\n  %s\n  Fix: %s", advice, gravest.ID, gravest.Message, gravest.Fix)
}
