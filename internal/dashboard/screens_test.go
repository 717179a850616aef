package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func (w *world) source() sources.Source {
	s, err := w.app.Sources.Get(w.t.Context(), "town")
	w.check(err)
	return s
}

func TestAnAddressIsLookedAtBeforeItIsSaved(t *testing.T) {
	w := newWorld(t)
	u := w.admin()
	w.site.Serve("/feed", testsite.Reply{Body: `<rss version="2.0"><channel><title>Deliverer</title><item><title>Spring fair</title><guid>1</guid></item></channel></rss>`})
	u.post("/new-source", "address", w.site.URL("/feed")).has("<dd>Feed</dd>", "Deliverer", "Spring fair")
	u.post("/new-source", "address", w.site.URL("/kettle")).has("<dd>Site</dd>", "49.90 EUR")
	u.post("/new-source", "address", w.site.URL("/typo")).is(http.StatusUnprocessableEntity).has("404", "/typo")
	u.post("/new-source", "address", w.site.URL("/feed"), "name", "no/good", "save", "1").is(http.StatusUnprocessableEntity).has(`value="no/good"`)
	u.get("/").has("What shall Freshet watch?")
	u.post("/new-source", "address", w.site.URL("/feed"), "name", "courier", "save", "1").at("/sources/courier").has("Activity over the week", "Polling")
}

func TestTheOverviewCountsSavedRequestsAndShowsWhatFails(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	reports, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{})
	if w.check(err); reports[0].Fresh == 0 {
		t.Fatal("the second run saved nothing")
	}
	u := w.admin()
	u.get("/").has(fmt.Sprintf("Requests saved</span><b>%d ", reports[0].Fresh), "No changes yet", "Healthy", "north")
	w.site.Down()
	_, err = w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{})
	w.check(err)
	u.get("/").has("Failing: 1")
	u.get("/sources?condition=failing").has("/sources/town")
	u.get("/sources?condition=healthy").lacks("/sources/town")
}

func TestARunThatNobodyTakesUpIsOverdue(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	u.get("/sources/town").lacks("Overdue")
	w.clock.Advance(48 * time.Hour)
	u.get("/sources/town").has("Overdue")
}

func TestAPostponedSourceShowsInTheOverview(t *testing.T) {
	w := newWorld(t)
	w.site.Serve("/robots.txt", testsite.Reply{Status: http.StatusServiceUnavailable})
	_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/")}, Choices: source.Choices{Kind: new(source.Site)}})
	w.check(err)
	w.admin().get("/").has("Postponed: 1", "?condition=postponed")
}

func TestEverySettingHasAField(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	form := w.admin().get("/sources/town/settings")
	for field := range reflect.TypeFor[source.Choices]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		form.has(`name="`+name+`"`).lacks("<span>"+name+"</span>", "<small>"+name+"</small>")
	}
}

func TestSettings(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	const path = "/sources/town/settings"
	u.post(path, "exclude", "/a\r\n\r\n/b*\r\n", "files", "PDF, csv", "max_pages", "500", "robots_txt", "User-agent: *\r\nDisallow: /x",
		"header", "X-Key: hush", "revisit_min", "1h").at(path).has("/a\n/b*", "X-Key: ***").lacks("hush")
	if s := w.source(); len(s.Exclude) != 2 || !slices.Equal(s.Files, []string{"pdf", "csv"}) || s.MaxPages != 500 || s.RobotsTxt != "User-agent: *\nDisallow: /x" {
		t.Errorf("the settings are %+v", s.Settings)
	}
	u.post(path, "max_pages", "many", "timeout", "9s").is(http.StatusUnprocessableEntity).has("“Page limit”: ", `value="many"`, `value="9s"`)
	u.post(path, "max_size", "huge").is(http.StatusUnprocessableEntity).has("is not a size")

	// What was sent back unchanged still follows the defaults, and a masked header keeps its value.
	edit := []string{"kind", "page", "max_pages", "", "revisit_min", "1h", "header", "X-Key: ***\nX-More: 1"}
	u.post(path, edit...).has("Nothing is saved yet", `name="drops"`)
	if s := w.source(); s.Kind != source.Site {
		t.Error("an edit that drops pages was saved without asking")
	}
	u.post(path, append(edit, "drops", "100")...).at(path)
	if s := w.source(); s.MaxPages != 0 || s.RevisitMin.String() != "5m" || s.Timeout.String() != "30s" {
		t.Errorf("the settings are %+v", s.Settings)
	}
	w.site.Forget()
	if w.crawl(); w.site.Requests()[0].Header.Get("X-Key") != "hush" {
		t.Error("the header has lost its value")
	}
	u.post(path, "name", "village").at("/sources/village/settings")
	u.post("/sources/village/remove", "confirm", "town").is(http.StatusUnprocessableEntity)
	u.post("/sources/village/remove", "confirm", "village").at("/sources").has("village is removed", "Nothing is watched yet")
}

