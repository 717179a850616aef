// Package bot is the Telegram bot's side of a conversation: a chat that was linked with a one-time
// code manages subscriptions of its own. Other chats get no answer.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
	"unicode"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	// LeaseTime is how long the right to read the bot's messages lasts. It is renewed before each poll and answer.
	LeaseTime = 30 * time.Second
	pollTime  = 20 * time.Second
	// standby is the wait after a failure, and between tries for the lease.
	standby = 5 * time.Second
)

const help = `/sub QUERY tells you of whatever matches from now on. For example:
/sub iphone offersprice < 1000
/sub "open call" OR bando
/list shows this chat's subscriptions.
/unsub NAME ends one.`

// Entry is one of a chat's subscriptions.
type Entry struct {
	Name, Query string
	// Notes are sentences to show with it.
	Notes []string
}

// Service carries out what chats ask for. An error of the class problem.Invalid is told to the chat.
type Service interface {
	// Lease takes or renews the right to read the bot's messages, which one process has at a time.
	Lease(ctx context.Context) (bool, error)
	// Resign gives that right up, so that the next process need not wait for it.
	Resign(ctx context.Context) error
	// Chat returns a linked chat, or nil.
	Chat(ctx context.Context, id int64) (*subscription.Chat, error)
	// Link spends a code on a chat, and is false if there is no such code.
	Link(ctx context.Context, code string, chat subscription.Chat) (bool, error)
	Move(ctx context.Context, from, to int64) error
	// Wake resumes sending to a chat that had blocked the bot.
	Wake(ctx context.Context, chat *subscription.Chat) error
	// Subscribe sends the matches to one of the chat's topics, or for 0 to the chat itself.
	Subscribe(ctx context.Context, chat *subscription.Chat, topic int64, query string) (Entry, error)
	List(ctx context.Context, chat *subscription.Chat) ([]Entry, error)
	Unsubscribe(ctx context.Context, chat *subscription.Chat, name string) error
}

// Bot reads and answers messages.
type Bot struct {
	Client  *telegram.Client
	Service Service
	// Post, if set, is given each post of a channel that the bot is in, and again when it is edited.
	Post  func(ctx context.Context, post *telegram.Message) error
	Clock clock.Clock
	Log   *slog.Logger

	name string
	// offset confirms the updates that were answered. It is not stored: an update that is answered
	// again after a crash changes nothing more.
	offset int64
}

// Run answers messages until the context ends.
func (b *Bot) Run(ctx context.Context) {
	var reported string
	for ctx.Err() == nil {
		held, err := b.Poll(ctx)
		if err == nil && held {
			reported = ""
			continue
		}
		wait := standby
		if refusal, ok := errors.AsType[*channel.Refusal](err); ok {
			wait = max(wait, refusal.RetryAfter)
		}
		if err != nil && ctx.Err() == nil && err.Error() != reported {
			reported = err.Error()
			b.Log.Warn("the Telegram bot cannot read its messages, and will try again", "error", err)
		}
		_ = b.Clock.Sleep(ctx, wait) // the loop sees the context's end
	}
	_ = b.Service.Resign(context.WithoutCancel(ctx)) // failing that, the lease lapses
}

// Poll waits for messages once, and answers them. It is false if another process reads them.
func (b *Bot) Poll(ctx context.Context) (held bool, err error) {
	if held, err = b.Service.Lease(ctx); !held {
		return false, err
	}
	leased, cancel := context.WithTimeout(ctx, LeaseTime-time.Second)
	defer cancel()
	if b.name == "" {
		me, err := b.Client.Me(leased)
		if err != nil {
			return true, err
		}
		b.name = me.Username
	}
	updates, err := b.Client.Updates(leased, b.offset, pollTime)
	for _, update := range updates {
		if held, err = b.Service.Lease(ctx); !held {
			return false, err
		}
		if err := b.take(ctx, update); err != nil {
			return true, err
		}
		b.offset = update.ID + 1
	}
	return true, err
}

// take fails only if the update should be taken again.
func (b *Bot) take(ctx context.Context, update telegram.Update) error {
	if post := cmp.Or(update.ChannelPost, update.EditedPost); post != nil && b.Post != nil {
		if err := b.Post(ctx, post); err != nil {
			return err
		}
	}
	m := update.Said()
	if m == nil {
		return nil
	}
	if m.MigrateTo != 0 {
		return b.Service.Move(ctx, m.Chat.ID, m.MigrateTo)
	}
	reply, err := b.answer(ctx, m)
	if problem.Is(err, problem.Invalid) {
		reply = err.Error()
	} else if err != nil {
		return err
	}
	if err := b.Client.SendText(ctx, m.Chat.ID, m.Topic(), reply); err != nil && ctx.Err() == nil {
		b.Log.Warn("the Telegram bot cannot answer", "chat", m.Chat.ID, "error", err)
	}
	return nil
}

// answer carries out a command, and returns the reply; "" for none.
func (b *Bot) answer(ctx context.Context, m *telegram.Message) (string, error) {
	word, argument := m.Text, ""
	if end := strings.IndexFunc(m.Text, unicode.IsSpace); end >= 0 {
		word, argument = m.Text[:end], strings.TrimSpace(m.Text[end:])
	}
	command, addressee, _ := strings.Cut(strings.ToLower(word), "@")
	private := m.Chat.Type == "private"
	if !private && (!strings.HasPrefix(command, "/") || addressee != "" && !strings.EqualFold(addressee, b.name)) {
		return "", nil
	}
	if command == "/start" && argument != "" {
		if _, err := b.Service.Link(ctx, argument, subscription.Chat{ID: m.Chat.ID, Title: cmp.Or(m.Chat.Title, m.From.Username)}); err != nil {
			return "", err
		}
	}
	chat, err := b.Service.Chat(ctx, m.Chat.ID)
	if chat == nil {
		return "", err
	}
	switch {
	case command == "/start":
		return "This chat is linked to Freshet.\n\n" + help, b.Service.Wake(ctx, chat)
	case command == "/sub" && argument != "":
		entry, err := b.Service.Subscribe(ctx, chat, m.Topic(), argument)
		return "Subscribed as " + entry.String(), err
	case command == "/unsub" && argument != "":
		return "Ended " + argument + ".", b.Service.Unsubscribe(ctx, chat, argument)
	case command == "/list":
		entries, err := b.Service.List(ctx, chat)
		lines := make([]string, len(entries))
		for i, entry := range entries {
			lines[i] = entry.String()
		}
		return cmp.Or(strings.Join(lines, "\n"), "This chat has no subscriptions. Make one with /sub QUERY."), err
	case private || command == "/help" || command == "/sub" || command == "/unsub":
		return help, nil
	}
	return "", nil
}

func (e Entry) String() string {
	return strings.Join(append([]string{fmt.Sprintf("%s: %s", e.Name, e.Query)}, e.Notes...), "\n")
}
