package items_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func listingPage(topic string, wares []string, links ...string) string {
	return testapp.WithHead(testapp.Article(topic, links...), testapp.JSONLD(`{"@type":"ItemList","itemListElement":[`+strings.Join(wares, ",")+`]}`))
}

// newPageWorld watches the one page /p, whose first reading is over.
func newPageWorld(t *testing.T, html string) *testapp.World {
	t.Helper()
	w := testapp.New(t, testsite.Pages{"/p": html})
	w.Start = w.Site.URL("/p")
	w.Baseline(source.Choices{Kind: new(source.SinglePage)})
	return w
}

// wantItemEvents is wantEvents without the events of pages.
func wantItemEvents(w *testapp.World, want ...string) []event.Event {
	w.T.Helper()
	var events []event.Event
	for _, e := range w.Events() {
		if e.ItemID != "" {
			events = append(events, e)
		}
	}
	if w.WantSame("item events", testapp.Each("item", want), w.Describe(events)); len(events) != len(want) {
		w.T.FailNow()
	}
	return events
}

func TestEachMoveOfAPriceIsAChangeThoughTheTextIsTheSame(t *testing.T) {
	w := newPageWorld(t, testapp.DetailPage("Kettle", testapp.Product("Kettle", "100")))
	ids, was := map[string]bool{}, "100"
	for _, price := range []string{"80", "100", "80"} {
		if run := w.Revise("/p", testapp.DetailPage("Kettle", testapp.Product("Kettle", price))); run.ItemsChanged != 1 || run.Changed != 0 {
			t.Errorf("the counts are %+v", run.Counts)
		}
		e := wantItemEvents(w, "changed Kettle")[0]
		w.WantPrevious(e, event.Attributes{"offersprice": {was}})
		if e.Data.Attributes.First("offersprice") != price || e.Subject != w.Start || e.Kind != "Product" || ids[e.ID] {
			t.Errorf("at %s the event is %+v", price, e)
		}
		ids[e.ID], was = true, price
	}
	w.Restart(func() {})
	w.Full()
	w.WantEvents()
}

func TestWhatMovesByItselfChangesNoItem(t *testing.T) {
	kettle := func(price string, n int, colours string) string {
		return testapp.DetailPage("Kettle", testapp.Product("Kettle", price, `"color":`+colours, `"weight":{"value":1.5`+strings.Repeat("0", n)+`}`, fmt.Sprintf(
			`"aggregateRating":{"ratingValue":4.%d,"reviewCount":%[1]d},"review":{"reviewBody":"Cup %[1]d"},"dateModified":"2027-01-0%[1]d",
			"interactionStatistic":{"userInteractionCount":%[1]d},"url":"/p?utm_source=s%[1]d","image":"/k.jpg?v=%[1]d"`, n)))
	}
	w := newPageWorld(t, kettle("19.9", 1, `["red","blue"]`))
	for n, price := range []string{`"19.90"`, `19.900`, `1.99e1`, `"19,90"`} {
		w.Revise("/p", kettle(price, n+2, `["blue","red"]`))
		w.WantEvents()
	}
	w.Revise("/p", kettle("19.9", 9, `["red"]`))
	w.WantPrevious(wantItemEvents(w, "changed Kettle")[0], event.Attributes{"color": {"red", "blue"}})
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
		return testapp.DetailPage("Fair", block+"}")
	}
	w := newPageWorld(t, page(0))
	for i, p := range properties {
		w.Revise("/p", page(i+1))
		if events := w.Events(); len(events) != 1 || events[0].Data.Previous.First(event.FlatName(p[0])) != p[1] {
			t.Errorf("%q gave %+v", p, events)
		}
	}
}

func TestAnAttributeThatWasAbsentHasAnEmptyPrevious(t *testing.T) {
	w := newPageWorld(t, testapp.DetailPage("Kettle", testapp.Product("Kettle", `"on request"`, `"color":"red"`)))
	w.Revise("/p", testapp.DetailPage("Kettle", testapp.Product("Kettle", "80")))
	encoded, err := wantItemEvents(w, "changed Kettle")[0].MarshalJSON()
	if w.Check(err); !strings.Contains(string(encoded), `"previous":{"color":["red"],"offersavailability":[],"offersprice":[]}`) {
		t.Errorf("the event is %s", encoded)
	}
}

