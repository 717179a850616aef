package app_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/notify/channel/telegram/telegramtest"
)

func (w *subscribers) runBot() {
	ctx, stop := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.app.RunBot(ctx); err != nil {
			w.t.Error(err)
		}
	})
	w.t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// say has a chat write to the bot, whose one answer must hold these words; for "" it must be silent.
func (w *subscribers) say(chat int64, text, words string) {
	w.t.Helper()
	w.bot.Say(chat, text)
	w.bot.AwaitRead(w.t)
	if got := w.told(min(len(words), 1)); words != "" && (got[0].Chat != chat || !strings.Contains(got[0].Text, words)) {
		w.t.Fatalf("%q got %+v, want %q", text, got, words)
	}
}

func (w *subscribers) linkCode(org string) string {
	w.t.Helper()
	link, err := w.app.Subscriptions.LinkTelegram(w.t.Context(), org)
	if w.check(err); link.URL != "https://t.me/"+telegramtest.BotName+"?start="+link.Code {
		w.t.Errorf("%+v", link)
	}
	return link.Code
}

func TestALinkedChatManagesItsOwnSubscriptions(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		stale := w.linkCode("")
		w.clock.Advance(2 * time.Hour)
		w.runBot()
		w.say(7, "/start "+stale, "")
		code := w.linkCode("")
		w.say(7, "/sub note", "")
		w.say(7, "/start "+code, "linked")
		w.say(8, "/start "+code, "")
		w.say(8, "/list", "")

		w.say(7, "/sub note (", "column")
		w.say(7, "/sub note", "Subscribed as note: note")
		w.say(7, "/sub note", "Subscribed as note: note")
		w.say(-9, "/start@"+telegramtest.BotName+" "+w.linkCode("trento"), "linked")
		w.say(-9, "/list@another_bot", "")
		w.say(-9, "/list", "no subscriptions")
		w.say(-9, "/unsub note", "no subscription of that name")
		w.say(-9, "/sub a note", "Subscribed")
		w.post("of no organisation")
		if m := w.told(1)[0]; m.Chat != 7 {
			t.Errorf("%+v", m)
		}

		w.bot.Block(7, true)
		w.post("while blocked")
		w.told(0)
		w.bot.Block(7, false)
		w.bot.Say(7, "/start")
		w.bot.AwaitRead(t)
		if m := w.told(2)[1]; !strings.Contains(m.Text, "while blocked") {
			t.Errorf("%+v", m)
		}
		w.say(7, "/unsub note", "Ended")
		w.post("unheard")
		w.told(0)

		w.bot.Inject(telegram.Update{Message: &telegram.Message{Chat: telegram.Chat{ID: -9, Type: "group"}, MigrateTo: -1009}})
		w.say(-1009, "/list", "a-note: a AND note")
		w.check(w.app.Subscriptions.UnlinkTelegram(t.Context(), -1009))
		w.say(-1009, "/list", "")
		if left, err := w.app.Subscriptions.List(t.Context(), "", 0); err != nil || len(left.Items) > 0 {
			t.Errorf("%+v, %v", left, err)
		}
	})
}

func TestOneProcessReadsTheBotAtATime(t *testing.T) {
	w := newSubscribers(t, nil)
	other := w.peer()
	w.bot.Say(7, "hello")
	poll := func(read func(context.Context) (bool, error), want bool) {
		t.Helper()
		if held, err := read(t.Context()); err != nil || held != want {
			t.Fatalf("held: %v, %v", held, err)
		}
	}
	poll(w.app.PollBot, true)
	poll(other.PollBot, false)
	w.clock.Advance(30 * time.Second)
	poll(other.PollBot, true)
	poll(w.app.PollBot, false)
}

func TestWithoutATokenTheBotDoesNotRun(t *testing.T) {
	w := newWorld(t, nil)
	w.check(w.app.RunBot(t.Context()))
}

func TestAForumsTopicGetsItsAnswersAndMatches(t *testing.T) {
	w := newSubscribers(t, nil)
	w.runBot()
	w.say(-9, "/start "+w.linkCode(""), "linked")
	// The second is a reply outside a forum, which has a thread too.
	for topic, m := range map[int64]telegram.Message{45: {Thread: 45, InTopic: true}, 0: {Thread: 46}} {
		m.Chat, m.Text = telegram.Chat{ID: -9, Type: "supergroup"}, "/sub note"
		w.bot.Inject(telegram.Update{Message: &m})
		w.bot.AwaitRead(t)
		if answer := w.told(1)[0]; answer.Topic != topic {
			t.Errorf("%+v, want the topic %d", answer, topic)
		}
	}
	w.post("a")
	if sent := w.told(2); sent[0].Topic+sent[1].Topic != 45 {
		t.Errorf("%+v", sent)
	}
}
