// Package document is the one loader of what users write in YAML or JSON: rules, scenarios, fixtures
// and control bodies. It forgives letter case and spacing, refuses unknown fields, and gives every
// error its file, line and field.
package document

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// The limits on one document. Values and depth are counted with aliases written out.
const (
	MaxBytes  = 16 << 20
	maxValues = 4_000_000
	maxDepth  = 64
)

// Node is a value in a document, or the place of an absent one. As the type of a struct field, it
// leaves that part undecoded.
type Node struct {
	value      *yaml.Node // nil if absent
	line       int
	file, path string
}

// ReadFile returns a file's bytes, or enough of them for Parse to refuse it as too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Parse reads one document. The file name is only for errors, and may be empty.
func Parse(file string, data []byte) (Node, error) {
	root := Node{file: file}
	if len(data) > MaxBytes {
		return root, root.Errorf("is larger than the limit of %d MiB", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return root, root.Errorf("%w", err)
	}
	// Parsing takes about 200 bytes a value, so a flood of them is refused by its separators alone.
	if bytes.Count(data, []byte(","))+bytes.Count(data, []byte(":"))+bytes.Count(data, []byte("- ")) > maxValues {
		return root, root.Errorf("passes the limit of %d values", maxValues)
	}
	if jsontext.Value(data).IsValid() {
		root = root.child("", readJSON(data))
	} else if root, err = readYAML(root, data); err != nil {
		return root, err
	}
	if budget := maxValues; !root.Absent() && !fits(root.value, maxDepth, &budget) {
		return Node{file: file}, root.Errorf("passes the limit of %d levels of nesting or %d values", maxDepth, maxValues)
	}
	return root, nil
}

func fits(value *yaml.Node, depth int, budget *int) bool {
	value = resolve(value)
	if *budget--; *budget < 0 || depth < 0 {
		return false
	}
	for _, inner := range value.Content {
		if !fits(inner, depth-1, budget) {
			return false
		}
	}
	return true
}

func resolve(value *yaml.Node) *yaml.Node {
	if value.Kind == yaml.AliasNode {
		return value.Alias
	}
	return value
}

// Absent reports whether the value is missing or null.
func (n Node) Absent() bool {
	return n.value == nil || n.value.Kind == yaml.ScalarNode && n.value.ShortTag() == "!!null"
}

// Scalar returns the text of a single value, as typed.
func (n Node) Scalar() (string, bool) {
	if n.Absent() || n.value.Kind != yaml.ScalarNode {
		return "", false
	}
	return n.value.Value, true
}

// At returns the node at a path such as "projects[0].keys". An absent one has its parent's line.
func (n Node) At(path string) Node {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if index, err := strconv.Atoi(strings.TrimSuffix(step, "]")); err == nil && strings.HasSuffix(step, "]") {
			n = n.Item(index)
		} else {
			n = n.field(step)
		}
	}
	return n
}

// Item returns an element of a list.
func (n Node) Item(index int) Node {
	step := "[" + strconv.Itoa(index) + "]"
	if n.value == nil || n.value.Kind != yaml.SequenceNode || index >= len(n.value.Content) {
		return n.child(step, nil)
	}
	return n.child(step, n.value.Content[index])
}

func (n Node) field(name string) Node {
	members, _ := n.Members()
	for _, member := range members {
		if text.Fold(member.Name) == text.Fold(name) {
			return member.Node
		}
	}
	return n.child("."+name, nil)
}

func (n Node) child(step string, value *yaml.Node) Node {
	child := Node{line: n.line, file: n.file, path: strings.TrimPrefix(n.path+step, ".")}
	if value != nil {
		child.value, child.line = resolve(value), value.Line
	}
	return child
}

// Member is one field of a mapping.
type Member struct {
	Name string
	Node
}

// Members returns a mapping's fields in order, those merged in with "<<" last. An absent node has none.
func (n Node) Members() ([]Member, error) {
	if n.Absent() {
		return nil, nil
	}
	if n.value.Kind != yaml.MappingNode {
		return nil, n.Errorf("must be a set of fields, written as \"name: value\"")
	}
	var members []Member
	var merged []*yaml.Node
	seen := map[string]bool{}
	for i := 0; i < len(n.value.Content); i += 2 {
		key, value := resolve(n.value.Content[i]), n.value.Content[i+1]
		member := Member{Name: key.Value, Node: n.child("."+text.Clip(key.Value, 100), value)}
		member.line = key.Line
		switch {
		case key.ShortTag() == "!!merge" && member.value.Kind == yaml.SequenceNode:
			merged = append(merged, member.value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			return nil, member.Errorf("is given twice")
		default:
			seen[key.Value] = true
			members = append(members, member)
		}
	}
	for _, source := range merged {
		inherited, err := n.child("", source).Members()
		if err != nil {
			return nil, err
		}
		for _, member := range inherited {
			if !seen[member.Name] {
				seen[member.Name] = true
				members = append(members, member)
			}
		}
	}
	return members, nil
}

// Choose returns the one of names that the member's own spells, or an error with the likely spelling.
func (m Member) Choose(names []string) (string, error) {
	if strings.HasPrefix(m.Name, "\u00a0") { // it looks indented, so it was meant for another level
		return "", m.Errorf("is not indented%s", advice([]byte(m.Name)))
	}
	name, err := text.Choose(m.Name, names)
	if err != nil {
		return "", m.Errorf("the field %w%s", err, advice([]byte(m.Name)))
	}
	return name, nil
}

// Error is a mistake at a place in a document.
type Error struct {
	place string
	cause error
}

func (e *Error) Error() string { return text.Printable(e.place + e.cause.Error()) }
func (e *Error) Unwrap() error { return e.cause }

// Errorf returns an error that starts with the node's file, line and field.
func (n Node) Errorf(format string, arguments ...any) error {
	var place string
	switch {
	case n.file != "" && n.line > 0:
		place = fmt.Sprintf("%s:%d: ", n.file, n.line)
	case n.file != "":
		place = n.file + ": "
	case n.line > 0:
		place = fmt.Sprintf("line %d: ", n.line)
	}
	if n.path != "" {
		place += n.path + ": "
	}
	return &Error{place: place, cause: fmt.Errorf(format, arguments...)}
}