func TestSavingSettingsKeepsAnEditMadeElsewhere(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	const path = "/sources/town/settings"
	was := u.get(path).between(`name="timeout.was" value="`, `"`)
	w.signedIn("other", service.Admin, "").post(path, "timeout", "9s").at(path)
	u.post(path, "timeout", "30s", "timeout.was", was, "max_pages", "7").at(path)
	if s := w.source(); s.Timeout.String() != "9s" || s.MaxPages != 7 {
		t.Errorf("the settings are %+v", s.Settings)
	}
}

func TestErrorsNameFieldsInPlaceOfFlags(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	u.post("/sources/town/settings", "revisit_min", "30d", "revisit_max", "1d").has("“Shortest wait”", "“Longest wait”").lacks("--revisit")
	u.post("/new-source", "address", w.site.URL("/a--kind"), "kind", "site").has("/a--kind overlaps", "“Exclude”")
}

func TestAnEventLeadsToItsOwnChange(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	w.crawl()
	link := u.get("/events").between(`class="title" href="`, `"`)
	w.site.Set("/notices", notice("The bridge is closed until Monday."))
	w.crawl()
	u.get(link).has("<ins>closed</ins>", "tab=text&version=2").lacks("Monday")
	u.get(w.page("/notices")+"&at=1").has("no longer kept", "<ins>Monday</ins>")
}

func TestOverrides(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	const path = "/sources/town/overrides"
	u.post(path, "pattern", "/news/*", "revisit", "soon").is(http.StatusUnprocessableEntity).has("is not a duration", `value="/news/*"`)
	u.post(path, "pattern", "/news/*", "revisit", "10m").at(path).has("Revisit every: 10m")
	u.post(path+"/remove", "pattern", "/news/*").at(path).has("No overrides")
	u.post("/page/revisit", "source", "town", "url", w.site.URL("/notices"), "revisit", "2h").at(w.page("/notices") + "&source=town").has("Revisit every: 2h")
}

func TestARunCanIgnoreRobotsAndASourceCanPause(t *testing.T) {
	t.Parallel()
	w := newLiveWorld(t)
	read := make(chan struct{})
	note := sync.OnceFunc(func() { close(read) })
	w.site.Handle("/private", func(http.ResponseWriter, *http.Request) { note() })
	_, err := w.app.Sources.Add(t.Context(), sources.NewSource{Address: w.site.URL("/"), Choices: source.Choices{Name: new("town")}, Paused: true})
	w.check(err)
	u := w.admin()
	u.post("/sources/town/start", "mode", "ignore-robots").at("/sources/town")
	select {
	case <-read:
	case <-time.After(patience):
		t.Fatal("the page that robots.txt bars was not read")
	}
	u.post("/sources/town/pause", "paused", "false").lacks("Resume")
	u.post("/sources/town/pause", "paused", "true").has("Resume")
}

