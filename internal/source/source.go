// Package source holds the types that every stage shares: a source and its settings, what is
// known of its pages, and its runs.
package source

import (
	"cmp"
	"encoding/json"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/weburl"
)

// ID identifies a source in every store. It follows from the address and the watch, so the stores agree on it
// even when one of them has been lost.
type ID int64

// Source is an address that Freshet watches, with the settings in force for it.
type Source struct {
	ID  ID
	URL weburl.URL
	// Watch numbers the sources at one address.
	Watch  int
	Paused bool
	// Guarded is true for a source that may be read at public addresses only, as the operator did not add it.
	Guarded bool
	Settings
	// Chosen holds only what the user set, so that the rest follows the defaults.
	Chosen    Choices
	Overrides Overrides
	Rules     Rules
}

// New returns the source at address, with the defaults for whatever was not chosen.
func New(address weburl.URL, chosen Choices) (Source, error) {
	return build(address, Choices{}).With(chosen)
}

func build(address weburl.URL, chosen Choices) Source {
	return Source{URL: address, Chosen: chosen, Settings: chosen.settings(address)}.AsWatch(0)
}

// With returns the source with other choices.
func (s Source) With(chosen Choices) (Source, error) {
	edited := build(s.URL, chosen.normalized()).AsWatch(s.Watch)
	edited.Paused, edited.Guarded, edited.Overrides, edited.Rules = s.Paused, s.Guarded, s.Overrides, s.Rules
	return edited, cmp.Or(edited.validate(), edited.checkTypos(&s.Settings))
}

// Origin names the source in its events.
func (s *Source) Origin() event.Origin {
	return event.Origin{Address: s.URL.Key(), Name: s.Name, Org: s.Org, Tags: s.Tags}
}

// definition is the stored form of a source.
type definition struct {
	URL       weburl.URL `json:"url"`
	Watch     int        `json:"watch,omitempty"`
	Paused    bool       `json:"paused,omitempty"`
	Guarded   bool       `json:"guarded,omitempty"`
	Chosen    Choices    `json:"chosen"`
	Overrides Overrides  `json:"overrides,omitempty"`
	Rules     Rules      `json:"rules,omitempty"`
}

// Encode returns the source as the stores keep it.
func (s *Source) Encode() (string, error) {
	data, err := json.Marshal(definition{s.URL, s.Watch, s.Paused, s.Guarded, s.Chosen, s.Overrides, s.Rules})
	return string(data), err
}

// Decode reads what Encode wrote.
func Decode(stored string) (Source, error) {
	var d definition
	if err := json.Unmarshal([]byte(stored), &d); err != nil {
		return Source{}, err
	}
	s := build(d.URL, d.Chosen).AsWatch(d.Watch)
	s.Paused, s.Guarded, s.Overrides, s.Rules = d.Paused, d.Guarded, d.Overrides, d.Rules
	return s, nil
}

// OfKind returns the source as one of another kind.
func (s Source) OfKind(kind Kind) (Source, error) {
	return s.With(s.Chosen.Merge(Choices{Kind: &kind}))
}
