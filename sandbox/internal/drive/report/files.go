package report

import (
	"encoding/xml"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/inspector"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// jsonRun and jsonScenario are a public format.
type jsonRun struct {
	Result     control.Result `json:"result"`
	Error      string         `json:"error,omitzero"`
	Scenarios  []jsonScenario `json:"scenarios"`
	NotCovered []string       `json:"notCovered,omitempty"`
}

type jsonScenario struct {
	Name string `json:"name"`
	control.Verdict
	Notes     []string `json:"notes,omitempty"`
	ExitCode  *int     `json:"exitCode,omitzero"`
	Seed      *int64   `json:"seed,omitzero"`
	Output    []string `json:"output,omitempty"`
	Reproduce string   `json:"reproduce,omitzero"`
}

// JSON writes the report for scripts.
func JSON(w io.Writer, run Run) error {
	document := jsonRun{Result: run.Result, NotCovered: run.NotCovered}
	if run.Err != nil {
		document.Error = run.Err.Error()
	}
	for _, o := range run.Outcomes {
		entry := jsonScenario{Name: o.Scenario.Name, Verdict: o.Verdict, Notes: o.Notes}
		if o.Result != trial.Skipped {
			entry.Seed = &o.Seed
			if !o.TimedOut {
				entry.ExitCode = &o.ExitCode
			}
		}
		if troubled(o) {
			entry.Output, entry.Reproduce = o.Output, run.Reproduce(o)
		}
		document.Scenarios = append(document.Scenarios, entry)
	}
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, document, json.Deterministic(true))
}

// JUnit writes the report for a CI system, with a test case for each scenario. Whatever is
// inconclusive is an error there, so that it cannot read as a pass.
func JUnit(w io.Writer, run Run) error {
	const name = "paysandbox"
	suite := junit.Testsuite{Name: name}
	var total time.Duration
	for _, o := range run.Outcomes {
		test := junit.Testcase{Name: text.Printable(o.Scenario.Name), Classname: name, Time: seconds(o.Duration)}
		result := &junit.Result{Message: text.Printable(gist(o)), Type: string(o.Result), Data: run.details(o, story.Style{})}
		switch o.Result {
		case control.Fail:
			test.Failure, result.Type = result, o.Findings[0].ID
		case control.Inconclusive:
			test.Error = result
		case trial.Skipped:
			test.Skipped = result
		default:
			if len(o.Findings)+len(o.Notes) > 0 {
				test.SystemOut = &junit.Output{Data: strings.Join(append([]string{result.Data}, o.Notes...), "\n")}
			}
		}
		suite.AddTestcase(test)
		total += o.Duration
	}
	if why := run.unexplained(); why != "" {
		lines := strings.Split(why, "\n")
		for i, line := range lines {
			lines[i] = text.Printable(line)
		}
		suite.AddTestcase(junit.Testcase{Name: wholeRun, Classname: name, Error: &junit.Result{Message: lines[0], Data: strings.Join(lines, "\n")}})
	}
	suite.Time = seconds(total)
	var suites junit.Testsuites
	suites.AddSuite(suite)
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return suites.WriteXML(w)
}

// HTML writes one page that shows each scenario's requests. It needs the outcomes' evidence.
func HTML(w io.Writer, run Run) error {
	page := inspector.Report{Result: run.Result}
	for _, o := range run.Outcomes {
		page.Scenarios = append(page.Scenarios, inspector.ScenarioReport{
			Name: o.Scenario.Name, Description: o.Scenario.Description, Result: o.Result, Verdict: o.Verdict,
			Notes: o.Notes, Operations: o.Evidence.Operations, Requests: o.Evidence.Requests, Webhooks: o.Evidence.Webhooks,
		})
	}
	if why := run.unexplained(); why != "" {
		page.Scenarios = append(page.Scenarios, inspector.ScenarioReport{
			Name: wholeRun, Result: control.Inconclusive, Verdict: control.Verdict{Reasons: []string{why}},
		})
	}
	return inspector.WriteReport(w, page)
}

// wholeRun stands for a scenario's name where a report has to tell of the run itself.
const wholeRun = "run"

// unexplained says why the run is no pass, if no one scenario does.
func (r Run) unexplained() string {
	switch {
	case r.Err != nil:
		return r.Err.Error()
	case r.Result == control.Inconclusive && r.Count(control.Inconclusive) == 0:
		return "No fault matched anything that the program does, so nothing was tested."
	default:
		return ""
	}
}
