// Package accounts reads fixtures files. It knows their outer form, and hands each API its section.
package accounts

import (
	"fmt"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// File is a checked fixtures file: each API's section, by its name. It is never changed.
type File map[string]provider.Fixtures

// Load reads a fixtures file from disk.
func Load(path string, apis provider.APIs) (File, error) {
	data, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, apis)
}

// Parse reads a whole document. The file name is only for errors.
func Parse(name string, data []byte, apis provider.APIs) (File, error) {
	root, err := document.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if root.Absent() {
		return nil, root.Errorf("the fixtures are empty; they start with \"version: 1\"")
	}
	return Decode(root, apis)
}

// Decode reads fixtures that are part of a document.
func Decode(root document.Node, apis provider.APIs) (File, error) {
	if err := CheckVersion(root); err != nil {
		return nil, err
	}
	members, err := root.Members()
	if err != nil {
		return nil, err
	}
	file := File{}
	var seen []string
	for _, member := range members {
		name, err := member.Choose(append([]string{"$schema", "version"}, apis.Names()...))
		if err != nil {
			return nil, err
		}
		if slices.Contains(seen, name) {
			return nil, member.Errorf("is given twice")
		}
		seen = append(seen, name)
		if api, _ := apis.Find(name); api != nil {
			if file[name], err = api.ParseFixtures(member.Node); err != nil {
				return nil, err
			}
		}
	}
	return file, nil
}

// CheckVersion refuses a fixtures or scenario document of another format version. It comes before
// any other check, so that a newer file is not blamed for its new fields. No version means 1.
func CheckVersion(root document.Node) error {
	node, version := root.At("version"), 1
	if err := node.Decode(&version); err != nil {
		return fmt.Errorf("%w; write \"version: 1\"", err)
	}
	if version != 1 {
		return node.Errorf("this paysandbox reads version 1, not %d", version)
	}
	return nil
}
