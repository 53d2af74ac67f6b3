package document

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Decode fills what target points to, matching struct fields by their json tags. An absent value
// leaves its target as it was. A string gets the text as typed, so 03001234567 keeps its zero.
//
// The YAML library's own decoder is not used, because it cannot forgive letter case, suggest a
// spelling or name the field.
func (n Node) Decode(target any) error { return n.decode(reflect.ValueOf(target).Elem()) }

func (n Node) decode(target reflect.Value) error {
	if target.Type() == reflect.TypeFor[Node]() {
		target.Set(reflect.ValueOf(n))
		return nil
	}
	if n.Absent() {
		return nil
	}
	// A list that travels as text, so that the struct around it stays comparable.
	if list, ok := reflect.TypeAssert[json.Unmarshaler](target.Addr()); ok && target.Kind() == reflect.String && n.value.Kind == yaml.SequenceNode {
		encoded, err := n.JSON()
		if err == nil {
			err = list.UnmarshalJSON(encoded)
		}
		if err != nil {
			return n.Errorf("%w", err)
		}
		return nil
	}
	if _, isText := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr()); !isText {
		switch target.Kind() {
		case reflect.Pointer:
			target.Set(reflect.New(target.Type().Elem()))
			return n.decode(target.Elem())
		case reflect.Struct:
			return n.decodeStruct(target)
		case reflect.Map:
			return n.decodeMap(target)
		case reflect.Slice:
			return n.decodeSlice(target)
		}
	}
	typed, ok := n.Scalar()
	if !ok {
		return n.Errorf("must be a single value, not a list or a set of fields")
	}
	if err := decodeScalar(typed, target); err != nil {
		return n.Errorf("%w", err)
	}
	return nil
}

func (n Node) decodeStruct(target reflect.Value) error {
	members, err := n.Members()
	if err != nil {
		return err
	}
	var names []string
	var indexes [][]int
	for _, field := range reflect.VisibleFields(target.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names, indexes = append(names, name), append(indexes, field.Index)
		}
	}
	seen := make([]bool, len(names))
	for _, member := range members {
		name, err := member.Choose(names)
		if err != nil {
			return err
		}
		position := slices.Index(names, name)
		if seen[position] {
			return member.Errorf("is given twice")
		}
		seen[position] = true
		if err := member.decode(target.FieldByIndex(indexes[position])); err != nil {
			return err
		}
	}
	return nil
}

func (n Node) decodeMap(target reflect.Value) error {
	members, err := n.Members()
	if err != nil {
		return err
	}
	target.Set(reflect.MakeMap(target.Type()))
	for _, member := range members {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := member.decode(value); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(member.Name), value)
	}
	return nil
}

func (n Node) decodeSlice(target reflect.Value) error {
	if n.value.Kind != yaml.SequenceNode {
		return n.Errorf("must be a list, written as [a, b] or as lines that start with \"- \"")
	}
	length := len(n.value.Content)
	target.Set(reflect.MakeSlice(target.Type(), length, length))
	for i := range length {
		if n.Item(i).Absent() {
			return n.Item(i).Errorf("is empty")
		}
		if err := n.Item(i).decode(target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(typed string, target reflect.Value) error {
	trimmed := strings.TrimSpace(typed)
	if unmarshaler, ok := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr()); ok {
		return unmarshaler.UnmarshalText([]byte(trimmed))
	}
	shown := text.Clip(typed, 100)
	switch target.Kind() {
	case reflect.String:
		target.SetString(typed)
	case reflect.Bool:
		word := strings.ToLower(trimmed)
		if !slices.Contains([]string{"true", "yes", "on", "false", "no", "off"}, word) {
			return fmt.Errorf("%q is neither true nor false", shown)
		}
		target.SetBool(word == "true" || word == "yes" || word == "on")
	case reflect.Int, reflect.Int64:
		// Only ".0" is forgiven: "1.000" is a thousand in Brazil.
		number, err := strconv.ParseInt(strings.TrimSuffix(trimmed, ".0"), 10, target.Type().Bits())
		if err != nil {
			return fmt.Errorf("%q is not a whole number of at most 18 digits", shown)
		}
		target.SetInt(number)
	case reflect.Float64:
		number, err := strconv.ParseFloat(trimmed, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("%q is not a number such as 0.25", shown)
		}
		target.SetFloat(number)
	default:
		return errors.New("cannot be read into " + target.Type().String())
	}
	return nil
}
