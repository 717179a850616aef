package app_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/websub/hubtest"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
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
	w.t.Cleanup(h.hub.Close)
	h.hubURL, w.start = h.hub.URL, w.site.URL("/feed")
	h.list("First", "The oldest entry.")
	return h
}

// subscribed has come as far as the poll that follows the hub's verification.
func (w *pushWorld) subscribed() *hubbed {
	w.t.Helper()
	h := w.withHub(hubtest.Quirks{WordPress: true})
	w.baseline()
	w.serve()
	w.pollAfter(time.Minute)
	w.wantInForce("push", "safety net")
	w.clock.Advance(time.Minute)
	return h
}

// list adds an entry to the feed, and tells no one.
func (h *hubbed) list(title, text string) {
	h.entries = pushedEntry(title, text) + h.entries
	h.site.Serve("/feed", testsite.Reply{ContentType: "application/atom+xml",
		Body: pushedFeed(`<link rel="hub" href="` + h.hubURL + `"/><link rel="self" href="` + topic + `"/>` + h.entries)})
}

func (h *hubbed) push(entries string) {
	h.t.Helper()
	h.wantStatus("a push", h.hub.Push(pushedFeed(entries)), http.StatusAccepted)
}

func (h *hubbed) wantAsked(n int, mode string) {
	h.t.Helper()
	if asked := h.hub.Requests(); len(asked) != n || h.hub.Last().Get("hub.mode") != mode {
		h.t.Fatalf("want %d requests, the last to %s; got %v", n, mode, asked)
	}
}

func TestASubscriptionAtAHubFromStartToEnd(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		h := w.withHub(hubtest.Quirks{})
		w.baseline()
		w.wantInForce("polling", "--public-url")
		w.serve()
		w.serve()
		h.wantAsked(1, "subscribe")
		if form := h.hub.Last(); form.Get("hub.topic") != topic || len(form.Get("hub.secret")) < 32 {
			t.Errorf("asked for %v", form)
		}
		w.wantInForce("polling", "not yet verified")
		w.reconfigure(func(*app.Config) {})
		for _, unasked := range []url.Values{{"hub.topic": {"https://other.example/"}}, {"hub.mode": {"unsubscribe"}}} {
			if h.hub.Verify(unasked) {
				t.Errorf("confirmed %v", unasked)
			}
		}
		if lease := (url.Values{"hub.lease_seconds": {"86400"}}); !h.hub.Verify(lease) || h.hub.Verify(lease) {
			t.Fatal("a request is to be confirmed once")
		}
		w.wantPollIn(0, time.Minute)
		w.pollAfter(time.Minute)
		w.wantInForce("push", "safety net")
		w.wantPollIn(6*time.Hour, 6*time.Hour)

		h.push(pushedEntry("Second", "As the hub words it."))
		h.push(pushedEntry("Second", "As the hub words it."))
		w.wantEvents("item created Second")
		h.list("Second", "The feed has put this in quite different terms.")
		w.pollAfter(time.Minute)
		w.wantEvents()

		w.check(w.app.Sources.Remove(t.Context(), name))
		w.wantStatus("a push after removal", h.hub.Push(pushedFeed(pushedEntry("Third", "Late."))), http.StatusGone)
		w.serve()
		h.wantAsked(2, "unsubscribe")
		if !h.hub.Verify(nil) {
			t.Error("the unsubscription was not confirmed")
		}
		w.clock.Advance(2 * day)
		w.serve()
		h.wantAsked(2, "unsubscribe")
	})
}

