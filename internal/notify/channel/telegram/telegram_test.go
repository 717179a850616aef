package telegram_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
)

func setUp(t *testing.T) (*telegramtest.Server, *destination.Channels, *clock.Virtual) {
	c := channeltest.Clock()
	server := telegramtest.New(t, c)
	return server, channeltest.Channels(t, destination.Config{TelegramToken: telegramtest.Token, TelegramAPI: server.URL, Clock: c}), c
}

func bot(t *testing.T, channels *destination.Channels) *telegram.Client {
	client, err := channels.Telegram()
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestTextStaysText(t *testing.T) {
	server, channels, _ := setUp(t)
	fish := channeltest.Change("Menu", "")
	fish.Events[0].Type, fish.Events[0].Data.Text = "freshet.item.created", "Fish & chips\nunder <5"
	channeltest.Send(t, channeltest.Open(t, channels, "telegram:1"), fish, channeltest.Change(channeltest.Hostile, channeltest.Hostile+" /unsub"))
	sent := server.Messages()
	channeltest.Holds(t, sent[0].Raw, "Fish &amp; chips\nunder &lt;5")
	channeltest.Holds(t, sent[1].Text, "<b>x</b>")
	channeltest.Lacks(t, sent[1].Text, "@everyone", "tg://", "/unsub")
	if !slices.Equal(sent[1].Links, []string{channeltest.Link}) {
		t.Errorf("links to %q", sent[1].Links)
	}
}

func TestOversizedMessagesFitAndKeepTheirLink(t *testing.T) {
	server, channels, _ := setUp(t)
	channeltest.Send(t, channeltest.Open(t, channels, "telegram:1"), channeltest.Oversized()...)
	for i, sent := range server.Messages() {
		if len(sent.Links) == 0 || !strings.HasPrefix(sent.Links[0], channeltest.Link) {
			t.Errorf("message %d links to %q", i, sent.Links)
		}
	}
	if refused := server.Refused(); len(refused) > 0 {
		t.Errorf("refused: %q", refused)
	}
}

func TestRefusedMarkupFallsBackToPlainText(t *testing.T) {
	server, channels, _ := setUp(t)
	server.RefuseMarkup(1)
	channeltest.Send(t, channeltest.Open(t, channels, "telegram:1"), append(channeltest.Oversized(), channeltest.Change("A & B", "@all"))...)
	sent := server.Messages()
	channeltest.Holds(t, sent[len(sent)-1].Raw, "A & B\n"+channeltest.Link, "@"+message.Joiner+"all")
}

func TestRetryAfterSilencesOneChatForAllItsSenders(t *testing.T) {
	server, channels, c := setUp(t)
	sender := channeltest.Open(t, channels, "telegram:1")
	for i := range 5 {
		p := channeltest.Change(fmt.Sprint("news ", i), "x")
		if i == 1 {
			server.Throttle(1, 7*time.Second)
			if r := channeltest.Refused(t, sender, p, channel.Wait); r.RetryAfter != 7*time.Second {
				t.Fatalf("told to wait %s", r.RetryAfter)
			}
			channeltest.Send(t, channeltest.Open(t, channels, "telegram:2"), p)
			c.Advance(6 * time.Second)
			c.Advance(channeltest.Refused(t, channeltest.Open(t, channels, "telegram:1"), p, channel.Wait).RetryAfter)
		}
		channeltest.Send(t, sender, p)
	}
	sent := slices.DeleteFunc(server.Messages(), func(s telegramtest.Sent) bool { return s.Chat != 1 })
	if len(sent) != 5 || len(server.Refused()) != 1 {
		t.Fatalf("accepted %+v, refused %q", sent, server.Refused())
	}
	for i, s := range sent {
		channeltest.Holds(t, s.Text, fmt.Sprint("news ", i))
	}
}

func TestRatesHoldAcrossSenders(t *testing.T) {
	for name, test := range map[string]struct {
		chat func(i int) int
		took time.Duration
	}{
		"one chat":   {func(int) int { return 1 }, 69 * time.Second},
		"one group":  {func(int) int { return -1 }, 69 * 3 * time.Second},
		"many chats": {func(i int) int { return i + 1 }, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			server, channels, c := setUp(t)
			start := c.Now()
			var senders sync.WaitGroup
			for i := range 70 {
				sender := channeltest.Open(t, channels, fmt.Sprint("telegram:", test.chat(i)))
				senders.Go(func() {
					if err := sender.Send(t.Context(), channeltest.Change("news", "x")); err != nil {
						t.Error(err)
					}
				})
			}
			senders.Wait()
			if took := c.Now().Sub(start); took < test.took || len(server.Messages()) != 70 {
				t.Errorf("%d messages in %s, want 70 in at least %s", len(server.Messages()), took, test.took)
			}
		})
	}
}

