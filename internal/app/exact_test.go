package app_test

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
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestIgnoredTextRenewsARecordUntilItProvesToBeNoise(t *testing.T) {
	w := newWorld(t, town("/a"))
	choices := always()
	choices.Ignore = []string{".offer"}
	offer := func(n int) { w.site.Set("/a", edited("/a", fmt.Sprintf("<p class=offer>Offer %d", n))) }
	offer(0)
	w.baseline(choices)
	for n := 1; n <= 5; n++ {
		offer(n)
		w.crawl()
	}
	w.wantEvents(slices.Repeat([]string{"reindexed /a"}, 3)...)
}

func TestEmphasisRenewsARecordBesideNoiseWhichLeavesItsMarkdownWhole(t *testing.T) {
	w := newWorld(t, town("/a"))
	show := func(tag string, views int) {
		w.site.Set("/a", edited("/a", fmt.Sprintf("Apply <%s>before</%[1]s> March.<p>%d views", tag, views)))
	}
	show("em", 10)
	w.baseline(always())
	show("em", 11)
	w.crawl()
	w.wantEvents()
	if lines, _ := w.export(transfer.ExportRequest{Format: transfer.ExportMarkdown}, ""); !strings.Contains(lines, "Apply *before* March.") {
		t.Errorf("after noise the export is:\n%s", lines)
	}
	show("strong", 12)
	w.crawl()
	w.wantEvents("reindexed /a")
}

func TestIgnoringAPictureRenewsItsRecord(t *testing.T) {
	w := newWorld(t, town("/a"))
	w.site.Set("/a", edited("/a", "<img src=/map.png alt=Map><p>The map shows the way."))
	w.baseline()
	w.crawlWith(source.Choices{Ignore: []string{"img"}})
	w.wantEvents("reindexed /a")
}

func TestWhatASiteSharesDoesNotDependOnWhichPageAnswersFirst(t *testing.T) {
	// The home page's twins come first, so that by the two sections several requests are made at once.
	twins := numbered("/%d", 10)
	w := newWorld(t, nil)
	for _, path := range append(twins, "/") {
		w.site.Set(path, article("Home", append(twins, "/a/", "/b/")...))
	}
	for _, section := range []string{"/a/", "/b/"} {
		paths := numbered(section+"%02d", 20)
		w.site.Set(section, article(section, paths...))
		for _, path := range paths {
			w.site.Set(path, article(path)+"<footer><p>The office of section "+section+" is open from nine to five.</footer>")
		}
	}
	late := make(chan struct{})
	w.site.Handle("/a/", func(out http.ResponseWriter, _ *http.Request) {
		<-late
		fmt.Fprint(out, testsite.Page("/a/", prose("/a/"), numbered("/a/%02d", 20)...))
	})
	release := sync.OnceFunc(func() { close(late) })
	w.run(runs.CrawlRequest{Progress: func(string, source.Progress) { release() }})
	if text := w.recordsByPath(transfer.ExportRequest{})["site"].Text; !strings.Contains(text, "section /a/") {
		t.Errorf("the site's text is %q", text)
	}
}
