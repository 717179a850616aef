package app_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// ware is a product in JSON-LD, with any further properties.
func ware(title, price string, properties ...string) string {
	return fmt.Sprintf(`{"@type":"Product","name":%q,"offers":{"price":%s,"priceCurrency":"EUR"}%s}`,
		title, price, strings.Join(append([]string{""}, properties...), ","))
}

func jsonLD(block string) string { return `<script type="application/ld+json">` + block + `</script>` }

// detailPage is about one ware. Its text depends on its topic alone.
func detailPage(topic, ware string) string { return withHead(article(topic), jsonLD(ware)) }

func listingPage(topic string, wares []string, links ...string) string {
	return withHead(article(topic, links...), jsonLD(`{"@type":"ItemList","itemListElement":[`+strings.Join(wares, ",")+`]}`))
}

// newPageWorld watches the one page /p, whose first reading is over.
func newPageWorld(t *testing.T, html string) *world {
	t.Helper()
	w := newWorld(t, testsite.Pages{"/p": html})
	w.start = w.site.URL("/p")
	w.baseline(source.Choices{Kind: new(source.SinglePage)})
	return w
}

// revise serves a page, and reads that page alone an hour later.
func (w *world) revise(path, html string) source.Run {
	w.t.Helper()
	w.clock.Advance(time.Hour)
	w.site.Set(path, html)
	return w.run(runs.CrawlRequest{Refs: []string{w.site.URL(path)}})
}

// wantItemEvents is wantEvents without the events of pages.
func (w *world) wantItemEvents(want ...string) []event.Event {
	w.t.Helper()
	var events []event.Event
	for _, e := range w.events() {
		if e.ItemID != "" {
			events = append(events, e)
		}
	}
	if w.wantSame("item events", each("item", want), w.describe(events)); len(events) != len(want) {
		w.t.FailNow()
	}
	return events
}

func (w *world) wantPrevious(e event.Event, want event.Attributes) {
	w.t.Helper()
	if diff := cmp.Diff(want, e.Data.Previous); diff != "" {
		w.t.Errorf("previous (-want +got):\n%s", diff)
	}
}

func TestEachMoveOfAPriceIsAChangeThoughTheTextIsTheSame(t *testing.T) {
	w := newPageWorld(t, detailPage("Kettle", ware("Kettle", "100")))
	ids, was := map[string]bool{}, "100"
	for _, price := range []string{"80", "100", "80"} {
		if run := w.revise("/p", detailPage("Kettle", ware("Kettle", price))); run.ItemsChanged != 1 || run.Changed != 0 {
			t.Errorf("the counts are %+v", run.Counts)
		}
		e := w.wantItemEvents("changed Kettle")[0]
		w.wantPrevious(e, event.Attributes{"offersprice": {was}})
		if e.Data.Attributes.First("offersprice") != price || e.Subject != w.start || e.Kind != "Product" || ids[e.ID] {
			t.Errorf("at %s the event is %+v", price, e)
		}
		ids[e.ID], was = true, price
	}
	w.restart(func() {})
	w.full()
	w.wantEvents()
}

func TestWhatMovesByItselfChangesNoItem(t *testing.T) {
	kettle := func(price string, n int, colours string) string {
		return detailPage("Kettle", ware("Kettle", price, `"color":`+colours, `"weight":{"value":1.5`+strings.Repeat("0", n)+`}`, fmt.Sprintf(
			`"aggregateRating":{"ratingValue":4.%d,"reviewCount":%[1]d},"review":{"reviewBody":"Cup %[1]d"},"dateModified":"2027-01-0%[1]d",
			"interactionStatistic":{"userInteractionCount":%[1]d},"url":"/p?utm_source=s%[1]d","image":"/k.jpg?v=%[1]d"`, n)))
	}
	w := newPageWorld(t, kettle("19.9", 1, `["red","blue"]`))
	for n, price := range []string{`"19.90"`, `19.900`, `1.99e1`, `"19,90"`} {
		w.revise("/p", kettle(price, n+2, `["blue","red"]`))
		w.wantEvents()
	}
	w.revise("/p", kettle("19.9", 9, `["red"]`))
	w.wantPrevious(w.wantItemEvents("changed Kettle")[0], event.Attributes{"color": {"red", "blue"}})
}

