package books

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// readJSON reads objects and arrays of objects, one after another. The data begins on that line.
func (p *parser) readJSON(data []byte, firstLine int) error {
	r := jsonReader{
		parser: p, known: map[string]column{},
		// A column that is not ours may hold any bytes, and a join may give it twice.
		decoder: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
	}
	err := r.readAll()
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		r.offset = syntax.ByteOffset
		err = fmt.Errorf("not valid JSON: %w; print the rows with JSON.stringify, json.dumps or the like, and nothing after them", syntax.Err)
	}
	return p.errorAt(firstLine+bytes.Count(data[:min(r.offset, int64(len(data)))], []byte("\n")), err)
}

type jsonReader struct {
	*parser
	decoder *jsontext.Decoder
	known   map[string]column // by the name as it is written, to fold each only once
	names   []string          // of the row being read
	offset  int64             // of the row being read
}

func (r *jsonReader) readAll() error {
	for {
		token, err := r.decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		r.offset = r.decoder.InputOffset()
		switch kind, depth := token.Kind(), r.decoder.StackDepth(); {
		case kind == jsontext.KindBeginObject:
			if err := r.readRow(); err != nil {
				return err
			}
		case kind == jsontext.KindBeginArray && depth == 1, kind == jsontext.KindEndArray:
		case kind == jsontext.KindNull && depth == 0: // an empty list, from Go or from json_agg
		default:
			return errors.New(`a row must be an object, such as {"order": 1041, "status": "paid"}`)
		}
	}
}

func (r *jsonReader) readRow() error {
	var values record
	var found columnSet
	r.names = r.names[:0]
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == jsontext.KindEndObject {
			break
		}
		name := token.String()
		r.names = append(r.names, name)
		c, ok := r.known[name]
		if !ok {
			c = columnNamed(name)
			r.known[name] = c
		}
		if c == extra {
			err = r.decoder.SkipValue()
		} else if err = found.add(c); err == nil {
			values[c], err = r.readCell(name)
		}
		if err != nil {
			return err
		}
	}
	if err := found.require(r.names); err != nil {
		return err
	}
	return r.add(&values)
}

func (r *jsonReader) readCell(name string) (cell, error) {
	token, err := r.decoder.ReadToken()
	switch kind := token.Kind(); {
	case err != nil || kind == jsontext.KindNull:
		return cell{}, err
	case kind == jsontext.KindBeginObject || kind == jsontext.KindBeginArray:
		return cell{}, fmt.Errorf("%q must be a single value, not a list or an object; print a row for each payment", text.Clip(name, 100))
	default:
		return cell{text: present(token.String()), isNumber: kind == jsontext.KindNumber}, nil
	}
}
