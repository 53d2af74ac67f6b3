// Package project reads paysandbox.yaml, which holds the flags of `run` and `explore`, and their command.
package project

import (
	"cmp"
	"encoding"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
)

// DefaultFile is read when the command line names no program.
const DefaultFile = "paysandbox.yaml"

// Field is a flag that the file may set.
type Field struct {
	// Flag has no leading hyphens.
	Flag string
	Type reflect.Type
	// Separator, unless empty, splits one value of a repeatable flag into several.
	Separator string
	// IsPath is true for a string, or strings, that start from the file's folder.
	IsPath bool
	// HasPairs is true for a repeatable NAME=VALUE, which may also be written as a mapping.
	HasPairs bool
}

// Name is the flag in camelCase.
func (f Field) Name() string {
	words := strings.Split(f.Flag, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// Setting is a field's value, and its place for errors.
type Setting struct {
	Value reflect.Value
	Place document.Node
}

// File is a checked config file.
type File struct {
	// Dir is its folder, or "" for the current one.
	Dir string
	// Line is its command for the shell, and Words its command as a list. At most one is set.
	Line  string
	Words []string
	// Settings are by flag.
	Settings map[string]Setting
}

// Parse reads the content of the config file at that path.
func Parse(path string, data []byte, fields []Field) (*File, error) {
	root, err := document.Parse(path, data)
	if err != nil {
		return nil, err
	}
	members, err := root.Members()
	if err = cmp.Or(err, accounts.CheckVersion(root)); err != nil {
		return nil, err
	}
	file := &File{Settings: map[string]Setting{}}
	if dir := filepath.Dir(path); dir != "." {
		file.Dir = dir
	}
	var names, seen []string
	for _, field := range fields {
		names = append(names, field.Name())
	}
	names = append(names, "command", "version", "$schema")
	for _, member := range members {
		name, err := member.Choose(names)
		switch index := slices.Index(names, name); {
		case err != nil:
		case slices.Contains(seen, name):
			err = member.Errorf("is given twice")
		case member.Absent():
		case name == "command":
			err = file.readCommand(member.Node)
		case index < len(fields):
			err = file.read(fields[index], member.Node)
		}
		if err != nil {
			return nil, err
		}
		seen = append(seen, name)
	}
	return file, nil
}

func (f *File) readCommand(node document.Node) error {
	if line, ok := node.Scalar(); ok {
		f.Line = strings.TrimSpace(line)
		return nil
	}
	if !node.IsList() {
		return node.Errorf("must be a line for the shell, or a list of words")
	}
	return node.Decode(&f.Words)
}

func (f *File) read(field Field, node document.Node) error {
	value := reflect.New(field.Type)
	var err error
	if field.Type.Kind() == reflect.Slice {
		err = f.readRepeated(field, node, value.Elem())
	} else if err = node.Decode(value.Interface()); field.Type.Kind() == reflect.String {
		value.Elem().SetString(f.text(field, value.Elem().String()))
	}
	f.Settings[field.Flag] = Setting{Value: value.Elem(), Place: node}
	return err
}

// text trims the line break that ends a YAML block, and starts a path from the file's folder.
func (f *File) text(field Field, typed string) string {
	typed = strings.TrimSpace(typed)
	if field.IsPath && f.Dir != "" && typed != "" && !filepath.IsAbs(typed) {
		return filepath.Join(f.Dir, typed)
	}
	return typed
}

// readRepeated appends to a list of strings, or of values that read themselves from text.
func (f *File) readRepeated(field Field, node document.Node, list reflect.Value) error {
	items, err := itemsOf(field, node)
	if err != nil {
		return err
	}
	for _, item := range items {
		var typed string
		if item.Absent() {
			return item.Errorf(`has no value; write "" for an empty one`)
		}
		if err := item.Decode(&typed); err != nil {
			return err
		}
		parts := []string{item.Name + typed}
		if field.Separator != "" {
			parts = strings.Split(typed, field.Separator)
		}
		for _, part := range parts {
			value := reflect.New(field.Type.Elem())
			if reader, ok := reflect.TypeAssert[encoding.TextUnmarshaler](value); !ok {
				value.Elem().SetString(f.text(field, part))
			} else if err := reader.UnmarshalText([]byte(part)); err != nil {
				return item.Errorf("%w", err)
			}
			if !value.Elem().IsZero() {
				list.Set(reflect.Append(list, value.Elem()))
			}
		}
	}
	return nil
}

// itemsOf returns the values of a repeatable flag. The name of each is what goes before its text.
func itemsOf(field Field, node document.Node) (items []document.Member, err error) {
	if _, ok := node.Scalar(); ok {
		return []document.Member{{Node: node}}, nil
	}
	if field.HasPairs && !node.IsList() {
		items, err = node.Members()
		for i := range items {
			items[i].Name += "="
		}
		return items, err
	}
	var nodes []document.Node
	err = node.Decode(&nodes)
	for _, node := range nodes {
		items = append(items, document.Member{Node: node})
	}
	return items, err
}
