package items

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// identity holds the values by which an item can be recognised. All but content may be empty.
type identity struct {
	id, address, sku, title, date string
	start, content, text          string
}

func identityOf(item *source.Item) *identity {
	a := item.Attributes
	m := &identity{
		id: plainID(item.ID), sku: cmp.Or(a.First("sku"), a.First("offerssku")), title: a.First(event.Title), date: a.First(event.Published),
		start: a.First("startdate"), content: strconv.FormatUint(contentHash(item), 36), text: strconv.FormatUint(xxh3.HashString(item.Text), 36),
	}
	m.address, _ = plainAddress(a.First(event.ObjectURL))
	return m
}

func plainID(id string) string {
	if address, ok := plainAddress(id); ok {
		return address
	}
	return id
}

// matchRule is one way to recognise an item. Rules are tried in this order.
type matchRule uint8

const (
	byEverything matchRule = iota
	byID
	byAddress
	bySKU
	byAddressAndTitle
	byContent
	// byWords finds the entries of a feed that has moved, and so changed every id and link.
	byWords
	matchRules
)

// key returns the value that two items must share to match by this rule; "" if the item lacks it.
func (m *identity) key(c matchRule) string {
	switch {
	case c == byEverything:
		return m.id + "\n" + m.content + "\n" + m.date
	case c == byID:
		return m.id
	case c == byAddress:
		return m.address
	case c == bySKU:
		return m.sku
	case c == byAddressAndTitle && m.address != "" && m.title != "":
		return m.address + "\n" + m.title
	case c == byContent:
		return m.content
	case c == byWords && m.date != "" && m.title != "":
		return m.title + "\n" + m.date + "\n" + m.text
	}
	return ""
}

// alias hashes a key. Aliases are stored, so the numbers of the rules must not change.
func alias(c matchRule, key string) source.Alias {
	return source.Alias(xxh3.HashString(strconv.Itoa(int(c)) + key))
}

func idAlias(id string) source.Alias { return alias(byID, plainID(id)) }

// occurrence is an item in a view.
type occurrence struct {
	item *source.Item
	*identity
	// usable marks the rules whose key is unique in the view. An id that several items share identifies none.
	usable [matchRules]bool
	// aliases are those that the item should be found by, the best first.
	aliases []source.Alias
	record  *record
}

// lastAlias is what a new item is known by if all its aliases are taken.
func (s *occurrence) lastAlias() source.Alias { return alias(byEverything, s.key(byEverything)) }

// repeats notes a story, and reports whether the view has told it already under another id. Entries that
// lack a link or a date may say the same thing of two occasions.
func (s *occurrence) repeats(stories map[string]bool) bool {
	if s.address == "" || s.date == "" {
		return false
	}
	story := s.content + "\n" + s.date
	told := stories[story]
	stories[story] = true
	return told
}

// occurrencesIn returns a view's items, less those that it repeats.
func occurrencesIn(view *View) []*occurrence {
	var (
		seen    []*occurrence
		counts  [matchRules]map[string]int
		stories = map[string]bool{}
	)
	for c := range matchRules {
		counts[c] = make(map[string]int, len(view.Items))
	}
	for i := range view.Items {
		s := &occurrence{item: &view.Items[i], identity: identityOf(&view.Items[i])}
		if counts[byEverything][s.key(byEverything)] > 0 || s.repeats(stories) {
			continue
		}
		for c := range matchRules {
			counts[c][s.key(c)]++
		}
		seen = append(seen, s)
	}
	for _, s := range seen {
		for c := range matchRules {
			key := s.key(c)
			s.usable[c] = key != "" && (counts[c][key] == 1 || c == byAddress && s.item.Main)
			if s.usable[c] && (c == byID || c == byAddress || c == bySKU || c == byContent && (view.Owner == "" || s.aliases == nil)) {
				s.aliases = append(s.aliases, alias(c, key))
			}
		}
	}
	return seen
}

