package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/freshet/freshet/internal/notify/bot"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	linkCodeLife         = time.Hour
	maxChatSubscriptions = 100
)

// TelegramLink lets one chat manage subscriptions of its own through the bot.
type TelegramLink struct {
	// Code is to be sent to the bot as `/start CODE`, which opening URL does. URL is empty if Telegram cannot be asked for the bot's name.
	Code    string    `json:"code"`
	URL     string    `json:"url,omitempty"`
	Org     string    `json:"org,omitempty"`
	Expires time.Time `json:"expires"`
	Warning string    `json:"warning,omitempty"`
}

func hashLinkCode(code string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(code))) }

// LinkTelegram makes a one-time code. The chat that uses it sees the events of org, or for "" all that the caller does.
func (a *App) LinkTelegram(ctx context.Context, org string) (TelegramLink, error) {
	org, err := a.caller.orgFor(org)
	if err := cmp.Or(a.caller.mayEdit(), err); err != nil {
		return TelegramLink{}, err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return TelegramLink{}, err
	}
	now := a.clock.Now().UTC().Truncate(time.Second)
	link := TelegramLink{Code: rand.Text(), Org: org, Expires: now.Add(linkCodeLife)}
	if name, err := a.botName(ctx); err != nil {
		link.Warning = err.Error()
	} else {
		link.URL = "https://t.me/" + name + "?start=" + link.Code
	}
	return link, arc.AddLinkCode(ctx, hashLinkCode(link.Code), org, now, link.Expires)
}

func (a *App) botName(ctx context.Context) (string, error) {
	client, err := a.channels(false).Telegram()
	if err != nil {
		return "", err
	}
	me, err := client.Me(ctx)
	return me.Username, err
}

// TelegramChats lists the linked chats.
func (a *App) TelegramChats(ctx context.Context) ([]subscription.Chat, error) {
	arc, err := a.archive(ctx)
	if err != nil {
		return nil, err
	}
	chats, err := arc.Chats(ctx, 0)
	return slices.DeleteFunc(chats, func(c subscription.Chat) bool { return !a.caller.sees(c.Org) }), err
}

// UnlinkTelegram ends a chat's link, and removes the subscriptions that it made.
func (a *App) UnlinkTelegram(ctx context.Context, id int64) error {
	if err := a.caller.mayEdit(); err != nil {
		return err
	}
	arc, err := a.archive(ctx)
	if err != nil {
		return err
	}
	chat, err := botDesk{a, arc}.Chat(ctx, id)
	if chat == nil || !a.caller.sees(chat.Org) {
		return cmp.Or(err, notFoundf("the chat %d is not linked: see `freshet telegram list`", id))
	}
	own, err := arc.Subscriptions(ctx, archive.SubscriptionFilter{Chat: id, Org: a.caller.Org}, maxListLimit)
	for _, s := range own {
		err = errors.Join(err, arc.RemoveSubscription(ctx, s.ID, a.clock.Now()))
	}
	if err != nil {
		return err
	}
	return arc.UnlinkChat(ctx, id)
}

// runBot answers the bot's messages until the context ends. Of several processes one does, and the
// others stand by. Without a token it returns at once.
func (a *App) runBot(ctx context.Context) error {
	if a.config.Getenv("FRESHET_TELEGRAM_TOKEN") == "" {
		return nil
	}
	b, err := a.newBot(ctx)
	if err != nil {
		return err
	}
	b.Run(ctx)
	return nil
}

func (a *App) newBot(ctx context.Context) (*bot.Bot, error) {
	client, err := a.channels(false).Telegram()
	if err != nil {
		return nil, err
	}
	arc, err := a.archive(ctx)
	return &bot.Bot{Client: client, Desk: botDesk{a, arc}, Post: a.takeChannelPost, Clock: a.clock, Log: a.config.Log}, err
}

// botDesk does for a chat what its link allows.
type botDesk struct {
	app     *App
	archive *archive.Archive
}

func (d botDesk) Lease(ctx context.Context) (bool, error) {
	now := d.app.clock.Now()
	return d.archive.LeaseBot(ctx, d.app.holder(), now, now.Add(bot.LeaseTime))
}

