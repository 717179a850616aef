package pushes_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/websub/hubtest"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/worker"
)

// hubbed is a feed with a hub.
type hubbed struct {
	*pushWorld
	hub     *hubtest.Hub
	hubURL  string
	entries string
}

const topic = "https://blog.example/feed?as=published"

func pushedEntry(title, text string) string {
	return fmt.Sprintf(`<entry><id>tag:%s</id><title>%[1]s</title><link href="/%[1]s"/><content>%s</content></entry>`, title, text)
}

func pushedFeed(inner string) string {
	return `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://blog.example/"><title>Blog</title>` + inner + `</feed>`
}

func (w *pushWorld) withHub(quirks hubtest.Quirks) *hubbed {
	h := &hubbed{pushWorld: w, hub: hubtest.New(quirks)}
	w.T.Cleanup(h.hub.Close)
	h.hubURL, w.Start = h.hub.URL, w.Site.URL("/feed")
	h.list("First", "The oldest entry.")
	return h
}

// subscribed has come as far as the poll that follows the hub's verification.
func (w *pushWorld) subscribed() *hubbed {
	w.T.Helper()
	h := w.withHub(hubtest.Quirks{WordPress: true})
	w.Baseline()
	w.serve()
	w.pollAfter(time.Minute)
	wantInForce(w.World, "push", "safety net")
	w.Clock.Advance(time.Minute)
	return h
}

// list adds an entry to the feed, and tells no one.
func (h *hubbed) list(title, text string) {
	h.entries = pushedEntry(title, text) + h.entries
	h.Site.Serve("/feed", testsite.Reply{ContentType: "application/atom+xml",
		Body: pushedFeed(`<link rel="hub" href="` + h.hubURL + `"/><link rel="self" href="` + topic + `"/>` + h.entries)})
}

func (h *hubbed) push(entries string) {
	h.T.Helper()
	wantStatus(h.World, "a push", h.hub.Push(pushedFeed(entries)), http.StatusAccepted)
}

func (h *hubbed) wantAsked(n int, mode string) {
	h.T.Helper()
	if asked := h.hub.Requests(); len(asked) != n || h.hub.Last().Get("hub.mode") != mode {
		h.T.Fatalf("want %d requests, the last to %s; got %v", n, mode, asked)
	}
}

func TestASubscriptionAtAHubFromStartToEnd(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		h := w.withHub(hubtest.Quirks{})
		w.Baseline()
		wantInForce(w.World, "polling", "--public-url")
		w.serve()
		w.serve()
		h.wantAsked(1, "subscribe")
		if form := h.hub.Last(); form.Get("hub.topic") != topic || len(form.Get("hub.secret")) < 32 {
			t.Errorf("asked for %v", form)
		}
		wantInForce(w.World, "polling", "not yet verified")
		w.reconfigure(func(*app.Config) {})
		for _, unasked := range []url.Values{{"hub.topic": {"https://other.example/"}}, {"hub.mode": {"unsubscribe"}}} {
			if h.hub.Verify(unasked) {
				t.Errorf("confirmed %v", unasked)
			}
		}
		if lease := (url.Values{"hub.lease_seconds": {"86400"}}); !h.hub.Verify(lease) || h.hub.Verify(lease) {
			t.Fatal("a request is to be confirmed once")
		}
		wantPollIn(w.World, 0, time.Minute)
		w.pollAfter(time.Minute)
		wantInForce(w.World, "push", "safety net")
		wantPollIn(w.World, 6*time.Hour, 6*time.Hour)

		h.push(pushedEntry("Second", "As the hub words it."))
		h.push(pushedEntry("Second", "As the hub words it."))
		w.WantEvents("item created Second")
		h.list("Second", "The feed has put this in quite different terms.")
		w.pollAfter(time.Minute)
		w.WantEvents()

		w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
		wantStatus(w.World, "a push after removal", h.hub.Push(pushedFeed(pushedEntry("Third", "Late."))), http.StatusGone)
		w.serve()
		h.wantAsked(2, "unsubscribe")
		if !h.hub.Verify(nil) {
			t.Error("the unsubscription was not confirmed")
		}
		w.Clock.Advance(2 * testapp.Day)
		w.serve()
		h.wantAsked(2, "unsubscribe")
	})
}

func TestAHubIsAskedThroughTheProxyThatItsSourceHadLast(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{})
	w.Baseline()
	var relayed atomic.Int32
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) { relayed.Add(1) }})
	defer proxy.Close()
	_, err := w.App.Sources.Edit(t.Context(), service.Selection{Refs: []string{testapp.Name}}, sources.Change{Choices: source.Choices{Proxy: &proxy.URL}})
	w.Check(err)
	w.serve()
	if h.wantAsked(1, "subscribe"); relayed.Load() != 1 {
		t.Errorf("the proxy carried %d requests", relayed.Load())
	}
	w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
	w.serve()
	if h.wantAsked(2, "unsubscribe"); relayed.Load() != 2 {
		t.Error("the source's removal was told without its proxy")
	}
}

