package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
)

// notFound is a shell's exit status for a command that it cannot find.
const notFound = 127

// verify runs the merchant's own check, with the ledger on its standard input.
func (x *execution) verify(ctx context.Context) error {
	switch {
	case x.config.Verify == "":
		return nil
	case x.TimedOut:
		x.Notes = append(x.Notes, "--verify was not run: the client ran out of time.")
		return nil
	case x.Policy.SkipsCheck(x.Scenario.Ignore):
		x.Notes = append(x.Notes, "--verify was not run: the client gave up, as it may here, so its records cannot match the ledger yet.")
		x.unverified = true
		return nil
	}
	x.verified = true
	ledger, err := x.ledgerFile(ctx)
	if err != nil {
		return err
	}
	defer os.Remove(ledger.Name())
	defer ledger.Close()
	if err := x.stage.client.ClearFaults(ctx); err != nil {
		return err
	}

	command := x.env.line(x.config.Verify, x.config.Dir)
	command.Input = ledger
	limited, cancel := context.WithTimeout(ctx, x.config.Timeout)
	defer cancel()
	check := &program{}
	code, _, err := check.run(limited, command)
	check.stop()
	output := check.output.Lines()
	message := fmt.Sprintf("The --verify command exited with status %d.", code)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		message = fmt.Sprintf("The --verify command was still running after %v.", control.Duration(x.config.Timeout))
	case err != nil:
		return fmt.Errorf("--verify: %w", err)
	case code == notFound && x.baseline == nil:
		return fmt.Errorf("--verify: the shell could not find the command in %q", x.config.Verify)
	case code == 0:
		return nil
	}
	if len(output) > 0 {
		message += " Its last line: " + output[len(output)-1]
	}
	x.Others = append(x.Others, Output{"--verify", output})
	x.Add(control.Finding{
		ID: finding.Expectation, Severity: control.SeverityError, Message: message, Requests: []string{},
		Fix: "Compare the app's own records with the ledger. A wrong amount, a webhook credited twice and two orders under one key all leave clean traffic.",
	})
	return nil
}

// requireVerify keeps a run from passing on a check that no scenario under faults ran.
func (s *Summary) requireVerify() {
	underFaults := s.Outcomes[1:]
	if slices.ContainsFunc(underFaults, func(o Outcome) bool { return o.verified && len(o.Scenario.Faults) > 0 }) {
		return
	}
	const reason = "--verify was skipped here, and no scenario under faults ran it. Add one in which the client does not give up."
	for i := range underFaults {
		if o := &underFaults[i]; o.unverified {
			o.Doubt(reason)
			o.Story.Reasons = o.Reasons
		}
	}
}

// ledgerFile is a file and not a pipe, so that a check need not read it.
func (x *execution) ledgerFile(ctx context.Context) (*os.File, error) {
	payments, err := trial.Collect(x.trial.Ledger(ctx))
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "paysandbox-ledger-")
	if err != nil {
		return nil, err
	}
	if err = json.MarshalWrite(file, control.List[control.Payment]{Items: payments, Total: len(payments)}); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}
