package site_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// wiki is a site whose every page links an editor, a sign-in form and a printable view.
type wiki struct {
	*testapp.World
	// editorRobots is what the editors say to robots, and editors counts their requests.
	editorRobots atomic.Value
	editors      atomic.Int32
}

func newWiki(t *testing.T, pages int) *wiki {
	w := &wiki{World: testapp.New(t, testsite.Pages{"/": testapp.Article("Home", testapp.Numbered("/w?title=Page_%d", pages)...)})}
	w.editorRobots.Store("noindex,nofollow")
	w.Site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case r.URL.Path != "/w":
			http.NotFound(out, r)
		case query.Has("edit"):
			w.editors.Add(1)
			fmt.Fprint(out, testapp.WithHead(testapp.Article(r.RequestURI), testapp.MetaRobots(w.editorRobots.Load().(string))))
		case query.Has("return"):
			fmt.Fprint(out, testapp.WithHead(testapp.Article("Sign in"), testapp.MetaRobots("none")))
		case query.Has("print"):
			fmt.Fprint(out, testapp.WithHead(testapp.Article(r.RequestURI), testapp.MetaRobots("noindex")))
		default:
			back := strings.ReplaceAll(query.Get("title"), "_", "+")
			fmt.Fprint(out, testapp.Article(query.Get("title"), r.RequestURI+"&edit=1", r.RequestURI+"&edit=2", r.RequestURI+"&print=1", "/w?title=Login&return="+back))
		}
	})
	return w
}

func TestFormsThatGoWithEveryPageAreNotAllRead(t *testing.T) {
	const pages = 100
	w := newWiki(t, pages)
	w.Site.Set("/sitemap.xml", urlset(w.Site, "/w?title=Page_98&amp;edit=1"))
	run := w.Crawl()
	if read := w.editors.Load(); run.New != pages+1 || read > pages/2 {
		t.Errorf("%d pages are stored, and %d of %d editors were read", run.New, read, 2*pages)
	}
	w.WantWarning(run, "/w?title=*&edit=*")
	w.WantPage("/w?title=Page_99&edit=2", source.Excluded, source.Trap)
	w.WantPage("/w?title=Login&return=Page+99", source.Excluded, source.Trap)
	w.WantPage("/w?title=Page_99&print=1", source.Excluded, source.NoIndex) // its links may matter
	w.WantPage("/w?title=Page_98&edit=1", source.Excluded, source.NoIndex)
	w.Events()

	w.editors.Store(0)
	w.Site.Set("/", testapp.Article("Home", "/w?title=New"))
	w.Crawl()
	w.WantEvents("changed /", "created /w?title=New")
	if read := w.editors.Load(); read > 0 {
		t.Errorf("the next run read %d editors", read)
	}
}

func TestFormsThatBecomePagesAreReadAfterAll(t *testing.T) {
	w := newWiki(t, 60)
	w.Baseline(testapp.Always())
	w.WantPage("/w?title=Page_59&edit=2", source.Excluded, source.Trap)
	w.editorRobots.Store("index")
	w.Crawl()
	w.Crawl()
	w.WantPage("/w?title=Page_59&edit=2", source.Indexed, "")
}

func TestManyHiddenPagesOfOneListingHideNoOther(t *testing.T) {
	paths := testapp.Numbered("/jobs?id=%d", 60)
	pages := testsite.Pages{"/": testapp.Article("Home", "/jobs"), "/jobs": testapp.Article("Jobs", append(paths, "/jobs?id=1000")...), "/jobs?id=1000": testapp.Article("Open")}
	for _, path := range paths {
		pages[path] = testapp.WithHead(testapp.Article(path), testapp.MetaRobots("none"))
	}
	w := testapp.New(t, pages)
	w.Crawl()
	w.WantStored("/", "/jobs", "/jobs?id=1000")
}
