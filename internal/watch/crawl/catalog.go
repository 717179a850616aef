package crawl

import (
	"context"

	"github.com/freshet/freshet/internal/source"
)

// catalogGuard lets a run go on without the catalog. After the first error it behaves as an empty
// catalog that forgets what it is told, so every page is due and none is paused or deleted.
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
	if g.catalog != nil && len(update.Save)+len(update.Delete)+len(update.Listings) > 0 {
		g.note(ctx, g.catalog.UpdatePages(ctx, g.source, update))
	}
}

func (g *catalogGuard) note(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		g.catalog, g.err = nil, err
	}
}
