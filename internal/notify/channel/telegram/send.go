package telegram

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
)

const (
	// maxTextUnits bounds the text that is shown, and maxRawBytes that with its markup.
	maxTextUnits = 4096
	maxRawBytes  = 32 << 10

	chatInterval  = time.Second
	groupInterval = time.Minute / 20
	botPerSecond  = 30
)

type outgoing struct {
	Chat      string `json:"chat_id"`
	Text      string `json:"text"`
	ParseMode string `json:"parse_mode,omitempty"`
	Preview   struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
}

// Sender sends to one chat.
type Sender struct {
	Client *Client
	// Chat is a chat's id, or a public channel's @name.
	Chat string
}

// Send sends the parcel as one message.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	m := p.Message()
	err := s.Client.send(ctx, outgoing{Chat: s.Chat, Text: html(m.Fit(fitsAsHTML)), ParseMode: "HTML"})
	if refusal, ok := errors.AsType[*channel.Refusal](err); ok && refusal.Kind == channel.Rejected {
		// Telegram has many ways to dislike markup or a link, and plain text has neither.
		m = m.Fit(func(m message.Message) bool { return message.Length(plain(m)) <= maxTextUnits })
		return s.Client.send(ctx, outgoing{Chat: s.Chat, Text: plain(m)})
	}
	return err
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

// SendText sends plain text to a chat, in several messages if it is too long for one.
func (c *Client) SendText(ctx context.Context, chat int64, text string) error {
	for strings.TrimSpace(text) != "" {
		end := firstPart(text)
		if part := text[:end]; strings.TrimSpace(part) != "" {
			if err := c.send(ctx, outgoing{Chat: strconv.FormatInt(chat, 10), Text: part}); err != nil {
				return err
			}
		}
		text = text[end:]
	}
	return nil
}

// firstPart returns how many bytes of the text go in one message: whole lines, if there are any.
func firstPart(text string) int {
	units := 0
	for i, r := range text {
		if units += message.Length(string(r)); units > maxTextUnits {
			if end := strings.LastIndexByte(text[:i], '\n'); end >= 0 {
				return end + 1
			}
			return i
		}
	}
	return len(text)
}

func (c *Client) send(ctx context.Context, m outgoing) error {
	m.Preview.Disabled = true
	chat := channel.Rate{Key: "telegram:" + m.Chat, Count: 1, Per: chatInterval}
	if strings.HasPrefix(m.Chat, "-") || strings.HasPrefix(m.Chat, "@") {
		chat.Per = groupInterval
	}
	return c.pacer.Do(ctx, chat, func() error {
		// The outcome bypasses the bot's rate, so that one chat's pause holds up no other.
		var outcome error
		err := c.pacer.Do(ctx, channel.Rate{Key: "telegram", Count: botPerSecond, Per: time.Second}, func() error {
			outcome = c.call(ctx, "sendMessage", 0, m, &struct{}{})
			return nil
		})
		if err != nil {
			return err
		}
		return outcome
	})
}

func html(m message.Message) string {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	style := message.Style{Text: func(text string) string { return escape(message.Inert(text)) }}
	style.Link = func(title, address string) string {
		return `<a href="` + escape(address) + `">` + style.Text(title) + "</a>"
	}
	return message.Join("\n",
		"<b>"+style.Linked(m.Title, m.Link)+"</b>", message.Join("\n", m.Body(style)...), "<i>"+style.Text(m.Footer())+"</i>")
}

func plain(m message.Message) string {
	style := message.Style{Text: message.Inert, Link: func(title, address string) string { return message.Inert(title) + " " + address }}
	return message.Join("\n", style.Text(m.Title), m.Link, message.Join("\n", m.Body(style)...), style.Text(m.Footer()))
}

func fitsAsHTML(m message.Message) bool {
	style := message.Style{Text: message.Inert, Link: func(title, _ string) string { return message.Inert(title) }}
	shown := message.Join("\n", style.Text(m.Title), message.Join("\n", m.Body(style)...), style.Text(m.Footer()))
	return message.Length(shown) <= maxTextUnits && len(html(m)) <= maxRawBytes
}
