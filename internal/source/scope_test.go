package source_test

import (
	"testing"

	"github.com/freshet/freshet/internal/weburl"
)

func TestScope(t *testing.T) {
	for _, test := range []struct {
		name, home, choices, landing string
		in, out                      []string
	}{
		{
			name: "the host and folder, under either scheme", home: "/docs/index.html", choices: `{}`,
			in:  []string{"/docs/a/b?c", "/docs", "http://example.org/docs/a"},
			out: []string{"/", "/docs2/", "https://sub.example.org/docs/", "https://example.org:8443/docs/"},
		},
		{
			name: "include replaces the folder, and exclude wins", home: "/docs/", choices: `{"include":["/news/"],"exclude":["*?print","/docs/"]}`,
			in: []string{"/docs/", "/news/a"}, out: []string{"/docs/a", "/news/a?print=1"},
		},
		{
			name: "a single page", home: "/docs/", choices: `{"kind":"page"}`, landing: "/manual/",
			in: []string{"/docs/", "/manual/"}, out: []string{"/docs/a", "/manual/a"},
		},
		{
			name: "a folder given without its slash", home: "/docs", choices: `{}`, landing: "/docs/",
			in: []string{"/docs/a"}, out: []string{"/about"},
		},
		{
			name: "a redirect to a language on another host", home: "/", choices: `{}`, landing: "https://www.example.org/en/",
			in: []string{"/a", "https://www.example.org/it/"}, out: []string{"https://shop.example.org/"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			resolve := func(reference string) weburl.URL {
				u, err := address(t, home).Resolve(reference)
				if err != nil {
					t.Fatal(err)
				}
				return u
			}
			var landings []weburl.URL
			if test.landing != "" {
				landings = append(landings, resolve(test.landing))
			}
			scope := site(t, resolve(test.home).String(), test.choices).Scope(landings)
			for want, pages := range map[bool][]string{true: test.in, false: test.out} {
				for _, page := range pages {
					if scope.Contains(resolve(page)) != want {
						t.Errorf("%s contains %s: want %t", scope, page, want)
					}
				}
			}
		})
	}
}

func TestOverlap(t *testing.T) {
	for _, test := range []struct {
		a, aChoices, b, bChoices string
		want                     bool
	}{
		{home, `{}`, home + "docs/", `{}`, true},
		{home, `{}`, "http://example.org/", `{}`, true},
		{home, `{}`, "https://example.com/", `{}`, false},
		{home + "docs/", `{}`, home + "docs2/", `{}`, false},
		{home, `{"exclude":["/docs/"]}`, home + "docs/", `{}`, false},
		{home + "a/", `{"include":["/news/*.html$"]}`, home + "news/", `{}`, true},
		{home + "a/", `{"include":["/news/"]}`, home + "b/", `{"include":["/events/"]}`, false},
	} {
		a, b := site(t, test.a, test.aChoices).Scope(nil), site(t, test.b, test.bChoices).Scope(nil)
		if a.Overlaps(&b) != test.want || b.Overlaps(&a) != test.want {
			t.Errorf("%s overlaps %s: want %t, both ways", a, b, test.want)
		}
	}
}
