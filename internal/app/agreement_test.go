package app_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAProgramFedByWebhookEndsWithThePagesOfAnExport(t *testing.T) {
	site := testapp.Town("/old", "/first", "/twin")
	site["/twin"] = site["/first"]
	w := testapp.NewSubscribers(t, site)
	w.Baseline(testapp.Always())
	hook, mirror := testapp.NewWebhook(t), map[string]bool{}
	hook.AnswerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
		if e.Type == event.PageRemoved || e.Type == event.PageMissing {
			delete(mirror, w.Path(e.Subject))
		} else {
			mirror[w.Path(e.Subject)] = true
		}
		return http.StatusOK
	})
	w.Subscribe("program", "*", subscriptions.Settings{Backfill: new(true)}, hook.URL)
	w.Subscribe("person", "type = page.created", subscriptions.Settings{}, "telegram:1")
	w.Site.Set("/new", testapp.Article("/old"))
	w.Site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.Site.Remove("/twin")
	w.Crawl()
	w.Deliver()
	w.WantMessages(0)
	w.WantSame("mirrored pages", w.Exported(), slices.Collect(maps.Keys(mirror)))
	w.WantSame("exported pages", []string{"/", "/new", "/first"}, w.Exported())
}

func TestTheEntriesOfASiteThatBecomesAFeedAreNoNews(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": testapp.WithHead(testapp.Article("Home"), `<link rel="alternate" type="application/rss+xml" href="/feed.xml">`)})
	w.Site.Serve("/feed.xml", testsite.Reply{
		Header: http.Header{"Content-Type": {"application/rss+xml"}},
		Body:   `<rss version="2.0"><channel><title>News</title><item><guid>1</guid><title>An old story</title></item></channel></rss>`,
	})
	w.Baseline()
	if run := w.CrawlWith(source.Choices{Kind: new(source.Feed)}); run.ItemsNew != 1 {
		t.Fatalf("%d entries were read", run.ItemsNew)
	}
	for _, e := range w.Events() {
		if e.Type == event.ItemCreated && !e.Baseline {
			t.Errorf("%s is told as new", e.Subject)
		}
	}
}
