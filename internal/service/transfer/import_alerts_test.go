package transfer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestImportedWatchesTellWhatTheyDid(t *testing.T) {
	offer := func(stock string) string {
		return `<script type="application/ld+json">{"@type": "Product", "name": "Toaster", "offers": {"price": "40", "availability": "https://schema.org/` + stock + `"}}</script>` + testapp.Article("Toaster")
	}
	w := testapp.NewSubscribers(t, testsite.Pages{"/a": testapp.Article("A"), "/b": testapp.Article("B"), "/sale": testapp.Article("Shop"), "/toaster": offer("OutOfStock")})
	file := strings.NewReplacer("SITE", w.Site.URL("")).Replace(fmt.Sprintf(`{"settings": {"application": {"notification_urls": ["tgram://%s/5"]}}, "watching": {
		"1": {"url": "SITE/a"}, "2": {"url": "SITE/b"},
		"3": {"url": "SITE/sale", "title": "Sale: now", "trigger_text": ["sale"], "text_should_not_be_present": ["Sold out"]},
		"4": {"url": "SITE/toaster", "title": "Toaster", "processor": "restock_diff"}}}`, telegramtest.Token))
	for _, want := range []int{3, 0} {
		report, err := w.App.Sources.Import(t.Context(), sources.ImportRequest{File: strings.NewReader(file)})
		if w.Check(err); len(report.Subscriptions) != want {
			t.Fatalf("%+v", report)
		}
	}
	after := func(path, page, subscription string) {
		t.Helper()
		w.Site.Set(path, page)
		w.Clock.Advance(25 * time.Hour)
		_, err := w.App.Runs.Crawl(t.Context(), runs.CrawlRequest{})
		w.Check(err)
		w.Deliver()
		if got := w.WantMessages(min(len(subscription), 1)); subscription != "" && !strings.HasSuffix(got[0].Text, "subscription "+subscription) {
			t.Errorf("%+v", got)
		}
	}
	after("/a", testapp.Article("A"), "")
	after("/b", testapp.Edited("B", "The hall is closed on Monday."), "imported")
	after("/sale", testapp.Edited("Shop", "New kettles have come in."), "")
	after("/sale", testapp.Edited("Shop", "The sale is sold out."), "")
	after("/sale", testapp.Edited("Shop", "The sale is on again."), "Sale-now")
	after("/sale", testapp.Edited("Shop", "The shop is closed."), "")
	after("/sale", testapp.Edited("Shop", "The shop is closed.")+"<aside><p>The sale starts on Monday, at 20 EUR.</p></aside>", "Sale-now")
	after("/toaster", offer("InStock"), "Toaster")
	after("/toaster", offer("OutOfStock"), "")
}

func TestNoWatchOfABackupIsRefusedForItsSettings(t *testing.T) {
	file, err := os.Open("../../transfer/watchlist/testdata/thirty.json")
	w := testapp.New(t, nil)
	w.Check(err)
	defer file.Close()
	report, err := w.App.Sources.Import(t.Context(), sources.ImportRequest{File: file})
	if w.Check(err); len(report.Entries) != 30 {
		t.Fatalf("%+v", report)
	}
	for i, e := range report.Entries {
		// One is read with DELETE, and one's address is a template.
		if impossible := i+1 == 12 || i+1 == 29; (e.Status == sources.ImportSkipped) != impossible || (e.Subscription == "") != impossible {
			t.Errorf("%+v", e)
		}
	}
}
