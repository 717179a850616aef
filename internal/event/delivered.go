package event

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// ContentType is the media type of a CloudEvent in the structured JSON format.
const ContentType = "application/cloudevents+json"

// MaxDeliveredBytes is within what every intermediary must forward (CloudEvents 1.0, "Size Limits").
const MaxDeliveredBytes = 64_000

// smallestCut is the length below which a shortened value would say nothing.
const smallestCut = 32

// DeliveryID is what receivers tell a repeat by. They look at nothing else, so no two events may share it.
func (e Event) DeliveryID() string { return cmp.Or(e.Key, e.ID) }

// Delivered returns the CloudEvent that a subscription's receiver gets. One over MaxDeliveredBytes
// loses the ends of its longest values, and says that it is truncated.
func (e Event) Delivered(subscription string) ([]byte, error) {
	e.Subscription = subscription
	if len(e.Data.Text) <= MaxDeliveredBytes {
		if encoded, err := e.MarshalJSON(); err != nil || len(encoded) <= MaxDeliveredBytes {
			return encoded, err
		}
	}
	e.Truncated = true
	whole := e.Data
	names := whole.namesByWorth()
	for size := MaxDeliveredBytes * 15 / 16; size >= smallestCut; size = size * 3 / 4 {
		e.Data = whole.cut(size, names)
		if encoded, err := e.MarshalJSON(); err != nil || len(encoded) <= MaxDeliveredBytes {
			return encoded, err
		}
	}
	return nil, fmt.Errorf("the event's envelope alone is over the limit of %d bytes for a delivery", MaxDeliveredBytes)
}

// namesByWorth lists the attributes: the common ones, then those that changed, each the shortest name first.
func (d Data) namesByWorth() []string {
	rank := func(name string) int {
		switch name {
		case Title, Summary, ObjectURL, Author, Categories, Language, ImageURL, Published, Latitude, Longitude:
			return 0
		}
		if _, changed := d.Previous[name]; changed {
			return 1
		}
		return 2
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.Attributes)), maps.Keys(d.Previous))
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), len(a)-len(b), cmp.Compare(a, b))
	})
	return slices.Compact(names)
}

// cut returns a copy in which no text is over size bytes, with names and values in proportion.
func (d Data) cut(size int, names []string) Data {
	names = names[:min(len(names), size/4)]
	keep := func(all Attributes) Attributes {
		kept := Attributes{}
		for _, name := range names {
			values, present := all[name]
			if !present || len(name) > size {
				continue
			}
			kept[name] = make([]string, min(len(values), size/16))
			for i := range kept[name] {
				kept[name][i] = head(values[i], size)
			}
		}
		return kept
	}
	return Data{
		Text:       head(d.Text, size),
		Attributes: keep(d.Attributes),
		Previous:   keep(d.Previous),
		Change:     Change{Added: head(d.Added, size), Removed: head(d.Removed, size), Diff: head(d.Diff, size)},
		Reason:     head(d.Reason, size),
	}
}

func head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}
