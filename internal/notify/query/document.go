package query

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
)

// Document is an event made ready for many queries. It reads words and stems when a query first
// needs them, so it is for one goroutine at a time, and its event must not change meanwhile.
type Document struct {
	event  *event.Event
	values []value

	read          bool // whether the fields below are filled
	withUnindexed bool // whether the tokens include those of serial values, which few queries want
	tokens        []token
	buckets       [256]int32 // for each bucketOf, one more than the index of its first token
	language      language
	stems         *stemCache
}

// value is one value of an attribute, of the envelope or of a change.
type value struct {
	name, text string
	roles      roles
}

// roles say which conditions apply to a value, besides those that name its attribute.
type roles uint8

const (
	content   roles = 1 << iota // a word without an attribute
	extracted                   // AnyAttribute
	added
	removed
	prose     // used only to guess the language
	unindexed // identifiers and the like, whose words are not indexed
)

// token is one occurrence of a word.
type token struct {
	word  string
	stem  stem  // 0 until it is needed
	value int32 // the index of the value that holds it
	next  int32 // one more than the index of the next token of its chain
	roles roles
}

// NewDocument prepares an event.
func NewDocument(e *event.Event) *Document {
	d := &Document{event: e, values: make([]value, 0, len(e.Data.Attributes)+24)}
	var fresh roles
	if e.Type == event.PageCreated || e.Type == event.ItemCreated {
		fresh = added
	}
	for _, name := range sortedNames(e.Data.Attributes) {
		former, changed := e.Data.Previous[name]
		before := setOf(former)
		for _, text := range e.Data.Attributes[name] {
			r := content | extracted | fresh
			if changed && !before[text] {
				r |= added
			}
			if name == event.Title || name == event.Summary || name == "name" || name == "description" {
				r |= prose
			}
			d.add(name, text, r)
			if short := ShortName(name); short != "" {
				d.add(short, text, 0)
			}
		}
	}
	d.add(nameText, e.Data.Text, content|prose|fresh)
	d.addChange()
	d.addEnvelope()
	return d
}

func (d *Document) addChange() {
	data := &d.event.Data
	d.add(nameAdded, data.Added, added|prose)
	d.add(nameRemoved, data.Removed, removed|prose)
	for _, name := range sortedNames(data.Previous) {
		now := setOf(data.Attributes[name])
		for _, text := range data.Previous[name] {
			if !now[text] {
				d.add(nameRemoved, text, removed)
			}
		}
	}
	d.add(nameReason, data.Reason, 0)
}

func (d *Document) addEnvelope() {
	e := d.event
	d.add(nameType, string(e.Type), 0)
	d.add(nameSource, e.SourceName, 0)
	d.add(nameSource, e.Source, 0)
	d.add("sourcename", e.SourceName, 0)
	d.add("subject", e.Subject, 0)
	d.add("org", e.Org, 0)
	for tag := range strings.SplitSeq(e.Tags, ",") {
		d.add(nameTags, tag, 0)
	}
	d.add("kind", e.Kind, 0)
	d.add("format", e.Format, 0)
	d.add("id", e.ID, unindexed)
	d.add("pageid", e.PageID, unindexed)
	d.add("itemid", e.ItemID, unindexed)
	d.add("revision", strconv.Itoa(e.Revision), unindexed)
	d.add("baseline", strconv.FormatBool(e.Baseline), unindexed)
	d.add("movedto", e.MovedTo, unindexed)
	d.add("movedfrom", e.MovedFrom, unindexed)
	if e.Returned {
		d.add("returned", "true", unindexed)
	}
	d.add("specversion", "1.0", unindexed)
	d.add("datacontenttype", "application/json", unindexed)
	if e.Sequence != 0 {
		d.add("sequence", e.Sequence.String(), unindexed)
	}
	if !e.Time.IsZero() {
		d.add("time", e.Time.UTC().Format(time.RFC3339), unindexed)
	}
}

func (d *Document) add(name, text string, r roles) {
	if text = strings.TrimSpace(text); text != "" {
		d.values = append(d.values, value{name, text, r})
	}
}

