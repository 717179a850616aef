package transfer_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestIgnoredTextRenewsARecordUntilItProvesToBeNoise(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	choices := testapp.Always()
	choices.Ignore = []string{".offer"}
	offer := func(n int) { w.Site.Set("/a", testapp.Edited("/a", fmt.Sprintf("<p class=offer>Offer %d", n))) }
	offer(0)
	w.Baseline(choices)
	for n := 1; n <= 5; n++ {
		offer(n)
		w.Crawl()
	}
	w.WantEvents(slices.Repeat([]string{"reindexed /a"}, 3)...)
}

func TestEmphasisRenewsARecordBesideNoiseWhichLeavesItsMarkdownWhole(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	show := func(tag string, views int) {
		w.Site.Set("/a", testapp.Edited("/a", fmt.Sprintf("Apply <%s>before</%[1]s> March.<p>%d views", tag, views)))
	}
	show("em", 10)
	w.Baseline(testapp.Always())
	show("em", 11)
	w.Crawl()
	w.WantEvents()
	if lines, _ := w.Export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, ""); !strings.Contains(lines, "Apply *before* March.") {
		t.Errorf("after noise the export is:\n%s", lines)
	}
	show("strong", 12)
	w.Crawl()
	w.WantEvents("reindexed /a")
}

func TestIgnoringAPictureRenewsItsRecord(t *testing.T) {
	w := testapp.New(t, testapp.Town("/a"))
	w.Site.Set("/a", testapp.Edited("/a", "<img src=/map.png alt=Map><p>The map shows the way."))
	w.Baseline()
	w.CrawlWith(source.Choices{Ignore: []string{"img"}})
	w.WantEvents("reindexed /a")
}

func TestWhatASiteSharesDoesNotDependOnWhichPageAnswersFirst(t *testing.T) {
	// The home page's twins come first, so that by the two sections several requests are made at once.
	twins := testapp.Numbered("/%d", 10)
	w := testapp.New(t, nil)
	for _, path := range append(twins, "/") {
		w.Site.Set(path, testapp.Article("Home", append(twins, "/a/", "/b/")...))
	}
	for _, section := range []string{"/a/", "/b/"} {
		paths := testapp.Numbered(section+"%02d", 20)
		w.Site.Set(section, testapp.Article(section, paths...))
		for _, path := range paths {
			w.Site.Set(path, testapp.Article(path)+"<footer><p>The office of section "+section+" is open from nine to five.</footer>")
		}
	}
	late := make(chan struct{})
	w.Site.Handle("/a/", func(out http.ResponseWriter, _ *http.Request) {
		<-late
		fmt.Fprint(out, testsite.Page("/a/", testapp.Prose("/a/"), testapp.Numbered("/a/%02d", 20)...))
	})
	release := sync.OnceFunc(func() { close(late) })
	w.Run(runs.CrawlRequest{Progress: func(string, source.Progress) { release() }})
	if text := recordsByPath(w, transfer.ExportRequest{})["site"].Text; !strings.Contains(text, "section /a/") {
		t.Errorf("the site's text is %q", text)
	}
}
