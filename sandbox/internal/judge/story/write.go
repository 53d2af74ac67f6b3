package story

import (
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// maxSentence is far above any message of the sandbox's own. A caller's finding may quote a program.
const maxSentence = 2000

// Style is how a story is written. The zero value is plain text at the left margin.
type Style struct {
	Colour bool
	// Indent starts every line that is not blank.
	Indent string
	// Width is the terminal's, at which sentences wrap and tables fold. Zero leaves them whole.
	Width int
}

// paragraph returns the lines of a sentence, set in and hanging from its label, if it has one.
func (s Style) paragraph(label, words string) []string {
	const margin = "  "
	hanging := margin + strings.Repeat(" ", len(label))
	lines := text.Wrap(sentence(words), s.Width-len(s.Indent+hanging))
	for i, line := range lines {
		if lines[i] = hanging + line; i == 0 && label != "" {
			lines[i] = margin + s.Paint(label, color.Bold) + line
		}
	}
	return lines
}

// Paint colours words, if the style has colour.
func (s Style) Paint(words string, attributes ...color.Attribute) string {
	if !s.Colour {
		return words
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(words)
}

// Write writes the findings and the reasons, with a blank line between them, and nothing if there
// are none. The result itself is the caller's to announce.
func (s Story) Write(w io.Writer, style Style) error {
	var paragraphs []string
	add := func(lines []string) {
		paragraphs = append(paragraphs, style.Indent+strings.Join(lines, "\n"+style.Indent)+"\n")
	}
	for i, chapter := range s.Chapters {
		// One mistake is often several findings about the same requests.
		if i > 0 && slices.Equal(chapter.Requests, s.Chapters[i-1].Requests) {
			chapter.Timeline = nil
		}
		add(chapter.lines(style))
	}
	if len(s.Reasons) > 0 {
		lines := []string{style.Paint("The evidence is incomplete", color.Bold, color.FgYellow)}
		for _, reason := range s.Reasons {
			lines = append(lines, style.paragraph("", reason)...)
		}
		add(lines)
	}
	_, err := io.WriteString(w, strings.Join(paragraphs, "\n"))
	return err
}

// String is the story as plain text.
func (s Story) String() string {
	var out strings.Builder
	_ = s.Write(&out, Style{})
	return out.String()
}

func (c Chapter) lines(style Style) []string {
	hue := color.FgYellow
	if c.Severity == control.SeverityError {
		hue = color.FgRed
	}
	lines := []string{style.Paint(sentence(string(c.Severity)+": "+c.ID), color.Bold, hue)}
	lines = append(lines, style.paragraph("", c.Message)...)
	const margin = "    "
	for _, cells := range [][][]string{booksTable(c.Rows), ledgerTable(c.Ledger), requestTable(c.Timeline), webhookTable(c.Deliveries)} {
		rows, heading := align(cells, style.Width-len(style.Indent+margin))
		for i, row := range rows {
			if i < heading {
				row = style.Paint(row, color.Faint)
			}
			lines = append(lines, margin+strings.TrimRight(row, " "))
		}
	}
	if c.Fix != "" {
		lines = append(lines, style.paragraph("Fix: ", c.Fix)...)
	}
	if c.Untold > 0 {
		lines = append(lines, "  "+style.Paint("The verdict lists "+text.Count(c.Untold, "more finding")+" of this kind.", color.Faint))
	}
	return lines
}

func sentence(s string) string { return text.Printable(text.Clip(s, maxSentence)) }
