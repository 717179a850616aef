package watchlist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// fields is an object in another program's file, whose keys differ from one of its versions to the next.
// Reading a field takes it out, so that whatever is left has not been carried over, and can be named.
// A field of an unexpected type is left too.
type fields map[string]any

func fieldsOf(value any) fields {
	object, _ := value.(map[string]any)
	return object
}

// scalar is "" for a list or a mapping.
func scalar(value any) string {
	switch value := value.(type) {
	case nil, []any, map[string]any, map[any]any:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

func (f fields) text(key string) string {
	text := scalar(f[key])
	if text != "" {
		delete(f, key)
	}
	return text
}

// list also takes one value for a list of it.
func (f fields) list(key string) (texts []string) {
	values, isList := f[key].([]any)
	if !isList {
		values = []any{f[key]}
	}
	whole := true
	for _, value := range values {
		if text := scalar(value); text != "" {
			texts = append(texts, text)
		} else if isSet(value) {
			whole = false
		}
	}
	if whole {
		delete(f, key)
	}
	return texts
}

func (f fields) flag(key string, fallback bool) bool {
	switch strings.ToLower(scalar(f[key])) {
	case "true", "yes", "on", "1":
		fallback = true
	case "false", "no", "off", "0":
		fallback = false
	default:
		return fallback
	}
	delete(f, key)
	return fallback
}

// number is 0 for a field that holds none above 0.
func (f fields) number(key string) float64 {
	const largest = 1e9
	n, err := strconv.ParseFloat(scalar(f[key]), 64)
	if err != nil || !(n >= 0 && n < largest) {
		return 0
	}
	delete(f, key)
	return n
}

func (f fields) object(key string) fields {
	object := fieldsOf(f[key])
	if object != nil {
		delete(f, key)
	}
	return object
}

func (f fields) objects(key string) (objects []fields) {
	values, _ := f[key].([]any)
	for _, value := range values {
		objects = append(objects, fieldsOf(value))
	}
	if values != nil {
		delete(f, key)
	}
	return objects
}

// keys are in order, with 2 before 10.
func (f fields) keys() []string {
	return slices.SortedFunc(maps.Keys(f), func(a, b string) int {
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
}

// left names the fields that have not been read and hold something, but for those that do not matter.
func (f fields) left(unimportant func(key string) bool) []string {
	return slices.DeleteFunc(f.keys(), func(key string) bool { return !isSet(f[key]) || unimportant != nil && unimportant(key) })
}

func isSet(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, isSet)
	case map[string]any:
		return value["enabled"] != false && slices.ContainsFunc(slices.Collect(maps.Values(value)), isSet)
	}
	return !slices.Contains([]string{"", "false", "0"}, scalar(value))
}
