// Package report tells of a run: to a person as it goes, and afterwards as JSON, JUnit XML or HTML.
package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Run is all that a report is made from.
type Run struct {
	runner.Summary
	// Command is the program's command line, for a shell.
	Command string
	// Unseen says what a run of this kind cannot see, if there is anything.
	Unseen string
	// Err is what cut the run short, if anything did.
	Err error
	// Reproduce returns the command that repeats an outcome, or "" if there is none.
	Reproduce func(runner.Outcome) string
}

// troubled reports whether an outcome calls for more than a line.
func troubled(o runner.Outcome) bool {
	return o.Result == control.Fail || o.Result == control.Inconclusive
}

// findingIDs lists an outcome's kinds of finding, the gravest first.
func findingIDs(o runner.Outcome) []string {
	var ids []string
	for _, finding := range o.Findings {
		if !slices.Contains(ids, finding.ID) {
			ids = append(ids, finding.ID)
		}
	}
	return ids
}

// gist is an outcome in a few words.
func gist(o runner.Outcome) string {
	if o.Result == trial.Skipped {
		return o.Reasons[0]
	}
	parts := []string{text.Count(trial.Total(o.Usage).Payments, "payment")}
	add := func(applies bool, words string) {
		if applies {
			parts = append(parts, words)
		}
	}
	sessions := trial.Total(o.Usage).Sessions
	add(sessions > 0, text.Count(sessions, "checkout session"))
	if o.Baseline != nil {
		parts = append(parts, totals(o.Baseline.Payments)...)
		add(o.Baseline.Alike, "two look alike")
	}
	add(o.Restarts > 0, text.Count(o.Restarts, "restart"))
	add(o.TimedOut, "timed out")
	add(o.ExitCode != 0, fmt.Sprintf("exit %d", o.ExitCode))
	words, ids := strings.Join(parts, ", "), strings.Join(findingIDs(o), ", ")
	switch {
	case ids == "":
		return words
	case o.Result == control.Fail:
		return words + ": " + ids
	default:
		return words + "; warning: " + ids
	}
}

// totals sums payments by currency, with payouts apart.
func totals(payments []control.Payment) (words []string) {
	sums := map[string]decimal.Decimal{}
	for _, p := range payments {
		amount, _ := decimal.NewFromString(p.Amount)
		unit := text.Clip(p.Currency, 20)
		if p.Beneficiary != "" {
			unit += " paid out"
		}
		sums[unit] = sums[unit].Add(amount)
	}
	for _, unit := range slices.Sorted(maps.Keys(sums)) {
		words = append(words, text.Money(sums[unit].StringFixed(max(0, -sums[unit].Exponent())), unit))
	}
	return words
}

// details tells an outcome's story, with the program's last words and the way to see it again.
func (r Run) details(o runner.Outcome, style story.Style) string {
	var out strings.Builder
	_ = o.Story.Write(&out, style)
	section := func(title, margin string, lines ...string) {
		if len(lines) == 0 || lines[0] == "" {
			return
		}
		fmt.Fprintf(&out, "\n%s%s\n", style.Indent, title)
		for _, line := range lines {
			fmt.Fprintf(&out, "%s  %s%s\n", style.Indent, margin, text.Printable(line))
		}
	}
	if troubled(o) || o.ExitCode != 0 {
		section("The program's last output:", "| ", o.Output...)
	}
	for _, other := range o.Others {
		if troubled(o) {
			section("The last output of "+text.Printable(other.From)+":", "| ", other.Lines...)
		}
	}
	if troubled(o) {
		section("To reproduce:", "", r.Reproduce(o))
	}
	return out.String()
}

func seconds(span time.Duration) string { return fmt.Sprintf("%.3f", span.Seconds()) }
