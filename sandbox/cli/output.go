package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const maxCellCharacters = 100

// output is a command's standard output.
type output struct{ io.Writer }

// terminalWidth is that of standard output, or zero if it is no terminal.
func terminalWidth() int {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return 0
	}
	return width
}

// line writes one line, in which users' text stays text.
func (o *output) line(format string, arguments ...any) {
	fmt.Fprintln(o, text.Printable(fmt.Sprintf(format, arguments...)))
}

// table aligns rows of cells.
func (o *output) table(rows [][]string) {
	for _, line := range text.Table(rows, maxCellCharacters) {
		fmt.Fprintln(o, line)
	}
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