func TestASmallEditOfAnItemIsAChange(t *testing.T) {
	properties := [][3]string{
		{"softwareVersion", "1.1", "1.10"}, {"startDate", "2027-03-01T19:00:00Z", "2027-03-01T20:00:00Z"},
		{"endDate", "2027-03-01", "2027-03-02"}, {"doorTime", "18:30", "19:30"}, {"totalTime", "PT1H", "PT2H"},
		{"deliveryLeadTime", "2 days", "9 days"}, {"gtin13", "4006381333931", "4006381333932"}, {"seats", "10", "100"},
		{"name", "Version 2.1 released", "Version 2.2 released"},
	}
	page := func(edits int) string {
		block := `{"@type":"Event","@id":"#e"`
		for i, p := range properties {
			block += fmt.Sprintf(",%q:%q", p[0], p[1+min(max(edits-i, 0), 1)])
		}
		return detailPage("Fair", block+"}")
	}
	w := newPageWorld(t, page(0))
	for i, p := range properties {
		w.revise("/p", page(i+1))
		if events := w.events(); len(events) != 1 || events[0].Data.Previous.First(event.FlatName(p[0])) != p[1] {
			t.Errorf("%q gave %+v", p, events)
		}
	}
}

func TestAnAttributeThatWasAbsentHasAnEmptyPrevious(t *testing.T) {
	w := newPageWorld(t, detailPage("Kettle", ware("Kettle", `"on request"`, `"color":"red"`)))
	w.revise("/p", detailPage("Kettle", ware("Kettle", "80")))
	encoded, err := w.wantItemEvents("changed Kettle")[0].MarshalJSON()
	if w.check(err); !strings.Contains(string(encoded), `"previous":{"color":["red"],"offersavailability":[],"offersprice":[]}`) {
		t.Errorf("the event is %s", encoded)
	}
}

func TestAnItemWithoutIdentityIsKnownByItsContent(t *testing.T) {
	a, b := ware("Apples", "2"), ware("Pears", "3")
	w := newPageWorld(t, listingPage("Market", []string{a, b}))
	w.revise("/p", listingPage("Market", []string{b, a, a}))
	w.wantEvents()
	w.revise("/p", listingPage("Market", []string{ware("Apples", "1"), b}))
	w.wantItemEvents("created Apples")
	w.revise("/p", listingPage("Market", []string{a, b}))
	w.wantEvents()
}

func TestAListingAndADetailPageShowOneItem(t *testing.T) {
	listing := func(price string, more ...string) string {
		return listingPage("Home", append(more, ware("Kettle", price, `"url":"/kettle?utm_medium=list"`)), "/kettle", "/lamp")
	}
	detail := func(price string) string {
		return detailPage("Steel kettle", ware("Steel kettle", price, `"sku":"K7"`))
	}
	w := newWorld(t, testsite.Pages{"/": listing("100"), "/kettle": detail("100")})
	w.crawlWith(source.Choices{RevisitMin: new(source.Duration(7 * day))})
	first := w.wantItemEvents("baseline Steel kettle")[0]

	w.site.Forget()
	w.site.Set("/", listing("100", ware("Mug", "5", `"sku":"M1"`)))
	w.crawl()
	w.wantItemEvents("created Mug")
	w.wantRequests("/kettle", 0)

	w.site.Set("/", listing("80"))
	w.site.Set("/kettle", detail("80"))
	w.crawl()
	w.wantRequests("/kettle", 1)
	changed := w.wantItemEvents("changed Steel kettle")[0]
	if w.wantPrevious(changed, event.Attributes{"offersprice": {"100"}}); changed.ItemID != first.ItemID {
		t.Error("the item has another id")
	}

	for _, price := range []string{"70", "100"} { // the listing alone is wrong
		w.site.Set("/", listing(price))
		w.full()
		w.wantItemEvents()
	}

	w.site.Set("/", listing("80", ware("Lamp", "30", `"url":"/lamp"`)))
	w.site.Set("/lamp", detailPage("Desk lamp", ware("Desk lamp", "30")))
	w.full()
	w.wantItemEvents("created Desk lamp")
}

