package template

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	gotemplate "text/template"
)

// run is one execution of a template: its output, where in it the next value lands, and its budget.
type run struct {
	format Format
	out    []byte
	// inString and afterBackslash follow JSON output.
	inString, afterBackslash bool
	steps, work              int
	// limit is the one that was reached.
	limit error
}

// escaped is text that is fit for a format already.
type escaped struct {
	format Format
	text   string
}

func (e escaped) String() string { return e.text }

func (r *run) Write(text []byte) (int, error) {
	if len(r.out)+len(text) > MaxOutputBytes {
		r.limit = errOutput.With(MaxOutputBytes)
		return 0, r.limit
	}
	for _, c := range text {
		if c == '"' && !r.afterBackslash {
			r.inString = !r.inString
		}
		r.afterBackslash = c == '\\' && !r.afterBackslash
	}
	r.out = append(r.out, text...)
	return len(text), nil
}

func (r *run) step() (string, error) {
	if r.steps++; r.steps > maxSteps {
		r.limit = errLoops.With(maxSteps)
	}
	return "", r.limit
}

func (r *run) spend(size int) error {
	if r.work += size; r.work > maxWorkBytes {
		r.limit = errWork.With(maxWorkBytes)
	}
	return r.limit
}

// escape writes a value so that it cannot end the place where it lands.
func (r *run) escape(value any) string {
	if done, ok := value.(escaped); ok && done.format == r.format && (r.format != JSON || !r.inString) {
		return done.text
	}
	switch {
	case r.format == JSON && r.inString:
		quoted := encode(show(value))
		return quoted[1 : len(quoted)-1]
	case r.format == JSON:
		return encode(value)
	case r.format == XML:
		return escapeXML(show(value))
	case r.format == Form:
		return url.QueryEscape(show(value))
	}
	return show(value)
}

// MarshalText keeps text that was escaped for another format a string in JSON.
func (e escaped) MarshalText() ([]byte, error) { return []byte(e.text), nil }

func encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // only a complex number has no JSON
		return "null"
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a builder takes everything
	return out.String()
}

// show writes a value as text: nothing for one that is absent, and a list with commas.
func show(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		return join(", ", value)
	case map[string]any:
		return encode(value)
	}
	return fmt.Sprint(value)
}

func join(separator string, list []any) string {
	texts := make([]string, len(list))
	for i, value := range list {
		texts[i] = show(value)
	}
	return strings.Join(texts, separator)
}

// functions adds a few to those of text/template, and replaces each of its own that makes text by one with a budget.
func (r *run) functions() gotemplate.FuncMap {
	printing := func(end string) func(...any) (string, error) {
		return func(values ...any) (string, error) {
			text, err := r.concat(values)
			return text + end, err
		}
	}
	escaping := func(format Format, escape func(string) string) func(...any) (escaped, error) {
		return func(values ...any) (escaped, error) {
			text, err := r.concat(values)
			return escaped{format, escape(text)}, err
		}
	}
	return gotemplate.FuncMap{
		"print": printing(""), "println": printing("\n"), "printf": r.printf,
		"html": escaping(XML, escapeXML), "urlquery": escaping(Form, url.QueryEscape), "js": escaping(Text, gotemplate.JSEscapeString),
		"index": index,
		"first": func(list any) any { return index(list, 0) },
		"json": func(value any) (escaped, error) {
			text := encode(value)
			return escaped{JSON, text}, r.spend(len(text))
		},
		"join": func(separator string, value any) (string, error) {
			list, ok := value.([]any)
			if !ok {
				return r.concat([]any{value})
			}
			if err := r.spend(len(separator)*len(list) + len(show(list))); err != nil {
				return "", err
			}
			return join(separator, list), nil
		},
		"truncate": func(length int, value any) (string, error) {
			text, err := r.concat([]any{value})
			if runes := []rune(text); len(runes) > length {
				text = string(runes[:max(length-1, 0)]) + "…"
			}
			return text, err
		},
	}
}

func (r *run) concat(values []any) (string, error) {
	var out strings.Builder
	for _, value := range values {
		text := show(value)
		if err := r.spend(len(text)); err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

var wideVerb = regexp.MustCompile(`%[^a-zA-Z%]*(\*|\d{4})`)

func (r *run) printf(format string, values ...any) (string, error) {
	const widest = 1000
	if wideVerb.MatchString(format) {
		r.limit = errWidth.With(widest)
		return "", r.limit
	}
	longest := 0
	for i, value := range values {
		if values[i] = asNumeral(value); value == nil {
			values[i] = ""
		}
		longest = max(longest, len(show(value)))
		if err := r.spend(longest); err != nil {
			return "", err
		}
	}
	if err := r.spend(len(format) + strings.Count(format, "%")*(longest+widest)); err != nil {
		return "", err
	}
	return fmt.Sprintf(format, values...), nil
}

// index gives nothing for what is absent, as no two events have the same attributes.
func index(value any, keys ...any) any {
	for _, key := range keys {
		list, _ := value.([]any)
		fields, _ := value.(map[string]any)
		name, _ := key.(string)
		if at, ok := key.(int); ok && at >= 0 && at < len(list) {
			value = list[at]
		} else {
			value = fields[name]
		}
	}
	return value
}
