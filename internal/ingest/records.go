package ingest

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
)

// Record is what the two stores know of one page. A part that its store lacks has no Key.
type Record struct {
	Page source.Page
	Copy source.Copy
}

// Key returns the page's key, from either store.
func (r *Record) Key() string { return cmp.Or(r.Copy.Key, r.Page.Key) }

// Address returns the address to request, from either store.
func (r *Record) Address() string { return cmp.Or(r.Copy.Address, r.Page.Address) }

// InSync reports whether the catalog has seen all that the archive has.
func (r *Record) InSync() bool {
	return r.Page.Key != "" && r.Page.Revision == r.Copy.Revision && r.Page.Stored() == r.Copy.Stored()
}

// AllCopies yields the archive's records of a source, by key.
func AllCopies(ctx context.Context, archive Archive, id source.ID) iter.Seq2[*source.Copy, error] {
	read := func(after string, limit int) ([]source.Copy, error) {
		return archive.CopiesAfter(ctx, id, after, limit)
	}
	return paging.All("", read, func(c *source.Copy) string { return c.Key })
}

// Records yields every page of the source, joining the two stores as both are read by key.
func (r *Run) Records(ctx context.Context) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		read := func(after string, limit int) ([]source.Page, error) {
			return r.catalog.pagesAfter(ctx, after, limit), nil
		}
		nextPage, stop := iter.Pull2(paging.All("", read, func(p *source.Page) string { return p.Key }))
		defer stop()
		var record Record
		page, _, more := nextPage()
		for c, err := range AllCopies(ctx, r.Archive, r.Source.ID) {
			if err != nil {
				yield(nil, err)
				return
			}
			for ; more && page.Key < c.Key; page, _, more = nextPage() {
				if record = (Record{Page: *page}); !yield(&record, nil) {
					return
				}
			}
			if record = (Record{Copy: *c}); more && page.Key == c.Key {
				record.Page = *page
				page, _, more = nextPage()
			}
			if !yield(&record, nil) {
				return
			}
		}
		for ; more; page, _, more = nextPage() {
			if record = (Record{Page: *page}); !yield(&record, nil) {
				return
			}
		}
	}
}

// Load fills in the records of pages, given by their keys.
func (r *Run) Load(ctx context.Context, records map[string]*Record) error {
	if len(records) == 0 {
		return nil
	}
	keys := slices.Collect(maps.Keys(records))
	copies, err := r.Archive.Copies(ctx, r.Source.ID, keys)
	for _, c := range copies {
		records[c.Key].Copy = c
	}
	for _, page := range r.catalog.pages(ctx, keys) {
		records[page.Key].Page = page
	}
	return cmp.Or(err, ctx.Err())
}

// catalogGuard lets a run continue when the catalog fails. After the first error, reads return nothing and writes are
// dropped, so every page is due and none is paused or deleted.
type catalogGuard struct {
	catalog Catalog // nil when down
	source  source.ID
	err     error
}

func (g *catalogGuard) pagesAfter(ctx context.Context, after string, limit int) []source.Page {
	if g.catalog == nil {
		return nil
	}
	pages, err := g.catalog.PagesAfter(ctx, g.source, "", after, limit)
	g.note(ctx, err)
	return pages
}

func (g *catalogGuard) pages(ctx context.Context, keys []string) []source.Page {
	if g.catalog == nil {
		return nil
	}
	pages, err := g.catalog.Pages(ctx, g.source, keys)
	g.note(ctx, err)
	return pages
}

func (g *catalogGuard) update(ctx context.Context, update source.PageUpdate) {
	if g.catalog != nil && len(update.Save)+len(update.Delete)+len(update.SitemapDates) > 0 {
		g.note(ctx, g.catalog.UpdatePages(ctx, g.source, update))
	}
}

func (g *catalogGuard) note(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		g.catalog, g.err = nil, err
	}
}