func TestAListingSpeaksForAnItemWhoseOwnPageIsGone(t *testing.T) {
	listing := func(price string) string {
		return listingPage("Home", []string{ware("Kettle", price, `"url":"/kettle"`)}, "/kettle", "/about")
	}
	w := newWorld(t, testsite.Pages{"/": listing("100"), "/kettle": detailPage("Kettle", ware("Kettle", "100")), "/about": article("About")})
	w.baseline()
	w.site.Remove("/kettle")
	w.full()
	w.wantEvents("missing /kettle")
	w.clock.Advance(100 * day) // an item that no page lists is forgotten by now
	w.full()
	w.site.Set("/", listing("80"))
	w.full()
	w.wantItemEvents("changed Kettle")
}

func TestAListingThatLagsDoesNotBringBackAnOldPrice(t *testing.T) {
	listing := func(price string) string {
		return listingPage("Shop", []string{ware("Kettle", price, `"url":"/kettle"`)}, "/kettle")
	}
	w := newWorld(t, testsite.Pages{"/": article("Home", "/shop"), "/shop": listing("100"), "/kettle": detailPage("Kettle", ware("Kettle", "100"))})
	w.baseline()
	w.revise("/kettle", detailPage("Kettle", ware("Kettle", "80")))
	w.wantItemEvents("changed Kettle")
	w.revise("/kettle", article("Kettle"))
	w.revise("/shop", listing("80"))
	w.wantItemEvents()
}

func TestAnItemThatLeavesAndReturnsIsNotNew(t *testing.T) {
	kettle, lamp := ware("Kettle", "100", `"sku":"K"`), ware("Lamp", "30", `"sku":"L"`)
	w := newPageWorld(t, listingPage("Shop", []string{kettle, lamp}))
	w.restart(func() { w.config.KeepEvents = source.Duration(day) })
	w.revise("/p", listingPage("Shop", []string{lamp}))
	w.clock.Advance(80 * day)
	w.revise("/p", article("Shop"))
	w.revise("/p", listingPage("Shop", []string{kettle, ware("Lamp", "25", `"sku":"L"`)}))
	w.wantItemEvents("changed Lamp")
}

func TestAnItemThatMovesToTheNextPageIsNotNew(t *testing.T) {
	kettle, lamp, mug := ware("Kettle", "100", `"sku":"K"`), ware("Lamp", "30", `"sku":"L"`), ware("Mug", "5", `"sku":"M"`)
	after := testsite.Pages{"/1": listingPage("One", []string{mug}), "/2": listingPage("Two", []string{kettle, lamp})}
	for order, runs := range map[string][][]string{
		"in one run": {{"/1", "/2"}}, "the first page first": {{"/1"}, {"/2"}}, "the second page first": {{"/2"}, {"/1"}},
	} {
		t.Run(order, func(t *testing.T) {
			w := newWorld(t, testsite.Pages{
				"/": article("Home", "/1", "/2"), "/1": listingPage("One", []string{kettle}), "/2": listingPage("Two", []string{lamp}),
			})
			w.baseline()
			for _, paths := range runs {
				for _, path := range paths {
					w.site.Set(path, after[path])
				}
				w.full()
			}
			w.wantItemEvents("created Mug")
			w.clock.Advance(100 * day) // an item that no page lists is forgotten by now
			w.full()
			w.revise("/2", listingPage("Two", []string{ware("Kettle", "80", `"sku":"K"`), lamp}))
			w.wantPrevious(w.wantItemEvents("changed Kettle")[0], event.Attributes{"offersprice": {"100"}})
		})
	}
}

