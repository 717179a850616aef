package cli

import (
	"context"
	"strconv"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/subscription"
)

type telegramCommand struct {
	Link   telegramLinkCommand   `cmd:"" help:"Make a one-time code that links a chat to the bot."`
	List   telegramListCommand   `cmd:"" help:"List the linked chats."`
	Unlink telegramUnlinkCommand `cmd:"" help:"End a chat's link, and remove its subscriptions."`
}

func (*telegramCommand) Help() string {
	return `A linked chat can /sub QUERY, /list and /unsub NAME. The bot is FRESHET_TELEGRAM_TOKEN, and
answers while "freshet serve" runs.

Example:

	freshet telegram link`
}

type telegramLinkCommand struct {
	Org string `placeholder:"ORG" help:"Let the chat see only this organisation's events. Default: all events."`
}

func (*telegramLinkCommand) Help() string {
	return `Example:

	freshet telegram link --org trento`
}

func (cmd *telegramLinkCommand) Run(ctx context.Context, a *app.App, c *console) error {
	link, err := a.Subscriptions.LinkTelegram(ctx, cmd.Org)
	if err != nil {
		return err
	}
	if link.Warning != "" {
		defer c.complain("warning: %s", link.Warning)
	}
	if c.json {
		return c.record(link)
	}
	c.say("/start %s", link.Code)
	if link.URL != "" {
		c.say("%s", link.URL)
	}
	c.hint("Send that to the bot while `freshet serve` runs. It links one chat, until %s.", timeText(link.Expires))
	return nil
}

type telegramListCommand struct{}

func (*telegramListCommand) Help() string {
	return `Example:

	freshet telegram list`
}

func (*telegramListCommand) Run(ctx context.Context, a *app.App, c *console) error {
	chats, err := a.Subscriptions.TelegramChats(ctx)
	if err != nil {
		return err
	}
	if len(chats) == 0 {
		c.hint("No chat is linked.")
	}
	return newTable(c, func(chat subscription.Chat) []string {
		return []string{strconv.FormatInt(chat.ID, 10), chat.Org, timeText(chat.Linked), chat.Title}
	}, "CHAT", "ORG", "LINKED", "TITLE").list(chats)
}

type telegramUnlinkCommand struct {
	Chat int64 `arg:"" help:"The chat's id. Put -- before a negative one."`
}

func (*telegramUnlinkCommand) Help() string {
	return `Example:

	freshet telegram unlink -- -1001234567890`
}

func (cmd *telegramUnlinkCommand) Run(ctx context.Context, a *app.App, c *console) error {
	err := a.Subscriptions.UnlinkTelegram(ctx, cmd.Chat)
	if err == nil && !c.json {
		c.say("Unlinked the chat.")
	}
	return err
}
