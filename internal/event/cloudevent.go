package event

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// maxShownRunes bounds a value at the top level of a CloudEvent; data.attributes has it whole.
const maxShownRunes = 256

// Record is an Event without the attributes repeated at the top level: the form that is stored.
type Record Event

// MarshalJSON writes the event in the CloudEvents 1.0 JSON format.
func (e Event) MarshalJSON() ([]byte, error) {
	e.Problem = nil
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		SpecVersion string `json:"specversion"`
		Record
		DataContentType string `json:"datacontenttype"`
	}{"1.0", Record(e), "application/json"})
	if err != nil {
		return nil, err
	}
	out.Truncate(out.Len() - len("}\n"))
	for _, name := range slices.Sorted(maps.Keys(e.Data.Attributes)) {
		value := shown(e.Data.Attributes.First(name))
		if value == "" || name == "tags" && e.Tags != "" { // a page may have an attribute of that name
			continue
		}
		out.WriteString(`,"` + name + `":`) // names hold only a-z and 0-9
		if err := encoder.Encode(value); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

// shown fits a value for an extension attribute, whose strings may hold no control characters.
func shown(value string) string {
	line := strings.Join(strings.FieldsFunc(value, func(r rune) bool {
		return r == ' ' || unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r)
	}), " ")
	if runes := []rune(line); len(runes) > maxShownRunes {
		return string(runes[:maxShownRunes-1]) + "…"
	}
	return line
}
