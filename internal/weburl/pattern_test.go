package weburl

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPatternMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, uri string
		want         bool
	}{
		{"/news", "/newsletter?p=1", true},
		{"/news", "/News", false},
		{"*.pdf$", "/a.pdf.pdf", true},
		{"*.pdf$", "/a.pdf?v=2", false},
		{"/città", "/citt%c3%a0", true},
		{"/%7Eme", "/~me", true},
		{"/a%2Fb", "/a/b", false},
		{"/a%2A", "/a*", true},
		{"/a%2A", "/ab", false},
		{"/a%24", "/a$", true},
		{"/a$b", "/a$b", true},
		{"/?q='", "/?q=%27", true},
		{"/*?x[", "/a?x%5B1%5D", true},
		{strings.Repeat("*a", 1000) + "b", "/" + strings.Repeat("a", 8000), false},
	} {
		var p Pattern
		if err := p.UnmarshalText([]byte(c.pattern)); err != nil || p.Match(c.uri) != c.want {
			t.Errorf("%.20q on %.20q: %v, %v", c.pattern, c.uri, !c.want, err)
		}
		if text, _ := p.MarshalText(); string(text) != c.pattern {
			t.Errorf("%.20q is written as %.20q", c.pattern, text)
		}
	}
}

func TestPatternMustStartAtThePath(t *testing.T) {
	for _, text := range []string{"", "news", "https://example.org/news"} {
		if p, err := ParsePattern(text); err == nil || !strings.Contains(err.Error(), "must start with / or *") || p.Match("/") {
			t.Errorf("ParsePattern(%q): %v", text, err)
		}
	}
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[/*][ab*]{0,5}\$?`).Draw(t, "pattern")
		p, _ := ParsePattern(text)
		model := regexp.MustCompile("^" + strings.ReplaceAll(text, "*", ".*"))
		for _, uri := range rapid.SliceOfN(rapid.StringMatching(`/[ab]{0,6}`), 20, 20).Draw(t, "paths") {
			if p.Match(uri) != model.MatchString(uri) {
				t.Fatalf("%q on %q: %v", text, uri, p.Match(uri))
			}
		}
	})
}
