package document

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Node is a value in a document, or the place of an absent one. As the type of a struct field, it
// leaves that part undecoded.
type Node struct {
	value      *yaml.Node // nil if absent
	line       int
	file, path string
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

// IsList reports whether the value is a list.
func (n Node) IsList() bool { return n.value != nil && n.value.Kind == yaml.SequenceNode }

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

func resolve(value *yaml.Node) *yaml.Node {
	if value.Kind == yaml.AliasNode {
		return value.Alias
	}
	return value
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
