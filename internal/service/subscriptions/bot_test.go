package subscriptions_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

// say has a chat write to the bot, whose one answer must hold these words; for "" it must be silent.
func say(w *testapp.Subscribers, chat int64, text, words string) {
	w.T.Helper()
	w.Bot.Say(chat, text)
	w.Bot.AwaitRead(w.T)
	if got := w.WantMessages(min(len(words), 1)); words != "" && (got[0].Chat != chat || !strings.Contains(got[0].Text, words)) {
		w.T.Fatalf("%q got %+v, want %q", text, got, words)
	}
}

func linkCode(w *testapp.Subscribers, org string) string {
	w.T.Helper()
	link, err := w.App.Subscriptions.LinkTelegram(w.T.Context(), org)
	if w.Check(err); link.URL != "https://t.me/"+telegramtest.BotName+"?start="+link.Code {
		w.T.Errorf("%+v", link)
	}
	return link.Code
}

func TestALinkedChatManagesItsOwnSubscriptions(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		stale := linkCode(w, "")
		w.Clock.Advance(2 * time.Hour)
		w.RunBot()
		say(w, 7, "/start "+stale, "")
		code := linkCode(w, "")
		say(w, 7, "/sub note", "")
		say(w, 7, "/start "+code, "linked")
		say(w, 8, "/start "+code, "")
		say(w, 8, "/list", "")

		say(w, 7, "/sub note (", "column")
		say(w, 7, "/sub note", "Subscribed as note: note")
		say(w, 7, "/sub note", "Subscribed as note: note")
		say(w, -9, "/start@"+telegramtest.BotName+" "+linkCode(w, "trento"), "linked")
		say(w, -9, "/list@another_bot", "")
		say(w, -9, "/list", "no subscriptions")
		say(w, -9, "/unsub note", "no subscription of that name")
		say(w, -9, "/sub a note", "Subscribed")
		w.Post("of no organisation")
		if m := w.WantMessages(1)[0]; m.Chat != 7 {
			t.Errorf("%+v", m)
		}

		w.Bot.Block(7, true)
		w.Post("while blocked")
		w.WantMessages(0)
		w.Bot.Block(7, false)
		w.Bot.Say(7, "/start")
		w.Bot.AwaitRead(t)
		if m := w.WantMessages(2)[1]; !strings.Contains(m.Text, "while blocked") {
			t.Errorf("%+v", m)
		}
		say(w, 7, "/unsub note", "Ended")
		w.Post("unheard")
		w.WantMessages(0)

		w.Bot.Inject(telegram.Update{Message: &telegram.Message{Chat: telegram.Chat{ID: -9, Type: "group"}, MigrateTo: -1009}})
		say(w, -1009, "/list", "a-note: a AND note")
		w.Check(w.App.Subscriptions.UnlinkTelegram(t.Context(), -1009))
		say(w, -1009, "/list", "")
		if left, err := w.App.Subscriptions.List(t.Context(), "", 0); err != nil || len(left.Items) > 0 {
			t.Errorf("%+v, %v", left, err)
		}
	})
}

func TestOneProcessReadsTheBotAtATime(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	other := peer(w)
	w.Bot.Say(7, "hello")
	poll := func(a *app.App, want bool) {
		t.Helper()
		if held, err := pollBot(t.Context(), a); err != nil || held != want {
			t.Fatalf("held: %v, %v", held, err)
		}
	}
	poll(w.App, true)
	poll(other, false)
	w.Clock.Advance(30 * time.Second)
	poll(other, true)
	poll(w.App, false)
}

func TestWithoutATokenTheBotDoesNotRun(t *testing.T) {
	w := testapp.New(t, nil)
	w.Check(w.App.Subscriptions.RunBot(t.Context(), w.App.Pushes.ReceiveChannelPost))
}

func TestAForumsTopicGetsItsAnswersAndMatches(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.RunBot()
	say(w, -9, "/start "+linkCode(w, ""), "linked")
	// The second is a reply outside a forum, which has a thread too.
	for topic, m := range map[int64]telegram.Message{45: {Thread: 45, InTopic: true}, 0: {Thread: 46}} {
		m.Chat, m.Text = telegram.Chat{ID: -9, Type: "supergroup"}, "/sub note"
		w.Bot.Inject(telegram.Update{Message: &m})
		w.Bot.AwaitRead(t)
		if answer := w.WantMessages(1)[0]; answer.Topic != topic {
			t.Errorf("%+v, want the topic %d", answer, topic)
		}
	}
	w.Post("a")
	if sent := w.WantMessages(2); sent[0].Topic+sent[1].Topic != 45 {
		t.Errorf("%+v", sent)
	}
}

// pollBot has the bot read once, and reports whether it was this process's turn.
func pollBot(ctx context.Context, a *app.App) (bool, error) {
	b, err := a.Subscriptions.Bot(ctx, a.Pushes.ReceiveChannelPost)
	if err != nil {
		return false, err
	}
	return b.Poll(ctx)
}
