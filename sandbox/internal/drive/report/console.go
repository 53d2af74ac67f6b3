package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fatih/color"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	// builtinWidth fits the name of every built-in scenario.
	builtinWidth = 26
	// maxNameWidth keeps one very long name from pushing every line out.
	maxNameWidth = 120
	resultWidth  = len(control.Inconclusive)
	// restWidth is what an ordinary line holds beside its name.
	restWidth = resultWidth + len("    "+"   0.1s  2 payments")
)

// Console tells a person of a run as it goes. Only Begun and Hanging are safe for concurrent use.
type Console struct {
	progress
	style     story.Style
	nameWidth int
	noted     []string
	hinted    sync.Once
}

// NewConsole returns a console. The width is the terminal's, or zero if out is not one.
func NewConsole(out io.Writer, width int, colour bool) *Console {
	return &Console{progress: progress{out: out, width: width}, style: story.Style{Colour: colour, Indent: "  ", Width: width}, nameWidth: builtinWidth}
}

// Line writes one line, in which users' text stays text.
func (c *Console) Line(format string, arguments ...any) {
	c.print(text.Printable(fmt.Sprintf(format, arguments...)) + "\n")
}

// note writes a sentence after a lead, and wraps it on a terminal.
func (c *Console) note(lead, words string) {
	for _, line := range text.Wrap(text.Printable(words), c.width-len(lead)) {
		c.print(lead + line + "\n")
		lead = strings.Repeat(" ", len(lead))
	}
}

// aside is a note among the scenarios' lines.
func (c *Console) aside(words string) { c.note(strings.Repeat(" ", resultWidth+4), words) }

// Hanging says, once, why a scenario takes so long.
func (c *Console) Hanging(name string) {
	c.hinted.Do(func() {
		c.aside(name + " is waiting for the client to time out a hung request. To save time, have the sandbox close it sooner: --max-hang 200ms.")
	})
}

// Fit widens the column of names for those to come, as far as the terminal has room.
func (c *Console) Fit(names ...string) {
	room := maxNameWidth
	if c.width > 0 {
		room = min(room, c.width-restWidth)
	}
	for _, name := range names {
		c.nameWidth = max(c.nameWidth, min(utf8.RuneCountInString(text.Printable(name)), room))
	}
}

// Outcome writes a scenario's line, and those of its notes that are new.
func (c *Console) Outcome(o runner.Outcome) {
	took := ""
	if o.Result != trial.Skipped {
		took = fmt.Sprintf("%.1fs", o.Duration.Seconds())
	}
	c.print(fmt.Sprintf("  %s%*s  %-*s %6s  %s\n", c.result(o.Result), resultWidth-len(o.Result), "",
		c.nameWidth, text.Printable(o.Scenario.Name), took, text.Printable(gist(o))))
	for _, note := range o.Notes {
		if !slices.Contains(c.noted, note) {
			c.noted = append(c.noted, note)
			c.aside(note)
		}
	}
}

func (c *Console) result(result control.Result) string {
	switch result {
	case control.Pass:
		return c.style.Paint(string(result), color.FgGreen)
	case control.Fail:
		return c.style.Paint("FAIL", color.FgRed, color.Bold)
	case control.Inconclusive:
		return c.style.Paint(string(result), color.FgYellow)
	default:
		return c.style.Paint(string(result), color.Faint)
	}
}

// Details tells the story of each failure. One bug tends to fail many scenarios, so where all the
// findings are of kinds already told, it gives only the gravest of a failure, and nothing of a pass.
func (c *Console) Details(run Run) {
	var told []string
	for _, o := range run.Outcomes {
		news := slices.DeleteFunc(findingIDs(o), func(id string) bool { return slices.Contains(told, id) })
		if !troubled(o) && len(news) == 0 {
			continue
		}
		if told = append(told, news...); len(news) == 0 && o.Result == control.Fail {
			o.Story.Chapters, o.Output, o.Others = o.Story.Chapters[:1], nil, nil
		}
		heading := c.result(o.Result) + " " + c.style.Paint(text.Printable(o.Scenario.Name), color.Bold)
		if o.Scenario.Description != "" {
			heading += ": " + text.Printable(o.Scenario.Description)
		}
		c.print("\n" + heading + "\n\n" + run.details(o, c.style))
	}
}

// Summary writes the last lines: the limits of what was tested, and the result.
func (c *Console) Summary(run Run, notes ...string) {
	c.Line("")
	if run.Err == nil && run.unexplained() != "" {
		c.note("", run.unexplained())
	}
	if usage := trial.Total(run.Outcomes[0].Usage); usage.Sessions > 0 && usage.Payments == 0 {
		c.note("", "The program makes only checkout sessions. They take no idempotency key, so its retries cannot be judged.")
		c.note("", "What can be: its webhook receiver (the webhook-* scenarios), a scenario's expect, and --verify.")
	}
	for _, note := range notes {
		c.note("", note)
	}
	if len(run.NotCovered) > 0 {
		c.Line("Not covered:")
		for _, gap := range run.NotCovered {
			c.note("  - ", gap)
		}
	}
	var counts []string
	for _, tally := range []struct {
		result control.Result
		words  string
	}{{control.Fail, "failed"}, {control.Inconclusive, "inconclusive"}, {control.Pass, "passed"}, {trial.Skipped, "skipped"}} {
		if count := run.Count(tally.result); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, tally.words))
		}
	}
	c.print(fmt.Sprintf("%s: %s\n", c.result(run.Result), strings.Join(counts, ", ")))
	if run.Unseen != "" {
		c.note("", run.Unseen)
	}
}

// Unseen says in a sentence what a run with that set-up cannot see, and how to add it.
func Unseen(config runner.Config) string {
	switch {
	case config.Books != "":
		return ""
	case config.IsShop():
		return "This run could not see whether your records match the payments: add --books."
	default:
		return "This run could not see your records, your server or your jobs: add --books, --app and --reconcile to judge the whole shop."
	}
}

// Untouched says how many of the program's operations no scenario got to, if there are any.
func Untouched(run Run) []string {
	var operations, touched int
	for i, o := range run.Outcomes {
		usage := trial.Total(o.Usage)
		if i == 0 {
			operations = usage.Operations
		}
		touched = max(touched, usage.Operations-usage.Untouched)
	}
	if touched == 0 || touched >= operations {
		return nil
	}
	return []string{fmt.Sprintf("The faults left %d of the program's %d operations untouched. `paysandbox explore` faults every request.",
		operations-touched, operations)}
}
