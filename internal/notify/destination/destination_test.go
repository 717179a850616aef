package destination_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

var valid = []struct{ text, channel, shown string }{
	{"https://example.org/hook", "webhook", "https://example.org/hook"},
	{" HTTP://[::1]:8080 ", "webhook", "http://[::1]:8080"},
	{"https://me:hunter2@example.org/hooks/catch/hunter?key=hunter2", "webhook", "https://***@example.org/hooks/***?***"},
	{"https://example.org/hunter2", "webhook", "https://example.org/***"},
	{"telegram:-1001234567890", "telegram", "telegram:-1001234567890"},
	{"telegram:-100/45", "telegram", "telegram:-100:45"},
	{"matrix://hunter2@example.org/#deals:example.org", "matrix", "matrix://***@example.org/#deals:example.org"},
	{"teams://x.logic.azure.com/workflows/1/triggers/manual/paths/invoke?sig=hunter2", "teams", "teams://x.logic.azure.com/***"},
	{"googlechat://chat.googleapis.com/v1/spaces/A/messages?key=k&token=hunter2", "googlechat", "googlechat://chat.googleapis.com/***"},
	{"mattermost://example.org/hooks/hunter2#sales", "mattermost", "mattermost://example.org/***#sales"},
	{"signal://nas:8080/+15550000001/group.hunter2/a=", "signal", "signal://nas:8080/***"},
	{"gotify://nas/Ahunter20000000?priority=7", "gotify", "gotify://nas/***"},
	{"pushover://shoutrrr:hunter2@user1", "pushover", "pushover://***"},
	{"mqtt://me:hunter2@nas/home/deals", "mqtt", "mqtt://***@nas/home/deals"},
	{"telegram:+007", "telegram", "telegram:7"},
	{"telegram:@my_channel", "telegram", "telegram:@my_channel"},
	{"mailto:me+deals@example.org", "mail", "mailto:me+deals@example.org"},
	{"nats://localhost/freshet.events", "nats", "nats://localhost/freshet.events"},
	{"nats+tls://hunter2@example.org:4222/a", "nats", "nats+tls://***@example.org:4222/a"},
	{"ntfy://ntfy.sh/hunter2", "ntfy", "ntfy://ntfy.sh/***"},
	{"ntfy+http://tk_hunter2@nas/ntfy/deals", "ntfy", "ntfy+http://***@nas/deals"},
	{"slack://hooks.slack.com/services/T1/B1/hunter2", "slack", "slack://hooks.slack.com/***"},
	{"slack+http://chat:8065/hooks/hunter2", "slack", "slack+http://chat:8065/***"},
	{"discord://discord.com/api/webhooks/1/hunter2?thread_id=2", "discord", "discord://discord.com/***"},
}

func TestParse(t *testing.T) {
	for _, test := range valid {
		d, err := destination.Parse(test.text)
		if err != nil || d.Channel() != test.channel || d.String() != test.shown || d.ForPeople() == (test.channel == "webhook" || test.channel == "nats" || test.channel == "mqtt") {
			t.Errorf("%q is %s %q: %v", test.text, d.Channel(), d, err)
		}
		channeltest.Lacks(t, fmt.Sprintf("%v %+v %#v", d, d, d), "hunter")
		if strings.Count(d.Reveal(), "hunter") != strings.Count(test.text, "hunter") {
			t.Errorf("%q is stored as %q", test.text, d.Reveal())
		}
	}
}