func TestTheFakeEnforcesItsRate(t *testing.T) {
	server, channels, c := setUp(t)
	stranger := channeltest.Channels(t, destination.Config{TelegramToken: telegramtest.Token, TelegramAPI: server.URL, Clock: c})
	channeltest.Send(t, channeltest.Open(t, channels, "telegram:1"), channeltest.Change("a", "x"))
	channeltest.Holds(t, channeltest.Refused(t, channeltest.Open(t, stranger, "telegram:1"), channeltest.Change("b", "x"), channel.Wait).Reason.Error(), "429")
}

func TestRefusals(t *testing.T) {
	server, channels, c := setUp(t)
	p := channeltest.Change("news", "x")
	server.Migrate(-5, -1009001)
	moved := channeltest.Refused(t, channeltest.Open(t, channels, "telegram:-5"), p, channel.Moved)
	channeltest.Send(t, channeltest.Open(t, channels, moved.MovedTo), p)
	if chat := server.Await(t, 1)[0].Chat; chat != -1009001 {
		t.Errorf("went to %d", chat)
	}
	server.Block(2, true)
	channeltest.Refused(t, channeltest.Open(t, channels, "telegram:2"), p, channel.Gone)
	channeltest.Refused(t, channeltest.Open(t, channels, "telegram:@nowhere"), p, channel.Gone)

	for api, hint := range map[string]string{server.URL: "FRESHET_TELEGRAM_TOKEN", "http://" + channeltest.FreeAddress(t): "cannot reach"} {
		wrong := channeltest.Channels(t, destination.Config{TelegramToken: "1:hunter2", TelegramAPI: api, Clock: c})
		reason := channeltest.Refused(t, channeltest.Open(t, wrong, "telegram:3"), p, channel.Wait).Reason.Error()
		channeltest.Holds(t, reason, hint)
		channeltest.Lacks(t, reason, "hunter2")
	}
}

func TestBotReadsMessagesAndPosts(t *testing.T) {
	server, channels, _ := setUp(t)
	client := bot(t, channels)
	if me, err := client.Me(t.Context()); err != nil || me.Username != telegramtest.BotName {
		t.Fatal(me, err)
	}
	server.Say(1, "/list")
	server.Post(-100, "/start code")
	updates, err := client.Updates(t.Context(), 0, 0)
	if err != nil || len(updates) != 2 || updates[0].Said().Text != "/list" || updates[1].Said().Chat.ID != -100 {
		t.Fatal(updates, err)
	}
	ended := make(chan error)
	go func() {
		_, err := client.Updates(t.Context(), updates[1].ID+1, time.Hour)
		ended <- err
	}()
	server.AwaitRead(t)
	if again, err := client.Updates(t.Context(), 0, 0); err != nil || len(again) > 0 {
		t.Errorf("after confirming: %v, %v", again, err)
	}
	channeltest.Holds(t, fmt.Sprint(<-ended), "409", "a bot of its own")
}

func TestLongRepliesAreSplitAndLoseNothing(t *testing.T) {
	server, channels, _ := setUp(t)
	text := strings.Repeat("<a line>\n", 1000) + strings.Repeat("😀", 3000)
	if err := bot(t, channels).SendText(t.Context(), 1, 0, text); err != nil {
		t.Fatal(err)
	}
	var whole strings.Builder
	for _, sent := range server.Messages() {
		whole.WriteString(sent.Text)
	}
	if whole.String() != text || !strings.HasSuffix(server.Messages()[0].Text, "\n") {
		t.Errorf("%d bytes of %d arrived, or a line was cut", whole.Len(), len(text))
	}
}
