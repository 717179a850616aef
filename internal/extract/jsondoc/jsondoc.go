// Package jsondoc reads JSON as one line for each value, so that neither spacing nor the order of keys matters.
package jsondoc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// The attributes of one document are bounded, as every event carries them. All values are compared regardless.
	maxNames      = 1000
	maxValues     = 100
	maxValueBytes = 1024
	maxNameBytes  = 200
	maxAllBytes   = 32 << 10

	// Whole is the attribute of a value that has no key.
	Whole = "value"
)

// Read writes what a filter, which may be nil, keeps of a document. Several documents in a row, as in JSON Lines, are a list.
func Read(ctx context.Context, text []byte, filter *Filter, w *file.Writer) (err error) {
	var absent string
	if filter != nil {
		if text, absent, err = filter.apply(ctx, text); err != nil {
			return err
		}
	}
	document, err := decode(text, file.MaxLines)
	if err != nil {
		return err
	}
	if absent != "" {
		w.Unfiltered = errAbsent.With(absent)
		w.Warnings = append(w.Warnings, w.Unfiltered)
	} else if filter != nil && document == nil {
		w.Warnings = append(w.Warnings, errFindsNothing)
	}
	w.Values, w.Fields = event.Attributes{}, map[uint64]string{}
	r := reader{w: w}
	if err := r.value(document, field{}); err != nil {
		return err
	}
	if object, ok := document.(map[string]any); ok {
		w.Title, _ = object["title"].(string)
	}
	if r.leftOut {
		w.Warnings = append(w.Warnings, errManyAttributes)
	}
	return nil
}

func decode(text []byte, maxLines int) (any, error) {
	text, err := tidy(text, maxLines)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var documents []any
	for {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && len(documents) == 1:
			return documents[0], nil
		case errors.Is(err, io.EOF) && len(documents) > 1:
			return documents, nil
		case err != nil:
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				err = errAtLine.With(1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
			}
			return nil, file.Damaged("JSON", err)
		case len(documents) == file.MaxLines:
			return nil, file.ErrLines
		}
		documents = append(documents, document)
	}
}

// field says where a value stands.
type field struct {
	// path is what its line shows, and name its keys as an attribute has them.
	path, name string
	place      uint64
}

func (f field) within(path, name, place string) field {
	return field{f.path + path, f.name + name, file.Place(strconv.FormatUint(f.place, 36), place)}
}

type reader struct {
	w       *file.Writer
	leftOut bool
	// size counts the bytes of the attributes.
	size int
	// opened has the places in the next line's path of the groups that begin with it. Each is shown as "[+]".
	opened []int
}

func (r *reader) value(value any, at field) error {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if err := r.value(value[key], at.within("."+key, event.FlatName(key), key)); err != nil {
				return err
			}
		}
		if len(value) == 0 {
			r.line(at, "{}")
		}
	case []any:
		return r.list(value, at)
	case nil:
		r.line(at, "null")
	default:
		text := scalar(value)
		r.attribute(at, text)
		// A string is quoted only where it would pass for another type, as "1" and "null" would.
		if _, isString := value.(string); isString && (text == "" || json.Valid([]byte(text))) {
			text = `"` + text + `"`
		}
		r.line(at, text)
	}
	return r.w.Err()
}

func (r *reader) list(list []any, at field) error {
	names := file.Names(len(list), func(i int, name string) string {
		record, _ := list[i].(map[string]any)
		return scalar(record[name])
	})
	for i, element := range list {
		inner := at.within("[]", "", strconv.Itoa(i))
		if names != nil {
			inner = at.within("["+names[i]+"]", "", names[i])
		} else if isGroup(element) {
			r.opened = append(r.opened, len(at.path)+1)
		}
		if err := r.value(element, inner); err != nil {
			return err
		}
	}
	if len(list) == 0 {
		r.line(at, "[]")
	}
	return r.w.Err()
}

// isGroup reports whether an element's lines would run on into those of the next, with nothing to show where it ends.
func isGroup(element any) bool {
	if object, _ := element.(map[string]any); len(object) == 1 {
		for _, only := range object {
			return isGroup(only)
		}
	}
	list, _ := element.([]any)
	return len(list) > 0
}

func (r *reader) line(at field, text string) {
	for _, i := range slices.Backward(r.opened) {
		at.path = at.path[:i] + "+" + at.path[i:]
	}
	r.opened = r.opened[:0]
	if at.path != "" {
		text = strings.TrimPrefix(at.path, ".") + ": " + text
	}
	r.w.Add(maintext.Block{Text: text, Place: max(at.place, 1), Kind: maintext.Line})
}

func (r *reader) attribute(at field, text string) {
	name := event.AttributeName(at.name)
	if strings.Trim(at.path, "[]") == "" {
		name = Whole
	}
	switch values := r.w.Values[name]; {
	case name == "" || len(name) > maxNameBytes:
	case len(values) == maxValues || values == nil && len(r.w.Values) == maxNames || r.size > maxAllBytes:
		r.leftOut = true
	default:
		text = r.w.Clean(strings.ToValidUTF8(text[:min(len(text), maxValueBytes)], ""))
		r.w.Values.Add(name, text)
		r.w.Fields[max(at.place, 1)], r.size = name, r.size+len(name)+len(text)
	}
}

// scalar spells a string, a number or a truth value, and is empty for anything else.
func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return number(value.String())
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

// number gives 40, 40.0 and 4e1 one spelling, and keeps every digit of a long id.
func number(text string) string {
	if strings.ContainsAny(text, "eE") {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	} else if strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}