func TestErrorsShowTheFormAndNotTheText(t *testing.T) {
	for form, texts := range map[string][]string{
		"starts with":         {"", "me@example.org", "example.org/hunter2", "ftp://hunter2", "file:///hunter2"},
		"https://HOST/PATH":   {"https://", "https:hunter2", "https://me:hunter2@/", "https://a:99999/", "https://a/hunter 2", "https://a/%hunter"},
		"telegram:CHAT_ID":    {"telegram:", "telegram:0", "telegram:@", "telegram://1:hunter2@telegram"},
		"mailto:ADDRESS":      {"mailto:me", "mailto:a@b.c,d@e.f", "mailto:a@b.c?bcc=d", "mailto:a@b.c\r\nBcc:d@e.f", "mailto://a@b.c"},
		"nats://HOST/SUBJECT": {"nats://hunter2@a", "nats://a/b.*", "nats://a/b..c", "nats://a/b%20c", "nats://a,b/c", "nats://a/$JS.API.INFO"},
		"ntfy://HOST/TOPIC":   {"ntfy://hunter2.example", "ntfy://a/hunter.2", "ntfy://a/" + strings.Repeat("t", 65)},
		"slack:// for":        {"slack://hooks.slack.com", "slack://xoxb-hunter2/general"},
		"discord:// for":      {"discord://hunter2@123"},
		"a Matrix room":       {"matrix://hunter2@example.org", "matrix://example.org/#a", "matrix://hunter2@example.org/@me"},
		"Workflows webhook":   {"msteams://team/a/b/hunter2", "teams://example.org/hunter2"},
		"gotify://HOST/TOKEN": {"gotify://nas/hunter2", "gotify://nas/Ahunter20000000?priority=11"},
		"mqtt://HOST/TOPIC":   {"mqtt://nas", "mqtt://nas/a/#", "mqtt://nas/$SYS/a", "mqtts://nas/a?verify=no"},
		"USER_KEY@APP_TOKEN":  {"pover://hunter2"},
		"signal://HOST/FROM":  {"signal://nas/hunter2"},
		"several chats":       {"tgram://1:hunter2/1/2"},
		"write slack:// in":   {"https://hooks.slack.com/services/T1/B1/hunter2"},
		"write discord:// in": {"https://discord.com/api/webhooks/1/hunter2"},
		"limit of 2048 bytes": {"https://a/" + strings.Repeat("x", 2048)},
	} {
		for _, text := range texts {
			if _, err := destination.Parse(text); err == nil || !strings.Contains(err.Error(), form) || strings.Contains(err.Error(), "hunter") {
				t.Errorf("%q: %v; want %q", text, err, form)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range valid {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := destination.Parse(text)
		if err != nil {
			return
		}
		if back, err := destination.Parse(d.Reveal()); err != nil || back.Reveal() != d.Reveal() || back.String() != d.String() {
			t.Errorf("%q came back as %q: %v", d.Reveal(), back.Reveal(), err)
		}
	})
}

func TestCheckNamesTheMissingSetting(t *testing.T) {
	bare := channeltest.Channels(t, destination.Config{})
	ready := channeltest.Channels(t, destination.Config{TelegramToken: "1:a", SMTP: "smtp://localhost"})
	for _, test := range valid {
		d, _ := destination.Parse(test.text)
		want := map[string]string{"telegram": "FRESHET_TELEGRAM_TOKEN is not set", "mail": "FRESHET_SMTP is not set"}[test.channel]
		if err := bare.Check(d); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", d, err)
		}
		if err := ready.Check(d); err != nil {
			t.Errorf("%s: %v", d, err)
		}
	}
}

func TestEveryHostThatADestinationNamesGoesThroughDial(t *testing.T) {
	channels := channeltest.Channels(t, destination.Config{Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		return nil, errors.New("the guard stops " + address)
	}})
	_, port, _ := net.SplitHostPort(channeltest.FreeAddress(t))
	for _, scheme := range []string{"http", "https", "nats", "nats+tls", "ntfy", "ntfy+https", "slack", "discord"} {
		sender := channeltest.Open(t, channels, scheme+"://localhost:"+port+"/x")
		channeltest.Holds(t, channeltest.Refused(t, sender, channeltest.Change("a", "b"), channel.Wait).Reason.Error(), "the guard stops localhost:"+port)
	}
}

func TestAWebPageIsAReceiptFromAWebhookAlone(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "\n<!doctype html><title>Sign in</title>")
	}))
	defer server.Close()
	channels, host, p := channeltest.Channels(t, destination.Config{}), server.Listener.Addr().String(), channeltest.Change("a", "b")
	for _, form := range []string{"ntfy://%s/x", "slack://%s/x", "discord://%s/x", "mattermost://%s/hooks/x", "signal://%s/+15550100/+15550101"} {
		sender := channeltest.Open(t, channels, fmt.Sprintf(form, host))
		channeltest.Holds(t, channeltest.Refused(t, sender, p, channel.Wait).Reason.Error(), "answered with a web page")
	}
	channeltest.Send(t, channeltest.Open(t, channels, server.URL), p)
}