func TestThingsThatShareAnIdentifierByMistakeStayApart(t *testing.T) {
	type page func(title, price string) string
	detail := func(shared string) page {
		return func(title, price string) string { return detailPage(title, ware(title, price, shared)) }
	}
	for mistake, page := range map[string]page{
		"@id": detail(`"@id":"/#product"`),
		"SKU": detail(`"sku":"N/A"`),
		"SKU, in lists without addresses": func(title, price string) string {
			return listingPage("All of "+title, []string{ware(title, price, `"sku":"N/A"`)})
		},
		"@id, twice on a page": func(title, price string) string {
			return listingPage("All of "+title, []string{
				ware(title, price, `"@id":"/#product"`, `"sku":"`+title+`"`), ware("Box", "1", `"@id":"/#product"`, `"sku":"B"`),
			})
		},
		"@id and name": func(title, price string) string {
			return detailPage(title, ware("Gift", price, `"@id":"/#product"`, `"sku":"`+title+`"`))
		},
	} {
		t.Run(mistake, func(t *testing.T) {
			w := newWorld(t, testsite.Pages{"/": article("Home", "/a", "/b"), "/a": page("Kettle", "100"), "/b": page("Lamp", "30")})
			w.baseline()
			w.revise("/a", page("Kettle", "80"))
			w.revise("/b", page("Lamp", "25"))
			var got []string
			for _, e := range w.events() {
				got = append(got, e.Data.Previous.First("offersprice")+" to "+e.Data.Attributes.First("offersprice"))
			}
			w.wantSame("prices", []string{"100 to 80", "30 to 25"}, got)
		})
	}
}

func TestNewMarkupChangesNoItem(t *testing.T) {
	microdata := func(price string) string {
		return withHead(article("Kettle"), `<div itemscope itemtype="https://schema.org/Product"><meta itemprop="name" content="The kettle">
			<meta itemprop="color" content="red"><meta itemprop="price" content="`+price+`"></div>`)
	}
	w := newPageWorld(t, detailPage("Kettle", ware("Kettle", "100", `"sku":"K7"`)))
	w.revise("/p", microdata("100"))
	w.wantItemEvents()
	w.revise("/p", detailPage("Kettle", ware("Kettle", "80")))
	w.wantPrevious(w.wantItemEvents("changed Kettle")[0], event.Attributes{"offersprice": {"100"}})
}

func TestANewExtractorChangesNoItem(t *testing.T) {
	wares := func(price string) string {
		return listingPage("Shop", []string{ware("Kettle", price, `"sku":"K"`), ware("Lamp", "30", `"sku":"L"`)})
	}
	for situation, price := range map[string]string{"the page is the same": "100", "a price has moved": "80"} {
		t.Run(situation, func(t *testing.T) {
			// The items are left as an extractor would that missed the lamp and misread the kettle.
			w := newPageWorld(t, wares("100"))
			w.execArchive(`CREATE TABLE saved_pages AS SELECT * FROM pages`)
			w.execArchive(`CREATE TABLE saved_versions AS SELECT * FROM versions WHERE page_id IS NOT NULL`)
			w.execArchive(`DELETE FROM items; DELETE FROM item_aliases; DELETE FROM prices; UPDATE sources SET item_floor = 1`)
			w.revise("/p", listingPage("Shop", []string{ware("Ket", "1", `"sku":"K"`)}))
			w.execArchive(`DELETE FROM pages; DELETE FROM versions WHERE id IN (SELECT id FROM saved_versions);
				INSERT INTO pages SELECT * FROM saved_pages; INSERT INTO versions SELECT * FROM saved_versions; UPDATE pages SET rules = 1`)
			w.events()

			w.revise("/p", wares(price))
			if price == "100" {
				w.wantItemEvents("baseline Lamp")
				return
			}
			w.wantPrevious(w.wantItemEvents("changed Kettle", "baseline Lamp")[0], event.Attributes{"offersprice": {"100"}})
		})
	}
}

