package document

import "go.yaml.in/yaml/v4"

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
