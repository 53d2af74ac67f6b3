// Package explore searches for the shortest sequence of survivable faults that breaks a program.
//
// It tries each kind of fault at each request of the run without faults, then each kind at each
// request that such a fault provoked, and so on, breadth first.
package explore

import (
	"context"
	"fmt"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	// batchSize bounds the scenarios that are built ahead of their turn.
	batchSize = 1000
	// maxListed bounds the branches that are named as not covered.
	maxListed = 10
)

// Options bound a search.
type Options struct {
	Depth  int
	Budget Budget
	Shard  Shard
	// Scenarios are run after the search, by the first shard alone.
	Scenarios []*scenario.Scenario
	// Show is told of each run that counts, and Deepen of each depth as it begins.
	Show   func(runner.Outcome)
	Deepen func(depth int, branches []string)
}

// Result is what a search found. It ends at the first failure, which is then its last outcome.
type Result struct {
	runner.Summary
	// Failure is a scenario that reproduces the failure, if there was one.
	Failure *scenario.Scenario
}

type search struct {
	Options
	Result
	runner *runner.Runner
	began  time.Time
	tried  int
	// missed names the branches whose rule never fired.
	missed []string
}

// Search explores a program. Beside an error, the result holds what was done until then.
func Search(ctx context.Context, config runner.Config, options Options) (Result, error) {
	config.KeepEvidence, config.Trial.MayGiveUp = true, true
	s := &search{Options: options, began: time.Now()}
	started, happyPath, err := runner.New(ctx, config)
	if err != nil {
		return Result{Summary: runner.Summary{Result: control.Inconclusive}}, err
	}
	s.runner = started
	if sent := len(happyPath.Evidence.Webhooks); sent > 0 {
		s.gap("%s: give the webhook-* scenarios to --scenario", text.Count(sent, "webhook"))
	}
	roots := s.roots(trace(happyPath.Evidence))
	if s.record(happyPath); s.Failure == nil {
		err = s.descend(ctx, roots)
	}
	if err == nil && s.Failure == nil && s.Shard.Index == 1 {
		err = s.runScenarios(ctx)
	}
	s.listMissed()
	s.Conclude(err)
	return s.Result, err
}

func (s *search) gap(format string, arguments ...any) {
	s.NotCovered = append(s.NotCovered, fmt.Sprintf(format, arguments...))
}

func (s *search) roots(steps []step) (roots []branch) {
	keyless := 0
	for position, target := range steps {
		roots = append(roots, branch{}.grow(steps, position)...)
		if moves(target.match) == nil {
			keyless++
		}
	}
	if keyless > 0 {
		s.gap("%s other than creates and reads, such as checkout sessions: no key makes them safe to retry", text.Count(keyless, "request"))
	}
	own := s.Shard.take(roots)
	if others := len(roots) - len(own); others > 0 {
		s.gap("%d of the %d first faults, and what follows from them: they are the other shards'", others, len(roots))
	}
	return own
}

// descend tries one depth after another, until a failure, the depth or the budget stops it.
func (s *search) descend(ctx context.Context, level []branch) error {
	for depth := 1; len(level) > 0; depth++ {
		if depth > s.Depth {
			s.gap("sequences of more than %s: raise --depth", text.Count(s.Depth, "fault"))
			return nil
		}
		names := make([]string, len(level))
		for i, b := range level {
			names[i] = b.name
		}
		s.Deepen(depth, names)
		var next []branch
		for len(level) > 0 {
			allowed := s.Budget.allows(min(len(level), batchSize), s.tried, time.Since(s.began))
			if allowed == 0 {
				s.gap("%s of depth %d, and all that is deeper: raise --budget, or split the search with --shard", text.Count(len(level), "sequence"), depth)
				return nil
			}
			done, children, err := s.try(ctx, level[:allowed])
			if level, next = level[done:], append(next, children...); err != nil {
				return err
			}
			if s.Failure != nil {
				s.gap("whatever comes after the first failure")
				return nil
			}
		}
		level = next
	}
	return nil
}

// try runs branches until one fails or the time is up, and returns how many it ran and what grew from them.
func (s *search) try(ctx context.Context, branches []branch) (done int, children []branch, err error) {
	scenarios := make([]*scenario.Scenario, len(branches))
	for i, b := range branches {
		if scenarios[i], err = b.scenario(); err != nil {
			return 0, nil, err
		}
	}
	for outcome, err := range s.runner.Each(ctx, scenarios) {
		if err != nil {
			return done, nil, err
		}
		b := branches[done]
		done++
		s.tried++
		if !b.fired(outcome.Evidence) {
			s.missed = append(s.missed, b.name)
		} else if s.record(outcome); s.Failure != nil {
			s.Failure = regressionTest(outcome)
		} else if outcome.Result == control.Pass {
			children = append(children, b.children(outcome.Evidence)...)
		}
		if s.Failure != nil || s.Budget.allows(1, s.tried, time.Since(s.began)) == 0 {
			break
		}
	}
	return done, children, nil
}

func (s *search) runScenarios(ctx context.Context) error {
	for outcome, err := range s.runner.Each(ctx, s.Scenarios) {
		if err != nil {
			return err
		}
		if s.record(outcome); s.Failure != nil {
			break
		}
	}
	return nil
}

// record counts an outcome. Of the many that pass, it keeps the evidence of the happy path alone.
func (s *search) record(outcome runner.Outcome) {
	s.Show(outcome)
	if outcome.Result == control.Fail {
		s.Failure = outcome.Scenario
	}
	if outcome.Result == control.Pass && len(s.Outcomes) > 0 {
		outcome.Evidence = runner.Evidence{}
	}
	s.Outcomes = append(s.Outcomes, outcome)
}

func (s *search) listMissed() {
	for _, name := range s.missed[:min(len(s.missed), maxListed)] {
		s.gap("%s: the rule never fired, since the program's requests differ from run to run", name)
	}
	if more := len(s.missed) - maxListed; more > 0 {
		s.gap("%s whose rule never fired", text.Count(more, "more sequence"))
	}
}
