package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// ignored holds, as one JSON object, the members of an object that its schema does not name.
type ignored struct {
	prefix  string // the object's path and a dot, or "" at the top
	members jsontext.Value
}

// Ignore notes an object's unknown members, which Forbid and Hint look through.
func (c *Checker) Ignore(prefix string, members jsontext.Value) {
	if len(members) > 0 {
		c.ignored = append(c.ignored, ignored{prefix, members})
	}
}

// Refuse makes an issue of each of an object's unknown members.
func (c *Checker) Refuse(prefix string, members jsontext.Value) {
	for name := range names(members, false) {
		c.Failf(prefix+name, "is not allowed here")
	}
}

// Forbid makes an issue of each ignored member, at any depth, whose name as text.Fold sees it is listed.
func (c *Checker) Forbid(folded []string, message string) {
	for _, object := range c.ignored {
		for name := range names(object.members, true) {
			if slices.Contains(folded, text.Fold(name)) {
				c.Failf(object.prefix+name, "%s", message)
			}
		}
	}
}

// Hint tells the first few issues to a person, with the likely cause of a missing member.
func (c *Checker) Hint() string {
	const shown = 3
	var told []string
	for _, issue := range c.Issues[:min(shown, len(c.Issues))] {
		sentence := cmp.Or(issue.Path, "the body") + " " + issue.Message
		if issue.Message == missing {
			sentence += c.lookalike(issue.Path)
		}
		told = append(told, sentence)
	}
	if len(c.Issues) > shown {
		told = append(told, "the answer's details list more")
	}
	return strings.Join(told, "; ")
}

// lookalike names an ignored member that was probably meant as the missing one.
func (c *Checker) lookalike(path string) string {
	wanted := path[strings.LastIndex(path, ".")+1:]
	for _, object := range c.ignored {
		if sent := text.Closest(wanted, slices.Collect(names(object.members, false))); sent != "" {
			return fmt.Sprintf(" (%s was sent, but names and places must match exactly)", object.prefix+sent)
		}
	}
	return ""
}

// names yields the member names of a valid object, clipped, and with deep those of all that it holds.
func names(object jsontext.Value, deep bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		if len(object) == 0 {
			return
		}
		in := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for token, err := in.ReadToken(); err == nil; token, err = in.ReadToken() {
			parent, position := in.StackIndex(in.StackDepth())
			isName := parent == '{' && position%2 == 1
			if isName && (deep || in.StackDepth() == 1) && !yield(text.Clip(token.String(), 100)) {
				return
			}
		}
	}
}
