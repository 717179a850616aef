package event

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The limits of an event that comes from elsewhere.
const (
	MaxForeignBytes = 1 << 20
	maxContextBytes = 2048
	maxDataDepth    = 32
	maxAttributes   = 1000
	maxNameBytes    = 200
)

var errTooManyAttributes = fmt.Errorf("the event is over the limit of %d attributes with names of up to %d bytes", maxAttributes, maxNameBytes)

// Decode reads a CloudEvent 1.0 in the JSON format, Freshet's own or anyone's. Extensions become
// attributes. Data that is not in the shape of Data is kept as the Payload, and its values become attributes too.
func Decode(encoded []byte) (Event, error) {
	if len(encoded) > MaxForeignBytes {
		return Event{}, fmt.Errorf("the event is over the limit of %d bytes", MaxForeignBytes)
	}
	var members map[string]json.RawMessage
	if !utf8.Valid(encoded) || json.Unmarshal(encoded, &members) != nil {
		return Event{}, errors.New("an event is a JSON object in UTF-8, with specversion, id, source and type")
	}
	e, err := decodeContext(members)
	if err != nil {
		return Event{}, err
	}
	if members["data_base64"] != nil {
		return Event{}, errors.New("data_base64 cannot be matched: send text or JSON as data")
	}
	if err := e.Data.decode(members["data"]); err != nil {
		return Event{}, err
	}
	for _, member := range slices.Sorted(maps.Keys(members)) {
		if name := FlatName(member); !Reserved(name) && e.Data.Attributes[name] == nil {
			if err := e.Data.Attributes.flatten(name, decodeAny(members[member]), 0); err != nil {
				return Event{}, err
			}
		}
	}
	return e, nil
}

// Fingerprint is the identity of a published event. CloudEvents has an id be unique only within
// its source, and each organisation names its sources as it likes.
func (e Event) Fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", e.Org, e.Source, e.ID))
	return hex.EncodeToString(sum[:16])
}

func decodeContext(members map[string]json.RawMessage) (e Event, err error) {
	text := func(name string, required bool) (value string) {
		raw := members[name]
		switch {
		case err != nil:
		case raw != nil && json.Unmarshal(raw, &value) != nil:
			err = fmt.Errorf("the event's %s must be a string", name)
		case required && value == "":
			err = fmt.Errorf("the event has no %s: a CloudEvent needs specversion, id, source and type", name)
		case len(value) > maxContextBytes || strings.ContainsFunc(value, unicode.IsControl):
			err = fmt.Errorf("the event's %s must be one line within the limit of %d bytes", name, maxContextBytes)
		}
		return value
	}
	version, at := text("specversion", true), text("time", false)
	e = Event{
		ID: text("id", true), Source: text("source", true), Type: Type(text("type", true)), Subject: text("subject", false),
		SourceName: text("sourcename", false), Org: text("org", false), Kind: text("kind", false), Format: text("format", false),
		ItemID: text("itemid", false), Baseline: string(members["baseline"]) == "true",
	}
	if err != nil {
		return e, err
	}
	if version != "1.0" {
		return e, fmt.Errorf("the event's specversion is %q: only 1.0 is read", version)
	}
	if at != "" {
		if e.Time, err = time.Parse(time.RFC3339, at); err != nil || e.Time.UTC().Year() > 9999 || e.Time.UTC().Year() < 0 {
			return e, fmt.Errorf("the event's time %q is not in RFC 3339, as 2027-01-05T09:12:44Z is", at)
		}
		e.Time = e.Time.UTC()
	}
	return e, nil
}

func (d *Data) decode(raw json.RawMessage) error {
	var own Data
	strict := json.NewDecoder(bytes.NewReader(raw))
	strict.DisallowUnknownFields()
	d.Attributes = Attributes{}
	if len(raw) == 0 || strict.Decode(&own) == nil {
		d.Text, d.Change, d.Reason, d.Payload, d.Previous = own.Text, own.Change, own.Reason, own.Payload, Attributes{}
		return errors.Join(d.Attributes.adopt(own.Attributes), d.Previous.adopt(own.Previous))
	}
	switch value := decodeAny(raw).(type) {
	case string:
		d.Text = value
		return nil
	case map[string]any:
		d.Payload = raw
		if text, ok := value["text"].(string); ok {
			d.Text = text
			delete(value, "text")
		}
		return d.Attributes.flatten("", value, 0)
	default:
		d.Payload = raw
		return d.Attributes.flatten("value", value, 0)
	}
}

// decodeAny reads JSON that is known to be valid, keeping numbers as they are written.
func decodeAny(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// adopt takes in attributes whose names may not be flat.
func (a Attributes) adopt(others Attributes) error {
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if err := a.put(name, others[name]...); err != nil {
			return err
		}
	}
	return nil
}

func (a Attributes) put(property string, values ...string) error {
	name := AttributeName(property)
	if name == "" {
		return nil
	}
	if a[name] == nil {
		a[name] = []string{} // an attribute that was absent before a change has no values
	}
	a[name] = append(a[name], values...)
	if len(a) > maxAttributes || len(name) > maxNameBytes {
		return errTooManyAttributes
	}
	return nil
}

func (a Attributes) flatten(name string, value any, depth int) error {
	if depth > maxDataDepth {
		return fmt.Errorf("the event's data nests beyond the limit of %d levels", maxDataDepth)
	}
	// Checked on the way down, or a long name would be copied for each of the values below it.
	if len(name) > maxNameBytes {
		return errTooManyAttributes
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if err := a.flatten(name+FlatName(key), value[key], depth+1); err != nil {
				return err
			}
		}
	case []any:
		for _, element := range value {
			if err := a.flatten(name, element, depth+1); err != nil {
				return err
			}
		}
	default:
		return a.put(name, fmt.Sprint(value))
	}
	return nil
}
