package crawl

import (
	"cmp"
	"context"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
)

// index is the little that a run keeps in memory of every page that the stores know. Whole
// records are loaded when their turn comes.
type index map[uint64]entry

type entry struct {
	// listed is the newest date that a sitemap has given, and visited the last visit, in Unix seconds.
	listed, visited int64
	standing        standing
	// wasStored is true if the page was in the index when the run began.
	wasStored bool
}

// standing is where a page stands in this run.
type standing uint8

const (
	// resting pages are not due. The three kinds differ in how the run counts them.
	restingFresh standing = iota + 1
	restingExcluded
	restingRedirect
	paused
	// unclaimed pages are visited only if a link leads to them: those deleted, and those cut as traps.
	unclaimed
	queued
	// queuedOffline pages are extracted again from their stored body.
	queuedOffline
	// entered pages were visited on the way to the home page, before the queue was opened.
	entered
	settled
)

// resting reports whether the page is inside its window.
func (s standing) resting() bool {
	return s == restingFresh || s == restingExcluded || s == restingRedirect || s == queuedOffline
}

func (x index) get(key string) (entry, bool) {
	e, ok := x[xxh3.HashString(key)]
	return e, ok
}

func (x index) set(key string, s standing) {
	hash := xxh3.HashString(key)
	e := x[hash]
	e.standing = s
	x[hash] = e
}

// record is what the two stores know of one page. A record that a store lacks has no Key.
type record struct {
	page source.Page
	copy source.Copy
}

func (rec *record) key() string { return cmp.Or(rec.copy.Key, rec.page.Key) }

func (rec *record) address() string { return cmp.Or(rec.copy.Address, rec.page.Address) }

// inStep reports whether the catalog has seen all that the archive has.
func (rec *record) inStep() bool {
	return rec.page.Key != "" && rec.page.Revision == rec.copy.Revision && rec.page.Stored() == rec.copy.Stored()
}

func allCopies(ctx context.Context, archive Archive, id source.ID) iter.Seq2[*source.Copy, error] {
	return paging.All("",
		func(after string, limit int) ([]source.Copy, error) {
			return archive.CopiesAfter(ctx, id, after, limit)
		},
		func(c *source.Copy) string { return c.Key })
}

// records yields every page of the source, joining the two stores as both are read by key.
func (r *run) records(ctx context.Context) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		nextPage, stop := iter.Pull2(paging.All("",
			func(after string, limit int) ([]source.Page, error) {
				return r.catalog.pagesAfter(ctx, after, limit), nil
			},
			func(p *source.Page) string { return p.Key }))
		defer stop()
		var rec record
		page, _, more := nextPage()
		for c, err := range allCopies(ctx, r.Archive, r.Source.ID) {
			if err != nil {
				yield(nil, err)
				return
			}
			for ; more && page.Key < c.Key; page, _, more = nextPage() {
				if rec = (record{page: *page}); !yield(&rec, nil) {
					return
				}
			}
			if rec = (record{copy: *c}); more && page.Key == c.Key {
				rec.page = *page
				page, _, more = nextPage()
			}
			if !yield(&rec, nil) {
				return
			}
		}
		for ; more; page, _, more = nextPage() {
			if rec = (record{page: *page}); !yield(&rec, nil) {
				return
			}
		}
	}
}

// load fills in the records of those visits whose pages the stores know.
func (r *run) load(ctx context.Context, visits ...*visit) error {
	var keys []string
	byKey := map[string]*visit{}
	for _, v := range visits {
		if _, known := r.known.get(v.key); known {
			keys, byKey[v.key] = append(keys, v.key), v
		}
	}
	if len(keys) == 0 {
		return nil
	}
	copies, err := r.Archive.Copies(ctx, r.Source.ID, keys)
	if err != nil {
		return err
	}
	for _, c := range copies {
		byKey[c.Key].copy = c
	}
	for _, page := range r.catalog.pages(ctx, keys) {
		byKey[page.Key].page = page
	}
	return ctx.Err()
}
