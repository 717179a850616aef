package telegram_test

import (
	"testing"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/notify/destination"
)

func TestTopicsOwnBotsAndTemplates(t *testing.T) {
	clock := channeltest.Clock()
	server := telegramtest.New(t, clock)
	channels := channeltest.Channels(t, destination.Config{TelegramAPI: server.URL, Clock: clock})
	bot, p := "tgram://"+telegramtest.Token+"/", channeltest.Change("<b>@bob", "https://medium.example/@alice/post")
	channeltest.Send(t, channeltest.Open(t, channels, bot+"-100:1"), p)
	p.Template = "{{.title}}\n\n{{.data.added}}"
	channeltest.Send(t, channeltest.Open(t, channels, bot+"-100?topic=45"), p)
	sent := server.Messages()
	if sent[0].Topic != 0 || sent[1].Topic != 45 || sent[1].Text != "<b>@\u2060bob\n\nhttps://medium.example/@alice/post" {
		t.Errorf("%+v", sent)
	}
	server.Migrate(-7, -1007)
	if r := channeltest.Refused(t, channeltest.Open(t, channels, bot+"-7"), p, channel.Moved); r.MovedTo != bot+"-1007" {
		t.Errorf("moved to %s", r.MovedTo)
	}
}
