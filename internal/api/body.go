package api

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// members are those of a JSON object.
type members map[string]json.RawMessage

// decodeStrictly refuses a field that does not exist, which is most often a typo.
func decodeStrictly(data []byte, into any) error {
	if own, ok := into.(json.Unmarshaler); ok {
		return own.UnmarshalJSON(data)
	}
	fields, err := membersOf(data)
	if err != nil {
		return err
	}
	return fields.decode(into)
}

func membersOf(data []byte) (fields members, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&fields); errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil, errors.New("the body must be a JSON object")
	} else if err != nil {
		return nil, fmt.Errorf("the body is not valid JSON: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("the body goes on after its JSON value")
	}
	return fields, nil
}

// decode takes one member at a time, so that an error can name it.
func (m members) decode(into any) error {
	types := fieldTypes(reflect.TypeOf(into))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		wanted, known := types[name]
		if !known {
			return fmt.Errorf("unknown field %q: use %s", name, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
		}
		one, err := json.Marshal(members{name: asFlag(m[name], wanted)})
		if err == nil {
			err = json.Unmarshal(one, into)
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("%s cannot be a JSON %s: give %s", name, mismatch.Value, formOf(wanted))
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// asFlag allows what the command line does: one value for a list, and a bare number for a size or a duration.
func asFlag(value json.RawMessage, wanted reflect.Type) json.RawMessage {
	switch first := value[0]; {
	case first == '"' && wanted.Kind() == reflect.Slice:
		return fmt.Appendf(nil, "[%s]", value)
	case '0' <= first && first <= '9' && isText(wanted):
		return fmt.Appendf(nil, `"%s"`, value)
	}
	return value
}

func isText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func formOf(t reflect.Type) string {
	switch {
	case isText(t), t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Slice:
		return "an array of strings"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return "a whole number"
}

// decodeEdit reads the changes to a Record. It passes over the record's fields that cannot be
// changed, so that one can be sent back as it was read, and returns the names that were null.
func decodeEdit[Record, Edit any](data []byte, into *Edit) (nulls []string, err error) {
	fields, err := membersOf(data)
	if err != nil {
		return nil, err
	}
	shown, editable := fieldTypes(reflect.TypeFor[Record]()), fieldTypes(reflect.TypeFor[Edit]())
	for name, value := range fields {
		if shown[name] != nil && editable[name] == nil {
			delete(fields, name)
		} else if string(value) == "null" {
			nulls = append(nulls, name)
		}
	}
	return nulls, fields.decode(into)
}

// fieldTypes gives those of a struct by their names in JSON.
func fieldTypes(t reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(pointee(t)) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			types[name] = pointee(field.Type)
		}
	}
	return types
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