func TestAnItemWithoutIdentityIsKnownByItsContent(t *testing.T) {
	a, b := testapp.Product("Apples", "2"), testapp.Product("Pears", "3")
	w := newPageWorld(t, listingPage("Market", []string{a, b}))
	w.Revise("/p", listingPage("Market", []string{b, a, a}))
	w.WantEvents()
	w.Revise("/p", listingPage("Market", []string{testapp.Product("Apples", "1"), b}))
	wantItemEvents(w, "created Apples")
	w.Revise("/p", listingPage("Market", []string{a, b}))
	w.WantEvents()
}

func TestAListingAndADetailPageShowOneItem(t *testing.T) {
	listing := func(price string, more ...string) string {
		return listingPage("Home", append(more, testapp.Product("Kettle", price, `"url":"/kettle?utm_medium=list"`)), "/kettle", "/lamp")
	}
	detail := func(price string) string {
		return testapp.DetailPage("Steel kettle", testapp.Product("Steel kettle", price, `"sku":"K7"`))
	}
	w := testapp.New(t, testsite.Pages{"/": listing("100"), "/kettle": detail("100")})
	w.CrawlWith(source.Choices{RevisitMin: new(source.Duration(7 * testapp.Day))})
	first := wantItemEvents(w, "baseline Steel kettle")[0]

	w.Site.Forget()
	w.Site.Set("/", listing("100", testapp.Product("Mug", "5", `"sku":"M1"`)))
	w.Crawl()
	wantItemEvents(w, "created Mug")
	w.WantRequests("/kettle", 0)

	w.Site.Set("/", listing("80"))
	w.Site.Set("/kettle", detail("80"))
	w.Crawl()
	w.WantRequests("/kettle", 1)
	changed := wantItemEvents(w, "changed Steel kettle")[0]
	if w.WantPrevious(changed, event.Attributes{"offersprice": {"100"}}); changed.ItemID != first.ItemID {
		t.Error("the item has another id")
	}

	for _, price := range []string{"70", "100"} { // the listing alone is wrong
		w.Site.Set("/", listing(price))
		w.Full()
		wantItemEvents(w)
	}

	w.Site.Set("/", listing("80", testapp.Product("Lamp", "30", `"url":"/lamp"`)))
	w.Site.Set("/lamp", testapp.DetailPage("Desk lamp", testapp.Product("Desk lamp", "30")))
	w.Full()
	wantItemEvents(w, "created Desk lamp")
}

func TestAListingSpeaksForAnItemWhoseOwnPageIsGone(t *testing.T) {
	listing := func(price string) string {
		return listingPage("Home", []string{testapp.Product("Kettle", price, `"url":"/kettle"`)}, "/kettle", "/about")
	}
	w := testapp.New(t, testsite.Pages{"/": listing("100"), "/kettle": testapp.DetailPage("Kettle", testapp.Product("Kettle", "100")), "/about": testapp.Article("About")})
	w.Baseline()
	w.Site.Remove("/kettle")
	w.Full()
	w.WantEvents("missing /kettle")
	w.Clock.Advance(100 * testapp.Day) // an item that no page lists is forgotten by now
	w.Full()
	w.Site.Set("/", listing("80"))
	w.Full()
	wantItemEvents(w, "changed Kettle")
}

func TestAListingThatLagsDoesNotBringBackAnOldPrice(t *testing.T) {
	listing := func(price string) string {
		return listingPage("Shop", []string{testapp.Product("Kettle", price, `"url":"/kettle"`)}, "/kettle")
	}
	w := testapp.New(t, testsite.Pages{"/": testapp.Article("Home", "/shop"), "/shop": listing("100"), "/kettle": testapp.DetailPage("Kettle", testapp.Product("Kettle", "100"))})
	w.Baseline()
	w.Revise("/kettle", testapp.DetailPage("Kettle", testapp.Product("Kettle", "80")))
	wantItemEvents(w, "changed Kettle")
	w.Revise("/kettle", testapp.Article("Kettle"))
	w.Revise("/shop", listing("80"))
	wantItemEvents(w)
}

