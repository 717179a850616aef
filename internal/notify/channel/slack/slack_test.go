package slack_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

type node struct {
	Type, Text, URL string
	Elements        []node
}

type post struct {
	Text   string
	Mrkdwn *bool
	Blocks []node
}

// fake is Slack's incoming webhooks, of which only /services/T/B/hunter2 works.
type fake struct {
	clock *clock.Virtual
	posts []post
	last  time.Time
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var p post
	err := json.NewDecoder(r.Body).Decode(&p)
	switch {
	case strings.HasSuffix(r.URL.Path, "/archived"):
		http.Error(w, "channel_is_archived", http.StatusGone)
	case strings.HasSuffix(r.URL.Path, "/revoked"):
		http.Error(w, "invalid_token", http.StatusForbidden)
	case r.URL.Path != "/services/T/B/hunter2":
		http.Error(w, "no_service", http.StatusNotFound)
	case f.clock.Now().Sub(f.last) < time.Second:
		w.Header().Set("Retry-After", "30")
		http.Error(w, "rate_limited", http.StatusTooManyRequests)
	case err != nil || p.Text == "" || len(utf16.Encode([]rune(p.Text))) > 3000:
		http.Error(w, "invalid_payload", http.StatusBadRequest)
	case slices.ContainsFunc(p.spans(), func(n node) bool { return n.Text == "" || (n.Type == "link") != (n.URL != "") }):
		http.Error(w, "invalid_blocks", http.StatusBadRequest)
	default:
		f.posts, f.last = append(f.posts, p), f.clock.Now()
	}
}

func (p post) spans() []node { return p.Blocks[0].Elements[0].Elements }

func start(t *testing.T) (f *fake, open func(token string) channel.Sender) {
	f = &fake{clock: channeltest.Clock()}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	channels := channeltest.Channels(t, destination.Config{Clock: f.clock})
	return f, func(token string) channel.Sender {
		return channeltest.Open(t, channels, "slack://"+server.Listener.Addr().String()+"/services/T/B/"+token)
	}
}

func TestTextStaysText(t *testing.T) {
	f, open := start(t)
	channeltest.Send(t, open("hunter2"), channeltest.Change(channeltest.Hostile, channeltest.Hostile))
	got := f.posts[0]
	channeltest.Lacks(t, got.Text, "<", ">", "@everyone", "](", "tg://")
	if got.Mrkdwn == nil || *got.Mrkdwn || got.Blocks[0].Type != "rich_text" {
		t.Errorf("markup is on in %+v", got)
	}
	spans := got.spans()
	channeltest.Holds(t, spans[1].Text, "+ <b>x</b> <!channel>")
	if spans[0].URL != channeltest.Link || slices.ContainsFunc(spans[1:], func(n node) bool { return n.Type != "text" }) {
		t.Errorf("spans are %+v", spans)
	}
}

func TestSendersKeepToTheSizeAndTheRate(t *testing.T) {
	f, open := start(t)
	for i, p := range channeltest.Oversized() {
		channeltest.Send(t, open("hunter2"), p)
		if !slices.ContainsFunc(f.posts[i].spans(), func(n node) bool { return strings.HasPrefix(n.URL, channeltest.Link) }) {
			t.Errorf("parcel %d lost its link", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	f, open := start(t)
	p := channeltest.Change("a", "b")
	for token, said := range map[string]string{"archived": "410", "revoked": "invalid_token", "hunter3": "no_service"} {
		reason := channeltest.Refused(t, open(token), p, channel.Gone).Reason.Error()
		channeltest.Holds(t, reason, said)
		channeltest.Lacks(t, reason, token)
	}
	f.last = f.clock.Now()
	if r := channeltest.Refused(t, open("hunter2"), p, channel.Wait); r.RetryAfter != 30*time.Second {
		t.Errorf("%+v", r)
	}
}

func TestATemplateIsTheWholeMessageWithItsLinks(t *testing.T) {
	f, open := start(t)
	p := channeltest.Change("<!channel>", "b")
	p.Template = "See {{.title}} {{.subject}}"
	channeltest.Send(t, open("hunter2"), p)
	if spans := f.posts[0].spans(); len(spans) != 2 || spans[0].Text != "See <!channel> " || spans[1].URL != channeltest.Link {
		t.Errorf("spans are %+v", spans)
	}
	channeltest.Lacks(t, f.posts[0].Text, "<", "subscription")
}
