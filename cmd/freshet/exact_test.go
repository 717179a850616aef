package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/transfer"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/transfer/export"
	"github.com/freshet/freshet/internal/weburl"
)

// town is a site and a feed that are drawn from a model, which the test edits at random.
type town struct {
	mu                 sync.Mutex
	name, phone, theme string
	posts              map[string]*post
	moved              map[string]string
	entries            []string
	// onRequest, if set, may take a request in the site's place.
	onRequest func() (taken bool)
	// token differs in every answer.
	token int
	// rules is a file, which can be saved again with other line ends.
	rules string
}

type post struct {
	title, word, language, day, link string
	noIndex                          bool
	// markup shows in Markdown alone.
	markup int
}

func (w *town) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.posts[r.URL.Path]
	switch {
	case w.onRequest != nil && w.onRequest():
		out.WriteHeader(http.StatusInternalServerError)
	case r.URL.Path == "/feed.xml":
		fmt.Fprint(out, `<rss version="2.0"><channel><title>News</title>`)
		for i, word := range w.entries {
			fmt.Fprintf(out, "<item><guid>urn:news:%d</guid><title>News %[1]d</title><description>It is about %s.</description></item>", i, word)
		}
		fmt.Fprint(out, "</channel></rss>")
	case r.URL.Path == "/rules.txt":
		fmt.Fprint(out, w.rules)
	case w.moved[r.URL.Path] != "":
		http.Redirect(out, r, w.moved[r.URL.Path], http.StatusMovedPermanently)
	case r.URL.Path == "/":
		var list strings.Builder
		for _, path := range slices.Sorted(maps.Keys(w.posts)) {
			fmt.Fprintf(&list, `<article><h2><a href="%s">%s</a></h2><p>What the council decided on %s, in a few words.</p></article>`, path, w.posts[path].title, w.posts[path].word)
		}
		w.frame(out, "en", "Home", "", list.String()+`<p><a href="/rules.txt">Rules</a></p>`)
	case p != nil:
		head := fmt.Sprintf(`<meta property="og:title" content="Plan"><meta property="og:type" content="article"><meta property="article:published_time" content="2026-11-%s">`, p.day)
		if p.noIndex {
			head += `<meta name="robots" content="noindex">`
		}
		w.frame(out, p.language, p.title, head, fmt.Sprintf(`<h1>%[1]s</h1><p>The council met on %[1]s and spoke of %[2]s for two hours, after which it voted.</p>
			<p>Whoever has a view on %[1]s may read <a href="%[3]s">the minutes</a> and write to the clerk within a month.</p>`, p.title, p.word, p.link)+
			fmt.Sprintf(markups[p.markup], "Objections to "+p.title+" are heard in public"))
	default:
		http.NotFound(out, r)
	}
}

func (w *town) frame(out io.Writer, language, title, head, main string) {
	w.token++
	fmt.Fprintf(out, `<!doctype html><html lang=%s><title>%s – %s</title>%s<header class=%q><nav><a href="/">%[3]s</a></nav></header>
		<div class="%[5]s-page"><main>%s</main></div><footer class="%[5]s-foot"><p>Town hall, 1 River Street. Call %[7]s from nine to five.</p>
		<input type="hidden" value="%[8]d"></footer>`,
		language, title, w.name, head, w.theme, main, w.phone, w.token)
}

var markups = []string{"<h2>%s</h2>", "<h3>%s</h3>", "<h3><em>%s</em></h3>", "<hr><h2>%s</h2>", "<blockquote><h2>%s</h2></blockquote>"}

// trial is one Freshet on a town, with the copies that its readers keep.
type trial struct {
	*testing.T
	*town
	random *rand.Rand
	data   string
	app    *app.App
	url    string
	engine testserver.SearchServer
	// onIndexRequest is like onRequest, for the search server.
	onIndexRequest atomic.Pointer[func() bool]
	readers        []*follower
	folders        []*folder
	words          int
}

// folder is a follower that keeps files.
type folder struct {
	request transfer.ExportRequest
	dir     string
}

// follower keeps a copy in step by exports of changes.
type follower struct {
	request transfer.ExportRequest
	records map[string]export.Record
	// index is the mirror that holds the same, if there is one.
	index string
}