func TestAnItemThatLeavesAndReturnsIsNotNew(t *testing.T) {
	kettle, lamp := testapp.Product("Kettle", "100", `"sku":"K"`), testapp.Product("Lamp", "30", `"sku":"L"`)
	w := newPageWorld(t, listingPage("Shop", []string{kettle, lamp}))
	w.Restart(func() { w.Config.KeepEvents = source.Duration(testapp.Day) })
	w.Revise("/p", listingPage("Shop", []string{lamp}))
	w.Clock.Advance(80 * testapp.Day)
	w.Revise("/p", testapp.Article("Shop"))
	w.Revise("/p", listingPage("Shop", []string{kettle, testapp.Product("Lamp", "25", `"sku":"L"`)}))
	wantItemEvents(w, "changed Lamp")
}

func TestAnItemThatMovesToTheNextPageIsNotNew(t *testing.T) {
	kettle, lamp, mug := testapp.Product("Kettle", "100", `"sku":"K"`), testapp.Product("Lamp", "30", `"sku":"L"`), testapp.Product("Mug", "5", `"sku":"M"`)
	after := testsite.Pages{"/1": listingPage("One", []string{mug}), "/2": listingPage("Two", []string{kettle, lamp})}
	for order, runs := range map[string][][]string{
		"in one run": {{"/1", "/2"}}, "the first page first": {{"/1"}, {"/2"}}, "the second page first": {{"/2"}, {"/1"}},
	} {
		t.Run(order, func(t *testing.T) {
			w := testapp.New(t, testsite.Pages{
				"/": testapp.Article("Home", "/1", "/2"), "/1": listingPage("One", []string{kettle}), "/2": listingPage("Two", []string{lamp}),
			})
			w.Baseline()
			for _, paths := range runs {
				for _, path := range paths {
					w.Site.Set(path, after[path])
				}
				w.Full()
			}
			wantItemEvents(w, "created Mug")
			w.Clock.Advance(100 * testapp.Day) // an item that no page lists is forgotten by now
			w.Full()
			w.Revise("/2", listingPage("Two", []string{testapp.Product("Kettle", "80", `"sku":"K"`), lamp}))
			w.WantPrevious(wantItemEvents(w, "changed Kettle")[0], event.Attributes{"offersprice": {"100"}})
		})
	}
}

func TestThingsThatShareAnIdentifierByMistakeStayApart(t *testing.T) {
	type page func(title, price string) string
	detail := func(shared string) page {
		return func(title, price string) string {
			return testapp.DetailPage(title, testapp.Product(title, price, shared))
		}
	}
	for mistake, page := range map[string]page{
		"@id": detail(`"@id":"/#product"`),
		"SKU": detail(`"sku":"N/A"`),
		"SKU, in lists without addresses": func(title, price string) string {
			return listingPage("All of "+title, []string{testapp.Product(title, price, `"sku":"N/A"`)})
		},
		"@id, twice on a page": func(title, price string) string {
			return listingPage("All of "+title, []string{
				testapp.Product(title, price, `"@id":"/#product"`, `"sku":"`+title+`"`), testapp.Product("Box", "1", `"@id":"/#product"`, `"sku":"B"`),
			})
		},
		"@id and name": func(title, price string) string {
			return testapp.DetailPage(title, testapp.Product("Gift", price, `"@id":"/#product"`, `"sku":"`+title+`"`))
		},
	} {
		t.Run(mistake, func(t *testing.T) {
			w := testapp.New(t, testsite.Pages{"/": testapp.Article("Home", "/a", "/b"), "/a": page("Kettle", "100"), "/b": page("Lamp", "30")})
			w.Baseline()
			w.Revise("/a", page("Kettle", "80"))
			w.Revise("/b", page("Lamp", "25"))
			var got []string
			for _, e := range w.Events() {
				got = append(got, e.Data.Previous.First("offersprice")+" to "+e.Data.Attributes.First("offersprice"))
			}
			w.WantSame("prices", []string{"100 to 80", "30 to 25"}, got)
		})
	}
}