func TestPushesThatProveNothingChangeNothing(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		h := w.subscribed()
		before := shown(w.World)
		callback, secret, body := h.hub.Last().Get("hub.callback"), h.hub.Last().Get("hub.secret"), pushedFeed(pushedEntry("Forged", "Believe me."))
		huge := pushedFeed(pushedEntry("Huge", strings.Repeat("x", 4<<20)))
		wantStatus(w.World, "unsigned", h.hub.Send(callback, "", body), http.StatusAccepted)
		wantStatus(w.World, "another secret", h.hub.Send(callback, hubtest.Signature("guess", body), body), http.StatusAccepted)
		wantStatus(w.World, "another body", h.hub.Send(callback, hubtest.Signature(secret, ""), body), http.StatusAccepted)
		wantStatus(w.World, "unknown callback", h.hub.Send(callback+"X", hubtest.Signature(secret, body), body), http.StatusGone)
		wantStatus(w.World, "unreadable callback", h.hub.Send(callback+"%00%ff", hubtest.Signature(secret, body), body), http.StatusGone)
		wantStatus(w.World, "oversized", h.hub.Push(huge), http.StatusRequestEntityTooLarge)
		w.WantEvents()
		if after := shown(w.World); !reflect.DeepEqual(after.Push, before.Push) || !after.NextRun.Equal(before.NextRun) {
			t.Errorf("%+v became %+v", before.Push, after.Push)
		}
	})
}

func TestAStubAsksToReadAFeedThatMayLag(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	h.push(pushedEntry("Video", ""))
	w.WantEvents()
	wantPollIn(w.World, 0, 0)
	w.pollAfter(0)
	wantPollIn(w.World, 30*time.Second, time.Minute)
	h.list("Video", "What the video is about.")
	w.pollAfter(30 * time.Second)
	if e := w.WantEvents("item created Video"); e[0].Data.Text != "What the video is about." {
		t.Errorf("the text is %q", e[0].Data.Text)
	}
	wantInForce(w.World, "push", "")
	wantPollIn(w.World, 6*time.Hour, 6*time.Hour)

	// An old entry that was edited is pushed too, and never appears in the feed.
	h.push(`<entry><id>tag:old</id><title>Old</title><published>2020-01-01T00:00:00Z</published><content>Retitled.</content></entry>`)
	for range 6 {
		w.pollAfter(min(shown(w.World).NextRun.Sub(w.Clock.Now()), time.Hour))
	}
	w.WantEvents()
	wantPollIn(w.World, 6*time.Hour, 6*time.Hour)
}

func TestPushedEditsAndTombstones(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	h.entries = ""
	h.list("First", "The entry now says something else.")
	h.push(h.entries)
	wantPollIn(w.World, 0, 0)
	w.Crawl()
	w.WantEvents("item changed First")
	h.push(`<deleted-entry xmlns="http://purl.org/atompub/tombstones/1.0" ref="tag:First" when="2027-01-04T03:00:00Z"/>`)
	w.WantEvents("item removed First")
}

func TestAHubThatMissesItemsLosesItsTrust(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	publish := func(title string) {
		h.list(title, "About "+title)
		h.push(pushedEntry(title, "About "+title))
		w.pollAfter(time.Minute)
	}
	publish("Pushed")
	h.list("Lost", "No one was told.")
	w.pollAfter(6 * time.Hour)
	w.WantEvents("item created Pushed", "item created Lost")
	wantInForce(w.World, "polling", "had not pushed")
	wantPollIn(w.World, 5*time.Minute, time.Hour)

	for _, title := range []string{"A", "B", "C"} {
		wantInForce(w.World, "polling", "more pushes")
		w.Clock.Advance(time.Hour)
		publish(title)
	}
	wantInForce(w.World, "push", "")

	h.list("Close", "The poll comes just before the push.")
	w.pollAfter(time.Hour)
	h.push(pushedEntry("Close", "The poll comes just before the push."))
	wantInForce(w.World, "push", "")
	w.WantEvents("item created A", "item created B", "item created C", "item created Close")
}

func TestLeasesAreRenewed(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{})
	hour := url.Values{"hub.lease_seconds": {"3600"}}
	w.Baseline()
	w.serve()
	h.hub.Verify(hour)
	w.pollAfter(time.Minute)
	wantPollIn(w.World, 58*time.Minute, 59*time.Minute)

	w.Clock.Advance(50 * time.Minute)
	h.hub.Behave(hubtest.Quirks{Status: http.StatusBadRequest})
	w.serve()
	h.wantAsked(2, "subscribe")
	h.push(pushedEntry("Meanwhile", "The old lease still holds."))
	w.WantEvents("item created Meanwhile")

	w.Clock.Advance(3 * testapp.Day)
	wantInForce(w.World, "polling", "answered 400")
	h.hub.Behave(hubtest.Quirks{WordPress: true})
	w.serve()
	wantInForce(w.World, "push", "")
	w.Clock.Advance(25 * testapp.Day) // of ten years
	w.serve()
	h.wantAsked(4, "subscribe")
}

