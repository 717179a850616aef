package app

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/catalog"
)

const maxSearchWords, maxSearchBytes = 8, 2048

// PageSearch picks some of a source's pages and orders them. Each filter that is empty lets all through.
type PageSearch struct {
	// Text holds words that must all occur, each in the address or the title.
	Text       string
	State      source.State
	Reason     source.Reason
	Order      source.PageOrder
	Descending bool
}

// FindPages lists the pages of a source that a search picks.
func (a *App) FindPages(ctx context.Context, ref string, search PageSearch, cursor string, limit int) (Listing[Page], error) {
	list := Listing[Page]{Items: []Page{}}
	position, wrongCursor := positionOf(cursor)
	d, s, err := a.managedSource(ctx, ref)
	if err = cmp.Or(err, checkState(search.State), wrongCursor); err != nil {
		return list, err
	}
	wanted := catalog.PageSearch{
		Words: strings.Fields(search.Text), State: search.State, Reason: search.Reason, Order: search.Order, Descending: search.Descending,
	}
	rank, key, _ := strings.Cut(cmp.Or(position, "0"), " ")
	wanted.AfterKey = s.Credentials().Restore(key)
	wanted.AfterRank, err = strconv.ParseInt(rank, 10, 64)
	given := search.Text + string(search.Reason) + key
	switch {
	case err != nil:
		return list, badCursor(cursor)
	case !slices.Contains([]source.PageOrder{source.ByAddress, source.ByVisit, source.ByModification, source.BySize}, search.Order):
		return list, source.Invalidf("pages cannot be sorted by %q: use visited, modified or size", search.Order)
	case len(wanted.Words) > maxSearchWords || len(search.Text) > maxSearchBytes || !utf8.ValidString(given) || strings.ContainsRune(given, 0):
		return list, source.Invalidf("a search for pages is plain text of up to %d words and %d bytes", maxSearchWords, maxSearchBytes)
	}
	limit = listLimit(limit)
	pages, err := d.catalog.FindPages(ctx, s.ID, wanted, limit+1)
	if len(pages) > limit {
		last := &pages[limit-1]
		pages, list.Next = pages[:limit], cursorAt(strconv.FormatInt(search.Order.Rank(last), 10)+" "+source.Redact(&s, last.Key))
	}
	for i := range pages {
		record := pageRecord(&s, &pages[i])
		// A match in a credential would let it be guessed letter by letter.
		shown := strings.ToLower(record.URL + " " + record.Title)
		if record.URL == pages[i].Key || !slices.ContainsFunc(wanted.Words, func(word string) bool { return !strings.Contains(shown, strings.ToLower(word)) }) {
			list.Items = append(list.Items, record)
		}
	}
	return list, err
}
