package app

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/revisit"
	"github.com/freshet/freshet/internal/weburl"
)

// Page is a page as users see it.
type Page struct {
	ID     string       `json:"id"`
	Source string       `json:"source"`
	URL    string       `json:"url"`
	State  source.State `json:"state"`
	// Stored is true if the archive holds the page's content.
	Stored bool          `json:"stored"`
	Reason source.Reason `json:"reason,omitempty"`
	// Detail is the rule or the error behind Reason.
	Detail           string            `json:"detail,omitempty"`
	DuplicateOf      string            `json:"duplicate_of,omitempty"`
	RedirectsTo      string            `json:"redirects_to,omitempty"`
	FoundOn          string            `json:"found_on,omitempty"`
	Status           int               `json:"status,omitempty"`
	ContentType      string            `json:"content_type,omitempty"`
	Title            string            `json:"title,omitempty"`
	Size             int64             `json:"size,omitempty"`
	Versions         int               `json:"versions"`
	LastVisited      time.Time         `json:"last_visited,omitzero"`
	LastModified     time.Time         `json:"last_modified,omitzero"`
	LastModifiedFrom source.DateOrigin `json:"last_modified_from,omitempty"`
	NextVisit        time.Time         `json:"next_visit,omitzero"`
	Failures         int               `json:"failures"`
	Blocks           int               `json:"blocks"`
	Rendering        string            `json:"rendering,omitempty"`
}

func pageRecord(s *source.Source, p *source.Page) Page {
	record := Page{
		ID: weburl.ID(p.Key), Source: s.Name, URL: p.Key, State: p.State, Stored: p.Stored(), Reason: p.Reason,
		Detail: p.Detail, FoundOn: p.FoundOn, Status: p.Status, ContentType: p.ContentType, Title: p.Title, Size: p.Size,
		Versions: p.Versions, LastVisited: p.LastVisited, NextVisit: revisit.For(s).NextVisit(p),
		Failures: p.Failures, Blocks: p.Blocks,
	}
	record.LastModified, record.LastModifiedFrom = p.LastModified()
	switch {
	case p.State == source.Redirect:
		record.RedirectsTo = p.Target
	case p.Reason == source.Duplicate:
		record.DuplicateOf = p.Target
	}
	if p.Stored() && p.FileType == htmlType {
		record.Rendering = renderingName(p.Rendered)
	}
	return source.Redact(s, record)
}

// Pages returns a source's pages by address: those in one state, or all if state is empty.
func (a *App) Pages(ctx context.Context, ref string, state source.State) (iter.Seq2[Page, error], error) {
	d, s, err := a.managedSource(ctx, ref)
	if err = cmp.Or(checkState(state), err); err != nil {
		return nil, err
	}
	read := func(after string, limit int) ([]source.Page, error) {
		return d.catalog.PagesAfter(ctx, s.ID, state, after, limit)
	}
	return func(yield func(Page, error) bool) {
		for p, err := range paging.All("", read, func(p *source.Page) string { return p.Key }) {
			if err != nil {
				yield(Page{}, err)
			} else if !yield(pageRecord(&s, p), nil) {
				return
			}
		}
	}, nil
}

func checkState(state source.State) error {
	if !slices.Contains([]source.State{"", source.Indexed, source.Excluded, source.Failing, source.Paused, source.Redirect}, state) {
		return source.Invalidf("--state %q: use indexed, excluded, failing, paused or redirect", state)
	}
	return nil
}

// PageList returns one part of what Pages does.
func (a *App) PageList(ctx context.Context, ref string, state source.State, cursor string, limit int) (Listing[Page], error) {
	list := Listing[Page]{Items: []Page{}}
	after, badCursor := positionOf(cursor)
	d, s, err := a.managedSource(ctx, ref)
	if err = cmp.Or(err, checkState(state), badCursor); err != nil {
		return list, err
	}
	limit = listLimit(limit)
	pages, err := d.catalog.PagesAfter(ctx, s.ID, state, s.Credentials().Restore(after), limit+1)
	if len(pages) > limit {
		pages, list.Next = pages[:limit], cursorAt(source.Redact(&s, pages[limit-1].Key))
	}
	for i := range pages {
		list.Items = append(list.Items, pageRecord(&s, &pages[i]))
	}
	return list, err
}

// PageAddress returns the address of the page with an id. It is not masked, so it is for passing on and not for showing.
func (a *App) PageAddress(ctx context.Context, id string) (string, error) {
	d, err := a.managedDirectory(ctx)
	if err != nil {
		return "", err
	}
	pages, err := d.catalog.PagesWithID(ctx, id)
	if err != nil {
		return "", err
	}
	for _, p := range pages {
		if slices.ContainsFunc(d.sources, func(s source.Source) bool { return s.ID == p.Source }) {
			return p.Key, nil
		}
	}
	return "", notFoundf("no page has the id %q", id)
}

// located is what the stores know of one address. Either record may be missing.
type located struct {
	source source.Source
	page   *source.Page
	copy   *source.Copy
}

func (l *located) stored() bool { return l.copy != nil && l.copy.Stored() }

// locate finds a page in any source, preferring one that stores it. It is nil if none knows the page.
func (d *directory) locate(ctx context.Context, addresses []weburl.URL) (*located, error) {
	if addresses[0].IsRoute() { // a page of its own, if the site is rendered
		addresses = slices.Concat(addresses, addresses)
		for i := range len(addresses) / 2 {
			addresses[i] = addresses[i].AsPage()
		}
	}
	// A source on another host can hold the page too: as a file, or after a redirect.
	var likely, others []source.Source
	for _, s := range d.sources {
		if s.URL.Host() == addresses[0].Host() {
			likely = append(likely, s)
		} else {
			others = append(others, s)
		}
	}
	for _, sources := range [][]source.Source{likely, others} {
		for _, address := range addresses {
			var best *located
			for _, s := range sources {
				found, err := d.lookUp(ctx, s, address.Key())
				if err != nil || found.stored() {
					return found, err
				}
				if best == nil && (found.page != nil || found.copy != nil) {
					best = found
				}
			}
			if best != nil {
				return best, nil
			}
		}
	}
	return nil, nil
}

func (d *directory) lookUp(ctx context.Context, s source.Source, key string) (*located, error) {
	found := &located{source: s}
	copies, err := d.archive.Copies(ctx, s.ID, []string{key})
	if len(copies) > 0 && !copies[0].Forgotten {
		found.copy = &copies[0]
	}
	if err != nil || d.catalog == nil {
		return found, err
	}
	pages, err := d.catalog.Pages(ctx, s.ID, []string{key})
	if err != nil {
		d.catalog, d.down = nil, catalogDown(err)
	} else if len(pages) > 0 {
		found.page = &pages[0]
	}
	return found, nil
}
