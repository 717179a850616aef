package pages

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/search"
	"github.com/freshet/freshet/internal/service"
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
func (svc Service) Search(ctx context.Context, request SearchRequest) (SearchResults, error) {
	results := SearchResults{Items: []Hit{}}
	query, err := search.Parse(request.Query)
	if err != nil {
		return results, err
	}
	first, err := strconv.Atoi(cmp.Or(request.Cursor, "0"))
	if err != nil || first < 0 {
		return results, service.BadCursor(request.Cursor)
	}
	d, sources, err := svc.SourcesWithin(ctx, request.Source, request.Org)
	if err != nil || len(sources) == 0 {
		return results, err
	}
	byID := make(map[source.ID]*source.Source, len(sources))
	var within []source.ID
	for i := range sources {
		if byID[sources[i].ID] = &sources[i]; len(sources) < len(d.All) {
			within = append(within, sources[i].ID)
		}
	}
	stores, err := svc.Stores(service.View)
	if err != nil {
		return results, err
	}
	index, err := stores.Index(ctx)
	if err != nil {
		return results, err
	}
	if results.Indexing, err = svc.catchUp(ctx); err != nil {
		return results, err
	}
	found, err := index.Find(ctx, query, within, maxHits)
	if err != nil {
		return results, err
	}
	found = oneForEachPage(found)
	limit := service.ListLimit(cmp.Or(max(request.Limit, 0), defaultHits))
	for i := first; i < len(found); i++ {
		if len(results.Items) == limit {
			results.Next = strconv.Itoa(i)
			break
		}
		// The index may lag, so read the document from the archive.
		document, exists, err := d.Archive.Content.Document(ctx, found[i].Ref)
		if err != nil {
			return results, err
		}
		if s := byID[document.Source]; exists && !document.Withdrawn && s != nil {
			results.Items = append(results.Items, hitOf(s, &document, query))
		}
	}
	return results, nil
}

// oneForEachPage merges a page and its main item into one hit, at the better rank of the two.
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
	hit := Hit{ID: d.ID(), Source: s.Name, Org: s.Org, Kind: d.Kind, URL: shown.URL, Title: shown.Title, Snippet: search.Snippet(search.Text(shown), query)}
	if page := cmp.Or(d.Page, d.Owner); page != "" {
		hit.PageID = weburl.ID(page)
	}
	return hit
}

// catchUp brings the index up to date. It reports true if it gave up, which it does only for a remote caller.
func (svc Service) catchUp(ctx context.Context) (behind bool, err error) {
	const patience = 2 * time.Second
	start, enough := time.Now(), errors.New("waited long enough")
	err = svc.Indexer.CatchUp(ctx, func(time.Duration) error {
		if svc.Caller.Remote && time.Since(start) > patience {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return true, nil
	}
	return false, err
}

// RebuildIndex makes the full-text index again from the archive.
func (svc Service) RebuildIndex(ctx context.Context) error {
	if err := svc.Caller.May(service.Administer); err != nil {
		return err
	}
	return svc.Indexer.Rebuild(ctx)
}