func TestADeniedSubscriptionGoesBackToPolling(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	h.hub.Verify(url.Values{"hub.mode": {"denied"}, "hub.reason": {"over\x1b quota"}})
	wantInForce(w.World, "polling", "denied the subscription (over quota)")
	wantPollIn(w.World, 0, time.Hour)
	w.serve()
	h.wantAsked(1, "subscribe")
	w.Clock.Advance(testapp.Day)
	w.serve()
	wantInForce(w.World, "push", "")
}

func TestASubscriptionFollowsItsHubAndOurAddress(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	w.reconfigure(func(c *app.Config) { c.PublicURL = w.listen() })
	w.serve()
	if h.wantAsked(2, "subscribe"); !strings.HasPrefix(h.hub.Last().Get("hub.callback"), w.Config.PublicURL+"/") {
		t.Errorf("the callback is %s", h.hub.Last().Get("hub.callback"))
	}

	next := hubtest.New(hubtest.Quirks{WordPress: true})
	defer next.Close()
	h.hubURL = next.URL + "/moved"
	h.list("Moved", "To another hub.")
	w.pollAfter(2 * time.Hour)
	w.serve()
	h.wantAsked(3, "unsubscribe")
	if wantInForce(w.World, "push", ""); len(next.Requests()) != 1 {
		t.Errorf("the new hub was asked %v", next.Requests())
	}
}

func TestAPagesHubIsFoundInItsHeaders(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{WordPress: true})
	w.Start = w.Site.URL("/hours")
	w.Site.Serve("/hours", testsite.Reply{Body: testapp.Article("Hours"), Header: http.Header{"Link": {"<" + h.hubURL + `>; rel="hub"`}}})
	w.Baseline(source.Choices{Kind: new(source.SinglePage)})
	w.serve()
	w.pollAfter(time.Minute)
	wantPollIn(w.World, 6*time.Hour, 6*time.Hour)
	wantStatus(w.World, "a push", h.hub.Push(testapp.Article("Hours")), http.StatusAccepted)
	if wantPollIn(w.World, 0, 0); h.hub.Last().Get("hub.topic") != w.Start {
		t.Errorf("asked for %v", h.hub.Last())
	}
}

func TestAPageThatBecomesASiteLeavesItsHub(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{WordPress: true})
	w.Start = w.Site.URL("/")
	w.Site.Set("/", strings.Replace(testapp.Article("Home"), "<title>", `<link rel="hub" href="`+h.hubURL+`"><title>`, 1))
	w.Baseline(source.Choices{Kind: new(source.SinglePage)})
	w.serve()
	h.hub.Push("")
	w.CrawlWith(source.Choices{Kind: new(source.Site)})
	wantPollIn(w.World, time.Hour, testapp.Day)
	w.serve()
	h.wantAsked(2, "unsubscribe")
}

func TestAPausedSourceCatchesUpOnWhatWasPushed(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	pause := func(paused bool) {
		_, err := w.App.Sources.SetPaused(t.Context(), service.Selection{All: true}, paused)
		w.Check(err)
	}
	pause(true)
	h.list("Quiet", "While paused.")
	h.push(pushedEntry("Quiet", "While paused."))
	w.WantEvents()
	pause(false)
	wantPollIn(w.World, 0, 0)
	w.Crawl()
	w.WantEvents("item created Quiet")
	wantInForce(w.World, "push", "")
}

// The worker's own loops carry a push, whole or a stub, all the way.
func TestAServerDeliversWhatIsPushed(t *testing.T) {
	w := newPushWorld(t)
	w.reconfigure(func(c *app.Config) { c.Clock = nil })
	h, receiver, titles := w.withHub(hubtest.Quirks{WordPress: true}), testapp.NewWebhook(t), make(chan string, 2)
	receiver.AnswerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
		titles <- e.Data.Attributes.First(event.Title)
		return http.StatusOK
	})
	_, err := w.App.Subscriptions.Add(t.Context(), subscriptions.Settings{Name: new("all"), Query: new("*"), To: &[]string{receiver.URL}})
	w.Check(err)
	w.Baseline()
	w.serve()
	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := w.App.Work(ctx, worker.Options{}); err != nil {
			t.Error(err)
		}
	})
	defer working.Wait()
	defer stop()
	for _, entry := range [][2]string{{"Whole", "Some text."}, {"Stub", ""}} {
		h.list(entry[0], "Some text.")
		h.push(pushedEntry(entry[0], entry[1]))
		select {
		case title := <-titles:
			if title != entry[0] {
				t.Errorf("delivered %s, want %s", title, entry[0])
			}
		case <-time.After(30 * time.Second):
			t.Fatalf("%s was not delivered", entry[0])
		}
	}
}
