package dashboard

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
)

// An event's card shows this much.
const (
	shownEdits      = 2
	shownMoves      = 4
	shownAttributes = 60
	shownValues     = 5
	longestMove     = 60
	// longestEqual is the longest value that is worth asking for whole.
	longestEqual = 80
)

// story is an event as a card tells it, in the reader's language.
type story struct {
	events.Match
	// Type is the event's without its prefix, and Tone the colour that goes with it.
	Type, Tone, Icon string
	// Page is the dashboard's own page about it, if there is one.
	Page  string
	Edits [][]piece
	Moves []move
	// More counts the edits and moves that are left out.
	More    int
	Price   string
	Excerpt string
}

// move is one attribute's change. Edits tell it in place of From and To, where those would be long.
type move struct {
	Name, From, To string
	// Share is how far a price has moved, in per cent and with its sign.
	Share string
	Edits []piece
}

func (l *language) story(m events.Match) story {
	e := &m.Event
	isPage := strings.HasPrefix(string(e.Type), "freshet.page.")
	s := story{Match: m, Type: strings.TrimPrefix(string(e.Type), "freshet."), Tone: tone(e.Type), Icon: iconOf(e.Kind)}
	price := source.PriceIn(e.Data.Attributes)
	switch {
	case e.Type == event.SourceFailing || e.Type == event.SourceRecovered || e.Type == event.SiteChanged:
		s.Page, s.Title, s.Icon = sourceURL(e.SourceName), e.SourceName, "site"
	case e.Type == event.PageChanged:
		s.Page = pageURL(e.SourceName, e.Subject, e.PageID) + "&at=" + strconv.FormatInt(e.Time.Unix(), 10) // the page may have changed again since
	case isPage:
		s.Page = pageURL(e.SourceName, e.Subject, e.PageID)
	case e.ItemID != "" && e.SourceName != "" && e.Kind != event.KindEntry:
		s.Page = itemURL(e.SourceName, e.ItemID)
	}
	switch {
	case e.Data.Diff != "":
		s.Edits = gist(pages.Diff{Change: e.Data.Change}.Words())
		s.More = max(len(s.Edits)-shownEdits, 0)
		s.Edits = s.Edits[:len(s.Edits)-s.More]
	case e.Problem != nil:
		s.Excerpt = l.wording().Text(e.Problem)
	case e.Data.Reason != "":
		s.Excerpt = l.term("reason", e.Data.Reason)
	case len(e.Data.Previous) == 0:
		text := strings.TrimPrefix(cmp.Or(e.Data.Attributes.First(event.Summary), e.Data.Text), m.Title+"\n")
		if s.Excerpt = shorten(180, text); price.Amount != "" {
			s.Price = l.money(price.Amount, price.Currency)
		}
	}
	for _, m := range e.Data.Moves() {
		switch {
		case m.Name == event.Summary && len(s.Edits) > 0: // it would repeat them
		case len(s.Moves) == shownMoves:
			s.More++
		default:
			s.Moves = append(s.Moves, l.move(m))
		}
	}
	return s
}

// move tells a long value by word, as its change may lie past what fits on a line.
func (l *language) move(moved event.Move) move {
	cents := strings.Contains(strings.Join(slices.Concat(moved.From, moved.To), ""), ".")
	show := func(values []string, currency string) string {
		var shown []string
		for _, value := range values {
			if event.IsPrice(moved.Name) {
				if _, err := strconv.Atoi(value); err == nil && cents {
					value += ".00"
				}
				value = l.money(value, currency)
			}
			shown = append(shown, value)
		}
		return strings.ReplaceAll(strings.Join(shown, "; "), "\n", " ")
	}
	m := move{Name: l.term("attribute", moved.Name), From: show(moved.From, moved.FromCurrency), To: show(moved.To, moved.ToCurrency), Share: moved.Share()}
	if m.From != "" && m.To != "" && max(utf8.RuneCountInString(m.From), utf8.RuneCountInString(m.To)) > longestMove {
		if places := gist(pages.Diff{Change: event.Change{Diff: "@@\n-" + m.From + "\n+" + m.To}}.Words()); len(places) > 0 {
			m.Edits = places[0]
		}
	}
	m.From, m.To = shorten(longestMove, m.From), shorten(longestMove, m.To)
	return m
}

func iconOf(kind string) string {
	switch kind {
	case event.KindPage, event.KindFile:
		return "page"
	case event.KindEntry:
		return "feed"
	}
	return "item"
}

func tone(t event.Type) string {
	switch t {
	case event.PageCreated, event.ItemCreated, event.PageRestored, event.SourceRecovered:
		return "good"
	case event.PageChanged, event.ItemChanged, event.SiteChanged:
		return "info"
	case event.PageMissing, event.SourceFailing:
		return "bad"
	}
	return "plain"
}

// attributeRow is an attribute whose values each lead to a subscription.
type attributeRow struct {
	Name   string
	Values []attributeValue
}

type attributeValue struct{ Text, Link string }

// attributeRows lists some names and values of the envelope, and then the attributes.
func attributeRows(attributes event.Attributes, envelope ...string) (rows []attributeRow) {
	add := func(name string, values []string) {
		row := attributeRow{Name: name}
		for _, value := range values[:min(len(values), shownValues)] {
			fields := url.Values{"attribute": {name}}
			if len(value) <= longestEqual && !strings.Contains(value, "\n") {
				fields.Set("value", value)
			}
			row.Values = append(row.Values, attributeValue{shorten(longestEqual, value), "/new-subscription?" + fields.Encode()})
		}
		if len(values) > 0 && values[0] != "" {
			rows = append(rows, row)
		}
	}
	for pair := range slices.Chunk(envelope, 2) {
		add(pair[0], pair[1:])
	}
	names := slices.Sorted(maps.Keys(attributes))
	for _, name := range names[:min(len(names), shownAttributes)] {
		add(name, attributes[name])
	}
	return rows
}