func (x *trial) ok(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

// word returns one that has not been used.
func (x *trial) word() string {
	x.words++
	return fmt.Sprintf("topic%c%c", 'a'+x.words/26, 'a'+x.words%26)
}

func (x *trial) anyPost() (string, *post) {
	path := slices.Sorted(maps.Keys(x.posts))[x.random.IntN(len(x.posts))]
	return path, x.posts[path]
}

func (x *trial) addPost() {
	x.posts["/"+x.word()] = &post{title: "Plan " + x.word(), word: x.word(), language: "en", day: "01", link: "/"}
}

func (x *trial) set(path string, choices source.Choices) {
	_, err := x.app.Sources.Edit(x.Context(), service.Selection{Refs: []string{x.url + path}}, sources.Change{Choices: choices})
	x.ok(err)
}

func (x *trial) crawl(choices source.Choices, paths ...string) {
	for _, path := range paths {
		_, err := x.app.Runs.Crawl(x.Context(), runs.CrawlRequest{Refs: []string{x.url + path}, Choices: choices, RunOptions: source.RunOptions{Full: true, AcceptRemovals: true}})
		x.ok(err)
	}
}

// kill runs a crawl as a process, and kills that at one of the first requests that a server gets.
func (x *trial) kill(within int, intercept func(func() bool)) {
	crawl, left, started := freshet(x.T, x.data, "crawl", "--full"), atomic.Int64{}, make(chan struct{})
	left.Store(int64(1 + x.random.IntN(within)))
	intercept(func() bool {
		<-started
		return left.Add(-1) == 0 && crawl.Process.Kill() == nil
	})
	x.ok(crawl.Start())
	close(started)
	_ = crawl.Wait() // it may have ended first
	intercept(nil)
}

func (x *trial) interceptSite(f func() bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.onRequest = f
}

func (x *trial) interceptIndex(f func() bool) { x.onIndexRequest.Store(&f) }

func (x *trial) steps() map[string]func() {
	site := func(edit func(path string, p *post)) func() {
		return func() {
			x.mu.Lock()
			defer x.mu.Unlock()
			edit(x.anyPost())
		}
	}
	either := func(a, b string) string { return []string{a, b}[x.random.IntN(2)] }
	edit := site(func(_ string, p *post) { p.word = x.word() })
	return map[string]func(){
		"edit":    edit,
		"retitle": site(func(_ string, p *post) { p.title = "Plan " + x.word() }),
		"redate": site(func(_ string, p *post) {
			p.day, p.language = fmt.Sprint(10+x.random.IntN(18)), either("en-GB", "en-US")
		}),
		"relink":            site(func(_ string, p *post) { p.link, _ = x.anyPost() }),
		"reformat":          site(func(_ string, p *post) { p.markup = (p.markup + 1 + x.random.IntN(len(markups)-1)) % len(markups) }),
		"save a file again": site(func(string, *post) { x.rules += "\r\n" }),
		"noindex":           site(func(_ string, p *post) { p.noIndex = !p.noIndex }),
		"add and delete":    site(func(path string, _ *post) { delete(x.posts, path); x.addPost() }),
		"move": site(func(path string, p *post) {
			delete(x.posts, path)
			x.moved[path] = "/" + x.word()
			x.posts[x.moved[path]] = p
		}),
		"rename the site": site(func(string, *post) { x.name = "Town of " + x.word() }),
		"new phone":       site(func(string, *post) { x.phone = fmt.Sprint(55501000 + x.random.IntN(1000)) }),
		"redesign":        site(func(string, *post) { x.theme = x.word() }),
		"news":            site(func(string, *post) { x.entries = append(x.entries, x.word()); x.entries[0] = x.word() }),
		"rename a source": func() { x.set(either("/", "/feed.xml"), source.Choices{Name: new(x.word())}) },
		"reassign":        func() { x.set(either("/", "/feed.xml"), source.Choices{Org: new(either("north", "south"))}) },
		"ignore":          func() { x.set("/", source.Choices{Ignore: []string{either("p + p", "h1")}}) },
		"exclude": func() {
			path, _ := x.anyPost()
			pattern, _ := weburl.ParsePattern(path)
			x.set("/", source.Choices{Exclude: []weburl.Pattern{pattern}})
		},
		"remove and add": func() {
			path := either("/", "/feed.xml")
			x.ok(x.app.Sources.Remove(x.Context(), x.url+path))
			x.compare()
			again := source.Choices{Name: new(x.word()), Org: new("north")}
			if path == "/" {
				again.Files = []string{"txt"}
			}
			x.crawl(again, path)
		},
		"site outage": func() {
			edit()
			x.interceptSite(func() bool { return true })
			x.crawl(source.Choices{}, "/")
			x.interceptSite(nil)
			x.compare()
		},
		"index outage": func() {
			edit()
			x.interceptIndex(func() bool { return true })
			x.crawl(source.Choices{}, "/")
			_, err := x.app.Mirrors.Sync(x.Context())
			x.ok(err)
			x.interceptIndex(nil)
		},
		"kill in the crawl": func() { edit(); x.kill(10, x.interceptSite); x.compare() },
		"kill in the sync":  func() { edit(); x.kill(5, x.interceptIndex); x.compare() },
	}
}

func (x *trial) export(request transfer.ExportRequest) (records []export.Record, through event.Sequence) {
	e, err := x.app.Transfer.Export(x.Context(), request)
	if request.Org != "" && problem.Is(err, problem.NotFound) { // the organisation has no source now
		return nil, request.After
	}
	x.ok(err)
	var out bytes.Buffer
	x.ok(e.Write(x.Context(), &out))
	for line := range bytes.Lines(out.Bytes()) {
		records = append(records, x.decode(line))
	}
	return records, e.Through
}

func (x *trial) decode(line []byte) (r export.Record) {
	x.ok(json.Unmarshal(line, &r))
	return r
}

func (x *trial) apply(to map[string]export.Record, records ...export.Record) map[string]export.Record {
	for _, r := range records {
		key := r.Source + " " + r.ID
		r.Sequence = 0
		if to[key] = r; r.Deleted {
			delete(to, key)
		}
	}
	return to
}

// compare checks every copy against a whole export.
func (x *trial) compare() {
	x.Helper()
	_, err := x.app.Mirrors.Sync(x.Context())
	x.ok(err)
	for _, r := range x.readers {
		changes, through := x.export(r.request)
		if cut := x.random.IntN(len(changes) + 1); r.request.After > 0 && cut > 0 { // it is cut off, and goes on from its last record
			x.apply(r.records, changes[:cut]...)
			r.request.After = changes[cut-1].Sequence
			changes, through = x.export(r.request)
		}
		r.request.After = 0
		all, _ := x.export(r.request)
		r.request.After = through
		whole := x.apply(map[string]export.Record{}, all...)
		if diff := gocmp.Diff(whole, x.apply(r.records, changes...)); diff != "" {
			x.Fatalf("the copy by %+v (-whole +copy):\n%s", r.request, diff)
		}
		if r.index != "" {
			x.compareMirror(r.index, whole)
		}
		if r == x.readers[0] {
			x.compareSearch(all)
		}
	}
	for _, f := range x.folders {
		whole := x.TempDir()
		x.save(transfer.ExportRequest{Format: f.request.Format, Full: f.request.Full}, whole)
		f.request.After = x.save(f.request, f.dir)
		if diff := gocmp.Diff(x.filesIn(whole), x.filesIn(f.dir)); diff != "" {
			x.Fatalf("the folder by %+v (-whole +copy):\n%s", f.request, diff)
		}
	}
}

func (x *trial) save(request transfer.ExportRequest, dir string) (through event.Sequence) {
	e, err := x.app.Transfer.Export(x.Context(), request)
	x.ok(err)
	x.ok(e.Save(x.Context(), io.Discard, dir))
	return e.Through
}

var sequenceLine = regexp.MustCompile(`(?m)^sequence: .*$`)

func (x *trial) filesIn(dir string) map[string]string {
	files, folder := map[string]string{}, os.DirFS(dir)
	paths, err := fs.Glob(folder, "*/*")
	x.ok(err)
	for _, path := range paths {
		content, err := fs.ReadFile(folder, path)
		x.ok(err)
		files[path] = sequenceLine.ReplaceAllString(string(content), "")
	}
	return files
}

func (x *trial) compareMirror(index string, whole map[string]export.Record) {
	documents, err := x.engine.Find(index, "")
	x.ok(err)
	held := map[string]export.Record{}
	for _, d := range documents {
		x.apply(held, x.decode(d))
	}
	if diff := gocmp.Diff(whole, held); diff != "" || len(documents) != len(whole) {
		x.Fatalf("the mirror %s has %d documents (-whole +mirror):\n%s", index, len(documents), diff)
	}
}

// compareSearch looks for each word that the town has ever used.
func (x *trial) compareSearch(whole []export.Record) {
	sought := []string{"street", x.phone}
	for n := 1; n <= x.words; n++ {
		sought = append(sought, fmt.Sprintf("topic%c%c", 'a'+n/26, 'a'+n%26))
	}
	for _, word := range sought {
		var want, got []string
		for _, r := range whole {
			if strings.Contains(strings.ToLower(r.Title+" "+r.Text), word) {
				want = append(want, r.ID)
			}
		}
		results, err := x.app.Pages.Search(x.Context(), pages.SearchRequest{Query: word, Limit: 1000})
		x.ok(err)
		for _, hit := range results.Items {
			// An item on a page is searched, and in an export its page stands for it.
			if hit.PageID == "" || hit.PageID == hit.ID {
				got = append(got, hit.ID)
			}
		}
		if slices.Sort(want); !slices.Equal(want, slices.Sorted(slices.Values(got))) {
			x.Fatalf("a search for %s finds %v, and the export has it in %v", word, results.Items, want)
		}
	}
}

// FRESHET_TEST_SEED gives another order of steps, and other choices in them.
func TestEveryWayOutAgrees(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("FRESHET_TEST_SEED"), 10, 64)
	x := &trial{T: t, random: rand.New(rand.NewPCG(seed, 1)), data: t.TempDir(), engine: testserver.Search(t),
		town: &town{name: "Town", phone: "55500000", theme: "plain", rules: "No bonfires before dusk.\n", posts: map[string]*post{}, moved: map[string]string{}, entries: []string{"roads"}}}
	for range 8 {
		x.addPost()
	}
	site := httptest.NewServer(x.town)
	defer site.Close()
	engine, err := url.Parse(x.engine.URL)
	x.ok(err)
	relay := httputil.NewSingleHostReverseProxy(engine)
	relay.ErrorLog = log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f := x.onIndexRequest.Load(); f != nil && *f != nil && (*f)() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		relay.ServeHTTP(w, r)
	}))
	defer front.Close()
	x.app, err = app.New(app.Config{DataDir: x.data, Browser: "off"})
	x.ok(err)
	defer x.app.Close()
	x.url = site.URL
	x.crawl(source.Choices{Name: new("news"), Org: new("north")}, "/feed.xml")
	x.crawl(source.Choices{Name: new("town"), Org: new("north"), Files: []string{"txt"}}, "/")
	x.readers = []*follower{{index: "all"}, {request: transfer.ExportRequest{Org: "north"}, index: "north"}, {request: transfer.ExportRequest{Full: true}}}
	for _, r := range x.readers {
		if r.records = map[string]export.Record{}; r.index != "" {
			address := strings.Replace(x.engine.Address(r.index), engine.Host, front.Listener.Addr().String(), 1)
			_, err := x.app.Mirrors.Add(t.Context(), mirrors.NewMirror{Name: r.index, URL: address, Org: r.request.Org})
			x.ok(err)
		}
	}
	for _, full := range []bool{false, true} {
		x.folders = append(x.folders, &folder{transfer.ExportRequest{Format: transfer.ExportMarkdown, Full: full}, t.TempDir()})
	}
	x.compare()
	x.crawl(source.Choices{}, "/")
	if changes, _ := x.export(x.readers[0].request); len(changes) > 0 {
		t.Fatalf("a token has renewed %+v", changes)
	}

	steps := x.steps()
	names := slices.Sorted(maps.Keys(steps))
	x.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		// Two at once, as a reader may come after any number.
		other := names[x.random.IntN(len(names))]
		t.Log(name, "+", other)
		steps[name]()
		steps[other]()
		x.crawl(source.Choices{}, "/", "/feed.xml")
		x.compare()
		x.wantPresentFooter()
	}
}

// wantPresentFooter shows that the copies are not only equal, but up to date.
func (x *trial) wantPresentFooter() {
	sites := 0
	for _, r := range x.readers[2].records {
		if r.Kind == event.KindSite {
			sites++
		}
		if (r.Kind == event.KindPage || r.Kind == event.KindSite) && !strings.Contains(r.Text, x.phone) || r.Kind == event.KindPage && !strings.HasSuffix(r.Title, x.name) {
			x.Fatalf("%s has the phone number %s, and a record is %+v", x.name, x.phone, r)
		}
	}
	if sites != 1 {
		x.Fatalf("%d records of the site", sites)
	}
}
