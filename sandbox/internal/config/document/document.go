// Package document is the one loader of what users write in YAML or JSON: rules, scenarios, fixtures
// and control bodies. It forgives letter case and spacing, refuses unknown fields, and gives every
// error its file, line and field.
package document

import (
	"bytes"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one document. Values and depth are counted with aliases written out.
const (
	MaxBytes  = 16 << 20
	maxValues = 4_000_000
	maxDepth  = 64
)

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
