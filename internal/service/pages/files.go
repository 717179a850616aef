package pages

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// isUnlinked reports whether a site's stored file is linked by none of its pages, as when a newer one has taken its place.
func isUnlinked(ctx context.Context, d *service.Directory, found *located, scope *source.Scope) (bool, error) {
	c := found.copy
	if !found.indexed() || c.FileType == source.HTMLType || scope.Single() || scope.IsEntrance(c.Key) {
		return false, nil
	}
	leadsHere := func(link string) bool {
		if link == c.Address || link == c.Key {
			return true
		}
		address, err := weburl.Parse(link)
		return err == nil && address.Key() == c.Key
	}
	name := path.Base(strings.SplitN(c.Key, "?", 2)[0])
	read := func(after string, limit int) ([]source.Outlinks, error) {
		return d.Archive.Content.LinksAfter(ctx, found.source.ID, after, limit)
	}
	for page, err := range paging.All("", read, func(page *source.Outlinks) string { return page.Key }) {
		if err != nil {
			return false, err
		}
		// Parsing every link of a site would take far longer than reading them.
		if !slices.ContainsFunc(page.Links, func(link string) bool { return link == c.Address || strings.Contains(link, name) && leadsHere(link) }) {
			continue
		}
		if linking, err := d.Archive.Content.Copies(ctx, found.source.ID, []string{page.Key}); err != nil || len(linking) > 0 && !linking[0].Missing {
			return false, err
		}
	}
	return true, nil
}

// whyUnread says why a stored file has no text, or returns nil.
func whyUnread(c *source.Copy) *problem.Problem {
	if c == nil || !c.HasHistory() || c.FileType == source.FeedType {
		return nil
	} else if !extract.Reads(c.FileType) {
		return extract.NotRead(c.FileType)
	}
	return c.Unread
}

// linesOf returns the stored text of a file as blocks.
func linesOf(text string) (blocks []Block) {
	for line := range strings.Lines(text) {
		blocks = append(blocks, Block{Text: strings.TrimSuffix(line, "\n"), Part: MainText})
	}
	return blocks
}
