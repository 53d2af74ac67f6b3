package document

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v4"
)

// readYAML fills an absent root with the one document of a stream that is not empty.
func readYAML(root Node, data []byte) (Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var parsed yaml.Node
		err := decoder.Decode(&parsed)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
			return root, syntaxError(root.file, data, syntax)
		}
		if err != nil {
			return root, root.Errorf("not valid YAML or JSON: %w", err)
		}
		switch next := root.child("", parsed.Content[0]); {
		case next.Absent():
		case root.Absent():
			root = next
		default:
			return root, next.Errorf("a second document starts here; a file holds one")
		}
	}
}

// YAML rewrites a JSON document in YAML's block style, with its members in the same order.
func YAML(json []byte) ([]byte, error) {
	root, err := Parse("", json)
	if err != nil {
		return nil, err
	}
	unstyle(root.value)
	return yaml.Dump(root.value, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

func unstyle(value *yaml.Node) {
	value.Style = 0
	for _, inner := range value.Content {
		unstyle(inner)
	}
}