func TestAButtonsErrorComesBackToItsPage(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	u.header.Set("Referer", w.server.URL+"/sources/town/pages")
	u.post("/sources/town/start", "mode", "full").at("/sources/town").has("Waiting for a worker")
	u.post("/sources/town/start").at("/sources/town/pages").has("is being read")
	u.get("/sources/town/pages").lacks("is being read")
	u.post("/sources/town/stop").has("is stopped", "Run now")
}

func TestPagesAreSearchedFilteredAndSorted(t *testing.T) {
	w := newWorld(t)
	const count = 120
	links := []string{"/private", "/gone", "/новости", "/100%25"}
	for i := range count {
		links = append(links, fmt.Sprintf("/street/%03d", i))
		// Sizes tie in threes, and fall as the addresses rise.
		w.site.Set(links[len(links)-1], testsite.Page(fmt.Sprintf("Street %03d", i), "<p>"+strings.Repeat("Word ", 10+(count-1-i)/3)+"</p>"))
	}
	w.site.Set("/"+url.PathEscape("новости"), testsite.Page("Городские Вести", "<p>Новости города.</p>"))
	w.site.Set("/", testsite.Page("Town", "<p>All streets.</p>", links...))
	w.crawl()
	u := w.admin()
	list := func(query string) (paths []string) {
		for next := "/sources/town/pages?" + query; next != ""; {
			text := u.get(next).is(http.StatusOK).main()
			for _, link := range regexp.MustCompile(`href="/page\?url=([^"&]+)`).FindAllStringSubmatch(text, -1) {
				address, _ := url.QueryUnescape(link[1])
				path, _ := url.PathUnescape(strings.TrimPrefix(address, w.site.URL("")))
				paths = append(paths, path)
			}
			next = ""
			if link := regexp.MustCompile(`href="([^"]+)" rel="next"`).FindStringSubmatch(text); link != nil {
				next = link[1]
			}
		}
		return paths
	}
	streets := links[4:]
	backwards := slices.Clone(streets)
	slices.Reverse(backwards)
	for query, want := range map[string][]string{
		"q=STREET":               streets,
		"q=street&sort=-":        backwards,
		"q=street&sort=modified": streets,
		"q=street&sort=size":     slices.Concat(reversedChunks(streets, 3)...),
		"q=street+007":           {"/street/007"},
		"q=вести":                {"/новости"},
		"q=новости":              {"/новости"},
		"q=st_eet":               nil,
		"state=excluded":         {"/private"},
		"reason=not_found":       {"/100%", "/gone"},
	} {
		name, value, _ := strings.Cut(query, "=")
		if name == "q" && !strings.ContainsAny(value, "&+") {
			query = "q=" + url.QueryEscape(value)
		}
		if got := list(query); !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", query, got, want)
		}
	}
	if got := list("sort=-visited"); len(got) != count+5 || got[len(got)-1] != "/private" {
		t.Errorf("the page that was never visited is not the last of %v", got)
	}
	for _, wrong := range []string{"sort=colour", "state=lost", "cursor=!", "cursor=eA", "q=%00", "q=%ff", "q=a+b+c+d+e+f+g+h+i"} {
		u.get("/sources/town/pages?" + wrong).is(http.StatusUnprocessableEntity)
	}
}

func reversedChunks(all []string, size int) [][]string {
	chunks := slices.Collect(slices.Chunk(all, size))
	slices.Reverse(chunks)
	return chunks
}

