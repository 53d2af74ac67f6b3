package inspector

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Report is the outcome of a run.
type Report struct {
	Result    control.Result   `json:"result"`
	Scenarios []ScenarioReport `json:"scenarios"`
}

// ScenarioReport is what happened under one scenario.
type ScenarioReport struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Result is shown in place of the verdict's own. It may also be "skipped".
	Result  control.Result  `json:"result"`
	Verdict control.Verdict `json:"verdict"`
	// Requests and Webhooks are oldest first.
	Requests []control.Request  `json:"requests"`
	Webhooks []control.Delivery `json:"webhooks"`
}

// WriteReport writes one HTML file that needs no other, and can load no other.
func WriteReport(w io.Writer, report Report) error {
	// With < escaped, no text in the data can end its script element.
	data, err := json.Marshal(report, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	page, err := template.New("report").Parse(source("report.html"))
	if err != nil {
		return err
	}
	script, style := scriptOf("report"), styleOf("report")
	return page.Execute(w, struct {
		Report
		Policy       string
		Style        template.CSS
		Data, Script template.JS
	}{
		Report: report, Style: template.CSS(style), Data: template.JS(data), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; base-uri 'none'; form-action 'none'; "+
			"require-trusted-types-for 'script'", hashSource(script), hashSource(style)),
	})
}

// hashSource names one inline script or style in a Content-Security-Policy.
func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
