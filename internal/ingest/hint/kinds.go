package hint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxFeeds = 2
	// wordPressPart is the most that WordPress gives in one answer.
	wordPressPart  = 100
	wordPressQuery = "orderby=modified&order=desc&per_page=100&_fields=link,modified_gmt"
	mediaWikiQuery = "?action=query&" + recentChanges + "&prop=info&inprop=url&format=json&formatversion=2"
	recentChanges  = "generator=recentchanges&grclimit=500"
	// MediaWiki's namespaces for the texts of its interface, for templates and for their scripts.
	interfaceSpace, templateSpace, moduleSpace = 8, 10, 828
)

// Discover returns the hints that a home page advertises on the site's own host. Those that were known keep what is remembered of them.
func Discover(home *extract.Document, onHost func(weburl.URL) bool, known []source.Hint) (hints []source.Hint) {
	add := func(kind source.HintKind, text string) {
		address, err := weburl.Parse(text)
		if err != nil || !onHost(address) {
			return
		}
		h := source.Hint{Kind: kind, Address: address}
		if i := slices.IndexFunc(known, func(k source.Hint) bool { return k.Address.Key() == address.Key() }); i >= 0 {
			h = known[i]
		}
		hints = append(hints, h)
	}
	if api, isWiki := strings.CutSuffix(home.EditURI.String(), "?action=rsd"); isWiki {
		// Its feed has the same changes, under the addresses of their diffs.
		add(source.MediaWikiHint, api+mediaWikiQuery)
		return hints
	}
	if root := home.WordPressAPI; !root.IsZero() {
		separator := "?"
		if root.Query() != "" { // without pretty permalinks the root is /?rest_route=/
			separator = "&"
		}
		for _, list := range []string{"posts", "pages"} {
			add(source.WordPressHint, strings.TrimSuffix(root.String(), "/")+"/wp/v2/"+list+separator+wordPressQuery)
		}
	}
	apis := len(hints)
	for _, address := range home.Feeds {
		if len(hints) < apis+maxFeeds {
			add(source.FeedHint, address)
		}
	}
	return hints
}

// Covers reports whether a hint names every edit of a page. A feed has only the latest, and WordPress's lists of posts and pages have no products.
func Covers(h source.Hint, page *extract.Document) bool {
	switch h.Kind {
	case source.WordPressHint:
		list, _, found := strings.Cut(h.Address.String(), wordPressQuery)
		return found && strings.HasPrefix(page.AsJSON.String(), strings.TrimRight(list, "?&")+"/")
	case source.MediaWikiHint:
		return page.EditURI.Path() == h.Address.Path()
	default:
		return false
	}
}

func wordPressPartOf(list weburl.URL, part int) weburl.URL {
	address, _ := weburl.Parse(fmt.Sprintf("%s&page=%d", list.String(), part))
	return address
}

func usesOf(list weburl.URL, templates []Entry) weburl.URL {
	ids := make([]string, len(templates))
	for i, e := range templates {
		ids[i] = fmt.Sprint(e.template)
	}
	address, _ := weburl.Parse(strings.Replace(list.String(), recentChanges, "generator=transcludedin&gtilimit=500&pageids="+strings.Join(ids, "%7C"), 1))
	return address
}

func parse(kind source.HintKind, response *fetch.Response, now time.Time) ([]Entry, error) {
	switch kind {
	case source.WordPressHint:
		return parseWordPress(response)
	case source.MediaWikiHint:
		return parseMediaWiki(response)
	default:
		return parseFeed(response, now)
	}
}

func parseWordPress(response *fetch.Response) (entries []Entry, err error) {
	var posts []struct {
		Link     string `json:"link"`
		Modified string `json:"modified_gmt"`
	}
	err = json.Unmarshal(response.Body, &posts)
	for _, post := range posts {
		if address, err := response.URL.Resolve(post.Link); err == nil && post.Link != "" {
			date, _ := time.Parse("2006-01-02T15:04:05", post.Modified)
			entries = append(entries, newEntry(address, date, post.Modified))
		}
	}
	return entries, err
}

func parseMediaWiki(response *fetch.Response) (entries []Entry, err error) {
	var answer struct {
		Error *struct{ Info string }
		Query struct {
			Pages []struct {
				FullURL string
				// Touched is absent for a page that was deleted.
				Touched           time.Time
				PageID, LastRevID int64
				NS                int
			}
		}
	}
	if err = json.Unmarshal(response.Body, &answer); answer.Error != nil {
		return nil, errors.New(answer.Error.Info)
	}
	for _, page := range answer.Query.Pages {
		if address, err := response.URL.Resolve(page.FullURL); err == nil && page.FullURL != "" {
			e := newEntry(address, page.Touched, fmt.Sprint(page.LastRevID))
			if page.NS == templateSpace || page.NS == moduleSpace {
				e.template = page.PageID
			}
			e.Incidental = page.NS == interfaceSpace || page.NS == templateSpace || page.NS == moduleSpace
			entries = append(entries, e)
		}
	}
	return entries, err
}

func parseFeed(response *fetch.Response, now time.Time) (entries []Entry, err error) {
	parsed, err := feed.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	if err != nil {
		return nil, err
	}
	dates := make([]time.Time, len(parsed.Items))
	for i := range parsed.Items {
		for _, name := range []string{event.Published, feed.Updated} {
			if date, _ := time.Parse(time.RFC3339, parsed.Items[i].Attributes.First(name)); date.After(dates[i]) {
				dates[i] = date
			}
		}
	}
	for i, date := range revisit.CredibleDates(dates, now) {
		item := &parsed.Items[i]
		if address, err := weburl.Parse(withoutRevision(item.Attributes.First(event.ObjectURL))); err == nil {
			entries = append(entries, newEntry(address, date, fmt.Sprint(item.ID, item.Attributes.First(event.Title), item.Text, date.Unix())))
		}
	}
	return entries, nil
}

// withoutRevision turns the address of a wiki's diff, which is what its feed links, into that of the page.
func withoutRevision(address string) string {
	address, _, _ = strings.Cut(address, "#")
	path, query, _ := strings.Cut(address, "?")
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return parameter == "do=diff" || name == "rev" || name == "diff" || name == "oldid"
	})
	return strings.TrimSuffix(path+"?"+strings.Join(kept, "&"), "?")
}
