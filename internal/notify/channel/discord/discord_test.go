package discord_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

type embed struct {
	Title, URL, Description string
	Footer                  struct{ Text string }
}

// fake is Discord's webhooks, of which only /api/webhooks/1/hunter2 works. It also refuses a post
// that could mention someone or be lost unnoticed.
type fake struct {
	embeds  []embed
	limited bool
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var p struct {
		Content  string
		Embeds   []embed
		Mentions struct{ Parse []string } `json:"allowed_mentions"`
	}
	valid := json.NewDecoder(r.Body).Decode(&p) == nil && length(p.Content) <= 2000 && len(p.Embeds) <= 10
	total := 0
	for _, e := range p.Embeds {
		total += length(e.Title + e.Description + e.Footer.Text)
		valid = valid && length(e.Title) <= 256 && length(e.Description) <= 4096 && len(e.URL) <= 2048 && !strings.HasPrefix(e.URL, "http://intranet/")
	}
	switch {
	case r.URL.Path != "/api/webhooks/1/hunter2":
		http.Error(w, `{"message": "Unknown Webhook", "code": 10015}`, http.StatusNotFound)
	case f.limited:
		w.Header().Set("Retry-After", "3")
		http.Error(w, `{"message": "You are being rate limited.", "retry_after": 2.5}`, http.StatusTooManyRequests)
	case !valid || total > 6000 || p.Mentions.Parse == nil || len(p.Mentions.Parse) > 0 || r.URL.RawQuery != "thread_id=9&wait=true":
		http.Error(w, `{"message": "Invalid Form Body", "code": 50035}`, http.StatusBadRequest)
	default:
		f.embeds = append(f.embeds, p.Embeds...)
	}
}

func start(t *testing.T, token string) (*fake, channel.Sender) {
	f := &fake{}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	channels := channeltest.Channels(t, destination.Config{Clock: channeltest.Clock()})
	return f, channeltest.Open(t, channels, "discord://"+server.Listener.Addr().String()+"/api/webhooks/1/"+token+"?thread_id=9")
}

func TestTextStaysText(t *testing.T) {
	f, sender := start(t, "hunter2")
	p := channeltest.Change(channeltest.Hostile, "")
	p.Events[0].Type, p.Events[0].Data.Text = "freshet.page.created", "# Big \\*a*\n> ||b|| ~~c~~ `d`\n"+channeltest.Hostile
	channeltest.Send(t, sender, p)
	got := f.embeds[0]
	unescaped := regexp.MustCompile(`\\.`).ReplaceAllString(got.Title+got.Description, "")
	channeltest.Lacks(t, unescaped, "*", "_", "<", ">", "[", "|", "~", "`", "#", "@everyone", "tg://")
	channeltest.Holds(t, got.Description, `\# Big`)
	if got.URL != channeltest.Link {
		t.Errorf("links to %q", got.URL)
	}
}

func TestOversizedMessagesFitAndKeepTheirLink(t *testing.T) {
	f, sender := start(t, "hunter2")
	channeltest.Send(t, sender, channeltest.Oversized()...)
	for i, e := range f.embeds {
		if !strings.Contains(e.URL+e.Description, channeltest.Link) {
			t.Errorf("parcel %d lost its link", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	p := channeltest.Change("a", "b")
	_, deleted := start(t, "hunter3")
	channeltest.Holds(t, channeltest.Refused(t, deleted, p, channel.Gone).Reason.Error(), "Unknown Webhook")
	f, sender := start(t, "hunter2")
	f.limited = true
	if r := channeltest.Refused(t, sender, p, channel.Wait); r.RetryAfter != 2500*time.Millisecond {
		t.Errorf("%+v", r)
	}
}

func TestAddressesStayWhole(t *testing.T) {
	f, sender := start(t, "hunter2")
	p := channeltest.Change("a", "see_this: https://example.org/@alice/a_b_(c)#d")
	p.Events[0].Subject = "http://intranet/a_b"
	channeltest.Send(t, sender, p)
	channeltest.Holds(t, f.embeds[0].Description, "http://intranet/a_b\n", `see\_this: https://example.org/@alice/a_b_(c)#d`)
}
