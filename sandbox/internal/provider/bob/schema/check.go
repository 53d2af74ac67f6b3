package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// MaxInteger is the largest integer that JavaScript holds exactly.
const MaxInteger = 1<<53 - 1

// NoLimit is the greatest length of a text that has no bound of its own.
const NoLimit = math.MaxInt

const maxIssues = 50

// Presence says whether a member may be absent. None may be null.
type Presence bool

// The presences.
const (
	Required Presence = true
	Optional Presence = false
)

// Issue is one thing wrong with an input, at a dotted path.
type Issue struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

const missing = "is required"

// Checker collects the issues of one input. The zero value is ready to use. A check that returns a
// bool reports whether the member is present and sound.
type Checker struct {
	Issues  []Issue
	ignored []ignored
}

// Failf records an issue.
func (c *Checker) Failf(path, format string, arguments ...any) {
	if len(c.Issues) < maxIssues {
		c.Issues = append(c.Issues, Issue{path, fmt.Sprintf(format, arguments...)})
	}
}

func (c *Checker) expect(path string, sent, expected jsontext.Kind, presence Presence) bool {
	switch {
	case sent == expected:
		return true
	case sent != 0:
		c.Failf(path, "must be %s, not %s", kindName(expected), kindName(sent))
	case presence == Required:
		c.Failf(path, missing)
	}
	return false
}

func kindName(kind jsontext.Kind) string {
	switch kind {
	case '"':
		return "a string"
	case '0':
		return "a number"
	case '{':
		return "an object"
	case '[':
		return "an array"
	case 'n':
		return "null"
	default:
		return "a boolean"
	}
}

// Check reports whether the object is there for its members to be checked.
func (o *Object[T]) Check(c *Checker, path string, presence Presence) bool {
	return c.expect(path, o.kind, '{', presence)
}

// Check reports whether the array is there for its items to be checked.
func (a *Array[T]) Check(c *Checker, path string, presence Presence) bool {
	return c.expect(path, a.kind, '[', presence)
}

// Text checks a string's length in characters.
func (c *Checker) Text(path string, s String, presence Presence, least, most int) bool {
	if !c.expect(path, s.kind, '"', presence) {
		return false
	}
	switch length := utf8.RuneCountInString(s.Value); {
	case length < least:
		c.Failf(path, "must have at least %s", text.Count(least, "character"))
	case length > most:
		c.Failf(path, "must have at most %s", text.Count(most, "character"))
	default:
		return true
	}
	return false
}

// Formatted checks a string's form, and its length in characters.
func (c *Checker) Formatted(path string, s String, presence Presence, format Format, most int) bool {
	if !c.Text(path, s, presence, 0, most) {
		return false
	}
	valid := format.Valid(s.Value)
	if !valid {
		c.Failf(path, "must be %s", format.Name)
	}
	return valid
}

// Enum checks that a string is one of the options, letter case included.
func (c *Checker) Enum(path string, s String, presence Presence, options ...string) {
	if c.expect(path, s.kind, '"', presence) && !slices.Contains(options, s.Value) {
		c.Failf(path, "must be one of: %s", strings.Join(options, ", "))
	}
}

// Integer checks that a number is whole and within inclusive bounds.
func (c *Checker) Integer(path string, n Number, presence Presence, least, most int64) {
	switch {
	case !c.expect(path, n.kind, '0', presence):
	case n.Value != math.Trunc(n.Value):
		c.Failf(path, "must be a whole number")
	case n.Value < float64(least):
		c.Failf(path, "must be at least %d", least)
	case n.Value > float64(most):
		c.Failf(path, "must be at most %d", most)
	}
}