func TestItemsThatWaitForTheirOwnPagesSurviveAnInterruptedRun(t *testing.T) {
	w := newWorld(t, town())
	w.baseline()
	w.site.Set("/", listingPage("Home", []string{ware("Kettle", "100", `"url":"/kettle"`), ware("Lamp", "30", `"url":"/lamp"`)}, "/kettle"))
	arrived := hang(w.site, "/kettle")
	ctx, cancel := context.WithCancel(t.Context())
	finished := w.inBackground(ctx)
	<-arrived
	cancel()
	if run := <-finished; run.Status != source.Interrupted {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	w.wantItemEvents()

	w.restart(func() { w.site.Set("/kettle", detailPage("Steel kettle", ware("Steel kettle", "100"))) })
	w.crawl()
	w.wantItemEvents("created Steel kettle", "created Lamp")
	w.full()
	w.wantEvents()
}

func TestASourceThatIsAddedAgainRepeatsNoEventID(t *testing.T) {
	w := newWorld(t, nil)
	ids := map[string]bool{}
	for range 3 {
		for _, price := range []string{"100", "80"} {
			w.site.Set("/", detailPage("Kettle", ware("Kettle", price)))
			w.full()
		}
		for _, e := range w.wantItemEvents("baseline Kettle", "changed Kettle") {
			if ids[e.ID] {
				t.Errorf("%s at revision %d has an id that was used", e.Type, e.Revision)
			}
			ids[e.ID] = true
		}
		w.check(w.app.Sources.Remove(t.Context(), name))
	}
}

func TestABadBlockCostsOnlyItself(t *testing.T) {
	kettle := func(price string) string { return jsonLD(ware("Kettle", price, `"sku":"K"`, `"url":"/k"`)) }
	lamp := ware("Lamp", "30", `"brand":{"name":"Acme"}`, `"sku":"L"`, `"url":"/l"`)
	w := newPageWorld(t, withHead(article("Shop"), kettle("100")+jsonLD(lamp)))
	w.wantWarning(w.revise("/p", withHead(article("Shop"), kettle("80")+jsonLD(lamp[:len(lamp)-5]))), "JSON-LD block 2")
	w.wantItemEvents("changed Kettle")
	w.revise("/p", withHead(article("Shop"), kettle("80")+jsonLD(lamp)))
	w.wantItemEvents()
}

func TestAnItemWhosePageHasOnlyMovedIsNoNews(t *testing.T) {
	w := newWorld(t, nil)
	publish := func(path string) {
		w.site.Set("/", listingPage("Home", []string{ware("Kettle", "29", `"url":"`+path+`"`)}, path))
		w.site.Set(path, detailPage("Kettle", ware("Kettle", "29")))
	}
	publish("/old")
	w.baseline()
	publish("/new")
	w.site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.full()
	created := 0
	for _, e := range w.events() {
		if e.Type == event.PageCreated || e.Type == event.ItemCreated {
			if created++; !e.Baseline && !e.Reappeared() {
				t.Errorf("%s of %s is told as news", e.Type, e.Subject)
			}
		}
	}
	if created == 0 {
		t.Error("nothing was stored under the new address")
	}
}

func TestMarkupThatComesToOldPostsAnnouncesOnlyTheNewOne(t *testing.T) {
	w := newWorld(t, nil)
	publish := func(markedUp bool, titles ...string) {
		var cards string
		for _, title := range titles {
			card := `<h2><a class="p-name u-url" href="/` + title + `">` + title + `</a></h2>` + prose(title)
			page := testsite.Page(title, prose(title))
			if markedUp {
				card = "<article class=h-entry>" + card + "</article>"
				page = withHead(page, jsonLD(`{"@type":"BlogPosting","headline":"`+title+`"}`))
			}
			cards += card
			w.site.Set("/"+title, page)
		}
		w.site.Set("/", testsite.Page("Home", cards))
	}
	publish(false, "Bridge", "Ferry", "Market")
	w.baseline()
	publish(true, "Stadium", "Bridge", "Ferry", "Market")
	w.full()
	var news, old []string
	for _, e := range w.events() {
		if e.Type == event.ItemCreated && e.Baseline {
			old = append(old, w.path(e.Subject))
		} else if e.Type == event.ItemCreated {
			news = append(news, w.path(e.Subject))
		}
	}
	w.wantSame("new items", []string{"/Stadium"}, news)
	w.wantSame("old items", []string{"/Bridge", "/Ferry", "/Market"}, old)
}

func TestAPriceThatComesWithANewClassIsNews(t *testing.T) {
	w := newWorld(t, town("/kettle"))
	page := func(class string) string {
		return `<html><head><title>Kettle</title></head><main><div class="` + class + `"><h1>Kettle</h1>` + prose("kettle") + "</div></main>"
	}
	w.site.Set("/kettle", page("soon"))
	w.baseline()
	w.site.Set("/kettle", page("onsale")+jsonLD(ware("Kettle", "29")))
	w.full()
	if events := w.events(); len(events) != 1 || events[0].Type != event.ItemCreated || events[0].Baseline {
		t.Errorf("got %+v, want one new item", events)
	}
}