// sortedNames fixes the order of values, on which explanations and the guess of a language depend.
// The title leads, as the place where a word is best shown.
func sortedNames(attributes event.Attributes) []string {
	if len(attributes) == 0 {
		return nil
	}
	names := slices.AppendSeq(make([]string, 0, len(attributes)), maps.Keys(attributes))
	slices.Sort(names)
	if i, found := slices.BinarySearch(names, event.Title); found {
		copy(names[1:], names[:i])
		names[0] = event.Title
	}
	return names
}

func setOf(values []string) map[string]bool {
	if len(values) == 0 {
		return nil
	}
	set := make(map[string]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}

// belongsTo reports whether a condition on an attribute sees the value.
func (v *value) belongsTo(attribute string) bool {
	switch attribute {
	case "":
		return v.roles&content != 0
	case AnyAttribute:
		return v.roles&extracted != 0
	case nameAdded:
		return v.roles&added != 0
	case nameRemoved:
		return v.roles&removed != 0
	}
	return v.name == attribute
}

// readWords splits the values into tokens, and chains those that start alike.
func (d *Document) readWords(serials bool) {
	if d.read && (d.withUnindexed || !serials) {
		return
	}
	d.read, d.withUnindexed, d.buckets = true, serials, [256]int32{}
	size := 0
	for _, v := range d.values {
		size += len(v.text)
	}
	d.tokens = slices.Grow(d.tokens[:0], size/5+8)
	for i, v := range d.values {
		if v.roles&unindexed != 0 && !d.withUnindexed {
			continue
		}
		for _, word := range words(v.text) {
			d.tokens = append(d.tokens, token{word: word, value: int32(i), roles: v.roles})
		}
	}
	for i := len(d.tokens) - 1; i >= 0; i-- {
		chain := &d.buckets[bucketOf(d.tokens[i].word)]
		d.tokens[i].next, *chain = *chain, int32(i+1)
	}
	var named bool
	if d.language, named = namedLanguage(d.event.Data.Attributes.First(event.Language)); !named {
		d.language = guessLanguage(d.tokens, cmp.Or(d.event.Subject, d.event.Source))
	}
}

func bucketOf(word string) uint8 { return uint8(uint32(head(word)) * 0x9e3779b1 >> 24) }

func (d *Document) stemAt(i int) stem {
	t := &d.tokens[i]
	if t.stem == 0 {
		t.stem = d.stems.stem(t.word, d.language)
	}
	return t.stem
}

// findWords returns the index of the token at which a phrase first occurs, or -1. The phrase is as
// joinWords returns it.
func (d *Document) findWords(attribute, phrase string, prefix bool) int {
	d.readWords(isUnindexed(attribute))
	sought := make([]token, 0, 8)
	for word := range strings.SplitSeq(phrase, " ") {
		sought = append(sought, token{word: word})
	}
	if prefix && len(phrase) < headLength {
		return slices.IndexFunc(d.tokens, func(t token) bool { return t.word[0] == phrase[0] && d.values[t.value].belongsTo(attribute) })
	}
	for i := int(d.buckets[bucketOf(sought[0].word)]) - 1; i >= 0; i = int(d.tokens[i].next) - 1 {
		if d.values[d.tokens[i].value].belongsTo(attribute) && d.occursAt(i, sought, prefix) {
			return i
		}
	}
	return -1
}

func (d *Document) occursAt(start int, sought []token, prefix bool) bool {
	last := len(sought) - 1
	if start+last >= len(d.tokens) || d.tokens[start+last].value != d.tokens[start].value {
		return false
	}
	for i := range sought {
		want, word := &sought[i], d.tokens[start+i].word
		switch {
		case prefix && i == last:
			return strings.HasPrefix(word, want.word)
		case word == want.word:
			continue
		case head(word) != head(want.word):
			return false
		case want.stem == 0:
			want.stem = d.stems.stem(want.word, d.language)
		}
		if d.stemAt(start+i) != want.stem {
			return false
		}
	}
	return true
}
