package sandbox

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/finding"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// AssertPass judges the traffic so far. Unless the result is a pass, it fails the test with the story
// of what went wrong; the test goes on. An inconclusive result, as when a rule never fired, fails
// too. Warnings are logged.
func (s *Sandbox) AssertPass(t testing.TB, options ...VerdictOption) {
	t.Helper()
	var chosen plan
	for _, option := range options {
		must(t, option.apply(&chosen))
	}
	records := chosen.readBooks(t, s)
	ctx, cancel := callContext()
	defer cancel()
	judged, err := s.Control.Verdict(ctx, control.VerdictQuery{Strict: chosen.Strict, Ignore: chosen.Ignore, Books: records})
	must(t, err)
	s.report(ctx, t, judged)
}

func (s *Sandbox) report(ctx context.Context, t testing.TB, judged control.Verdict) {
	t.Helper()
	told, err := story.Gather(ctx, s.Control, judged)
	if err != nil {
		t.Logf("paysandbox: the story is not whole: %v", err)
	}
	if judged.Result != control.Pass {
		t.Errorf("paysandbox: %s\n\n%s", judged.Result, told)
	} else if len(judged.Findings) > 0 {
		t.Logf("paysandbox: pass, with warnings\n\n%s", told)
	}
}

// VerdictOption adjusts a verdict, in [Sandbox.AssertPass] and in [Sandbox.RunScenarios].
type VerdictOption struct{ runOption }

// Strict fails on warnings too.
func Strict() VerdictOption {
	return VerdictOption{func(p *plan) error {
		p.Strict = true
		return nil
	}}
}

// Ignore mutes findings by ID, such as "missing-key".
func Ignore(ids ...string) VerdictOption {
	return VerdictOption{func(p *plan) error {
		for _, given := range ids {
			id, err := text.Choose(given, finding.IDs())
			if err != nil {
				return fmt.Errorf("the finding %w", err)
			}
			p.Ignore = append(p.Ignore, id)
		}
		return nil
	}}
}

// Books holds the shop's own records against the ledger. Each verdict calls read with the sandbox that
// it judges, once the traffic is over. It returns a row for each order, as JSON or as a table with a
// header, with the columns order, status, and payment or key; docs/books.md has the rest.
func Books(read func(*Sandbox) ([]byte, error)) VerdictOption {
	return VerdictOption{func(p *plan) error {
		if read == nil {
			return errors.New("the Books option needs a function")
		}
		p.books = read
		return nil
	}}
}

// readBooks returns nil without the Books option, and never with it. Bad books end the test.
func (p *plan) readBooks(t testing.TB, s *Sandbox) []byte {
	t.Helper()
	if p.books == nil {
		return nil
	}
	data, err := p.books(s)
	if err != nil {
		must(t, fmt.Errorf("reading the books: %w", err))
	}
	_, err = books.Parse("the books", data, apis.All())
	must(t, err)
	return append([]byte{}, data...)
}
