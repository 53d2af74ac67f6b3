package runner

import (
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
)

// Outcome is how the program fared under one scenario. If that was skipped, the one reason says why.
type Outcome struct {
	Scenario *scenario.Scenario
	trial.Judgement
	Story story.Story
	// Notes holds what is worth knowing and does not bear on the result.
	Notes []string

	Seed     int64
	Duration time.Duration
	// ExitCode is the program's, after its last restart. It means nothing if the program TimedOut.
	ExitCode int
	TimedOut bool
	Restarts int
	// Output is the program's last lines, safe to print. Others is that of the apps, the job and a check that failed.
	Output []string
	Others []Output

	Evidence Evidence

	// verified is true if --verify ran, and unverified if it was left out for a client that gave up.
	verified, unverified bool
	// Baseline is set for the happy path alone.
	Baseline *trial.Baseline
}

// Output is the last lines of a process, and From the flag that names it.
type Output struct {
	From  string
	Lines []string
}

// Evidence is all that the sandbox recorded.
type Evidence struct {
	Faults     []control.Fault
	Requests   []control.Request
	Operations []control.Operation
	Webhooks   []control.Delivery
}

// Summary is the outcome of a whole run.
type Summary struct {
	Result control.Result
	// Outcomes starts with the happy path's.
	Outcomes []Outcome
	// NotCovered says what a search left out.
	NotCovered []string
}

// Conclude sets the result from the outcomes. A run that an error cut short cannot pass.
func (s *Summary) Conclude(cutShort error) {
	s.requireVerify()
	var others []control.Result
	for _, outcome := range s.Outcomes[1:] {
		others = append(others, outcome.Result)
	}
	if cutShort != nil {
		others = append(others, control.Inconclusive)
	}
	s.Result = trial.Overall(s.Outcomes[0].Result, others)
}

// Count returns how many scenarios had that result.
func (s *Summary) Count(result control.Result) (count int) {
	for _, outcome := range s.Outcomes {
		if outcome.Result == result {
			count++
		}
	}
	return count
}
