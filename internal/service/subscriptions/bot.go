package subscriptions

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
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	linkCodeLife         = time.Hour
	maxChatSubscriptions = 100
	maxChatTitle         = 80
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
func (svc Service) LinkTelegram(ctx context.Context, org string) (TelegramLink, error) {
	arc, err := svc.Archive(ctx, service.Edit)
	if err == nil {
		org, err = svc.Caller.OrgFor(org)
	}
	if err != nil {
		return TelegramLink{}, err
	}
	now := svc.Clock.Now().UTC().Truncate(time.Second)
	link := TelegramLink{Code: rand.Text(), Org: org, Expires: now.Add(linkCodeLife)}
	if name, err := svc.botName(ctx); err != nil {
		link.Warning = err.Error()
	} else {
		link.URL = "https://t.me/" + name + "?start=" + link.Code
	}
	return link, arc.Accounts.AddLinkCode(ctx, hashLinkCode(link.Code), org, now, link.Expires)
}

func (svc Service) botName(ctx context.Context) (string, error) {
	client, err := svc.Sender.Channels(false).Telegram()
	if err != nil {
		return "", err
	}
	me, err := client.Me(ctx)
	return me.Username, err
}

// TelegramChats lists the linked chats.
func (svc Service) TelegramChats(ctx context.Context) ([]subscription.Chat, error) {
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return nil, err
	}
	chats, err := arc.Accounts.Chats(ctx, 0)
	return slices.DeleteFunc(chats, func(c subscription.Chat) bool { return !svc.Caller.Sees(c.Org) }), err
}

// UnlinkTelegram ends a chat's link, and removes the subscriptions that it made.
func (svc Service) UnlinkTelegram(ctx context.Context, id int64) error {
	arc, err := svc.Archive(ctx, service.Edit)
	if err != nil {
		return err
	}
	chat, err := botService{svc, arc}.Chat(ctx, id)
	if chat == nil || !svc.Caller.Sees(chat.Org) {
		return cmp.Or(err, problem.Errorf(problem.NotFound, "the chat %d is not linked: see `freshet telegram list`", id))
	}
	own, err := arc.Outbox.Subscriptions(ctx, archive.SubscriptionFilter{Chat: id, Org: svc.Caller.Org}, service.MaxListLimit)
	for _, s := range own {
		err = errors.Join(err, arc.Outbox.RemoveSubscription(ctx, s.ID, svc.Clock.Now()))
	}
	if err != nil {
		return err
	}
	return arc.Accounts.UnlinkChat(ctx, id)
}

// botService does for a chat what its link allows.
type botService struct {
	svc Service
	arc *archive.Archive
}

func (b botService) Lease(ctx context.Context) (bool, error) {
	now := b.svc.Clock.Now()
	return b.arc.Accounts.LeaseBot(ctx, b.svc.Sender.Holder(), now, now.Add(bot.LeaseTime))
}

func (b botService) Resign(ctx context.Context) error {
	now := b.svc.Clock.Now()
	_, err := b.arc.Accounts.LeaseBot(ctx, b.svc.Sender.Holder(), now, now)
	return err
}

func (b botService) Chat(ctx context.Context, id int64) (*subscription.Chat, error) {
	chats, err := b.arc.Accounts.Chats(ctx, id)
	if len(chats) == 0 || id == 0 {
		return nil, err
	}
	return &chats[0], nil
}

func (b botService) Link(ctx context.Context, code string, chat subscription.Chat) (bool, error) {
	chat.Linked, chat.Title = b.svc.Clock.Now(), message.OneLine(chat.Title, maxChatTitle)
	return b.arc.Accounts.LinkChat(ctx, hashLinkCode(code), chat)
}

func (b botService) Move(ctx context.Context, from, to int64) error {
	return b.arc.Accounts.MoveChat(ctx, from, to)
}

func (b botService) own(ctx context.Context, chat *subscription.Chat) ([]subscription.Subscription, error) {
	return b.arc.Outbox.Subscriptions(ctx, archive.SubscriptionFilter{Chat: chat.ID}, maxChatSubscriptions)
}

