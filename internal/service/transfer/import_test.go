package transfer_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func wantImported(w *testapp.World, file string, choices source.Choices, want ...string) []sources.Imported {
	w.T.Helper()
	report, err := w.App.Sources.Import(w.T.Context(), sources.ImportRequest{File: strings.NewReader(strings.ReplaceAll(file, "SITE", w.Site.URL(""))), Choices: choices})
	w.Check(err)
	var got []string
	for _, e := range report.Entries {
		if got = append(got, e.Status+" "+w.Path(e.URL)); (e.Status == sources.ImportSkipped) != (e.Reason != "") {
			w.T.Errorf("%+v", e)
		}
	}
	w.WantSame("imported", want, got)
	return report.Entries
}

func sourceLines(w *testapp.World) (lines []string) {
	sources, err := w.App.Sources.All(w.T.Context())
	w.Check(err)
	for _, s := range sources {
		lines = append(lines, fmt.Sprint(w.Path(s.URL), " ", s.Name, " ", s.Kind, " ", s.Org))
	}
	return lines
}

func TestImportSaysWhatItTookAndAddsNothingTwice(t *testing.T) {
	w := testapp.New(t, nil)
	const table = `url,name,org,max_pages
SITE/a/,Città Alta,north,10
SITE/a/,again,,
SITE/a/b/,inside,,
SITE/a/news.rss,news,,
SITE/c/,c,,many
SITE/d/,d,,-1
ftp://example.org/,ftp,,
`
	skipped := []string{"skipped /a/b/", "skipped /c/", "skipped /d/", "skipped ftp://example.org/"}
	wantImported(w, table, source.Choices{Org: new("south")}, append(skipped, "added /a/", "exists /a/", "added /a/news.rss")...)
	wantImported(w, table, source.Choices{Org: new("west")}, append(skipped, "exists /a/", "exists /a/", "exists /a/news.rss")...)
	want := []string{"/a/ Città Alta site north", "/a/news.rss news feed south"}
	w.WantSame("sources", want, sourceLines(w))
	if requests := w.Site.Requests(); len(requests) > 0 {
		t.Errorf("the import made requests: %v", requests)
	}

	opml, _ := w.Export(transfer.ExportRequest{Format: transfer.ExportOPML}, "")
	w.UseDialect("sqlite")
	wantImported(w, opml, source.Choices{}, "added /a/", "added /a/news.rss")
	w.WantSame("sources by way of OPML", want, sourceLines(w))

	if e := wantImported(w, "url,name\nSITE/e/,news", source.Choices{}, "added /e/")[0]; e.Name == "news" || len(e.Notes) != 1 {
		t.Errorf("a name that is taken gives %+v", e)
	}
}

func TestOPMLBringsBackEveryWatchOfAnAddress(t *testing.T) {
	w := testapp.New(t, nil)
	const table = `url,name,org,kind,select,select,exclude,revisit_max,paused,header
SITE/,a,north,page,,,,,,
SITE/,b,south,page,,,,,yes,
SITE/,price,,page,.price,"h1, h2",,2h,,X-Key: hunter2
SITE/,town,,site,,,/calendar/ /search,,,
`
	added, exists := slices.Repeat([]string{"added /"}, 4), slices.Repeat([]string{"exists /"}, 4)
	wantImported(w, table, source.Choices{}, added...)
	wantImported(w, table, source.Choices{}, exists...)
	opml, _ := w.Export(transfer.ExportRequest{Format: transfer.ExportOPML}, "")
	wantImported(w, opml, source.Choices{}, exists...)
	want := sourceLines(w)

	w.UseDialect("sqlite")
	entries := wantImported(w, opml, source.Choices{}, added...)
	w.WantSame("sources", want, sourceLines(w))
	if notes := fmt.Sprint(entries[2].Notes); strings.Contains(opml, "hunter2") || !strings.Contains(notes, "not exported: header") {
		t.Errorf("the notes are %s, for %s", notes, opml)
	}
	again, _ := w.Export(transfer.ExportRequest{Format: transfer.ExportOPML}, "")
	if again != strings.Replace(opml, ` freshet:withheld="header"`, "", 1) || !strings.Contains(again, "h1, h2") || !strings.Contains(again, "paused") {
		t.Errorf("%s became %s", opml, again)
	}
}

