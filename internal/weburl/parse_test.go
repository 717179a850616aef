package weburl

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/testkit/corpus"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustParse(t failer, raw string) URL {
	t.Helper()
	u, err := Parse(raw)
	if err != nil {
		t.Fatalf("Parse(%q): %v", raw, err)
	}
	return u
}

func TestWebPlatformTests(t *testing.T) {
	type wptCase struct {
		Input, Base, Href, Origin, Protocol, Host, Hostname, Pathname, Search, Hash string
		Failure                                                                     bool
	}
	for _, c := range corpus.Cases[wptCase](t, "url-wpt", "cases.jsonl") {
		base, _ := Parse(c.Base) // a base of another scheme is no base
		u, err := base.Resolve(c.Input)
		if c.Failure != (err != nil) {
			t.Errorf("%q from %q = %q, %v; want %q", c.Input, c.Base, u, err, c.Href)
		}
		if err != nil || c.Failure {
			continue
		}
		href, _, _ := strings.Cut(c.Href, "#")
		got := [...]string{u.String(), u.Scheme() + ":", u.Host(), u.Hostname(), u.Path(), u.Query(), u.Fragment()}
		want := [...]string{
			href, c.Protocol, c.Host, strings.Trim(c.Hostname, "[]"), c.Pathname,
			strings.TrimPrefix(c.Search, "?"), strings.TrimPrefix(c.Hash, "#"),
		}
		if got != want || c.Origin != "" && u.Origin() != c.Origin {
			t.Errorf("%q from %q:\n got %q, origin %s\nwant %q", c.Input, c.Base, got, u.Origin(), want)
		}
	}
}

func TestResolve(t *testing.T) {
	page := mustParse(t, "https://example.org/x/y.html?q=1#here")
	for ref, want := range map[string]string{
		"":                                   "https://example.org/x/y.html?q=1",
		"/fees#rates":                        "https://example.org/fees",
		"../../../a":                         "https://example.org/a",
		"?p=2":                               "https://example.org/x/y.html?p=2",
		"/offices/":                          "https://example.org/offices/",
		" /uffici/\ncittà ":                  "https://example.org/uffici/citt%C3%A0", //nolint:gocritic // the spaces are what is tested
		"//Bücher.example.org":               "https://xn--bcher-kva.example.org/",
		"https://xn--bcher-kva.example.org/": "https://xn--bcher-kva.example.org/",
		"/a;jsessionid=1?utm_source=mail":    "https://example.org/a;jsessionid=1?utm_source=mail",
	} {
		if got, err := page.Resolve(ref); err != nil || got.String() != want {
			t.Errorf("Resolve(%q) = %q, %v; want %q", ref, got, err, want)
		}
	}
	base, _ := page.Resolve("/docs/")
	if got, _ := base.Resolve("p.html"); got.String() != "https://example.org/docs/p.html" || got.Folder() != "/docs/" {
		t.Errorf("a link under a base resolves to %q, in %q", got, got.Folder())
	}
}

func TestRefusals(t *testing.T) {
	page := mustParse(t, "https://example.org/")
	for ref, want := range map[string]error{
		"mailto:a@example.org":                    ErrScheme,
		"java\nscript:void(0)":                    ErrScheme,
		"data:," + strings.Repeat("a", 1<<20):     ErrScheme,
		strings.Repeat("a", MaxLength):            ErrTooLong,
		strings.Repeat("ä", 1<<20):                ErrTooLong,
		"?" + strings.Repeat("|", MaxLength/2):    ErrTooLong, // its key would be
		"?" + strings.Repeat("a", MaxLength-1000): nil,
	} {
		if _, err := page.Resolve(ref); !errors.Is(err, want) {
			t.Errorf("Resolve(%.30q): %v, want %v", ref, err, want)
		}
	}
	if _, err := Parse("/relative"); !errors.Is(err, ErrScheme) {
		t.Errorf("Parse of a relative address: %v", err)
	}
}

func TestIsRoute(t *testing.T) {
	for fragment, want := range map[string]bool{"#/news": true, "#!/news": true, "#!news": true, "#top": false, "#/": false, "": false} {
		u := mustParse(t, "https://example.org/app"+fragment)
		if u.IsRoute() != want || u.Key() != "https://example.org/app" {
			t.Errorf("%q: IsRoute = %v, key %q", fragment, u.IsRoute(), u.Key())
		}
	}
}

