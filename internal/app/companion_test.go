package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// wiki is a site whose every page links an editor, a sign-in form and a printable view.
type wiki struct {
	*world
	// editorRobots is what the editors say to robots, and editors counts their requests.
	editorRobots atomic.Value
	editors      atomic.Int32
}

func newWiki(t *testing.T, pages int) *wiki {
	w := &wiki{world: newWorld(t, testsite.Pages{"/": article("Home", numbered("/w?title=Page_%d", pages)...)})}
	w.editorRobots.Store("noindex,nofollow")
	w.site.Fallback(func(out http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case r.URL.Path != "/w":
			http.NotFound(out, r)
		case query.Has("edit"):
			w.editors.Add(1)
			fmt.Fprint(out, withHead(article(r.RequestURI), metaRobots(w.editorRobots.Load().(string))))
		case query.Has("return"):
			fmt.Fprint(out, withHead(article("Sign in"), metaRobots("none")))
		case query.Has("print"):
			fmt.Fprint(out, withHead(article(r.RequestURI), metaRobots("noindex")))
		default:
			back := strings.ReplaceAll(query.Get("title"), "_", "+")
			fmt.Fprint(out, article(query.Get("title"), r.RequestURI+"&edit=1", r.RequestURI+"&edit=2", r.RequestURI+"&print=1", "/w?title=Login&return="+back))
		}
	})
	return w
}

func TestFormsThatGoWithEveryPageAreNotAllRead(t *testing.T) {
	const pages = 100
	w := newWiki(t, pages)
	w.site.Set("/sitemap.xml", urlset(w.site, "/w?title=Page_98&amp;edit=1"))
	run := w.crawl()
	if read := w.editors.Load(); run.New != pages+1 || read > pages/2 {
		t.Errorf("%d pages are stored, and %d of %d editors were read", run.New, read, 2*pages)
	}
	w.wantWarning(run, "/w?title=*&edit=*")
	w.wantPage("/w?title=Page_99&edit=2", source.Excluded, source.Trap)
	w.wantPage("/w?title=Login&return=Page+99", source.Excluded, source.Trap)
	w.wantPage("/w?title=Page_99&print=1", source.Excluded, source.NoIndex) // its links may matter
	w.wantPage("/w?title=Page_98&edit=1", source.Excluded, source.NoIndex)
	w.events()

	w.editors.Store(0)
	w.site.Set("/", article("Home", "/w?title=New"))
	w.crawl()
	w.wantEvents("changed /", "created /w?title=New")
	if read := w.editors.Load(); read > 0 {
		t.Errorf("the next run read %d editors", read)
	}
}

func TestFormsThatBecomePagesAreReadAfterAll(t *testing.T) {
	w := newWiki(t, 60)
	w.baseline(always())
	w.wantPage("/w?title=Page_59&edit=2", source.Excluded, source.Trap)
	w.editorRobots.Store("index")
	w.crawl()
	w.crawl()
	w.wantPage("/w?title=Page_59&edit=2", source.Indexed, "")
}

func TestManyHiddenPagesOfOneListingHideNoOther(t *testing.T) {
	paths := numbered("/jobs?id=%d", 60)
	pages := testsite.Pages{"/": article("Home", "/jobs"), "/jobs": article("Jobs", append(paths, "/jobs?id=1000")...), "/jobs?id=1000": article("Open")}
	for _, path := range paths {
		pages[path] = withHead(article(path), metaRobots("none"))
	}
	w := newWorld(t, pages)
	w.crawl()
	w.wantStored("/", "/jobs", "/jobs?id=1000")
}
