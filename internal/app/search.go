package app

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/freshet/freshet/internal/search"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const defaultHits, maxHits = 20, 1000

// SearchRequest is a full-text search. Source and Org narrow it.
type SearchRequest struct {
	Query       string
	Source, Org string
	// Cursor is the Next of the part before. Limit is 20 unless given.
	Cursor string
	Limit  int
}

// SnippetSpan is a stretch of plain text, which is either a match or not.
type SnippetSpan = search.Span

// Hit is a page or an item that a search found.
type Hit struct {
	// ID is the page's or the item's. PageID is that of the page, or of the item's page; "" in a feed.
	ID     string `json:"id"`
	PageID string `json:"page_id,omitempty"`
	Source string `json:"source"`
	Org    string `json:"org,omitempty"`
	// Kind is that of its events: Page, File, Entry, or a schema.org type.
	Kind    string        `json:"kind"`
	URL     string        `json:"url,omitempty"`
	Title   string        `json:"title,omitempty"`
	Snippet []SnippetSpan `json:"snippet,omitempty"`
}

// SearchResults is one part of what a search found, the best first.
type SearchResults struct {
	Items []Hit  `json:"items"`
	Next  string `json:"next,omitempty"`
	// Indexing is true if the index is still catching up, so that there may be more.
	Indexing bool `json:"indexing,omitempty"`
}

// Search finds pages and items by their words. The index is brought up to date first.
func (a *App) Search(ctx context.Context, request SearchRequest) (SearchResults, error) {
	results := SearchResults{Items: []Hit{}}
	query, err := search.Parse(request.Query)
	if err != nil {
		return results, err
	}
	first, err := strconv.Atoi(cmp.Or(request.Cursor, "0"))
	if err != nil || first < 0 {
		return results, badCursor(request.Cursor)
	}
	d, sources, err := a.sourcesWithin(ctx, request.Source, request.Org)
	if err != nil || len(sources) == 0 {
		return results, err
	}
	byID := make(map[source.ID]*source.Source, len(sources))
	var within []source.ID
	for i := range sources {
		if byID[sources[i].ID] = &sources[i]; len(sources) < len(d.all) {
			within = append(within, sources[i].ID)
		}
	}
	index, err := a.index(ctx)
	if err != nil {
		return results, err
	}
	if results.Indexing, err = a.catchUpForSearch(ctx); err != nil {
		return results, err
	}
	found, err := index.Find(ctx, query, within, maxHits)
	if err != nil {
		return results, err
	}
	found = oneForEachPage(found)
	limit := listLimit(cmp.Or(max(request.Limit, 0), defaultHits))
	for i := first; i < len(found); i++ {
		if len(results.Items) == limit {
			results.Next = strconv.Itoa(i)
			break
		}
		// The archive has the last word, as the index may lag it.
		document, exists, err := d.archive.Document(ctx, found[i].Ref)
		if err != nil {
			return results, err
		}
		if s := byID[document.Source]; exists && !document.Withdrawn && s != nil {
			results.Items = append(results.Items, hitOf(s, &document, query))
		}
	}
	return results, nil
}

// sourcesWithin returns the caller's sources: the one named, those of an organisation, or all.
func (a *App) sourcesWithin(ctx context.Context, ref, org string) (*directory, []source.Source, error) {
	d, err := a.directory(ctx)
	if err != nil {
		return nil, nil, err
	}
	sources := d.sources
	if org != "" {
		if sources, err = d.selected(ctx, Selection{Org: org}); err != nil {
			return nil, nil, err
		}
	}
	if ref == "" {
		return d, sources, nil
	}
	s, err := d.find(ctx, ref)
	if err == nil && org != "" && s.Org != org {
		err = notFoundf("%s does not belong to the organisation %q", s.Name, org)
	}
	return d, []source.Source{s}, err
}

// oneForEachPage lets a page stand for its main item, at the better rank of the two.
func oneForEachPage(found []source.Found) []source.Found {
	place := map[source.Ref]int{}
	kept := found[:0]
	for _, f := range found {
		page := source.Ref{Source: f.Source, Key: f.Page}
		switch at, seen := place[page]; {
		case f.Page == "" || !seen:
			place[page], kept = len(kept), append(kept, f)
		case !f.Item:
			kept[at] = f
		}
	}
	return slices.Clip(kept)
}

func hitOf(s *source.Source, d *source.Document, query source.Search) Hit {
	shown := source.Redact(s, d)
	hit := Hit{ID: documentID(d.Ref), Source: s.Name, Org: s.Org, Kind: d.Kind, URL: shown.URL, Title: shown.Title, Snippet: search.Snippet(search.Text(shown), query)}
	if page := cmp.Or(d.Page, d.Owner); page != "" {
		hit.PageID = weburl.ID(page)
	}
	return hit
}

// documentID is the pageid or itemid of a document's events.
func documentID(ref source.Ref) string {
	if ref.Item {
		return ref.Key
	}
	return weburl.ID(ref.Key)
}
