package report

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
)

func outcome(name string, result control.Result, findings ...control.Finding) runner.Outcome {
	o := runner.Outcome{Scenario: &scenario.Scenario{Name: name, Description: name}, Output: []string{"output of " + name}}
	o.Result, o.Findings, o.Reasons = result, findings, []string{name}
	for _, finding := range findings {
		o.Story.Chapters = append(o.Story.Chapters, story.Chapter{Finding: finding})
	}
	return o
}

func runOf(err error, outcomes ...runner.Outcome) Run {
	run := Run{Summary: runner.Summary{Outcomes: outcomes}, Err: err}
	run.Reproduce = func(o runner.Outcome) string { return "again " + o.Scenario.Name }
	run.Conclude(err)
	return run
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "]]></failure></script>&\x00\x1b[2J\r\u202e\uffff\xff"
	finding := control.Finding{ID: "expectation", Severity: control.SeverityError, Message: hostile}
	run := runOf(errors.New(hostile), outcome(hostile, control.Fail, finding), outcome(hostile, trial.Skipped))
	var terminal, asXML, asJSON, asHTML strings.Builder
	console := NewConsole(&terminal, 0, false)
	for _, o := range run.Outcomes {
		console.Outcome(o)
	}
	console.Details(run)
	console.Summary(run, hostile)
	if strings.ContainsAny(terminal.String(), "\x00\x1b\r\u202e") {
		t.Errorf("the terminal got %q", terminal.String())
	}

	var suites junit.Testsuites
	var decoded jsonRun
	err := errors.Join(JUnit(&asXML, run), JSON(&asJSON, run), HTML(&asHTML, run))
	if err = errors.Join(err, xml.Unmarshal([]byte(asXML.String()), &suites), json.Unmarshal([]byte(asJSON.String()), &decoded)); err != nil {
		t.Fatal(err)
	}
	if failure := suites.Suites[0].Testcases[0].Failure; suites.Tests != 3 || !strings.Contains(failure.Data, `]]></failure></script>&\x00`) {
		t.Errorf("got %s", asXML.String())
	}
	if strings.Contains(asHTML.String(), "</failure>") {
		t.Error("the page holds the text as markup")
	}
}

func TestJUnitNeverShowsAnUntestedRunAsGreen(t *testing.T) {
	var out strings.Builder
	err := JUnit(&out, runOf(nil, outcome("happy-path", control.Pass), outcome("read-fails", trial.Skipped)))
	if err != nil || !strings.Contains(out.String(), `<testsuites tests="3" errors="1" skipped="1">`) {
		t.Errorf("got %v and %s", err, out.String())
	}
}

func TestDetailsTellAKindOfFindingInFullOnce(t *testing.T) {
	twice := control.Finding{ID: "duplicate-payment", Severity: control.SeverityError}
	keyless := control.Finding{ID: "missing-key", Severity: control.SeverityWarning}
	var out strings.Builder
	NewConsole(&out, 0, false).Details(runOf(nil,
		outcome("a", control.Pass, keyless), outcome("b", control.Fail, twice, keyless),
		outcome("c", control.Fail, twice, keyless), outcome("d", control.Pass, keyless),
	))
	for words, want := range map[string]int{
		"missing-key": 2, "duplicate-payment": 2, "output of": 1, "again b": 1, "again c": 1, "again a": 0, "pass d": 0,
	} {
		if got := strings.Count(out.String(), words); got != want {
			t.Errorf("%q comes %d times, want %d, in\n%s", words, got, want, out.String())
		}
	}
}

func TestProgress(t *testing.T) {
	for _, test := range []struct {
		width int
		wait  time.Duration
		want  string
	}{
		{0, time.Second, "news\n"},
		{0, 31 * time.Second, "news\n  still running outage (15s)\n  still running outage (30s)\n"},
		{80, 0, "  running outage (0s)" + eraseLine + "news\n  running outage (0s)" + eraseLine},
		{12, 300 * time.Millisecond, "  running …" + eraseLine + "news\n  running …" + eraseLine + "  running …" + eraseLine},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			console := NewConsole(&out, test.width, false)
			ended := console.Begun("outage")
			console.Line("news")
			time.Sleep(test.wait)
			ended()
			time.Sleep(time.Hour)
			if out.String() != test.want {
				t.Errorf("width %d: got %q, want %q", test.width, out.String(), test.want)
			}
		})
	}
}

func TestColumnsStayPut(t *testing.T) {
	var out strings.Builder
	console := NewConsole(&out, 0, false)
	names := []string{"short", strings.Repeat("é", 70), strings.Repeat("a", 40)}
	console.Fit(names...)
	for _, name := range names {
		console.Outcome(outcome(name, control.Pass))
	}
	for line := range strings.Lines(out.String()) {
		if want := restWidth + 70 + len("\n"); utf8.RuneCountInString(line) != want {
			t.Errorf("%q is not %d wide", line, want)
		}
	}
}

func TestTheHintAtMaxHangComesOnceAndFitsTheTerminal(t *testing.T) {
	var out strings.Builder
	console := NewConsole(&out, 60, false)
	console.Hanging("timeout-after-commit")
	console.Hanging("timeout-after-commit")
	tooLong := slices.ContainsFunc(strings.Split(out.String(), "\n"), func(line string) bool { return len(line) > 60 })
	if tooLong || strings.Count(out.String(), "--max-hang") != 1 {
		t.Errorf("got\n%s", out.String())
	}
}
