package extract

import (
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/weburl"
)

// MaxFeeds bounds the feeds, and the hubs, that are read from one page.
const MaxFeeds = 100

// readRelations reads the link elements.
func (r *reader) readRelations() {
	hasCanonical := false
	for _, n := range r.relations {
		rel, _ := r.doc.RawAttr(n, "rel")
		if !hasCanonical && hasWord(rel, "canonical") {
			hasCanonical, r.page.Canonical = true, r.href(n)
		}
		if hasWord(rel, "feed") || hasWord(rel, "alternate") && r.hasFeedType(n) {
			r.page.Feeds = appendAddress(r.page.Feeds, r.href(n))
		}
		if (hasWord(rel, "next") || hasWord(rel, "prev")) && len(r.links) < MaxLinks {
			if index := r.add(r.href(n)); index != noLink {
				r.links[index].NoFollow = false
			}
		}
		if hasWord(rel, "https://api.w.org/") {
			r.page.WordPressAPI = r.href(n)
		}
		if kind, _ := r.doc.RawAttr(n, "type"); hasWord(kind, "application/json") && hasWord(rel, "alternate") {
			r.page.AsJSON = r.href(n)
		}
		if hasWord(rel, "edituri") {
			r.page.EditURI = r.href(n)
		}
		// WebSub §8.1: visitors may be able to write into the body.
		if r.doc.Tag(r.doc.Parent(n)) != atom.Head {
			continue
		}
		if hasWord(rel, "hub") {
			r.page.Hubs = appendAddress(r.page.Hubs, r.href(n))
		}
		if r.page.Self == "" && hasWord(rel, "self") {
			r.page.Self = r.href(n).String()
		}
	}
}

// hasFeedType leaves out plain application/json, which is how content systems advertise their APIs.
func (r *reader) hasFeedType(link htmldoc.Node) bool {
	kind, _ := r.doc.RawAttr(link, "type")
	return hasWord(kind, "application/rss+xml") || hasWord(kind, "application/atom+xml") ||
		hasWord(kind, "application/feed+json") || hasWord(kind, "application/rdf+xml")
}

func (r *reader) href(link htmldoc.Node) weburl.URL {
	if href := r.doc.Attr(link, "href"); href != "" {
		return r.resolve(href)
	}
	return weburl.URL{}
}

func appendAddress(list []string, address weburl.URL) []string {
	if address.IsZero() || len(list) == MaxFeeds || slices.Contains(list, address.String()) {
		return list
	}
	return append(list, address.String())
}
