package document

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// jsonReader builds the tree of a valid JSON document. The YAML parser takes most JSON too, but with
// five times the memory, and not the surrogate pairs that Python's json.dump writes for an emoji.
type jsonReader struct {
	decoder      *jsontext.Decoder
	data         []byte
	offset, line int
}

func readJSON(data []byte) *yaml.Node {
	return (&jsonReader{decoder: jsontext.NewDecoder(bytes.NewBuffer(data)), data: data, line: 1}).value()
}

// value returns nil at the end of an object or an array.
func (r *jsonReader) value() *yaml.Node {
	token, _ := r.decoder.ReadToken()
	end := int(r.decoder.InputOffset())
	r.line, r.offset = r.line+bytes.Count(r.data[r.offset:end], []byte("\n")), end

	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token.Kind() {
	case jsontext.KindString:
		node.Tag, node.Value = "!!str", token.String()
	case jsontext.KindNumber:
		if node.Tag, node.Value = "!!int", token.String(); strings.ContainsAny(node.Value, ".eE") {
			node.Tag = "!!float"
		}
	case jsontext.KindTrue, jsontext.KindFalse:
		node.Tag, node.Value = "!!bool", token.String()
	case jsontext.KindNull:
		node.Tag, node.Value = "!!null", token.String()
	case jsontext.KindBeginObject:
		node.Kind, node.Content = yaml.MappingNode, r.content()
	case jsontext.KindBeginArray:
		node.Kind, node.Content = yaml.SequenceNode, r.content()
	default:
		return nil
	}
	return node
}

func (r *jsonReader) content() (values []*yaml.Node) {
	for inner := r.value(); inner != nil; inner = r.value() {
		values = append(values, inner)
	}
	return values
}

// JSON returns the value as compact JSON, with names and numbers as typed. A plain word that JSON
// would not take as a number, such as 03001234567, becomes a string.
func (n Node) JSON() ([]byte, error) {
	var out bytes.Buffer
	err := n.encode(jsontext.NewEncoder(&out))
	return bytes.TrimSpace(out.Bytes()), err
}

func (n Node) encode(out *jsontext.Encoder) error {
	if n.Absent() {
		return out.WriteToken(jsontext.Null)
	}
	switch n.value.Kind {
	case yaml.MappingNode:
		return n.encodeMapping(out)
	case yaml.SequenceNode:
		_ = out.WriteToken(jsontext.BeginArray)
		for i := range n.value.Content {
			if err := n.Item(i).encode(out); err != nil {
				return err
			}
		}
		return out.WriteToken(jsontext.EndArray)
	}
	literal := jsontext.Value(n.value.Value)
	if n.value.ShortTag() == "!!bool" {
		literal = bytes.ToLower(literal)
	}
	if n.value.ShortTag() != "!!str" && literal.IsValid() {
		return out.WriteValue(literal)
	}
	return out.WriteToken(jsontext.String(n.value.Value))
}

func (n Node) encodeMapping(out *jsontext.Encoder) error {
	members, err := n.Members()
	if err != nil {
		return err
	}
	_ = out.WriteToken(jsontext.BeginObject)
	for _, member := range members {
		if err := out.WriteToken(jsontext.String(member.Name)); err != nil {
			return member.Errorf("%w", err)
		}
		if err := member.encode(out); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndObject)
}
