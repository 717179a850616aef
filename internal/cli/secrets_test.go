package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestACredentialInAQueryShowsNowhere(t *testing.T) {
	const key = "hunter2"
	s := newShell(t)
	bot, site := s.withTelegram(), testsite.New(t, nil)
	publish := func(edition int) {
		entries := ""
		for n := range edition {
			entries += fmt.Sprintf(`<item><guid isPermaLink="false">%d</guid><title>Memo %[1]d</title><description>Budget</description></item>`, n)
		}
		site.Fallback(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Query().Get("auth") != key:
				http.NotFound(w, r)
			case r.URL.Path == "/feed.xml":
				fmt.Fprintf(w, `<rss version="2.0"><channel><title>Memos</title><link>%s</link>%s</channel></rss>`, r.URL, entries)
			case r.URL.Path == "/board":
				fmt.Fprint(w, testsite.Page("Board", fmt.Sprintf(`<p>The budget is in its draft number %d, as the <a href="/draft?auth=%s">board</a> decided.</p>`, edition, key)))
			default:
				http.NotFound(w, r)
			}
		})
	}
	var shown strings.Builder
	show := func(status int, args ...string) {
		t.Helper()
		for _, args := range [][]string{args, append(args, "--json")} {
			r := s.run(args...)
			if strings.Contains(r.out+r.err, key) || r.status != status && args[len(args)-1] != "--json" {
				t.Errorf("%q: %+v", args, r)
			}
			shown.WriteString(r.out)
		}
	}
	feed, board := site.URL("/feed.xml?auth="), site.URL("/board?auth=")
	publish(1)
	show(cli.ExitDone, "source", "add", feed+key, "--name", "memos")
	show(cli.ExitDone, "import", s.file("list.opml", `<opml><body><outline text="`+board+key+`" type="link" kind="page" url="`+board+key+`"/></body></opml>`))
	show(cli.ExitDone, "crawl")
	s.ok("sub", "add", "all", "budget", "--to", "telegram:7", "--backfill")
	publish(2)
	show(cli.ExitDone, "crawl", "--full")
	show(cli.ExitFailed, "source", "add", site.URL("/typo?auth="+key))
	show(cli.ExitUsage, "source", "add", site.URL("/copy?auth=***"))
	for _, args := range [][]string{
		{"source", "list"}, {"source", "show", feed + "***"}, {"pages", "memos"}, {"events"}, {"search", "budget"}, {"sub", "show", "all"},
		{"why", feed + "***"}, {"why", board + key}, {"diff", board + "***"}, {"show", board + "***", "--markdown"}, {"show", feed + "***", "--raw"},
		{"override", "add", "memos", feed + key, "--revisit", "1h"}, {"override", "list"}, {"extract", board + key}, {"export", "--after", "1"},
	} {
		show(cli.ExitDone, args...)
	}
	for _, format := range []string{"jsonl", "markdown", "warc", "csv", "opml"} {
		show(cli.ExitDone, "export", "--format", format)
	}
	site.Intercept(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	show(cli.ExitFailed, "crawl", "memos", "--full")
	show(cli.ExitDone, "runs")
	show(cli.ExitDone, "events")
	s.contains(shown.String(), "Memo 1", "draft number 2", "freshet.source.failing", feed+"***")
	if sent := fmt.Sprint(bot.Messages()); !strings.Contains(sent, "Memo 1") || strings.Contains(sent, "auth=") {
		t.Errorf("the chat got %s", sent)
	}
}

func TestEventsAfterARestoreHaveIDsOfTheirOwn(t *testing.T) {
	s := newShell(t)
	shop := testsite.New(t, testsite.Pages{"/": phonePage("100")})
	s.ok("crawl", shop.URL("/"), "--kind", "page")
	backup, restored, copied := filepath.Join(t.TempDir(), "backup"), t.TempDir(), t.TempDir()
	s.ok("backup", backup)
	s.ok("restore", backup, "--data", restored)
	s.must(os.CopyFS(copied, os.DirFS(s.variables["FRESHET_DATA"])))
	stored := len(s.records("events"))

	seen := map[any]int{}
	for _, data := range []string{s.variables["FRESHET_DATA"], restored, copied} {
		shop.Set("/", phonePage("110"))
		s.ok("crawl", "--full", "--data", data)
		shop.Intercept(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		s.run("crawl", "--full", "--data", data)
		shop.Intercept(nil)
		events := s.records("events", "--data", data)
		if len(events) < stored+3 {
			t.Fatalf("want events of the page, its item and its source, got %v", events)
		}
		for i, e := range events {
			if seen[e["id"]]++; i >= stored && seen[e["id"]] > 1 || data == copied && i < stored && seen[e["id"]] != 3 {
				t.Errorf("the id of %v was seen %d times", e, seen[e["id"]])
			}
		}
	}
}

func TestMaskedDestinationsAreToldApart(t *testing.T) {
	s := newShell(t)
	const masked = "slack://127.0.0.1:9/***"
	s.ok("sub", "add", "all", "budget", "--to", "slack://127.0.0.1:9/first", "--to", "slack://127.0.0.1:9/second", "--to", "slack://127.0.0.1:9/third#sales")
	s.record(`{"to":["`+masked+`#1","`+masked+`#2","`+masked+`#sales"]}`, "sub", "set", "all", "--to", masked, "--to", masked, "--to", masked+"#sales")
	s.fails(cli.ExitUsage, "exactly as the subscription lists it", "sub", "set", "all", "--to", masked)
	s.record(`{"to":["`+masked+`"],"destinations":[{"id":2,"to":"`+masked+`","channel":"slack","status":"ok","backlog":0,"set_aside":0,"delivered":0}]}`,
		"sub", "set", "all", "--to", masked+"#2")
	s.fails(cli.ExitUsage, "is masked", "sub", "set", "all", "--to", masked+"#1")
	s.contains(s.ok("sub", "set", "all", "--to", "slack://127.0.0.1:9/second#press", "--json"), `"id":2`, masked+"#press")
}
