package inspector

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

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
	// Notes holds what is worth knowing and does not bear on the result.
	Notes []string `json:"notes"`
	// Operations, Requests and Webhooks are oldest first.
	Operations []control.Operation `json:"operations"`
	Requests   []control.Request   `json:"requests"`
	Webhooks   []control.Delivery  `json:"webhooks"`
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
	imports, err := importMap()
	if err != nil {
		return err
	}
	style := source("base.css") + source("timeline.css") + source("report.css")
	return page.Execute(w, struct {
		Report
		Policy, Nonce string
		Style         template.CSS
		Imports       template.HTML
		Data, Script  template.JS
	}{
		Report: report, Style: template.CSS(style), Imports: template.HTML(imports), Data: template.JS(data), Script: startScript,
		// This policy keeps out all that is not in the file, but would allow any data: URL as a script. So a
		// second one asks for the nonce, which imports inherit. No text in the data can hold the data's hash.
		Policy: fmt.Sprintf("default-src 'none'; script-src %s %s data:; style-src %s; base-uri 'none'; form-action 'none'; "+
			"require-trusted-types-for 'script'", hashSource(imports), hashSource(startScript), hashSource(style)),
		Nonce: fmt.Sprintf("%x", sha256.Sum256(data)),
	})
}

const startScript = `import "report.js";`

// importMap gives each module as a data: URL. No path can be relative to such a URL, so there the
// modules import one another by bare name.
func importMap() (string, error) {
	imports := map[string]string{}
	for _, name := range filesLike("*.js") {
		module := strings.ReplaceAll(source(name), ` from "./`, ` from "`)
		imports[name] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(module))
	}
	encoded, err := json.Marshal(map[string]any{"imports": imports}, json.Deterministic(true))
	return string(encoded), err
}

// hashSource names one inline script or style in a Content-Security-Policy.
func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
