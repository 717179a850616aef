package app

import (
	"context"
	"slices"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// withinRights limits an edit to what the caller may change.
func (a *App) withinRights(change edit) edit {
	return func(before source.Source) (source.Source, error) {
		after, err := change(before)
		switch {
		case err != nil:
			return after, err
		case a.caller.Org != "" && (before.Org != a.caller.Org || after.Org != before.Org || after.MaxPages != before.MaxPages):
			return after, forbiddenf("a token that is limited to an organisation cannot change a source's org or max_pages")
		case a.guarded() && !before.Guarded:
			return after, refuseForeignSitemaps(&before, &after)
		}
		return after, nil
	}
}

// refuseForeignSitemaps keeps a source that may reach private addresses from being pointed at others.
func refuseForeignSitemaps(before, after *source.Source) error {
	for _, sitemap := range after.Sitemaps {
		if address, err := after.URL.Resolve(sitemap); err == nil && address.Host() != after.URL.Host() && !slices.Contains(before.Sitemaps, sitemap) {
			return forbiddenf("the sitemap %s is on another host than %s: add it on the command line, or start the server with --allow-private", sitemap, after.Name)
		}
	}
	return nil
}

// refusePrivate gives the guard's answer at once. The guard itself stands at each connection.
func (a *App) refusePrivate(ctx context.Context, address weburl.URL) error {
	if a.guarded() && a.fetcher.IsPrivate(ctx, address) {
		return forbiddenf("%s is a private address: add it on the command line, or start the server with --allow-private", address.Host())
	}
	return nil
}
