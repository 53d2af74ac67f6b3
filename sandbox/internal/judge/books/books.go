// Package books reads a shop's own records, as its database or a script prints them.
package books

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// MaxBytes is the limit on the size of the books.
const MaxBytes = 64 << 20

// maxBanner is how many lines a framework or a database client may print before the books.
const maxBanner = 50

// Row is one line of the books.
type Row = control.BookRow

// jsonStart tells JSON from a log line such as "[INFO] connected".
var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*([{\["\]]|$)|null\s*$)`)

// Read returns a stream's bytes, or enough of them for Parse to refuse them as too large.
func Read(stream io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(stream, MaxBytes+1)) }

// Parse reads a JSON array, JSON lines or a table with a header. The name starts each error. Without
// an error, the rows are never nil.
func Parse(name string, data []byte, apis provider.APIs) ([]Row, error) {
	p := &parser{name: cmp.Or(name, "the books"), statuses: statusWords(apis), rows: []Row{}}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB; select fewer columns, or only the recent orders", p.name, MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	if err := p.read(data); err != nil {
		return nil, err
	}
	return p.rows, nil
}

type parser struct {
	name     string
	statuses map[string]string
	rows     []Row
}

// read finds where the books begin, and reads them from there.
func (p *parser) read(data []byte) error {
	var banner []numberedLine
	number, rest := 0, data
	for line := range bytes.Lines(data) {
		number++
		start := line[:min(len(line), maxHeaderBytes)]
		if jsonStart.Match(start) {
			return p.readJSON(rest, number)
		}
		if content := string(bytes.TrimSpace(start)); !isDecoration(content) {
			if separator, ok := headerSeparator(content); ok {
				if strings.Contains(content, "\r") { // all the rows would pass for more of the header
					return p.errorAt(number, errors.New("the lines end in a bare carriage return; end them in LF or CRLF"))
				}
				return p.readTable(rest, number, separator)
			}
			if banner = append(banner, numberedLine{number, content}); len(banner) > maxBanner {
				break
			}
		}
		rest = rest[len(line):]
	}
	if len(banner) == 0 {
		return nil
	}
	return p.explainNoHeader(banner)
}

func (p *parser) errorAt(line int, cause error) error {
	return fmt.Errorf("%s, line %d: %s", p.name, line, text.Printable(cause.Error()))
}
