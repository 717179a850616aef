package pushes_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/weburl"
)

// feedReader subscribes to the Atom feed of a subscription.
type feedReader struct {
	*pushWorld
	topic string

	mu       sync.Mutex
	status   int
	confirms bool
	lease    string
	titles   []string
}

func (w *pushWorld) newFeedReader() *feedReader {
	_, err := w.App.Subscriptions.Add(w.T.Context(), subscriptions.Settings{Name: new("notes"), Query: new("note")})
	w.Check(err)
	secrets, err := w.App.Subscriptions.Secrets(w.T.Context(), "notes", subscriptions.Rotation{})
	w.Check(err)
	r := &feedReader{pushWorld: w, topic: secrets.AtomURL, status: http.StatusOK, confirms: true}
	w.Site.Fallback(r.answer)
	return r
}

func (r *feedReader) answer(w http.ResponseWriter, in *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	query := in.URL.Query()
	if query.Get("reader") != "7" {
		r.T.Errorf("the callback's query was lost: %s", in.URL)
	}
	if in.Method == http.MethodGet {
		if r.lease = query.Get("hub.lease_seconds"); r.confirms && query.Get("hub.topic") == r.topic {
			fmt.Fprint(w, query.Get("hub.challenge"))
		}
		return
	}
	body, _ := io.ReadAll(in.Body)
	mac := hmac.New(sha256.New, []byte("hush"))
	mac.Write(body)
	parsed, err := feed.Parse(body, in.Header.Get("Content-Type"), weburl.URL{})
	if err != nil || in.Header.Get("X-Hub-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) || !strings.Contains(in.Header.Get("Link"), r.topic) {
		r.T.Errorf("a bad push: %v, %v", err, in.Header)
		return
	}
	if w.WriteHeader(r.status); r.status == http.StatusOK {
		for _, item := range parsed.Items {
			r.titles = append(r.titles, item.Attributes.First(event.Title))
		}
	}
}

func (r *feedReader) behave(status int, confirms bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status, r.confirms = status, confirms
}

// request asks the hub, with one field replaced, and returns the status.
func (r *feedReader) request(field, value string) int {
	form := url.Values{"hub.mode": {"subscribe"}, "hub.topic": {r.topic}, "hub.callback": {r.Site.URL("/in?reader=7")}, "hub.secret": {"hush"}}
	form.Set(field, value)
	status, _, _ := ask(r.World, http.MethodPost, r.Config.PublicURL+subscriptions.HubPath, form.Encode(), nil)
	r.serve()
	return status
}

func (r *feedReader) publish(titles ...string) {
	var events []json.RawMessage
	for _, title := range titles {
		events = append(events, testapp.Note(title))
	}
	_, err := r.App.Events.Publish(r.T.Context(), events)
	r.Check(err)
}

func (r *feedReader) wantPushed(titles ...string) {
	r.T.Helper()
	r.serve()
	r.serve()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.WantSame("pushed", titles, r.titles)
	r.titles = nil
}

func TestOurHubPushesEachEntryOnce(t *testing.T) {
	onEachPushArchive(t, func(w *pushWorld) {
		r := w.newFeedReader()
		if _, header, _ := ask(w.World, http.MethodGet, r.topic, "", nil); !strings.Contains(header.Get("Link"), subscriptions.HubPath+`>; rel="hub"`) {
			t.Errorf("the feed's Link is %q", header.Get("Link"))
		}
		r.publish("before")
		r.wantPushed()
		wantStatus(w.World, "subscribing", r.request("hub.lease_seconds", "7200"), http.StatusAccepted)
		burst := testapp.Numbered("n%d", 70)
		r.publish(burst...)
		r.wantPushed(burst...)

		r.behave(http.StatusNotFound, true)
		r.publish("delayed")
		r.wantPushed()
		r.behave(http.StatusOK, true)
		r.wantPushed()
		w.Clock.Advance(time.Minute)
		r.wantPushed("delayed")

		w.Clock.Advance(2 * time.Hour)
		r.publish("lapsed")
		r.wantPushed()
		r.request("hub.lease_seconds", "99999999999")
		r.publish("again")
		if r.wantPushed("again"); r.lease != "2592000" {
			t.Errorf("granted %s seconds", r.lease)
		}
		r.request("hub.mode", "unsubscribe")
		r.publish("after")
		r.wantPushed()
	})
}

func TestOurHubLetsGoOfReaders(t *testing.T) {
	r := newPushWorld(t).newFeedReader()
	r.request("", "")
	r.behave(http.StatusNotFound, false)
	r.request("hub.mode", "unsubscribe") // someone else's wish
	r.publish("never taken")
	for range 10 {
		r.serve()
		r.Clock.Advance(2 * time.Hour)
	}
	r.behave(http.StatusOK, true)
	r.publish("taken")
	r.wantPushed("taken")

	r.behave(http.StatusGone, true)
	r.publish("gone")
	r.wantPushed()
	r.behave(http.StatusOK, true)
	r.Clock.Advance(time.Hour)
	r.wantPushed()

	r.request("", "")
	_, err := r.App.Subscriptions.Secrets(t.Context(), "notes", subscriptions.Rotation{Atom: true})
	r.Check(err)
	r.publish("under a new address")
	r.wantPushed()
}

func TestOurHubRefusesBadRequests(t *testing.T) {
	r := newPushWorld(t).newFeedReader()
	for _, c := range []struct {
		field, value string
		status       int
	}{
		{"hub.mode", "publish", 422}, {"hub.topic", "https://other.example/feed", 422}, {"hub.topic", r.topic + "X", 404},
		{"hub.callback", "mailto:a@example.org", 422}, {"hub.secret", strings.Repeat("s", 200), 422}, {"padding", strings.Repeat("p", 20_000), 413},
	} {
		wantStatus(r.World, c.field, r.request(c.field, c.value), c.status)
	}
	r.behave(http.StatusOK, false)
	wantStatus(r.World, "unconfirmed", r.request("", ""), http.StatusAccepted)
	r.publish("unwanted")
	r.wantPushed()

	r.behave(http.StatusOK, true)
	r.request("", "")
	r.reconfigure(func(c *app.Config) { c.AllowPrivate = false })
	r.Site.Forget()
	wantStatus(r.World, "a private callback", r.request("", ""), http.StatusForbidden)
	r.publish("guarded")
	if r.wantPushed(); len(r.Site.Requests()) > 0 {
		t.Errorf("reached a private callback: %v", r.Site.Requests())
	}
}

func TestOneFreshetSubscribesToAnother(t *testing.T) {
	r := newPushWorld(t).newFeedReader()
	downstream := &pushWorld{World: &testapp.World{T: t, Clock: r.Clock, Start: r.topic, Config: app.Config{DataDir: t.TempDir(), Clock: r.Clock}}}
	downstream.Open()
	t.Cleanup(func() { r.Check(downstream.App.Close()) })
	downstream.reconfigure(func(c *app.Config) { c.PublicURL = downstream.listen() })
	downstream.Crawl()
	downstream.serve()
	r.serve()
	wantInForce(downstream.World, "push", "")
	r.publish("relayed")
	r.serve()
	downstream.WantEvents("item created relayed")
	downstream.pollAfter(time.Minute)
	downstream.WantEvents()
}
