package verdict_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/evidence"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// shape says what the nth attempt of a long journal was: which key, which order, and what came of it.
type shape struct {
	name, want string
	attempt    func(n int) (key, order int, outcome provider.Outcome, lost bool)
}

func shapes() []shape {
	type outcome = provider.Outcome
	retried := func(n int) outcome { return []outcome{provider.Created, provider.Replayed}[n%2] }
	first := func(n int, then outcome) outcome { return []outcome{provider.Created, then}[min(n, 1)] }
	return []shape{
		{"answered", "", func(n int) (int, int, outcome, bool) { return n, n, provider.Created, false }},
		{"retried", "", func(n int) (int, int, outcome, bool) { return n / 2, n / 2, retried(n), n%2 == 0 }},
		{"equal", "", func(n int) (int, int, outcome, bool) { return n, 0, provider.Created, false }},
		{"one-lost", "orphaned-payment", func(n int) (int, int, outcome, bool) { return n, n, provider.Created, n == 0 }},
		{"all-lost", "orphaned-payment", func(n int) (int, int, outcome, bool) { return n, n, provider.Created, true }},
		{"equal-and-lost", "duplicate-payment", func(n int) (int, int, outcome, bool) { return n, 0, provider.Created, true }},
		{"new-keys", "duplicate-payment", func(n int) (int, int, outcome, bool) { return n, n / 2, provider.Created, n%2 == 0 }},
		{"one-key", "key-reused", func(n int) (int, int, outcome, bool) { return 0, n, first(n, provider.KeyMismatch), false }},
		{"one-key-in-doubt", "body-changed", func(n int) (int, int, outcome, bool) { return 0, n, provider.Failed, false }},
		{"bodies-changed", "body-changed", func(n int) (int, int, outcome, bool) { return n / 2, n, provider.Failed, false }},
		{"throttled", "gave-up", func(n int) (int, int, outcome, bool) { return n, n, provider.Throttled, false }},
		{"signatures", "key-changed", func(n int) (int, int, outcome, bool) { return n, n, first(n, provider.SignatureReplayed), false }},
	}
}

// input writes the journal directly: sending it would take far longer than judging it.
func (s shape) input(api *provider.API, attempts int) evidence.Evidence {
	template := pix("").Body
	if api.Name == "c2c" {
		template = bytes.Replace(deposit("", "INV-1999").Body, []byte("25.00"), []byte("1999"), 1)
	}
	caller, entries := &provider.Caller{Account: "demo", Scope: "demo"}, make([]*journal.Entry, attempts)
	for n := range entries {
		key, order, outcome, lost := s.attempt(n)
		entry := &journal.Entry{
			ID: journal.ID(n + 1), EndMark: journal.ID(n + 1), API: api, Caller: caller, Kind: provider.Create,
			Key:    fmt.Sprintf("8f14e45f-ceea-467f-a8f5-%012d", key),
			Body:   bytes.ReplaceAll(template, []byte("1999"), []byte(strconv.Itoa(1000+order))),
			Answer: provider.Response{Outcome: outcome}, Ending: control.EndAnswered,
			Committed: outcome == provider.Created, Replayed: outcome == provider.Replayed,
		}
		if outcome.Succeeded() {
			entry.Payment = "payment-" + strconv.Itoa(key)
		}
		if lost {
			entry.Ending = control.EndClosed
		}
		entries[n] = entry
	}
	return evidence.Evidence{Journal: journal.Snapshot{Entries: entries}, Ledger: ledger.New(0)}
}

func BenchmarkJudge(b *testing.B) {
	for _, api := range apis.All() {
		for _, s := range shapes() {
			for _, attempts := range []int{10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", api.Name, s.name, attempts), func(b *testing.B) {
					in := s.input(api, attempts)
					for b.Loop() {
						judge(in, 0)
					}
				})
			}
		}
	}
}

func BenchmarkJudgeLongKeys(b *testing.B) {
	refused := shape{attempt: func(n int) (int, int, provider.Outcome, bool) { return n, 0, provider.Refused, false }}
	in := refused.input(apis.All()[0], 3000)
	for _, entry := range in.Journal.Entries {
		entry.Key = strings.Repeat("a-", 30_000) + entry.Key
	}
	for b.Loop() {
		judge(in, 0)
	}
}

// The benchmark's journals are what their names say, and the verdict on them stays small.
func TestLongJournals(t *testing.T) {
	t.Parallel()
	for _, api := range apis.All() {
		for _, s := range shapes() {
			found, gravest := judge(s.input(api, 600), 0), ""
			counts := map[string]int{}
			for _, finding := range found.Findings {
				if counts[finding.ID]++; counts[finding.ID] > 100 || len(finding.Requests) > 12 || len(finding.Message) > 1000 {
					t.Fatalf("%s/%s: finding %d of its kind is %+v", api.Name, s.name, counts[finding.ID], finding)
				}
			}
			if len(found.Findings) > 0 {
				gravest = found.Findings[0].ID
			}
			if gravest != s.want {
				t.Errorf("%s/%s: the gravest finding is %q, want %q", api.Name, s.name, gravest, s.want)
			}
			if s.name == "all-lost" && !strings.Contains(found.Findings[0].Message, "There are 600 findings of this kind") {
				t.Errorf("%s: the findings left out are not counted: %s", api.Name, found.Findings[0].Message)
			}
		}
	}
}
