package robots

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

func parse(text string) *Rules { return Parse([]byte(text), "Freshet") }

func TestConformance(t *testing.T) {
	type specCase struct {
		ID, Robots, Agent, URL, Type string
		Bytes                        []byte `json:"robots_base64"`
		Allowed                      bool
	}
	// In these the suite follows Google's matcher against RFC 9309, so the opposite is right.
	againstRFC := []string{
		// They disallow /robots.txt.
		"stress/327748#0.5", "stress/369883#0.5", "stress/369883#0.9", "stress/860237#0.9",
		// They compare without normalising escapes.
		"correctness/non-ascii-paths#1.1", "correctness/non-ascii-paths#2.1", "correctness/non-ascii-paths#3.0",
	}
	for _, c := range corpus.Cases[specCase](t, "robots", "cases.jsonl") {
		if c.Type != "standard" {
			continue
		}
		u, err := weburl.Parse(c.URL)
		if err != nil {
			t.Errorf("%s: %v", c.ID, err)
		}
		want := c.Allowed != slices.Contains(againstRFC, c.ID)
		if got := Parse(append(c.Bytes, c.Robots...), c.Agent).Check(u.RequestURI()); got.Allowed != want {
			t.Errorf("%s: %s at %s: %+v", c.ID, c.Agent, c.URL, got)
		}
	}
}

func TestCheckNamesTheRule(t *testing.T) {
	for _, c := range []struct {
		name, file, uri string
		want            Verdict
	}{
		{"byte order mark", "\uFEFFUser-agent: *\nDisallow: /private", "/private/a", Verdict{Rule: "Disallow: /private"}},
		{"silence", "\uFEFFUser-agent: *\nDisallow: /private", "/public", Verdict{Allowed: true}},
		{"tie", "User-agent: *\nDisallow: /%61\nAllow: /a", "/a", Verdict{Allowed: true, Rule: "Allow: /a"}},
		{"version", "User-agent: fresHET/2\nDisallow: /a # why", "/a", Verdict{Rule: "Disallow: /a"}},
		{"longer name", "User-agent: Freshet-News\nDisallow: /", "/a", Verdict{Allowed: true}},
		{"empty own group", "User-agent: *\nDisallow: /\nUser-agent: Freshet\nDisallow:", "/a", Verdict{Allowed: true}},
		{"other records", "User-agent: *\nCrawl-delay: 1\nSitemap: /s\nUser-agent: b\nDisallow: /", "/a", Verdict{Rule: "Disallow: /"}},
		{"no colon", "User-agent *\nDisallow /a", "/a", Verdict{Rule: "Disallow: /a"}},
		{"HTML", "<html><body>Disallow: /</body>", "/a", Verdict{Allowed: true}},
	} {
		if got := parse(c.file).Check(c.uri); got != c.want {
			t.Errorf("%s: %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestLineCutByTheLimitIsIgnored(t *testing.T) {
	const start, lastRead = "User-agent: *\n", "\nDisallow: /a\nDisallow: /"
	rules := parse(start + strings.Repeat("#", MaxBytes-len(start+lastRead)) + lastRead + "b\nDisallow: /c\n")
	if rules.Check("/a").Allowed || !rules.Check("/c").Allowed {
		t.Errorf("/a: %+v, /c: %+v", rules.Check("/a"), rules.Check("/c"))
	}
}

func TestCrawlDelay(t *testing.T) {
	const none = -1
	for file, want := range map[string]time.Duration{
		"User-agent: *\nCrawl-delay: 0.5":                                   time.Second / 2,
		"User-agent: *\nCrawl-delay: 0":                                     0,
		"User-agent: *\nCrawl-delay: 1e30":                                  MaxCrawlDelay,
		"User-agent: *\nCrawl-delay: -1\nCrawl-delay: NaN\nCrawl-delay: x":  none,
		"User-agent: other\nCrawl-delay: 9\nUser-agent: *\nAllow: /":        none,
		"User-agent: *\nCrawl-delay: 9\nUser-agent: Freshet\nAllow: /":      none,
		"User-agent: *\nCrawl-delay: 1\nUser-agent: other\nCrawl-delay: 90": time.Second,
		"User-agent: *\nUser-agent: other\nCrawl-delay: 2":                  2 * time.Second,
	} {
		if got, ok := parse(file).CrawlDelay(); ok != (want != none) || ok && got != want {
			t.Errorf("%q: %v, %v; want %v", file, got, ok, want)
		}
	}
}

func TestSitemapsBelongToNoGroup(t *testing.T) {
	got := parse("Sitemap: https://example.org/a\nUser-agent: other\nSITEMAP:/b\nSitemap: /b\nSitemap:").Sitemaps()
	if !slices.Equal(got, []string{"https://example.org/a", "/b"}) {
		t.Errorf("Sitemaps = %q", got)
	}
}

func TestOwnFileWinsWhereItSpeaks(t *testing.T) {
	site := parse("User-agent: *\nDisallow: /a/long\nDisallow: /b\nCrawl-delay: 5")
	policy := Policy{Own: parse("User-agent: *\nAllow: /a\nDisallow: /c\nCrawl-delay: 0"), Site: site}
	for uri, want := range map[string]Verdict{
		"/a/long": {Allowed: true, Rule: "Allow: /a", Own: true},
		"/b":      {Rule: "Disallow: /b"},
		"/c":      {Rule: "Disallow: /c", Own: true},
		"/d":      {Allowed: true},
	} {
		if got := policy.Check(uri); got != want {
			t.Errorf("%s: %+v, want %+v", uri, got, want)
		}
	}
	if own, alone := policy.CrawlDelay(), (Policy{Site: site}).CrawlDelay(); own != 0 || alone != 5*time.Second {
		t.Errorf("the delay is %v with the own file and %v without", own, alone)
	}
	if none := (Policy{}); !none.Check("/a").Allowed || none.CrawlDelay() != 0 || none.Site.Sitemaps() != nil {
		t.Error("no file at all must ask for nothing")
	}
}

func TestParseDirectives(t *testing.T) {
	both := Directives{NoIndex: true, NoFollow: true}
	for values, want := range map[string]Directives{
		"":                                  {},
		"index, follow":                     {},
		"NONE":                              both,
		"noindex nofollow":                  both,
		"all|NoIndex|index":                 {NoIndex: true},
		"freshet: nofollow":                 {NoFollow: true},
		"other: noindex, nofollow":          {},
		"other: noindex|nofollow":           {NoFollow: true},
		"other: noindex, Freshet: nofollow": {NoFollow: true},
		"max-image-preview: none":           {},
		"max-image-preview:none, noindex":   {NoIndex: true},
		"unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, noindex": {NoIndex: true},
	} {
		if got := ParseDirectives("Freshet", strings.Split(values, "|")...); got != want {
			t.Errorf("%q: %+v, want %+v", values, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /*a$\nCrawl-delay: 1", "/ba")
	f.Fuzz(func(t *testing.T, file, uri string) {
		rules := parse(file)
		if got := rules.Check(uri); got.Allowed == strings.HasPrefix(got.Rule, "Disallow") {
			t.Errorf("the verdict contradicts its rule: %+v", got)
		}
		if delay, _ := rules.CrawlDelay(); delay < 0 || delay > MaxCrawlDelay {
			t.Errorf("the delay is %v", delay)
		}
		if got := ParseDirectives("Freshet", file, "noindex"); !got.NoIndex {
			t.Error("one value undid another")
		}
	})
}