func TestZeroValue(t *testing.T) {
	var u URL
	all := u.String() + u.Key() + u.Scheme() + u.Host() + u.Hostname() + u.Origin() + u.Path() + u.Folder() + u.Query() + u.RequestURI()
	if !u.IsZero() || all != "" {
		t.Errorf("the zero value has parts: %q", all)
	}
}

func TestJSONRoundTrip(t *testing.T) {
	want := [2]URL{{}, mustParse(t, "http://me@[::1]:81/a?b#/c")}
	var got [2]URL
	data, _ := json.Marshal(want)
	if err := json.Unmarshal(data, &got); err != nil || got != want {
		t.Errorf("%s came back as %v, %v", data, got, err)
	}
}

func TestPlainLinksAllocateOnceAtMost(t *testing.T) {
	page := mustParse(t, "http://127.0.0.1:8080/docs/a/index.html")
	for ref, want := range map[string]float64{
		"#part": 0, "b.html#part": 1, "../c/d.html": 1, "/a%20b?pageNumber=2&q=x": 1, "?p=2": 1,
		"https://example.org/a": 1, "//example.org": 1, "http://127.0.0.1:8080/": 1,
	} {
		got := testing.AllocsPerRun(10, func() {
			if u, _ := page.Resolve(ref); u.Key() == u.Origin() || u.Hostname() == u.Folder() {
				t.Fatalf("%q was not resolved", ref)
			}
		})
		if got > want {
			t.Errorf("%q: %v allocations, want %v", ref, got, want)
		}
	}
}

// links draws text dense in what the parser and the key treat specially.
func links() *rapid.Generator[string] {
	start := rapid.SampledFrom([]string{"", "", "/", "//", "http://", "https://", "HTTP://", "http:", "../", "https://example.org/"})
	rest := rapid.SliceOfN(rapid.SampledFrom(append(strings.Fields(
		`/ / / . .. ./ ../ a b.c A 1 0x 127.0.0.1 01 :80 :443 :81 :0 : @ ? # & = ; % %2e %2E %2f %41 %7e %c3 ' " \ ^ | [ ] { ~ - xn-- é * $
		;jsessionid=1 utm_source=x cfid=1 &cftoken=2 (S(abcdefghijklmnopqrstuvwx))`), " ", "\n", "\xff")), 0, 8)
	return rapid.Custom(func(t *rapid.T) string { return start.Draw(t, "start") + strings.Join(rest.Draw(t, "rest"), "") })
}

func checkLink(t failer, base URL, ref string) {
	got, err := base.Resolve(ref)
	want, wantErr := base.resolveByStandard(ref)
	if len(ref) <= 4*MaxLength && (got != want || (err == nil) != (wantErr == nil)) {
		t.Fatalf("%q from %q = %#v, %v; the standard gives %#v, %v", ref, base, got, err, want, wantErr)
	}
	if err != nil {
		return
	}
	if again := mustParse(t, got.Key()); again.Key() != got.Key() || again.String() != got.Key() {
		t.Fatalf("the key of %q is %q, whose key is %q", got, got.Key(), again.Key())
	}
}

func TestFastPathAgreesWithStandardAndKeysAreStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := mustParse(t, "https://example.org/a/b/c?d")
		for _, ref := range rapid.SliceOfN(links(), 100, 100).Draw(t, "links") {
			checkLink(t, base, ref)
			if next, err := base.Resolve(ref); err == nil {
				base = next
			}
		}
	})
}

func FuzzResolve(f *testing.F) {
	f.Add("https://example.org/a/b?c", "../d;jsessionid=1?utm_source=x#e")
	f.Add("http://me@127.0.0.1:81//", "//example.org/%7e")
	f.Fuzz(func(t *testing.T, rawBase, ref string) {
		base, _ := Parse(rawBase)
		checkLink(t, base, ref)
		if u, err := ParseTyped(ref); (err == nil) == u.IsZero() {
			t.Fatalf("ParseTyped(%q) = %q, %v", ref, u, err)
		}
	})
}
