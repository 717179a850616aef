package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

const (
	wordPressPosts = "/wp-json/wp/v2/posts?orderby=modified&order=desc&per_page=100&_fields=link,modified_gmt"
	wikiAPI        = "/api.php?action=query&%s&prop=info&inprop=url&format=json&formatversion=2"
)

// mediaWiki answers as MediaWiki does.
type mediaWiki struct{ *world }

func newMediaWiki(t *testing.T, paths ...string) mediaWiki {
	w := mediaWiki{newWorld(t, town(paths...))}
	w.home(article("Home", paths...))
	w.changes()
	w.settle()
	return w
}

func (w mediaWiki) home(page string) {
	w.site.Serve("/", testsite.Reply{Header: http.Header{"Etag": {`"1"`}}, Body: withHead(page, `<link rel="EditURI" href="/api.php?action=rsd">`)})
}

func (w mediaWiki) list(generator string, pages ...string) {
	w.site.Set(fmt.Sprintf(wikiAPI, generator), `{"query":{"pages":[`+strings.Join(pages, ",")+`]}}`)
}

func (w mediaWiki) changes(pages ...string) { w.list("generator=recentchanges&grclimit=500", pages...) }

func (w mediaWiki) entry(path string, namespace, revision int) string {
	return fmt.Sprintf(`{"pageid":7,"ns":%d,"fullurl":%q,"lastrevid":%d,"touched":%q}`, namespace, w.site.URL(path), revision, w.clock.Now().Format("2006-01-02T15:04:05Z"))
}

func TestAWikisTemplateMakesItsUsesDueAndIsNoNewPage(t *testing.T) {
	w := newMediaWiki(t, "/Library", "/Bins")
	w.site.Set("/Template:Hours", article("Hours"))
	w.site.Set("/Library", edited("/Library", "It now closes at four."))
	w.changes(w.entry("/Template:Hours", 10, 2))
	w.list("generator=transcludedin&gtilimit=500&pageids=7", w.entry("/Library", 0, 1))
	w.night("")
	w.wantEvents("changed /Library")
}

func TestAWikisPageThatShowsItsRedirectHasMoved(t *testing.T) {
	w := newMediaWiki(t, "/Floods")
	page := article("/Floods")
	w.site.Set("/Flooding", page)
	w.site.Set("/Floods", withHead(page, `<link rel="canonical" href="/Flooding"><script>RLCONF={"wgRedirectedFrom":"Floods"}</script>`)+`<a href="/?title=Floods&redirect=no">Floods</a>`)
	w.changes(w.entry("/Flooding", 0, 2), w.entry("/Floods", 0, 3))
	w.night("")
	w.wantEvents("removed /Floods redirect", "moved /Floods to /Flooding")
}

func TestAHintEndsAPause(t *testing.T) {
	w := newMediaWiki(t, "/Cemetery", "/Bins", "/Fees")
	w.site.Remove("/Cemetery")
	w.changes(w.entry("/Cemetery", 0, 0))
	for range 3 {
		w.night("")
	}
	w.wantPage("/Cemetery", source.Paused, source.NotFound)
	w.site.Set("/Cemetery", article("/Cemetery"))
	w.changes(w.entry("/Cemetery", 0, 1))
	w.night("")
	w.wantEvents("missing /Cemetery", "restored /Cemetery")
}

func TestAWikisHomePageIsNotBelievedToBeUnchanged(t *testing.T) {
	w := newMediaWiki(t, "/Bins")
	w.home(edited("Home", "The tenders are open.", "/Bins"))
	w.night("")
	w.wantEvents("changed /")
}

func TestPagesThatAWorkingHintCoversStartWithALongWindow(t *testing.T) {
	for name, want := range map[string][]string{"works": {"/p/product"}, "fails": {"/p/product", "/p/post"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.site.Set("/", withHead(article("Home", "/p/post", "/p/product"), `<link rel="https://api.w.org/" href="/wp-json/">`))
			w.site.Set("/p/post", withHead(article("Post"), `<link rel="alternate" type="application/json" href="/wp-json/wp/v2/posts/1">`))
			w.site.Set("/p/product", withHead(article("Product"), `<link rel="alternate" type="application/json" href="/wp-json/wp/v2/product/2">`))
			if name == "works" {
				w.site.Set(wordPressPosts, `[{"link":"/p/post","modified_gmt":"2020-01-01T10:00:00"}]`)
			}
			w.baseline()
			w.wantSame("pages checked", want, w.night("/p/"))
		})
	}
}

func TestDocumentsAndUnlistedPagesTakeTurnsAtAShareOfTheSpareChecks(t *testing.T) {
	listed, unlisted := numbered("/p/%02d", 40), []string{"/u/first", "/u/second"}
	w := newWorld(t, town(slices.Concat(listed, unlisted, []string{"/the-rules.txt"})...))
	w.spareChecks = true
	list := func(paths []string) {
		w.site.Set("/sitemap.xml", "<urlset><url><loc>"+strings.Join(paths, "</loc></url><url><loc>")+"</loc></url></urlset>")
	}
	list(listed)
	w.site.Serve("/the-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires before dusk."})
	w.settle(source.Choices{SpareChecks: new(10), Files: []string{"txt"}})
	w.wantSame("unlisted pages checked in two nights", unlisted, slices.Concat(w.night("/u/"), w.night("/u/")))

	w.site.Serve("/the-rules.txt", testsite.Reply{ContentType: "text/plain", Body: "No bonfires at all."})
	w.site.Remove("/p/39")
	list(listed[:39])
	w.night("")
	w.wantEvents("changed /the-rules.txt", "missing /p/39")
}
