package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// An event's card shows this much.
const (
	shownMoves      = 4
	shownAttributes = 60
	shownValues     = 5
	// longestEqual is the longest value that is worth asking for whole.
	longestEqual = 80
)

// story is an event as a card tells it, in the reader's language.
type story struct {
	app.Match
	// Type is the event's without its prefix, and Tone the colour that goes with it.
	Type, Tone, Icon string
	// Page is the dashboard's own page about it, if there is one.
	Page    string
	Edits   []piece
	Moves   []move
	Price   string
	Excerpt string
}

// move is one attribute's change.
type move struct{ Name, From, To string }

func (l *language) story(m app.Match) story {
	e := &m.Event
	isPage := strings.HasPrefix(string(e.Type), "freshet.page.")
	s := story{Match: m, Type: strings.TrimPrefix(string(e.Type), "freshet."), Tone: tone(e.Type), Icon: iconOf(e.Kind)}
	price := source.PriceIn(e.Data.Attributes)
	switch {
	case e.Type == event.SourceFailing || e.Type == event.SourceRecovered:
		s.Page, s.Title, s.Icon = sourceURL(e.SourceName), e.SourceName, "site"
	case isPage && e.Type != event.PageRemoved:
		s.Page = pageURL(e.Subject)
	case e.PageID != "" && e.Kind != event.KindEntry && e.Type != event.PageRemoved:
		s.Page = "/page?tab=items&id=" + url.QueryEscape(e.PageID)
	}
	switch {
	case e.Data.Diff != "":
		s.Edits = gist(app.Diff{Change: e.Data.Change}.Words())
	case e.Data.Reason != "":
		s.Excerpt = l.term("reason", e.Data.Reason)
	case len(e.Data.Previous) == 0:
		text := strings.TrimPrefix(cmp.Or(e.Data.Attributes.First(event.Summary), e.Data.Text), m.Title+"\n")
		if s.Excerpt = shorten(180, text); price.Amount != "" {
			s.Price = l.money(price.Amount, price.Currency)
		}
	}
	names := slices.Sorted(maps.Keys(e.Data.Previous))
	for _, name := range names[:min(len(names), shownMoves)] {
		show := func(values []string) string {
			if len(values) > 0 && isPrice(name) {
				return l.money(values[0], price.Currency)
			}
			return shorten(60, strings.Join(values, ", "))
		}
		s.Moves = append(s.Moves, move{l.term("attribute", name), show(e.Data.Previous[name]), show(e.Data.Attributes[name])})
	}
	return s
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

func isPrice(attribute string) bool { return strings.HasSuffix(attribute, "price") }

func tone(t event.Type) string {
	switch t {
	case event.PageCreated, event.ItemCreated, event.PageRestored, event.SourceRecovered:
		return "good"
	case event.PageChanged, event.ItemChanged:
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

type eventsScreen struct {
	Query, Source, Type string
	Baseline            bool
	Filter              sourceFilter
	Events              []app.Match
	// Poll is the address that has the events since; "" in a part that is not the newest.
	Poll  string
	Pager pager
}

// Types lists the types of event without their prefix.
func (*eventsScreen) Types() []string {
	return []string{
		"page.created", "page.changed", "page.missing", "page.restored", "page.removed",
		"item.created", "item.changed", "item.removed", "source.failing", "source.recovered",
	}
}

func (v *visit) readEvents(limit int) (*eventsScreen, error) {
	s := &eventsScreen{Query: v.value("q"), Source: v.value("source"), Type: v.value("type"), Baseline: v.value("baseline") != ""}
	sequence := func(name string) event.Sequence {
		n, _ := strconv.ParseUint(v.value(name), 10, 62)
		return event.Sequence(n)
	}
	request := app.RecentRequest{
		Query: s.Query, Source: s.Source, Baseline: s.Baseline, After: sequence("after"), Before: sequence("cursor"), Limit: limit,
	}
	if s.Type != "" {
		request.Types = []event.Type{event.Type("freshet." + s.Type)}
	}
	recent, err := v.user.RecentEvents(v.ctx, request)
	if s.Events, s.Pager = recent.Events, v.pager(""); recent.Older != 0 {
		s.Pager = v.pager(strconv.FormatInt(int64(recent.Older), 10))
	}
	if request.Before == 0 && err == nil {
		_, fields, _ := strings.Cut(v.with("after", strconv.FormatInt(int64(recent.Newest), 10)), "?")
		s.Poll = "/events/new?" + fields
	}
	return s, err
}

func showEvents(v *visit) error {
	s, err := v.readEvents(rowsAPage)
	if err != nil {
		v.refuse(err)
	}
	if s.Filter, err = v.sourceFilter(); err != nil {
		return err
	}
	return v.show("events", "events", v.t("Events"), s)
}

// showNewEvents answers the list's head with a new head, and what has happened since.
func showNewEvents(v *visit) error {
	s, err := v.readEvents(rowsAPage)
	switch {
	case err != nil:
		return err
	case s.Pager.Next != "":
		// More has happened than fits, and the list must not have a hole.
		v.w.Header().Set("HX-Trigger", "overflow")
		v.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return v.part("new-events", s)
}
