package books

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// footer is what a database client prints under a table, such as "(2 rows)" in any language.
var footer = regexp.MustCompile(`^(\(\d+ [\pL ]+\)|\d+ rows?( [^,;|\t]*)?|Empty set.*|Time: [\d.,]+ ms.*)$`)

// isDecoration reports whether a trimmed line is blank, a table's border or a footer.
func isDecoration(line string) bool {
	isBorder := func(r rune) bool { return strings.ContainsRune("-+=|: ", r) || '─' <= r && r <= '╿' }
	return strings.TrimLeftFunc(line, isBorder) == "" || footer.MatchString(line)
}

// readTable reads data that begins with its header, on that line.
func (p *parser) readTable(data []byte, firstLine int, separator string) error {
	t := &table{parser: p}
	switch separator {
	case ",", ";":
		return t.readCSV(data, firstLine, rune(separator[0]))
	case " ":
		return t.readLines(data, firstLine, linedUp(data))
	default:
		return t.readLines(data, firstLine, func(line string) ([]string, error) { return splitPlain(line, separator), nil })
	}
}

type table struct {
	*parser
	columns []column // nil before the header
}

func (t *table) readCSV(data []byte, firstLine int, separator rune) error {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.ReuseRecord = separator, -1, true, true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return t.errorAt(firstLine-1+syntax.StartLine, fmt.Errorf(`not valid CSV: %w; put quotes around the value and double each " in it, or print JSON`, syntax.Err))
		}
		if err != nil {
			return err
		}
		if len(cells) == 1 && isDecoration(strings.TrimSpace(cells[0])) {
			continue
		}
		if err := t.take(cells); err != nil {
			line, _ := reader.FieldPos(0)
			return t.errorAt(firstLine-1+line, err)
		}
	}
}

// readLines reads the tables that are not CSV: their clients quote nothing, so a quote is only text.
func (t *table) readLines(data []byte, number int, split func(string) ([]string, error)) error {
	for line := range strings.Lines(string(data)) {
		if !isDecoration(strings.TrimSpace(line)) {
			cells, err := split(strings.TrimRight(line, "\r\n"))
			if err == nil {
				err = t.take(cells)
			}
			if err != nil {
				return t.errorAt(number, err)
			}
		}
		number++
	}
	return nil
}

// splitPlain leaves a frame's sides as two empty cells, which the header has too.
func splitPlain(line, separator string) []string {
	cells := strings.Split(line, separator)
	for i, cell := range cells {
		// A CSV writer that was given this separator quotes whole cells.
		if last := len(cell) - 1; last > 0 && cell[0] == '"' && cell[last] == '"' {
			cells[i] = strings.ReplaceAll(cell[1:last], `""`, `"`)
		}
	}
	return cells
}

// linedUp returns what cuts a line where the names in the header begin, as sqlite3 -column prints them.
func linedUp(data []byte) func(string) ([]string, error) {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	header := []rune(string(bytes.TrimRight(first, " \r")))
	starts := []int{0}
	for i := 2; i < len(header); i++ {
		if header[i] != ' ' && header[i-1] == ' ' && header[i-2] == ' ' {
			starts = append(starts, i)
		}
	}
	return func(line string) ([]string, error) {
		characters, cells := []rune(line), make([]string, len(starts))
		for i := len(starts) - 1; i >= 0; i-- {
			start := starts[i]
			if start >= len(characters) {
				continue
			}
			if start > 0 && characters[start-1] != ' ' {
				return nil, errors.New("the values are not lined up under the header; print CSV or JSON")
			}
			characters, cells[i] = characters[:start], string(characters[start:])
		}
		return cells, nil
	}
}

// take reads one row, or a header: each query of several prints its own.
func (t *table) take(cells []string) error {
	err := t.takeRow(cells)
	if t.columns != nil && (err == nil || !isHeader(cells)) {
		return err
	}
	var found columnSet
	t.columns = make([]column, len(cells))
	for i, name := range cells {
		if t.columns[i] = columnNamed(name); t.columns[i] != extra {
			if err := found.add(t.columns[i]); err != nil {
				return err
			}
		}
	}
	return found.require(cells)
}

func (t *table) takeRow(cells []string) error {
	if len(cells) != len(t.columns) {
		if strings.TrimSpace(strings.Join(cells, "")) == "" {
			return nil
		}
		return fmt.Errorf("the row has %s and the header has %d; if a value holds the separator or a line break, print quoted CSV or JSON",
			text.Count(len(cells), "cell"), len(t.columns))
	}
	var values record
	for i, c := range t.columns {
		if c != extra {
			values[c].text = present(cells[i])
		}
	}
	if values == (record{}) { // an empty row, or the second line of a long value in another column
		return nil
	}
	return t.add(&values)
}
