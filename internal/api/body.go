package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
)

// decodeStrictly refuses a field that does not exist, which is most often a typo.
func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var mismatch *json.UnmarshalTypeError
	if err := decoder.Decode(into); errors.As(err, &mismatch) {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:], "the body"), mismatch.Value)
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("the body goes on after its JSON value")
	}
	return nil
}

// decodeEdit reads the changes to a Record. It passes over the record's fields that cannot be
// changed, so that one can be sent back as it was read, and returns the names that were null.
func decodeEdit[Record, Edit any](data []byte, into *Edit) (nulls []string, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil {
		return nil, errors.New("the body must be a JSON object")
	}
	shown, editable := fieldNames[Record](), fieldNames[Edit]()
	for name, value := range fields {
		if shown[name] && !editable[name] {
			delete(fields, name)
		} else if string(value) == "null" {
			nulls = append(nulls, name)
		}
	}
	if data, err = json.Marshal(fields); err != nil {
		return nil, err
	}
	return nulls, decodeStrictly(data, into)
}

func fieldNames[T any]() map[string]bool {
	names := map[string]bool{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names[name] = true
		}
	}
	return names
}
