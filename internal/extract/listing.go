package extract

import (
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// isListing reports whether most of a page's main text presents other pages on its host. A page's
// table of links to its own chapters is such a listing too.
func (r *reader) isListing() bool {
	entries, all := 0, 0
	origin := r.in.URL.Origin() + "/"
	for i := range r.page.Blocks {
		b := &r.page.Blocks[i]
		if !b.Main {
			continue
		}
		if all += len(b.Text); strings.HasPrefix(b.Entry, origin) {
			entries += len(b.Text)
		}
	}
	return 2*entries > all
}

// PageType returns what events and records call a web page of this kind, or "" for a file.
func (d *Document) PageType() source.PageType {
	switch {
	case d.IsFile:
		return ""
	case d.IsListing:
		return source.ListingPage
	}
	return source.ContentPage
}
