package inspector

import (
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// choices is what the page's forms offer.
type choices struct {
	APIs   []string      `json:"apis"`
	Points []pointChoice `json:"points"`
}

type pointChoice struct {
	At        control.Point  `json:"at"`
	OnRequest bool           `json:"onRequest"`
	Actions   []actionChoice `json:"actions"`
}

type actionChoice struct {
	Do       control.Action `json:"do"`
	Summary  string         `json:"summary"`
	Settings []string       `json:"settings"`
}

func serveChoices(writer http.ResponseWriter, _ *http.Request) {
	var all choices
	for _, api := range apis.All() {
		all.APIs = append(all.APIs, api.Name)
	}
	table := fault.Actions(apis.All())
	for _, point := range fault.Points() {
		choice := pointChoice{At: point.At, OnRequest: point.OnRequest}
		for _, row := range table.At(point.At) {
			choice.Actions = append(choice.Actions, actionChoice{row.Do, row.Summary, row.Settings(point.At)})
		}
		all.Points = append(all.Points, choice)
	}
	protect(writer.Header())
	writer.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(writer, all) // the only error is a viewer that has gone
}