func TestPushesThatProveNothingChangeNothing(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		h := w.subscribed()
		before := w.shown()
		callback, secret, body := h.hub.Last().Get("hub.callback"), h.hub.Last().Get("hub.secret"), pushedFeed(pushedEntry("Forged", "Believe me."))
		huge := pushedFeed(pushedEntry("Huge", strings.Repeat("x", 4<<20)))
		w.wantStatus("unsigned", h.hub.Send(callback, "", body), http.StatusAccepted)
		w.wantStatus("another secret", h.hub.Send(callback, hubtest.Signature("guess", body), body), http.StatusAccepted)
		w.wantStatus("another body", h.hub.Send(callback, hubtest.Signature(secret, ""), body), http.StatusAccepted)
		w.wantStatus("unknown callback", h.hub.Send(callback+"X", hubtest.Signature(secret, body), body), http.StatusGone)
		w.wantStatus("unreadable callback", h.hub.Send(callback+"%00%ff", hubtest.Signature(secret, body), body), http.StatusGone)
		w.wantStatus("oversized", h.hub.Push(huge), http.StatusRequestEntityTooLarge)
		w.wantEvents()
		if after := w.shown(); !reflect.DeepEqual(after.Push, before.Push) || !after.NextRun.Equal(before.NextRun) {
			t.Errorf("%+v became %+v", before.Push, after.Push)
		}
	})
}

func TestAStubAsksToReadAFeedThatMayLag(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	h.push(pushedEntry("Video", ""))
	w.wantEvents()
	w.wantPollIn(0, 0)
	w.pollAfter(0)
	w.wantPollIn(30*time.Second, time.Minute)
	h.list("Video", "What the video is about.")
	w.pollAfter(30 * time.Second)
	if e := w.wantEvents("item created Video"); e[0].Data.Text != "What the video is about." {
		t.Errorf("the text is %q", e[0].Data.Text)
	}
	w.wantInForce("push", "")
	w.wantPollIn(6*time.Hour, 6*time.Hour)

	// An old entry that was edited is pushed too, and never appears in the feed.
	h.push(`<entry><id>tag:old</id><title>Old</title><published>2020-01-01T00:00:00Z</published><content>Retitled.</content></entry>`)
	for range 6 {
		w.pollAfter(min(w.shown().NextRun.Sub(w.clock.Now()), time.Hour))
	}
	w.wantEvents()
	w.wantPollIn(6*time.Hour, 6*time.Hour)
}

func TestPushedEditsAndTombstones(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	h.entries = ""
	h.list("First", "The entry now says something else.")
	h.push(h.entries)
	w.wantPollIn(0, 0)
	w.crawl()
	w.wantEvents("item changed First")
	h.push(`<deleted-entry xmlns="http://purl.org/atompub/tombstones/1.0" ref="tag:First" when="2027-01-04T03:00:00Z"/>`)
	w.wantEvents("item removed First")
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
	w.wantEvents("item created Pushed", "item created Lost")
	w.wantInForce("polling", "had not pushed")
	w.wantPollIn(5*time.Minute, time.Hour)

	for _, title := range []string{"A", "B", "C"} {
		w.wantInForce("polling", "more pushes")
		w.clock.Advance(time.Hour)
		publish(title)
	}
	w.wantInForce("push", "")

	h.list("Close", "The poll comes just before the push.")
	w.pollAfter(time.Hour)
	h.push(pushedEntry("Close", "The poll comes just before the push."))
	w.wantInForce("push", "")
	w.wantEvents("item created A", "item created B", "item created C", "item created Close")
}

func TestLeasesAreRenewed(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{})
	hour := url.Values{"hub.lease_seconds": {"3600"}}
	w.baseline()
	w.serve()
	h.hub.Verify(hour)
	w.pollAfter(time.Minute)
	w.wantPollIn(58*time.Minute, 59*time.Minute)

	w.clock.Advance(50 * time.Minute)
	h.hub.Behave(hubtest.Quirks{Status: http.StatusBadRequest})
	w.serve()
	h.wantAsked(2, "subscribe")
	h.push(pushedEntry("Meanwhile", "The old lease still holds."))
	w.wantEvents("item created Meanwhile")

	w.clock.Advance(3 * day)
	w.wantInForce("polling", "answered 400")
	h.hub.Behave(hubtest.Quirks{WordPress: true})
	w.serve()
	w.wantInForce("push", "")
	w.clock.Advance(25 * day) // of ten years
	w.serve()
	h.wantAsked(4, "subscribe")
}