func (b botService) Wake(ctx context.Context, chat *subscription.Chat) error {
	own, err := b.own(ctx, chat)
	for _, s := range own {
		err = errors.Join(err, b.arc.Outbox.WakeRoutes(ctx, s.ID, b.svc.Clock.Now()))
	}
	return err
}

func (b botService) Subscribe(ctx context.Context, chat *subscription.Chat, topic int64, text string) (bot.Entry, error) {
	svc := Service{b.svc.As(service.Caller{Name: fmt.Sprint("telegram:", chat.ID), Role: service.Admin, Org: chat.Org, Remote: true})}
	preview, err := events.Service{Access: svc.Access}.Preview(ctx, text, "")
	if err != nil {
		return bot.Entry{}, err
	}
	entry := bot.Entry{Query: preview.Text, Notes: append(preview.Warnings, fmt.Sprintf("Matching now: %d. You will hear of what is new.", preview.Now))}
	own, err := b.own(ctx, chat)
	if err != nil {
		return entry, err
	}
	to := destination.TelegramChat(chat.ID, topic)
	same := func(s subscription.Subscription) bool {
		elsewhere := len(s.Routes) == 1 && destination.Of(s.Routes[0]).Topic() != topic
		return s.Query == entry.Query && s.Org == chat.Org && !elsewhere
	}
	if i := slices.IndexFunc(own, same); i >= 0 {
		entry.Name = own[i].Name
		return entry, nil
	}
	if len(own) >= maxChatSubscriptions {
		return entry, source.Invalidf("A chat is limited to %d subscriptions: end one with /unsub NAME.", maxChatSubscriptions)
	}
	settings := Settings{Name: &entry.Name, Query: &entry.Query, To: &[]string{to}}
	for entry.Name = nameFromQuery(text); ; entry.Name = nameFromQuery(text) + "-" + strings.ToLower(rand.Text()[:4]) {
		if _, err := svc.add(ctx, settings, chat.ID); !errors.Is(err, subscription.ErrNameTaken) {
			return entry, err
		}
	}
}

// nameFromQuery makes a subscription's name of the first words of its query.
func nameFromQuery(query string) string {
	const maxWords, maxRunes = 3, 30
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words[:min(len(words), maxWords)], "-"))
	return cmp.Or(string(name[:min(len(name), maxRunes)]), "everything")
}

func (b botService) List(ctx context.Context, chat *subscription.Chat) ([]bot.Entry, error) {
	own, err := b.own(ctx, chat)
	entries := make([]bot.Entry, len(own))
	for i, s := range own {
		if entries[i] = (bot.Entry{Name: s.Name, Query: s.Query}); s.Paused {
			entries[i].Notes = []string{"It is paused."}
		}
	}
	return entries, err
}

func (b botService) Unsubscribe(ctx context.Context, chat *subscription.Chat, name string) error {
	own, err := b.own(ctx, chat)
	for _, s := range own {
		if strings.EqualFold(s.Name, name) {
			return b.arc.Outbox.RemoveSubscription(ctx, s.ID, b.svc.Clock.Now())
		}
	}
	return cmp.Or(err, source.Invalidf("This chat has no subscription of that name: see /list."))
}

// Bot returns the Telegram bot, which hands on the posts of the channels that it belongs to.
func (svc Service) Bot(ctx context.Context, post func(context.Context, *telegram.Message) error) (*bot.Bot, error) {
	arc, err := svc.Archive(ctx, service.Administer)
	if err != nil {
		return nil, err
	}
	client, err := svc.Sender.Channels(false).Telegram()
	return &bot.Bot{Client: client, Service: botService{svc, arc}, Post: post, Clock: svc.Clock, Log: svc.Log}, err
}

// RunBot answers the bot's messages until the context ends. Of several processes one does, and the
// others stand by. Without a token it returns at once.
func (svc Service) RunBot(ctx context.Context, post func(context.Context, *telegram.Message) error) error {
	if svc.Getenv("FRESHET_TELEGRAM_TOKEN") == "" {
		return nil
	}
	b, err := svc.Bot(ctx, post)
	if err == nil {
		b.Run(ctx)
	}
	return err
}
