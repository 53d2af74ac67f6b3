package document

import (
	"bytes"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v4"
)

// slips are the mistakes of typing and pasting that the parser's own words do not name.
var slips = []struct {
	sign   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^ *\t\s*(- |\w+:)`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(^ *|[:-])\x{a0}`), "there is a no-break space, as in text copied from a web page; type a plain one"},
	{regexp.MustCompile("^\\s*```"), "remove the ``` lines around the text"},
	{regexp.MustCompile(`(^|\s)/[/*]\s`), "JSON has no comments, and YAML's start with #"},
	{regexp.MustCompile(`^%YAML`), "remove the %YAML line"},
	{regexp.MustCompile(`^[\s-]*\w+:[^\s/]`), "put a space after the colon"},
	{regexp.MustCompile(`^[\s-]*\w+: +([*@%]|[^"'{\[#]*: )`), "put quotes around a value that starts with *, @ or %, or holds \": \""},
	{regexp.MustCompile(`^[\d.]+$`), "a comma ends a value, so write a number with a point and no thousands separator"},
}

// advice returns a clause to add to an error about a line or a field's name, or "".
func advice(typed []byte) string {
	for _, slip := range slips {
		if slip.sign.Match(typed) {
			return "; " + slip.advice
		}
	}
	return ""
}

func syntaxError(file string, data []byte, cause *yaml.LoadError) error {
	line, message := cause.Mark.Line, cause.Message
	if line == 0 && cause.Stage == yaml.ReaderStage {
		line = 1 + bytes.Count(data[:min(cause.Mark.Index, len(data))], []byte("\n"))
		message += "; save the file as UTF-8 text"
	}
	if start := cause.ContextMark.Line; start > 0 && start < line {
		message += fmt.Sprintf(" (%s from line %d)", cause.ContextMsg, start)
	}
	// The parser may not notice a slip until two lines later.
	hint, number := "", 0
	for typed := range bytes.Lines(data) {
		if number++; number > line || hint != "" {
			break
		}
		if number >= line-2 {
			hint = advice(typed)
		}
	}
	return Node{file: file, line: line}.Errorf("not valid YAML or JSON: %s%s", message, hint)
}
