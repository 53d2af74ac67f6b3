package books

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

type column int

const (
	order column = iota
	status
	payment
	key
	amount
	amountCents
	fulfilled
	reversed
	extra // any other column
)

var columnNames = [extra]string{"order", "status", "payment", "key", "amount", "amountCents", "fulfilled", "reversed"}

const maxHeaderBytes = 64 << 10

// separators are those of a table's cells. A space stands for columns that are only lined up.
var separators = []string{",", ";", "\t", "|", "│", " "}

func columnNamed(name string) column {
	name = text.Fold(strings.Trim(name, ` "'`))
	for c, known := range columnNames {
		if strings.EqualFold(name, known) {
			return column(c)
		}
	}
	return extra
}

type columnSet [extra]bool

func (s *columnSet) add(c column) error {
	if s[c] {
		return fmt.Errorf("there are two columns named %q; select only one", columnNames[c])
	}
	s[c] = true
	return nil
}

// require returns an error, with the names that were found, if a required column is missing.
func (s *columnSet) require(names []string) error {
	if s[order] && s[status] {
		return nil
	}
	var missing []string
	for _, c := range []column{order, status} {
		if !s[c] {
			missing = append(missing, fmt.Sprintf("%q", columnNames[c]))
		}
	}
	statusSource := "status"
	if !s[status] {
		statusSource = "state as status"
	}
	return fmt.Errorf(`there is no column %s among [%s]; name the columns as in: select id as "order", %s, payment from orders`,
		strings.Join(missing, " or "), text.Clip(strings.Join(names, ", "), 300), statusSource)
}

func columnsIn(names []string) (found columnSet) {
	for _, name := range names {
		if c := columnNamed(name); c != extra {
			found[c] = true
		}
	}
	return found
}

func isHeader(names []string) bool {
	found := columnsIn(names)
	return found[order] && found[status]
}

func headerNames(line, separator string) (names []string) {
	for name := range strings.SplitSeq(line, separator) {
		if name = strings.Trim(name, " \t\"'"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// headerSeparator returns the separator that makes a line a header, if one does.
func headerSeparator(line string) (string, bool) {
	for _, separator := range separators {
		// Lined-up names are two spaces apart, unlike the words of a title such as "Order status report".
		if isHeader(headerNames(line, strings.Replace(separator, " ", "  ", 1))) {
			return separator, true
		}
	}
	return "", false
}

type numberedLine struct {
	number  int
	content string
}

var columnName = regexp.MustCompile(`^[\pL_?][\pL\d_ .()*?-]*$`)

// explainNoHeader says what is wrong with lines of which none is a header, going by the one most like a table's.
func (p *parser) explainNoHeader(lines []numberedLine) error {
	line, names := lines[0], []string{lines[0].content}
	for _, candidate := range lines {
		for _, separator := range separators {
			if split := headerNames(candidate.content, strings.Replace(separator, " ", "  ", 1)); len(split) > len(names) {
				line, names = candidate, split
			}
		}
	}
	isValue := func(name string) bool { return p.statuses[text.Fold(name)] != "" || !columnName.MatchString(name) }
	found := columnsIn(names)
	switch {
	case slices.ContainsFunc(lines, func(l numberedLine) bool { return strings.HasPrefix(l.content, "-[ RECORD") }):
		return p.errorAt(lines[0].number, errors.New("this is psql's expanded display; print a table with psql -X --csv"))
	case found != columnSet{} || len(names) > 1 && !slices.ContainsFunc(names, isValue):
		return p.errorAt(line.number, found.require(names))
	case len(names) > 1:
		return p.errorAt(line.number, fmt.Errorf("there is no header above %q; print the columns' names first, as sqlite3 -header, psql --csv and mysql -B do",
			text.Clip(line.content, 100)))
	default:
		return p.errorAt(line.number, fmt.Errorf(
			`%q is neither JSON nor a table's header; print rows such as [{"order": 1041, "status": "paid"}], or CSV under order,status`, text.Clip(line.content, 100)))
	}
}