func TestADeniedSubscriptionGoesBackToPolling(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	h.hub.Verify(url.Values{"hub.mode": {"denied"}, "hub.reason": {"over\x1b quota"}})
	w.wantInForce("polling", "denied the subscription (over quota)")
	w.wantPollIn(0, time.Hour)
	w.serve()
	h.wantAsked(1, "subscribe")
	w.clock.Advance(day)
	w.serve()
	w.wantInForce("push", "")
}

func TestASubscriptionFollowsItsHubAndOurAddress(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	w.reconfigure(func(c *app.Config) { c.PublicURL = w.listen() })
	w.serve()
	if h.wantAsked(2, "subscribe"); !strings.HasPrefix(h.hub.Last().Get("hub.callback"), w.config.PublicURL+"/") {
		t.Errorf("the callback is %s", h.hub.Last().Get("hub.callback"))
	}

	next := hubtest.New(hubtest.Quirks{WordPress: true})
	defer next.Close()
	h.hubURL = next.URL + "/moved"
	h.list("Moved", "To another hub.")
	w.pollAfter(2 * time.Hour)
	w.serve()
	h.wantAsked(3, "unsubscribe")
	if w.wantInForce("push", ""); len(next.Requests()) != 1 {
		t.Errorf("the new hub was asked %v", next.Requests())
	}
}

func TestAPagesHubIsFoundInItsHeaders(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{WordPress: true})
	w.start = w.site.URL("/hours")
	w.site.Serve("/hours", testsite.Reply{Body: article("Hours"), Header: http.Header{"Link": {"<" + h.hubURL + `>; rel="hub"`}}})
	w.baseline(source.Choices{Kind: new(source.SinglePage)})
	w.serve()
	w.pollAfter(time.Minute)
	w.wantPollIn(6*time.Hour, 6*time.Hour)
	w.wantStatus("a push", h.hub.Push(article("Hours")), http.StatusAccepted)
	if w.wantPollIn(0, 0); h.hub.Last().Get("hub.topic") != w.start {
		t.Errorf("asked for %v", h.hub.Last())
	}
}

func TestAPageThatBecomesASiteLeavesItsHub(t *testing.T) {
	w := newPushWorld(t)
	h := w.withHub(hubtest.Quirks{WordPress: true})
	w.start = w.site.URL("/")
	w.site.Set("/", strings.Replace(article("Home"), "<title>", `<link rel="hub" href="`+h.hubURL+`"><title>`, 1))
	w.baseline(source.Choices{Kind: new(source.SinglePage)})
	w.serve()
	h.hub.Push("")
	w.crawlWith(source.Choices{Kind: new(source.Site)})
	w.wantPollIn(time.Hour, day)
	w.serve()
	h.wantAsked(2, "unsubscribe")
}

func TestAPausedSourceCatchesUpOnWhatWasPushed(t *testing.T) {
	w := newPushWorld(t)
	h := w.subscribed()
	pause := func(paused bool) {
		_, err := w.app.Sources.SetPaused(t.Context(), service.Selection{All: true}, paused)
		w.check(err)
	}
	pause(true)
	h.list("Quiet", "While paused.")
	h.push(pushedEntry("Quiet", "While paused."))
	w.wantEvents()
	pause(false)
	w.wantPollIn(0, 0)
	w.crawl()
	w.wantEvents("item created Quiet")
	w.wantInForce("push", "")
}

// The worker's own loops carry a push, whole or a stub, all the way.
func TestAServerDeliversWhatIsPushed(t *testing.T) {
	w := newPushWorld(t)
	w.reconfigure(func(c *app.Config) { c.Clock = nil })
	h, receiver, titles := w.withHub(hubtest.Quirks{WordPress: true}), newHook(t), make(chan string, 2)
	receiver.answerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
		titles <- e.Data.Attributes.First(event.Title)
		return http.StatusOK
	})
	_, err := w.app.Subscriptions.Add(t.Context(), subscriptions.SubscriptionSettings{Name: new("all"), Query: new("*"), To: &[]string{receiver.url}})
	w.check(err)
	w.baseline()
	w.serve()
	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := w.app.Work(ctx, worker.Options{}); err != nil {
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
