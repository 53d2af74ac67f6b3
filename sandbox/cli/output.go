package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const maxCellCharacters = 100

// output is a command's standard output.
type output struct{ io.Writer }

// line writes one line, in which users' text stays text.
func (o *output) line(format string, arguments ...any) {
	fmt.Fprintln(o, text.Printable(fmt.Sprintf(format, arguments...)))
}

// table aligns rows of cells.
func (o *output) table(rows [][]string) {
	aligned := tabwriter.NewWriter(o, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Printable(text.Clip(cell, maxCellCharacters))
		}
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	_ = aligned.Flush()
}

// jsonFlag lets a command speak to scripts as well as to people.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// print writes the value as JSON if the flag is set, and otherwise calls forPeople.
func (f jsonFlag) print(out *output, value any, forPeople func()) error {
	if !f.JSON {
		forPeople()
		return nil
	}
	return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.WithIndent("  ")), value, json.Deterministic(true))
}