func TestAPageShowsItsChangesPartsAndPrices(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	for _, price := range []string{"39.9", "1200", "45"} {
		w.site.Set("/kettle", product("Kettle", price))
		w.crawl()
	}
	w.site.Set("/kettle", product("Copper kettle", "45"))
	w.crawl()
	u := w.admin()
	u.get(w.page("/notices")).has("The bridge is <del>open</del> until", "The bridge is <ins>closed</ins> until", "seen in its content")
	first := u.get(w.page("/notices") + "&version=1&tab=text")
	if main := first.between(`class="passage main"`, "</div></div>"); !strings.Contains(main, "is open") || strings.Contains(main, "rights reserved") {
		t.Errorf("the main text is %s", main)
	}
	first.has("rights reserved")
	u.get(w.page("/notices") + "&version=9").has("no longer kept")
	items := u.get(w.page("/kettle") + "&tab=items").has("between 39.90 EUR and 1,200 EUR")
	if points := strings.Count(items.main(), "<circle"); points != 4 {
		t.Errorf("the chart has %d points for 4 prices", points)
	}
	u.get("/sources/town/items/" + u.get("/").between("/sources/town/items/", `"`)).has("Copper kettle")
	u.get(w.page("/private")).has("robots.txt", "Disallow: /private", "Index this one page regardless")

	raw := u.get("/page/raw?version=1&url=" + url.QueryEscape(w.site.URL("/notices")))
	if raw.html != town()["/notices"] || raw.header.Get("Content-Type") != "application/octet-stream" || !strings.HasPrefix(raw.header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the download is %v: %s", raw.header, raw.html)
	}
}

func TestEventsAreNewestFirstAndNoneIsSkipped(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	poll := "/events/new?" + u.get("/events").lacks("Kettle").between(`hx-get="/events/new?`, `"`)
	u.get("/events?baseline=on").has("Kettle")
	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	w.crawl()
	poll = "/events/new?" + u.get(poll).has("<ins>closed</ins>").between(`hx-get="/events/new?`, `"`)
	u.get(poll).lacks("Notices")

	var (
		want, got []string
		entries   string
	)
	for _, count := range []int{1, 55} { // the first is the baseline
		for range count {
			title := fmt.Sprint("Story ", len(want))
			entries, want = fmt.Sprintf("<item><guid>%s</guid><title>%[1]s</title></item>", title)+entries, slices.Insert(want, 0, title)
		}
		w.site.Serve("/feed", testsite.Reply{Body: `<rss version="2.0"><channel>` + entries + "</channel></rss>"})
		_, err := w.app.Runs.Crawl(t.Context(), runs.CrawlRequest{Refs: []string{w.site.URL("/feed")}, RunOptions: source.RunOptions{Full: true}, Choices: source.Choices{Kind: new(source.Feed)}})
		w.check(err)
	}
	want = want[:len(want)-1]
	if u.get(poll).header.Get("HX-Trigger") != "overflow" {
		t.Error("more events than one answer holds do not make the list start afresh")
	}
	newest := u.get("/events?type=item.created")
	older := u.get(newest.between(`class="button next" href="`, `"`)).lacks(`rel="next"`, "/events/new")
	for _, title := range regexp.MustCompile(`class="title"[^>]*>(Story \d+)`).FindAllStringSubmatch(newest.main()+older.main(), -1) {
		got = append(got, title[1])
	}
	if !slices.Equal(got, want) {
		t.Errorf("the entries are %v, want %v", got, want)
	}
	u.get("/events?q=bridge").has("Notices").lacks("Story")
	u.get("/events?q=" + url.QueryEscape("(bridge")).is(http.StatusUnprocessableEntity).has("column").lacks("Nothing matches")
}

func TestAnAttributeLeadsToASubscription(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/kettle", product(`The "best" kettle (new)`, "49.90"))
	w.crawl()
	u := w.admin()
	items := u.get(w.page("/kettle") + "&tab=items")
	for name, want := range map[string]string{"name": `name = "The \"best\" kettle (new)"`, "offersprice": "offersprice <= 49.9", "kind": "kind = Product"} {
		link := "/new-subscription?attribute=" + name + "&"
		u.get(link + items.between(link, `"`)).has(">" + want + "</textarea>")
		u.get("/query/preview?query=" + url.QueryEscape(want)).has("as they stand<span>1<")
	}
	u.get("/query/attributes").has(`<option value="offerspricecurrency">EUR`)
	u.get("/query/preview?query=offerprice>1").has("did you mean offersprice?")
}

