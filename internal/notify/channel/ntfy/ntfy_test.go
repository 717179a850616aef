package ntfy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
)

func start(t *testing.T, options ...string) (address string) {
	address = channeltest.FreeAddress(t)
	config := filepath.Join(t.TempDir(), "server.yml")
	if err := os.WriteFile(config, []byte("listen-http: "+address), 0o600); err != nil {
		t.Fatal(err)
	}
	channeltest.Start(t, []string{address}, "ntfy", append([]string{"serve", "--config", config}, options...)...)
	return address
}

func TestNotificationsArriveAsText(t *testing.T) {
	address := start(t)
	sender := channeltest.Open(t, channeltest.Channels(t, destination.Config{}), "ntfy://"+address+"/deals")
	parcels := append([]channel.Parcel{channeltest.Change("Чайник "+channeltest.Hostile, channeltest.Hostile)}, channeltest.Oversized()...)
	channeltest.Send(t, sender, parcels...)

	decoder := json.NewDecoder(bytes.NewReader(channeltest.Get(t, "http://"+address+"/deals/json?poll=1")))
	for i, p := range parcels {
		var got struct {
			Title, Message, Click string
			ContentType           string `json:"content_type"`
		}
		if err := decoder.Decode(&got); err != nil {
			t.Fatal(i, err)
		}
		want := p.Message()
		if strings.ReplaceAll(got.Title, message.Joiner, "") != want.Title || got.Click != want.Link || got.ContentType != "" ||
			!strings.HasSuffix(got.Message, want.Footer()) {
			t.Errorf("parcel %d came as %+v", i, got)
		}
		if i == 0 {
			channeltest.Holds(t, got.Message, "+ <b>x</b> <!channel>")
		}
	}
}

func TestTheDefaultBurstIsNeverExceeded(t *testing.T) {
	address := start(t)
	channels := channeltest.Channels(t, destination.Config{Clock: channeltest.Clock()})
	p := channeltest.Change("a", "b")
	for i := range 60 {
		channeltest.Send(t, channeltest.Open(t, channels, "ntfy://"+address+"/"+strings.Repeat("t", i+1)), p)
	}
	r := channeltest.Refused(t, channeltest.Open(t, channels, "ntfy://"+address+"/other"), p, channel.Wait)
	if r.RetryAfter != 5*time.Minute || strings.Contains(r.Reason.Error(), "429") {
		t.Errorf("%+v", r)
	}
}

func TestAStricterServerIsWaitedFor(t *testing.T) {
	address := start(t, "--visitor-request-limit-burst", "1", "--visitor-request-limit-replenish", "1h")
	sender := channeltest.Open(t, channeltest.Channels(t, destination.Config{}), "ntfy://"+address+"/deals")
	channeltest.Send(t, sender, channeltest.Change("a", "b"))
	if r := channeltest.Refused(t, sender, channeltest.Change("a", "c"), channel.Wait); r.RetryAfter < 5*time.Second || !strings.Contains(r.Reason.Error(), "429") {
		t.Errorf("%+v", r)
	}
}

func TestAccounts(t *testing.T) {
	const (
		token = "tk_0123456789abcdefghijklmnopqrs"
		hash  = "$2a$10$JZvwZ3BpvLx6CGu7Bi34pOgeUzLgyiWC0j9NX9f0b9MSeX3gvvBUu" // bcrypt of hunter2
	)
	address := start(t, "--auth-file", "users.db", "--auth-default-access", "deny-all", "--auth-users", "me:"+hash+":admin", "--auth-tokens", "me:"+token)
	channels := channeltest.Channels(t, destination.Config{})
	p := channeltest.Change("a", "b")
	for _, account := range []string{"me:hunter2@", token + "@"} {
		channeltest.Send(t, channeltest.Open(t, channels, "ntfy://"+account+address+"/deals"), p)
	}
	for _, account := range []string{"", "me:hunter3@"} {
		reason := channeltest.Refused(t, channeltest.Open(t, channels, "ntfy://"+account+address+"/deals"), p, channel.Wait).Reason.Error()
		channeltest.Holds(t, reason, "USER:PASSWORD")
		channeltest.Lacks(t, reason, "hunter")
	}
}
