package evidence_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/testkit/testapp"
)

func TestOnARealSiteOnlyEditsOfTheContentChangePages(t *testing.T) {
	w, root := testapp.NewManual(t)
	files, err := filepath.Glob(filepath.Join(root, "*.html"))
	w.Check(err)
	// nginx derives its validators from a file's size and its time in whole seconds.
	stamp := time.Now().Add(-time.Hour)
	rewrite := func(files []string, edit func(string) string) {
		stamp = stamp.Add(time.Minute)
		for _, file := range files {
			w.Rewrite(file, edit)
			w.Check(os.Chtimes(file, stamp, stamp))
		}
	}
	wantHomeAlone := func(added string) {
		t.Helper()
		w.Full()
		if events := w.WantNews("changed "+w.Start, "site changed"); len(events) == 2 && !strings.Contains(events[0].Data.Added, added) {
			all, _ := w.App.Pages.DiffAll(t.Context(), w.Start, 0)
			t.Errorf("added = %q, want %q in it; the differences are %+v", events[0].Data.Added, added, all.Differences)
		}
	}
	w.Baseline()

	rewrite(files, strings.NewReplacer(
		`>Prev</a>`, `>Earlier</a>`, `>Next</a>`, `>Onward</a>`, `>Up</a>`, `>Chapter</a>`,
		`>Home</a>`, `>Contents</a> <a href="sql-commands.html">Commands</a>`,
		`<hr /></div>`, `<hr /></div><div><p>Version 15 reaches the end of its life in November. Plan your upgrade now.</p></div>`,
	).Replace)
	wantHomeAlone("Plan your upgrade now")

	bars := regexp.MustCompile(`(?s)<div class="nav(header|footer)">.*?</table>(<hr />)?</div>`)
	body := regexp.MustCompile(`<body[^>]*>`)
	restyle := strings.NewReplacer(`<div class="`, `<div class="x-`, `<pre class="`, `<pre class="code `, "<p>", "\n<p class=\"copy\">",
		"</body>", `</div></div><div><p>Written by the project's contributors, and free for all to copy.</p></div></body>`)
	rewrite(files, func(page string) string {
		return body.ReplaceAllLiteralString(restyle.Replace(bars.ReplaceAllString(page, "")),
			`<body><div class="top"><a href="index.html">The Manual</a> <a href="tutorial.html">Learn</a> <a href="sql.html">Look up</a></div>`+
				`<div class="shell"><div class="column">`)
	})
	wantHomeAlone("The Manual")

	word := regexp.MustCompile(`<p class="copy">[^<]{40,}? the `)
	var want []string
	for i := 0; len(want) < 50; i += 13 {
		page, err := os.ReadFile(files[i])
		w.Check(err)
		if at := word.FindIndex(page); at != nil && filepath.Base(files[i]) != "index.html" {
			rewrite(files[i:i+1], func(page string) string { return page[:at[1]-len("the ")] + "yonder " + page[at[1]:] })
			want = append(want, "changed "+w.Start+filepath.Base(files[i]))
		}
	}
	w.Full()
	for _, e := range w.WantNews(want...) {
		if !strings.Contains(e.Data.Added, "yonder") || strings.Contains(e.Data.Added, "\n") {
			t.Errorf("%s: added = %q", e.Subject, e.Data.Added)
		}
	}
}

func TestARedesignOfASmallSiteChangesTheHomePageAlone(t *testing.T) {
	l := newLayout(t, 7)
	l.below = newsBox(3)
	l.begin()
	redesign := func(newest int) {
		for _, path := range append([]string{"/"}, l.paths...) {
			l.Site.Set(path, `<title>About `+path+`</title><div><div>Welcome to Exampleton, the town on the river</div>`+
				`<div><h1>About `+path+`</h1><div>`+testapp.Prose(path)+l.extra[path]+`</div></div>`+
				`<section><h4>In the news</h4>`+headlines(newest, newest-3)+`</section><div>Made with care by the council's own staff.</div></div>`)
		}
	}
	redesign(4)
	l.Full()
	l.WantNews("changed /", "site changed")

	l.extra["/p2"] = "<p>" + roadworks + "</p>"
	redesign(5)
	l.Full()
	l.wantDiff(l.wantChanged("/", "/p2")["/p2"], roadworks, "")
}

// blog is a site of short posts, and a listing of them, in one of two themes.
type blog struct {
	*layout
	dates, titles map[string]string
}

func newBlog(t *testing.T) *blog {
	b := &blog{layout: newLayout(t, 8), dates: map[string]string{}, titles: map[string]string{}}
	for i, path := range b.paths {
		b.dates[path], b.titles[path] = fmt.Sprintf("May %d, 2026", i+1), "About "+path
	}
	return b
}

func (b *blog) dress(classic bool) {
	post := func(path, heading, text string) string {
		if classic {
			return fmt.Sprintf(`<article class=entry>%s<div class=words><p>%s</p></div><p>Published %s by Ann</p>`+
				`<p>Filed under <a href="https://topics.example%s">topic %[4]s</a></p></article>`, heading, text, b.dates[path], path)
		}
		return fmt.Sprintf(`<section class=block><div class=title>%s</div><div class=text><p>%s</p></div><div class=when>%s</div></section>`,
			heading, text, b.dates[path])
	}
	var cards strings.Builder
	for _, path := range b.paths {
		words := strings.Fields(strings.NewReplacer("<p>", "", "</p>", "").Replace(testapp.Prose(path)))
		b.Site.Set(path, "<title>Blog</title><main>"+post(path, "<h1>"+b.titles[path]+"</h1>", strings.Join(words[:30], " ")+b.extra[path])+"</main>")
		excerpt := strings.Join(words[:14], " ") + " […]"
		if classic {
			excerpt = strings.Join(words[:20], " ") + `… <a href="` + path + `">Continue reading</a>`
		}
		cards.WriteString(post(path, `<h2><a href="`+path+`">`+b.titles[path]+"</a></h2>", excerpt))
	}
	b.Site.Set("/archive", "<title>Archive</title><main><h1>Archive</h1>"+cards.String()+"</main>")
	b.Site.Set("/", testapp.Article("Home", "/archive"))
}

func TestANewThemesBylinesAndExcerptsChangeNoPage(t *testing.T) {
	b := newBlog(t)
	b.dress(true)
	b.Baseline()
	for _, classic := range []bool{false, true} {
		b.dress(classic)
		b.Full()
		b.wantChanged()
	}
}

func TestEditsThatComeWithANewThemeAreChanges(t *testing.T) {
	b := newBlog(t)
	b.extra["/p1"] = " " + roadworks
	b.dress(true)
	b.Baseline()
	b.extra["/p1"], b.dates["/p2"], b.titles["/p3"] = "", "June 3, 2026", "Cancelled"
	b.dress(false)
	b.Full()
	b.wantChanged("/p1", "/p2", "/p3", "/archive")
}

func TestANewClassOnOnePageIsNoRedesign(t *testing.T) {
	w := testapp.New(t, testapp.Town(append(testapp.Named(8), "/call")...))
	publish := func(class, link string) {
		w.Site.Set("/call", `<title>Call</title><main><div class="`+class+`"><h1>Call</h1>`+testapp.Prose("call")+link+"</div></main>")
	}
	publish("soon", "")
	w.Baseline()
	publish("open", `<div class=action><a href="https://forms.example/apply">Apply now</a></div>`)
	w.Full()
	w.WantNews("changed /call")
}
