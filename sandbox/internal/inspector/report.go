package inspector

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"regexp"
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
	script, style := bundle("report.js", map[string]bool{}), source("base.css")+source("timeline.css")+source("report.css")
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

var importLine = regexp.MustCompile(`(?m)^import .* from "\./(.+)";\n`)

// bundle joins a module and those it imports into one, each once, and after its own imports. So the
// modules of the report must not share a top-level name, or rename what they import.
func bundle(name string, included map[string]bool) string {
	if included[name] {
		return ""
	}
	included[name] = true
	return importLine.ReplaceAllStringFunc(source(name), func(line string) string {
		return bundle(importLine.FindStringSubmatch(line)[1], included)
	})
}

// source returns an embedded file as a browser reads it, even from a checkout with CRLF line ends.
func source(name string) string {
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err) // only this package's own files name one
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// hashSource names one inline script or style in a Content-Security-Policy.
func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