func TestAFeedInTwoFoldersHasBothTags(t *testing.T) {
	w := testapp.New(t, nil)
	const feed = `<outline text="News" xmlUrl="SITE/feed" reader:blocklistRules="sport" reader:crawler="false"/>`
	entries := wantImported(w, `<opml><body><outline text="Town">`+feed+`</outline><outline text="Daily">`+feed+`</outline></body></opml>`, source.Choices{}, "added /feed")
	opml, _ := w.Export(transfer.ExportRequest{Format: transfer.ExportOPML}, "")
	if notes := fmt.Sprint(entries[0].Notes); !strings.Contains(opml, `category="Town,Daily"`) || notes != "[these were left out: blocklistRules]" {
		t.Errorf("the notes are %s, and the export is %s", notes, opml)
	}
}

func TestAnImportedFilterIsApplied(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	w.Site.Set("/", testapp.Edited("Home", "Kept as it is.</p><p>Rendered by server NUMBER nine today."))
	wantImported(w, `{"watching": {"1": {"url": "SITE/", "title": "town", "ignore_text": ["server number"]}}}`, source.Choices{}, "added /")
	w.Run(runs.CrawlRequest{Refs: []string{testapp.Name}})
	if text := w.Text("/"); !strings.Contains(text, "Kept") || strings.Contains(text, "Rendered") || strings.Contains(text, "today") {
		t.Errorf("the text is %q", text)
	}
}

func TestImportTakesHandlesAndSaysWhatItDrops(t *testing.T) {
	w := testapp.New(t, nil)
	handle := "@ada@" + strings.TrimPrefix(w.Site.URL(""), "http://")
	entries := wantImported(w, "url,name,select\n"+handle+",ada,\nSITE/a/,Новости 24,h1\nSITE/a/#2,,h1\nSITE/?feed=rss2,news,\n", source.Choices{},
		"added "+handle, "added /a/", "exists /a/#2", "added /?feed=rss2")
	for i, note := range []string{"", "", "an earlier entry", ""} {
		if got := strings.Join(entries[i].Notes, ""); !strings.Contains(got, note) || note == "" && got != "" {
			t.Errorf("%+v lacks the note %q", entries[i], note)
		}
	}
	w.WantSame("sources", []string{"/@ada ada fediverse ", "/a/ Новости 24 site ", "/?feed=rss2 news feed "}, sourceLines(w))
}

// Neither host answers until both have been asked.
func TestImportTriesHostsSideBySide(t *testing.T) {
	w := testapp.New(t, nil)
	var asked sync.WaitGroup
	for _, ip := range []string{"127.77.0.1", "127.77.0.2"} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", ip+":443")
		if err != nil {
			corpus.Missing(t, "only the port of HTTPS is tried: "+err.Error())
		}
		asked.Add(1)
		arrive := sync.OnceFunc(asked.Done)
		server := httptest.NewUnstartedServer(nil)
		w.Check(server.Listener.Close())
		server.Listener, server.Config.ErrorLog = listener, log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			arrive()
			asked.Wait()
			return nil, nil
		}}
		server.StartTLS()
		t.Cleanup(server.Close)
		defer arrive()
	}
	w.Restart(func() { w.Config.Resolve = []string{"a.example=127.77.0.1", "b.example=127.77.0.2"} })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	_, err := w.App.Sources.Import(ctx, sources.ImportRequest{File: strings.NewReader("a.example\nb.example/news/\n")})
	w.Check(err)
	w.WantSame("sources", []string{"https://a.example/ a.example site ", "https://b.example/news/ b.example-news site "}, sourceLines(w))
}