func TestNewMarkupChangesNoItem(t *testing.T) {
	microdata := func(price string) string {
		return testapp.WithHead(testapp.Article("Kettle"), `<div itemscope itemtype="https://schema.org/Product"><meta itemprop="name" content="The kettle">
			<meta itemprop="color" content="red"><meta itemprop="price" content="`+price+`"></div>`)
	}
	w := newPageWorld(t, testapp.DetailPage("Kettle", testapp.Product("Kettle", "100", `"sku":"K7"`)))
	w.Revise("/p", microdata("100"))
	wantItemEvents(w)
	w.Revise("/p", testapp.DetailPage("Kettle", testapp.Product("Kettle", "80")))
	w.WantPrevious(wantItemEvents(w, "changed Kettle")[0], event.Attributes{"offersprice": {"100"}})
}

func TestANewExtractorChangesNoItem(t *testing.T) {
	wares := func(price string) string {
		return listingPage("Shop", []string{testapp.Product("Kettle", price, `"sku":"K"`), testapp.Product("Lamp", "30", `"sku":"L"`)})
	}
	for situation, price := range map[string]string{"the page is the same": "100", "a price has moved": "80"} {
		t.Run(situation, func(t *testing.T) {
			// The items are left as an extractor would that missed the lamp and misread the kettle.
			w := newPageWorld(t, wares("100"))
			w.ExecArchive(`CREATE TABLE saved_pages AS SELECT * FROM pages`)
			w.ExecArchive(`CREATE TABLE saved_versions AS SELECT * FROM versions WHERE page_id IS NOT NULL`)
			w.ExecArchive(`DELETE FROM items; DELETE FROM item_aliases; DELETE FROM prices; UPDATE sources SET item_floor = 1`)
			w.Revise("/p", listingPage("Shop", []string{testapp.Product("Ket", "1", `"sku":"K"`)}))
			w.ExecArchive(`DELETE FROM pages; DELETE FROM versions WHERE id IN (SELECT id FROM saved_versions);
				INSERT INTO pages SELECT * FROM saved_pages; INSERT INTO versions SELECT * FROM saved_versions; UPDATE pages SET rules = 1`)
			w.Events()

			w.Revise("/p", wares(price))
			if price == "100" {
				wantItemEvents(w, "baseline Lamp")
				return
			}
			w.WantPrevious(wantItemEvents(w, "changed Kettle", "baseline Lamp")[0], event.Attributes{"offersprice": {"100"}})
		})
	}
}

func TestItemsThatWaitForTheirOwnPagesSurviveAnInterruptedRun(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	w.Baseline()
	w.Site.Set("/", listingPage("Home", []string{testapp.Product("Kettle", "100", `"url":"/kettle"`), testapp.Product("Lamp", "30", `"url":"/lamp"`)}, "/kettle"))
	arrived := testapp.Hang(w.Site, "/kettle")
	ctx, cancel := context.WithCancel(t.Context())
	finished := w.InBackground(ctx)
	<-arrived
	cancel()
	if run := <-finished; run.Status != source.Interrupted {
		t.Fatalf("the run is %s: %s", run.Status, run.Error)
	}
	wantItemEvents(w)

	w.Restart(func() {
		w.Site.Set("/kettle", testapp.DetailPage("Steel kettle", testapp.Product("Steel kettle", "100")))
	})
	w.Crawl()
	wantItemEvents(w, "created Steel kettle", "created Lamp")
	w.Full()
	w.WantEvents()
}

