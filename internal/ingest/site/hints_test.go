package site_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

const (
	wordPressPosts = "/wp-json/wp/v2/posts?orderby=modified&order=desc&per_page=100&_fields=link,modified_gmt"
	wikiAPI        = "/api.php?action=query&%s&prop=info&inprop=url&format=json&formatversion=2"
)

// mediaWiki answers as MediaWiki does.
type mediaWiki struct{ *testapp.World }

func newMediaWiki(t *testing.T, paths ...string) mediaWiki {
	w := mediaWiki{testapp.New(t, testapp.Town(paths...))}
	w.home(testapp.Article("Home", paths...))
	w.changes()
	settle(w.World)
	return w
}

func (w mediaWiki) home(page string) {
	w.Site.Serve("/", testsite.Reply{Header: http.Header{"Etag": {`"1"`}}, Body: testapp.WithHead(page, `<link rel="EditURI" href="/api.php?action=rsd">`)})
}

func (w mediaWiki) list(generator string, pages ...string) {
	w.Site.Set(fmt.Sprintf(wikiAPI, generator), `{"query":{"pages":[`+strings.Join(pages, ",")+`]}}`)
}

func (w mediaWiki) changes(pages ...string) { w.list("generator=recentchanges&grclimit=500", pages...) }

func (w mediaWiki) entry(path string, namespace, revision int) string {
	return fmt.Sprintf(`{"pageid":7,"ns":%d,"fullurl":%q,"lastrevid":%d,"touched":%q}`, namespace, w.Site.URL(path), revision, w.Clock.Now().Format("2006-01-02T15:04:05Z"))
}

func TestAWikisTemplateMakesItsUsesDueAndIsNoNewPage(t *testing.T) {
	w := newMediaWiki(t, "/Library", "/Bins")
	w.Site.Set("/Template:Hours", testapp.Article("Hours"))
	w.Site.Set("/Library", testapp.Edited("/Library", "It now closes at four."))
	w.changes(w.entry("/Template:Hours", 10, 2))
	w.list("generator=transcludedin&gtilimit=500&pageids=7", w.entry("/Library", 0, 1))
	night(w.World, "")
	w.WantEvents("changed /Library")
}

func TestAWikisPageThatShowsItsRedirectHasMoved(t *testing.T) {
	w := newMediaWiki(t, "/Floods")
	page := testapp.Article("/Floods")
	w.Site.Set("/Flooding", page)
	w.Site.Set("/Floods", testapp.WithHead(page, `<link rel="canonical" href="/Flooding"><script>RLCONF={"wgRedirectedFrom":"Floods"}</script>`)+`<a href="/?title=Floods&redirect=no">Floods</a>`)
	w.changes(w.entry("/Flooding", 0, 2), w.entry("/Floods", 0, 3))
	night(w.World, "")
	w.WantEvents("removed /Floods redirect", "moved /Floods to /Flooding")
}

func TestAHintUnderTheOtherSchemeNamesTheKnownPage(t *testing.T) {
	w := newMediaWiki(t, "/Bins")
	w.Site.Set("/Bins", testapp.Edited("/Bins", "They are now emptied on Fridays."))
	w.changes(strings.Replace(w.entry("/Bins", 0, 2), "http:", "https:", 1))
	night(w.World, "")
	w.WantEvents("changed /Bins")
}

func TestAHintEndsAPause(t *testing.T) {
	w := newMediaWiki(t, "/Cemetery", "/Bins", "/Fees")
	w.Site.Remove("/Cemetery")
	w.changes(w.entry("/Cemetery", 0, 0))
	for range 3 {
		night(w.World, "")
	}
	w.WantPage("/Cemetery", source.Paused, source.NotFound)
	w.Site.Set("/Cemetery", testapp.Article("/Cemetery"))
	w.changes(w.entry("/Cemetery", 0, 1))
	night(w.World, "")
	w.WantEvents("missing /Cemetery", "restored /Cemetery")
}

func TestAWikisHomePageIsNotBelievedToBeUnchanged(t *testing.T) {
	w := newMediaWiki(t, "/Bins")
	w.home(testapp.Edited("Home", "The tenders are open.", "/Bins"))
	night(w.World, "")
	w.WantEvents("changed /")
}

func TestPagesThatAWorkingHintCoversStartWithALongWindow(t *testing.T) {
	for name, want := range map[string][]string{"works": {"/p/product"}, "fails": {"/p/product", "/p/post"}} {
		t.Run(name, func(t *testing.T) {
			w := testapp.New(t, nil)
			w.Site.Set("/", testapp.WithHead(testapp.Article("Home", "/p/post", "/p/product"), `<link rel="https://api.w.org/" href="/wp-json/">`))
			w.Site.Set("/p/post", testapp.WithHead(testapp.Article("Post"), `<link rel="alternate" type="application/json" href="/wp-json/wp/v2/posts/1">`))
			w.Site.Set("/p/product", testapp.WithHead(testapp.Article("Product"), `<link rel="alternate" type="application/json" href="/wp-json/wp/v2/product/2">`))
			if name == "works" {
				w.Site.Set(wordPressPosts, `[{"link":"/p/post","modified_gmt":"2020-01-01T10:00:00"}]`)
			}
			w.Baseline()
			w.WantSame("pages checked", want, night(w, "/p/"))
		})
	}
}

func TestDocumentsAndUnlistedPagesTakeTurnsAtAShareOfTheSpareChecks(t *testing.T) {
	listed, unlisted := testapp.Numbered("/p/%02d", 40), []string{"/u/first", "/u/second"}
	w := testapp.New(t, testapp.Town(slices.Concat(listed, unlisted, []string{"/the-rules.txt"})...))
	w.SpareChecks = true
	list := func(paths []string) {
		w.Site.Set("/sitemap.xml", "<urlset><url><loc>"+strings.Join(paths, "</loc></url><url><loc>")+"</loc></url></urlset>")
	}
	list(listed)
	w.Site.Serve("/the-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires before dusk."})
	settle(w, source.Choices{SpareChecks: new(10), Files: []string{"txt"}})
	w.WantSame("unlisted pages checked in two nights", unlisted, slices.Concat(night(w, "/u/"), night(w, "/u/")))

	w.Site.Serve("/the-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires at all."})
	w.Site.Remove("/p/39")
	list(listed[:39])
	night(w, "")
	w.WantEvents("changed /the-rules.txt", "missing /p/39")
}