func TestAFailedDeliveryIsSentAgain(t *testing.T) {
	w := newWorld(t)
	w.crawl()
	u := w.admin()
	w.site.Serve("/hook", testsite.Reply{Status: http.StatusServiceUnavailable})
	u.post("/new-subscription", "name", "drops", "query", "dropped(offersprice", "to", "x").is(http.StatusUnprocessableEntity).has("column", `value="drops"`)
	u.post("/new-subscription", "name", "drops", "query", "dropped(offersprice)", "to", w.site.URL("/hook")).at("/subscriptions/drops")
	u.post("/subscriptions/drops/test").has(`role="alert"`, "503")
	w.site.Set("/kettle", product("Kettle", "30"))
	w.crawl()
	w.deliver()
	u.get("/").has("Failing deliveries", "/subscriptions/drops/retry")
	w.site.Serve("/hook", testsite.Reply{Status: http.StatusNoContent})
	u.post("/subscriptions/drops/retry").has("Sent again: 1", "dropped(offersprice) (49.9 → 30)", "Delivered <b>1</b>").lacks("Failing deliveries")
	u.post("/subscriptions/drops/test").has("reached every destination")

	atom := u.get("/subscriptions/drops?secrets=1").between(w.server.URL+"/atom/", `"`)
	u.post("/subscriptions/drops/rotate", "which", "atom").has("/atom/").lacks(atom)
	u.post("/subscriptions/drops/edit", "name", "cheap", "query", "offersprice < 20").at("/subscriptions/cheap").has("Atom only")
	u.post("/subscriptions/cheap/pause", "paused", "true").has("Resume")
	u.post("/subscriptions/cheap/remove").has("No subscriptions yet")
}

func TestWithoutTheCatalogTheArchiveStillShows(t *testing.T) {
	w := newWorld(t)
	if w.config.Catalog != "" {
		w.config.Catalog, w.config.Frontier = "", "" // a file is easier to break
		w.open()
	}
	w.crawl()
	w.subscribe("*")
	w.site.Set("/notices", notice("The bridge is closed until Friday."))
	w.crawl()
	w.deliver()
	w.check(w.app.Close())
	w.check(os.WriteFile(filepath.Join(w.config.DataDir, "catalog.db"), []byte(strings.Repeat("not a database ", 100)), 0o600))
	w.open()
	u := w.admin()
	for path, text := range map[string]string{
		"/": "<ins>closed</ins>", "/sources": "Health unknown", "/sources/town": "<ins>closed</ins>", "/sources/town/pages": "needs the catalog",
		"/sources/town/settings": `value="north"`, w.page("/notices"): "<ins>closed</ins>", w.page("/kettle") + "&tab=items": "49.90 EUR",
		"/events": "<ins>closed</ins>", "/subscriptions/all": "<ins>closed</ins>", "/search?q=stove": "<mark>stove</mark>",
	} {
		u.get(path).is(http.StatusOK).has("The catalog is down.", text).lacks(w.config.DataDir, "once a run has ended")
	}
	u.post("/sources/town/settings", "timeout", "9s").is(http.StatusServiceUnavailable).has(`value="9s"`).lacks(w.config.DataDir)
}

func TestTheLanguageIsTheBrowsers(t *testing.T) {
	w := newWorld(t)
	w.site.Set("/kettle", product("Kettle", "1200.5"))
	w.crawl()
	w.subscribe("*")
	u := w.admin()
	for header, want := range map[string][]string{
		"it-CH, en;q=0.8":          {"Ultima visita", "1.200,50 EUR"},
		"de, en;q=0.5, ru;q=0.9":   {"Посещена", "1 200,50 EUR"},
		"ja":                       {"Last visited", "1,200.50 EUR"},
		strings.Repeat("?;-", 500): {"Last visited"},
	} {
		u.header.Set("Accept-Language", header)
		u.get(w.page("/kettle") + "&tab=items").has(want...)
		for _, path := range w.screens() {
			u.get(path).is(http.StatusOK).lacks("{}")
		}
	}
}
