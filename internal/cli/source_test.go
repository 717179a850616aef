package cli_test

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestEverySettingIsSavedAsGiven(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, nil)
	s.ok("source", "add", site.URL("/"), "--name", "town", "--org", "council", "--kind", "site",
		"--include", "/a,b", "--include", "/c", "--exclude", "/d,e", "--sitemap", "/f,g.xml", "--files", "pdf, CSV", "--files", "docx",
		"--max-pages", "5", "--max-size", "500KB", "--robots-file", s.file("robots.txt", "Crawl-delay: 1\n"), "--schedule", "0 2,14 * * *",
		"--revisit-min", "0", "--revisit-max", "2w", "--error-pause", "6h", "--max-concurrency", "2", "--timeout", "90s",
		"--cluster", "alone", "--render", "never", "--select", "main, article", "--ignore", ".a, .b", "--ignore-text", `\d{1,3}`,
		"--header", "Accept: secret/a, secret/b", "--keep-versions", "3")
	s.record(`{"name":"town","org":"council","kind":"site","include":["/a,b","/c"],"exclude":["/d,e"],"sitemap":["/f,g.xml"],
		"files":["pdf","csv","docx"],"max_pages":5,"max_size":"500KB","robots_txt":"Crawl-delay: 1\n","schedule":"0 2,14 * * *",
		"revisit_min":"0","revisit_max":"14d","error_pause":"6h","max_concurrency":2,"timeout":"90s","cluster":"alone",
		"render":"never","select":["main, article"],"ignore":[".a, .b"],"ignore_text":["\\d{1,3}"],"header":["Accept: ***"],
		"keep_versions":3}`, "source", "show", "town")
	shown := s.ok("source", "show", site.URL("/"))
	s.contains(shown, "pdf,csv,docx", "Crawl-delay: 1", "Accept: ***")
	if strings.Contains(shown, "secret") {
		t.Errorf("a header's value is shown:\n%s", shown)
	}
	s.record(`{"include":["/z"],"max_pages":null,"max_size":"20MB","timeout":"90s"}`,
		"source", "set", "--in-org", "council", "--include", "/z", "--unset", "max-pages", "--unset", "max-size")
}

func TestAddPauseAndResume(t *testing.T) {
	s := newShell(t)
	site := testsite.New(t, testsite.Pages{"/docs/": hoursPage("Monday"), "/docs/old/": hoursPage("Friday")})
	s.contains(s.ok("source", "add", site.URL("/docs/"), "--name", "docs"), "kind             site", "/docs/ on 127.0.0.1", "longest delay    1d for a site of up to 500 pages, else 15d")
	s.fails(cli.ExitUsage, "overlaps the site docs", "source", "add", site.URL("/docs/old/"))
	s.fails(cli.ExitUsage, "give the feed's own address", "source", "add", site.URL("/docs/"), "--kind", "feed")
	s.record(`{"paused":true}`, "source", "pause", "--all")
	s.contains(s.ok("source", "list"), "docs  site  -    paused")
	s.record(`{"paused":false}`, "source", "resume", "docs")

	site.Set("/docs/news", `<rss version="2.0"><channel><title>News</title></channel></rss>`)
	s.record(`{"kind":"feed"}`, "source", "add", site.URL("/docs/news"))
}

func TestRemoveAsksFirst(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	s.input = "y\n"
	s.fails(cli.ExitUsage, "--yes", "source", "remove", "town")
	s.terminal = true
	for _, s.input = range []string{"", "\n", "no\n"} {
		if r := s.run("source", "remove", "town"); r.status != cli.ExitFailed || !strings.Contains(r.err, "[y/N]") {
			t.Errorf("the answer %q: %+v", s.input, r)
		}
	}
	s.input = "Yes\n"
	s.contains(s.ok("source", "remove", "town"), "Removed town")
	s.fails(cli.ExitFailed, "no source", "show", site.URL("/hours"))
	s.contains(s.ok("events"), "/hours (source_removed)")
}

func TestOverrides(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	s.fails(cli.ExitUsage, "changes nothing", "override", "add", "town", "/private")
	s.ok("override", "add", "town", "/private", "--force-index")
	s.ok("override", "add", "town", "/private", "--revisit", "0")
	s.record(`{"source":"town","pattern":"/private","revisit":"0","force_index":true}`, "override", "list")
	s.contains(s.ok("override", "list", "town"), "town    0        yes")
	s.ok("crawl")
	s.contains(s.ok("show", site.URL("/private")), "closed meeting")
	s.ok("override", "remove", "town", "/private")
	s.fails(cli.ExitUsage, "no override", "override", "remove", "town", "/private")
}

func TestShowGivesThePaceAndTheCluster(t *testing.T) {
	s := newShell(t)
	s.crawled()
	neighbour := testsite.New(t, testsite.Pages{"/": "<p>The library is open.</p>"})
	s.ok("crawl", neighbour.URL("/"), "--probe")
	s.contains(s.ok("source", "show", "town"), " at once", "shared with", strings.TrimPrefix(neighbour.URL(""), "http://"))
	s.contains(s.ok("source", "show", "town", "--json"), `"pace":{"host":`, `"cluster":{"hosts":[`)
}
