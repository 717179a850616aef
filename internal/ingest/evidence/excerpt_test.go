package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAnEntryChangesWithItsTextAndNotWithItsExcerpt(t *testing.T) {
	const text = "The council met on Monday evening. Dr. Rossi asked about the bridge. It stays open until further notice."
	w := testapp.New(t, nil)
	publish := func(summary, text string) {
		w.Site.Set("/feed", fmt.Sprintf(`<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>Minutes</title>
			<summary>%s</summary><content>%s</content></entry></feed>`, summary, text))
	}
	w.Start = w.Site.URL("/feed")
	publish("The council met on Monday… Continue reading Minutes", text)
	w.Baseline()
	publish("The council met on Monday evening. Dr. […]", text)
	w.Crawl()
	w.WantNews()
	publish("What the council decided.", text)
	w.Crawl()
	w.WantEvents("item changed Minutes")
	publish("What the council decided.", strings.Replace(text, "bridge", "harbour", 1))
	w.Crawl()
	if events := w.WantEvents("item changed Minutes"); len(events) == 1 && events[0].Data.Added != "Dr. Rossi asked about the harbour." {
		t.Errorf("added: %q", events[0].Data.Added)
	}
}

func TestAMottoThatSomeTitlesRepeatChangesNoPage(t *testing.T) {
	paths := testapp.Numbered("/p%d", 6)
	site := func(motto string) testsite.Pages {
		pages := testapp.Town(paths...)
		for path, page := range pages {
			pages[path] = strings.Replace(page, "<main>", "<header><p>"+motto+"</p></header><main>", 1)
		}
		pages["/p1"] = strings.Replace(pages["/p1"], "</title>", " - "+motto+"</title>", 1)
		return pages
	}
	w := testapp.New(t, site("Just another site"))
	w.Baseline()
	for path, page := range site("Proud since 1204") {
		w.Site.Set(path, page)
	}
	w.Full()
	w.WantNews("changed /", "site changed")
}
