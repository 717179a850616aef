package cli_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/cli"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestPagesAndWhy(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	pages := s.records("pages", "town")
	for i, fields := range []string{
		`{"url":"SITE/","state":"indexed","stored":true,"status":200,"versions":1,"failures":0,"rendering":"static","reason":null}`,
		`{"url":"SITE/gone","state":"failing","stored":false,"status":404,"reason":"not_found"}`,
		`{"url":"SITE/hours","title":"Hours"}`,
		`{"url":"SITE/hours-copy","state":"excluded","reason":"duplicate","duplicate_of":"SITE/hours"}`,
		`{"url":"SITE/old","state":"redirect"}`,
		`{"url":"SITE/private","state":"excluded","reason":"robots"}`,
	} {
		s.has(pages[i], strings.ReplaceAll(fields, "SITE", site.URL("")))
	}
	s.contains(s.ok("pages", "town", "--json"), "Town & country")
	s.record(`{"reason":"not_found"}`, "pages", "town", "--state", "failing")
	s.contains(s.ok("pages", "town"), "STATE     REASON     VERSIONS", "excluded  robots     0 ")

	s.contains(s.ok("why", site.URL("/private")), "robots.txt", "--force-index")
	s.record(`{"reason":"duplicate","stored":false}`, "why", site.URL("/hours-copy"))
	s.fails(cli.ExitFailed, "no link or sitemap", "why", site.URL("/unlinked"))
}

func TestShow(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	hours := site.URL("/hours")
	text := s.ok("show", strings.TrimPrefix(hours, "http://"))
	if !strings.Contains(text, "open on Monday") || strings.Contains(text, "All rights reserved") {
		t.Errorf("the main text is %q", text)
	}
	s.contains(s.ok("show", hours, "--content", "full"), "All rights reserved")
	s.contains(s.ok("show", hours, "--markdown"), "# Hours")
	for path, note := range map[string]string{"/old": "redirects", "/hours-copy": "duplicate"} {
		if r := s.run("show", site.URL(path)); r.status != cli.ExitDone || r.out != text || !strings.Contains(r.err, note) {
			t.Errorf("%s: %+v", path, r)
		}
	}
	s.fails(cli.ExitFailed, "robots.txt", "show", site.URL("/private"))
	s.fails(cli.ExitFailed, "no version 2", "show", hours, "--version", "2")
}

func TestDiff(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	hours := site.URL("/hours")
	s.contains(s.ok("diff", hours), "has not changed since it was first seen")
	site.Set("/hours", hoursPage("Friday"))
	s.ok("crawl", hours)

	const marked = "open on [-Monday-]{+Friday+} from"
	s.contains(s.ok("diff", hours), marked)
	s.record(`{"version":2}`, "diff", hours)
	s.contains(s.ok("show", hours, "--version", "1"), "Monday")
	s.terminal = true
	s.contains(s.ok("diff", hours), "\x1b[31;9mMonday\x1b[0m\x1b[32mFriday\x1b[0m")
	s.variables["NO_COLOR"] = "1"
	s.contains(s.ok("diff", hours), marked)
}

func TestOnlyRawCarriesControlCharacters(t *testing.T) {
	s := newShell(t)
	const controls = "\x1b[2J\u009b31m\a\x7f"
	site := testsite.New(t, testsite.Pages{"/": hoursPage("Monday")})
	home, body := site.URL("/"), testsite.Page("Title"+controls, "<p>Now "+controls+" closed.</p><pre>a\r"+controls+"</pre>\xff\x00")
	s.ok("crawl", home)
	site.Set("/", body)
	s.ok("crawl", home)
	for _, args := range [][]string{
		{"show", home}, {"show", home, "--markdown"}, {"show", home, "--content", "full"}, {"diff", home}, {"extract", home},
		{"pages", home}, {"events"}, {"source", "show", controls}, {"extract", "./" + controls},
	} {
		for _, args := range [][]string{args, append(args, "--json")} {
			if r := s.run(args...); r.out+r.err == "" || strings.ContainsAny(r.out+r.err, "\x1b\u009b\a\x7f\r\x00") {
				t.Errorf("%q printed %q", args, r.out+r.err)
			}
		}
	}
	if raw := s.ok("show", home, "--raw"); raw != body {
		t.Errorf("--raw printed %q", raw)
	}
}

func TestExtractGoesOnAfterABadInput(t *testing.T) {
	s := newShell(t)
	s.variables["FRESHET_DATA"] = s.file("not-a-folder", "")
	site := testsite.New(t, testsite.Pages{"/": hoursPage("Monday")})
	s.input = hoursPage("Tuesday")
	r := s.run("extract", "missing.html", site.URL("/"), site.URL("/gone"), "-", t.TempDir(), s.file("a.html", hoursPage("Friday")),
		"--url", "https://town.example/a/", "--ignore", "h1", "--ignore-text", ", and all.*", "--json")
	pages := s.decode(r.out)
	if r.status != cli.ExitFailed || len(pages) != 3 || strings.Count(r.err, "\n") != 3 {
		t.Fatalf("%+v", r)
	}
	s.contains(r.err, "cannot read missing.html", "404")
	for i, day := range []string{"Monday", "Tuesday", "Friday"} {
		s.has(pages[i], `{"title":"Hours","language":"en","links":["https://town.example/"],
			"text":"The reading room is open on `+day+` from nine until five"}`)
	}
	s.contains(s.ok("extract", "-", "--select", "footer"), "title            Hours", "All rights reserved")
}

func TestEvents(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	s.record(`{"specversion":"1.0","sequence":"00000000000000000001","type":"freshet.page.created","baseline":true}`, "events", "--limit", "1")
	s.record(`{"subject":"`+site.URL("/hours")+`"}`, "events", "--after", "00000000000000000001")

	// Each event is printed as it comes: the first causes a change, whose own event ends the wait.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var printed strings.Builder
	r := s.runTo(ctx, writerFunc(func(p []byte) (int, error) {
		if printed.Len() == 0 {
			site.Set("/hours", hoursPage("Friday"))
			s.ok("crawl", site.URL("/hours"))
		} else {
			cancel()
		}
		return printed.Write(p)
	}), "events", "--after", "1", "--follow")
	if r.status != cli.ExitInterrupted || r.err != "" {
		t.Errorf("%+v", r)
	}
	s.contains(printed.String(), "page.created (baseline)  town", "page.changed             town")
}

func TestALongTableHasOneHeadingAndEveryRow(t *testing.T) {
	s := newShell(t)
	links := make([]string, 2100)
	for i := range links {
		links[i] = fmt.Sprintf("/private/%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676)
	}
	site := testsite.New(t, testsite.Pages{"/robots.txt": "User-agent: *\nDisallow: /private\n", "/": testsite.Page("Home", "<p>Hello.</p>", links...)})
	s.ok("crawl", site.URL("/"))
	table := s.ok("pages", site.URL("/"))
	lines := strings.Split(strings.TrimSpace(table), "\n")
	if len(lines) != len(links)+2 || strings.Count(table, "STATE") != 1 || strings.Index(lines[0], "URL") != strings.Index(lines[len(lines)-1], "http") {
		t.Errorf("%d lines, from\n%s\nto\n%s", len(lines), lines[0], lines[len(lines)-1])
	}
}

func TestASourcesNameStandsForItsAddress(t *testing.T) {
	s := newShell(t)
	home := s.crawled().URL("/")
	for _, command := range []string{"show", "diff", "why"} {
		s.record(`{"url":"`+home+`"}`, command, "town")
	}
}
