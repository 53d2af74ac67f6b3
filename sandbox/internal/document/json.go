package document

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

var surrogatePair = regexp.MustCompile(`\\u[dD][89abAB]\w\w\\u[dD]\w\w\w`)

// joinSurrogates rewrites the one JSON form that YAML lacks, and that Python's json.dump writes for an
// emoji. Lines keep their numbers.
func joinSurrogates(data []byte) []byte {
	if !jsontext.Value(data).IsValid() {
		return data
	}
	return surrogatePair.ReplaceAllFunc(data, func(pair []byte) []byte {
		character, _ := jsontext.AppendUnquote(nil, `"`+string(pair)+`"`)
		return character
	})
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
	if literal := jsontext.Value(strings.ToLower(n.value.Value)); n.value.ShortTag() != "!!str" && literal.IsValid() {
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