func (d botDesk) Resign(ctx context.Context) error {
	now := d.app.clock.Now()
	_, err := d.archive.LeaseBot(ctx, d.app.holder(), now, now)
	return err
}

func (d botDesk) Chat(ctx context.Context, id int64) (*subscription.Chat, error) {
	chats, err := d.archive.Chats(ctx, id)
	if len(chats) == 0 || id == 0 {
		return nil, err
	}
	return &chats[0], nil
}

func (d botDesk) Link(ctx context.Context, code string, chat subscription.Chat) (bool, error) {
	chat.Linked, chat.Title = d.app.clock.Now(), message.OneLine(chat.Title, maxSampleRunes)
	return d.archive.LinkChat(ctx, hashLinkCode(code), chat)
}

func (d botDesk) Move(ctx context.Context, from, to int64) error {
	return d.archive.MoveChat(ctx, from, to)
}

func (d botDesk) own(ctx context.Context, chat *subscription.Chat) ([]subscription.Subscription, error) {
	return d.archive.Subscriptions(ctx, archive.SubscriptionFilter{Chat: chat.ID}, maxChatSubscriptions)
}

func (d botDesk) Wake(ctx context.Context, chat *subscription.Chat) error {
	own, err := d.own(ctx, chat)
	for _, s := range own {
		err = errors.Join(err, d.archive.WakeRoutes(ctx, s.ID, d.app.clock.Now()))
	}
	return err
}

func (d botDesk) Subscribe(ctx context.Context, chat *subscription.Chat, text string) (bot.Entry, error) {
	a := d.app.As(Caller{Name: fmt.Sprint("telegram:", chat.ID), Role: Admin, Org: chat.Org, Remote: true})
	preview, err := a.PreviewQuery(ctx, text, "")
	if err != nil {
		return bot.Entry{}, err
	}
	entry := bot.Entry{Query: preview.Text, Notes: append(preview.Warnings, fmt.Sprintf("Matching now: %d. You will hear of what is new.", preview.Now))}
	own, err := d.own(ctx, chat)
	if err != nil {
		return entry, err
	}
	if i := slices.IndexFunc(own, func(s subscription.Subscription) bool { return s.Query == entry.Query && s.Org == chat.Org }); i >= 0 {
		entry.Name = own[i].Name
		return entry, nil
	}
	if len(own) >= maxChatSubscriptions {
		return entry, source.Invalidf("A chat is limited to %d subscriptions: end one with /unsub NAME.", maxChatSubscriptions)
	}
	settings := SubscriptionSettings{Name: &entry.Name, Query: &entry.Query, To: &[]string{fmt.Sprint("telegram:", chat.ID)}}
	for entry.Name = nameAfter(text); ; entry.Name = nameAfter(text) + "-" + strings.ToLower(rand.Text()[:4]) {
		if _, err := a.addSubscription(ctx, settings, chat.ID); !errors.Is(err, subscription.ErrNameTaken) {
			return entry, err
		}
	}
}

// nameAfter makes a subscription's name of the first words of its query.
func nameAfter(query string) string {
	const maxWords, maxRunes = 3, 30
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words[:min(len(words), maxWords)], "-"))
	return cmp.Or(string(name[:min(len(name), maxRunes)]), "everything")
}

func (d botDesk) List(ctx context.Context, chat *subscription.Chat) ([]bot.Entry, error) {
	own, err := d.own(ctx, chat)
	entries := make([]bot.Entry, len(own))
	for i, s := range own {
		if entries[i] = (bot.Entry{Name: s.Name, Query: s.Query}); s.Paused {
			entries[i].Notes = []string{"It is paused."}
		}
	}
	return entries, err
}

func (d botDesk) Unsubscribe(ctx context.Context, chat *subscription.Chat, name string) error {
	own, err := d.own(ctx, chat)
	for _, s := range own {
		if strings.EqualFold(s.Name, name) {
			return d.archive.RemoveSubscription(ctx, s.ID, d.app.clock.Now())
		}
	}
	return cmp.Or(err, source.Invalidf("This chat has no subscription of that name: see /list."))
}