func TestASourceThatIsAddedAgainRepeatsNoEventID(t *testing.T) {
	w := testapp.New(t, nil)
	ids := map[string]bool{}
	for range 3 {
		for _, price := range []string{"100", "80"} {
			w.Site.Set("/", testapp.DetailPage("Kettle", testapp.Product("Kettle", price)))
			w.Full()
		}
		for _, e := range wantItemEvents(w, "baseline Kettle", "changed Kettle") {
			if ids[e.ID] {
				t.Errorf("%s at revision %d has an id that was used", e.Type, e.Revision)
			}
			ids[e.ID] = true
		}
		w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
	}
}

func TestABadBlockCostsOnlyItself(t *testing.T) {
	kettle := func(price string) string {
		return testapp.JSONLD(testapp.Product("Kettle", price, `"sku":"K"`, `"url":"/k"`))
	}
	lamp := testapp.Product("Lamp", "30", `"brand":{"name":"Acme"}`, `"sku":"L"`, `"url":"/l"`)
	w := newPageWorld(t, testapp.WithHead(testapp.Article("Shop"), kettle("100")+testapp.JSONLD(lamp)))
	w.WantWarning(w.Revise("/p", testapp.WithHead(testapp.Article("Shop"), kettle("80")+testapp.JSONLD(lamp[:len(lamp)-5]))), "JSON-LD block 2")
	wantItemEvents(w, "changed Kettle")
	w.Revise("/p", testapp.WithHead(testapp.Article("Shop"), kettle("80")+testapp.JSONLD(lamp)))
	wantItemEvents(w)
}

func TestAnItemWhosePageHasOnlyMovedIsNoNews(t *testing.T) {
	w := testapp.New(t, nil)
	publish := func(path string) {
		w.Site.Set("/", listingPage("Home", []string{testapp.Product("Kettle", "29", `"url":"`+path+`"`)}, path))
		w.Site.Set(path, testapp.DetailPage("Kettle", testapp.Product("Kettle", "29")))
	}
	publish("/old")
	w.Baseline()
	publish("/new")
	w.Site.Redirect("/old", "/new", http.StatusMovedPermanently)
	w.Full()
	created := 0
	for _, e := range w.Events() {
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
	w := testapp.New(t, nil)
	publish := func(markedUp bool, titles ...string) {
		var cards string
		for _, title := range titles {
			card := `<h2><a class="p-name u-url" href="/` + title + `">` + title + `</a></h2>` + testapp.Prose(title)
			page := testsite.Page(title, testapp.Prose(title))
			if markedUp {
				card = "<article class=h-entry>" + card + "</article>"
				page = testapp.WithHead(page, testapp.JSONLD(`{"@type":"BlogPosting","headline":"`+title+`"}`))
			}
			cards += card
			w.Site.Set("/"+title, page)
		}
		w.Site.Set("/", testsite.Page("Home", cards))
	}
	publish(false, "Bridge", "Ferry", "Market")
	w.Baseline()
	publish(true, "Stadium", "Bridge", "Ferry", "Market")
	w.Full()
	var news, old []string
	for _, e := range w.Events() {
		if e.Type == event.ItemCreated && e.Baseline {
			old = append(old, w.Path(e.Subject))
		} else if e.Type == event.ItemCreated {
			news = append(news, w.Path(e.Subject))
		}
	}
	w.WantSame("new items", []string{"/Stadium"}, news)
	w.WantSame("old items", []string{"/Bridge", "/Ferry", "/Market"}, old)
}

func TestAPriceThatComesWithANewClassIsNews(t *testing.T) {
	w := testapp.New(t, testapp.Town("/kettle"))
	page := func(class string) string {
		return `<html><head><title>Kettle</title></head><main><div class="` + class + `"><h1>Kettle</h1>` + testapp.Prose("kettle") + "</div></main>"
	}
	w.Site.Set("/kettle", page("soon"))
	w.Baseline()
	w.Site.Set("/kettle", page("onsale")+testapp.JSONLD(testapp.Product("Kettle", "29")))
	w.Full()
	if events := w.Events(); len(events) != 1 || events[0].Type != event.ItemCreated || events[0].Baseline {
		t.Errorf("got %+v, want one new item", events)
	}
}