// pair matches each occurrence with at most one record, and each record with at most one occurrence.
func pair(view *View, seen []*occurrence, candidates []*record) {
	taken := make(map[*record]bool, len(seen))
	for c := range matchRules {
		if !slices.ContainsFunc(seen, func(s *occurrence) bool { return s.record == nil }) {
			return
		}
		byKey := map[string][]*record{}
		for _, r := range candidates {
			if !taken[r] {
				key := r.identity().key(c)
				byKey[key] = append(byKey[key], r)
			}
		}
		for _, s := range seen {
			if s.record != nil || !s.usable[c] {
				continue
			}
			alike := byKey[s.key(c)]
			if i := slices.IndexFunc(alike, func(r *record) bool { return !taken[r] && s.matches(r, c, view) }); i >= 0 {
				s.record, taken[alike[i]] = alike[i], true
			}
		}
	}
}

// matches confirms a match by one rule against the other values, as publishers reuse ids, links and SKUs for other
// things.
func (s *occurrence) matches(r *record, c matchRule, view *View) bool {
	m := r.identity()
	inFeed := view.Owner == ""
	sameDate := inFeed && s.date != "" && s.date == m.date
	switch {
	case c == byEverything:
		return true
	case c == byID && inFeed:
		return sameDate || !differ(s.address, m.address) || !differ(s.title, m.title)
	case c == byID, c == bySKU:
		return s.agrees(m, r.Owner == view.Owner)
	case !inFeed:
		return c == byContent || c == byAddressAndTitle || c == byAddress && (r.Owner != view.Owner || r.Item.Main == s.item.Main)
	case sameDate:
		return true
	case s.content == m.content:
		// Some feeds make up an id and a date on each request; others say the same thing again months later.
		return r.LeftAt.IsZero() || !differ(s.id, m.id) || !differ(s.date, m.date)
	}
	otherID, otherTitle, otherDate := differ(s.id, m.id), differ(s.title, m.title), differ(s.date, m.date)
	twoDiffer := otherID && otherTitle || otherID && otherDate || otherTitle && otherDate
	return !twoDiffer
}

// agrees decides about two items of pages that have an id or a SKU in common.
func (m *identity) agrees(other *identity, samePage bool) bool {
	switch {
	case differ(m.address, other.address):
		return !differ(m.title, other.title) && !differ(m.sku, other.sku) && !differ(m.start, other.start)
	case samePage, m.address != "" && other.address != "":
		return true
	}
	// A listing often shortens a name.
	return !differ(m.title, other.title) || shareWord(m.title, other.title)
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

func shareWord(a, b string) bool {
	hasWordOf := func(title, other string) bool {
		const maxWords = 20
		words := strings.Fields(strings.ToLower(other))
		title = strings.ToLower(title)
		return slices.ContainsFunc(words[:min(len(words), maxWords)], func(word string) bool { return len(word) > 2 && strings.Contains(title, word) })
	}
	return hasWordOf(a, b) || hasWordOf(b, a)
}

// Recognise returns a record for each item of a view, in order. An unknown item gets a record without an ID.
func Recognise(ctx context.Context, store Store, id source.ID, view *View) ([]source.ItemRecord, error) {
	seen, query := occurrencesIn(view), source.ItemQuery{Owners: []string{view.Owner}}
	for _, s := range seen {
		query.Aliases = append(append(query.Aliases, s.aliases...), s.lastAlias())
	}
	known, err := store.Items(ctx, id, query)
	candidates := make([]*record, len(known.Records))
	for i, r := range known.Records {
		candidates[i] = &record{ItemRecord: r}
	}
	pair(view, seen, candidates)
	records := make([]source.ItemRecord, len(seen))
	for i, s := range seen {
		if records[i].Item = *s.item; s.record != nil {
			records[i] = s.record.ItemRecord
		}
	}
	return records, err
}
