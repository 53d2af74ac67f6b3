// Package text shapes words for messages: it keeps users' text harmless, and finds likely spellings.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Printable escapes whatever could move a terminal's cursor, reorder its text or break a line.
func Printable(s string) string { return escape(s, unicode.IsGraphic) }

// ASCII is Printable for a header's value, where clients disagree on any byte above 127.
func ASCII(s string) string { return escape(s, func(r rune) bool { return ' ' <= r && r <= '~' }) }

func escape(s string, keep func(rune) bool) string {
	var out strings.Builder
	for _, r := range s {
		if keep(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// Clip shortens s to at most that many characters, ending it with "…" if it was longer.
func Clip(s string, characters int) string {
	if utf8.RuneCountInString(s) <= characters {
		return s
	}
	return fmt.Sprintf("%.*s…", characters-1, s)
}

// Abridge is Clip for keys and ids, which may differ only at the end: it leaves out the middle.
func Abridge(s string, characters int) string {
	runes := []rune(s)
	if len(runes) <= characters {
		return s
	}
	tail := (characters - 1) / 2
	return string(runes[:characters-1-tail]) + "…" + string(runes[len(runes)-tail:])
}

// Wrap breaks s at spaces into lines of at most that many characters. A longer word stays whole, and
// a width of zero or less gives one line.
func Wrap(s string, width int) (lines []string) {
	if width <= 0 {
		return []string{s}
	}
	for word := range strings.SplitSeq(s, " ") {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Count writes "1 payment" or "2 payments".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Money writes an exact decimal and its currency, with 80.5 as 80.50. A whole amount stays as it is,
// since not every currency has cents.
func Money(amount, currency string) string {
	if _, fraction, _ := strings.Cut(amount, "."); len(fraction) == 1 {
		amount += "0"
	}
	return amount + " " + currency
}

// Fold makes names equal that differ only in letter case, spaces, hyphens and underscores.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Closest returns the option that word most likely misspells, or "" if none is near.
func Closest[S ~string](word string, options []S) S {
	word = Fold(Clip(word, 100))
	var best S
	bestDistance := max(2, len(word)/3) + 1
	for _, option := range options {
		if distance := levenshtein.ComputeDistance(word, Fold(string(option))); distance < bestDistance {
			best, bestDistance = option, distance
		}
	}
	return best
}

// Choose returns the option that word spells, as Fold sees it. Its error names the likely spelling
// and lists the options.
func Choose[S ~string](word S, options []S) (S, error) {
	names := make([]string, len(options))
	for i, option := range options {
		if Fold(string(option)) == Fold(string(word)) {
			return option, nil
		}
		names[i] = string(option)
	}
	choices := strings.Join(names, ", ")
	if word == "" {
		return "", fmt.Errorf("is required; choose from %s", choices)
	}
	if likely := Closest(string(word), options); likely != "" {
		return "", fmt.Errorf("%q is unknown; did you mean %q? Choose from %s", Clip(string(word), 100), likely, choices)
	}
	return "", fmt.Errorf("%q is unknown; choose from %s", Clip(string(word), 100), choices)
}

// Table aligns rows of cells, each made printable and clipped to that many characters, and returns the lines.
func Table(rows [][]string, cellCharacters int) []string {
	var out strings.Builder
	aligned := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Printable(Clip(cell, cellCharacters))
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	_ = aligned.Flush() // a strings.Builder cannot fail
	return strings.Split(out.String(), "\n")[:len(rows)]
}
