package websub

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest/push"
	"github.com/freshet/freshet/internal/ingest/websub/hubtest"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func address(t testing.TB, text string) weburl.URL {
	u, err := weburl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestDiscover(t *testing.T) {
	feed := address(t, "https://user:secret@a.example/feed")
	for want, doc := range map[string]Document{
		" ": {Address: feed, Self: "https://a.example/self", Hubs: []string{"mailto:hub@a.example"}},
		"https://hub.example/ https://a.example/feed": {Address: feed, Hubs: []string{"https://hub.example/", "https://second.example/"}},
		"https://h.example/a,b https://b.example/self": {Address: feed, Hubs: []string{"https://body.example/"}, Self: "https://body.example/self", Links: []string{
			`</style>; title="a, <https://quoted.example/>; rel=hub \" "; rel=preload, <https://h.example/a,b>;REL="alternate HUB"`, `<https://b.example/self>; rel=self`,
		}},
		"https://pubsubhubbub.appspot.com/subscribe https://www.youtube.com/xml/feeds/videos.xml?channel_id=UC1": {
			Address: address(t, "https://www.youtube.com/feeds/videos.xml?channel_id=UC1"), Self: "http://www.youtube.com/feeds/videos.xml?channel_id=UC1",
		},
	} {
		if offer := Discover(doc); offer.Endpoint.String()+" "+offer.Topic != want {
			t.Errorf("got %+v, want %s", offer, want)
		}
	}
}

func FuzzLinks(f *testing.F) {
	f.Add(`<a>; title="\""; rel="hub", <b>`)
	f.Fuzz(func(t *testing.T, header string) {
		for _, target := range targets([]string{header}, "hub") {
			if !strings.Contains(header, "<"+target+">") {
				t.Errorf("made up %q", target)
			}
		}
	})
}

func TestEachSignatureMethod(t *testing.T) {
	for method, algorithm := range map[string]func() hash.Hash{"sha256": sha256.New, "sha384": sha512.New384, "SHA512": sha512.New} {
		mac := hmac.New(algorithm, []byte("secret"))
		mac.Write([]byte("body"))
		signature := fmt.Sprintf("%s=%x", method, mac.Sum(nil))
		if !signed([]byte("body"), "secret", signature) || signed([]byte("body"), "secret", signature[:len(signature)-2]) || signed([]byte("body"), "secret", method+"=") {
			t.Errorf("%s is misjudged", method)
		}
	}
}

// unsaved is a store in which a push is the caller's own copy.
type unsaved struct{ push.Store }

func (unsaved) Tracked(context.Context, source.ID) (source.Source, source.ScheduleState, bool, error) {
	return source.Source{}, source.ScheduleState{}, true, nil
}

func (unsaved) EditPush(_ context.Context, _ *source.Push, edit func(*source.PushState) bool) (bool, error) {
	return edit(&source.PushState{}), nil
}

func TestOnlyTheOperatorsPrivateSourceMayUseAPrivateHub(t *testing.T) {
	hub := hubtest.New(hubtest.Quirks{})
	defer hub.Close()
	s := Subscriber{Tracker: push.Tracker{Store: unsaved{}, Clock: clock.System{}, Base: "https://freshet.example"}, Fetcher: fetch.New(fetch.Config{})}
	local := address(t, hub.URL)
	for _, c := range []struct {
		p       source.Push
		reaches bool
	}{
		{source.Push{Home: address(t, "https://blog.example/"), WasPublic: true}, false},
		{source.Push{Home: local, Guarded: true}, false},
		{source.Push{Home: local}, true},
	} {
		c.p.Endpoint, c.p.Due, c.p.Token, c.p.Secret = local, time.Unix(1, 0), "TOKEN", "SECRET"
		if err := s.SendDue(t.Context(), &c.p); err != nil || (hub.Last() != nil) != c.reaches || strings.Contains(problem.Wording{Language: "it"}.Message(push.Explain(&c.p, time.Now())), "hub privato") == c.reaches {
			t.Errorf("%+v: %v, and the hub got %v", c.p, err, hub.Last())
		}
	}
}
