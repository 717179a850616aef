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
	Topic     int64  `json:"message_thread_id,omitempty"`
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
	// Topic is one of a forum's, or 0.
	Topic int64
	// Prefix is what stands before the chat in the destination, if that names a bot of its own.
	Prefix string
}

// Send sends the parcel as one message.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	m := p.Message()
	err := s.Client.send(ctx, outgoing{Chat: s.Chat, Topic: s.Topic, Text: html(m.Fit(fitsAsHTML)), ParseMode: "HTML"})
	if refusal, ok := errors.AsType[*channel.Refusal](err); ok && refusal.Kind == channel.Rejected {
		// Telegram has many ways to dislike markup or a link, and plain text has neither.
		m = m.Fit(func(m message.Message) bool { return message.Length(plain(m)) <= maxTextUnits })
		return s.Client.send(ctx, outgoing{Chat: s.Chat, Topic: s.Topic, Text: plain(m)})
	} else if ok && refusal.Kind == channel.Moved && s.Prefix != "" {
		refusal.MovedTo = s.Prefix + strings.TrimPrefix(refusal.MovedTo, "telegram:")
	}
	return err
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

// SendText sends plain text to a chat or one of its topics, in several messages if it is too long for one.
func (c *Client) SendText(ctx context.Context, chat, topic int64, text string) error {
	for strings.TrimSpace(text) != "" {
		end := firstPart(text)
		if part := text[:end]; strings.TrimSpace(part) != "" {
			if err := c.send(ctx, outgoing{Chat: strconv.FormatInt(chat, 10), Topic: topic, Text: part}); err != nil {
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
	if m.Worded {
		return m.Text(style)
	}
	return message.Join("\n", "<b>"+m.Heading(style)+"</b>", m.Text(style), "<i>"+style.Text(m.Footer())+"</i>")
}

func plain(m message.Message) string {
	style := message.Style{Text: message.Inert, Link: func(title, address string) string { return message.Inert(title) + " " + address }}
	if m.Worded {
		return m.Text(style)
	}
	return message.Join("\n", style.Text(m.Title), m.Link, m.Text(style), style.Text(m.Footer()))
}

func fitsAsHTML(m message.Message) bool {
	style := message.Style{Text: message.Inert, Link: func(title, _ string) string { return message.Inert(title) }}
	shown := message.Join("\n", m.Heading(style), m.Text(style), style.Text(m.Footer()))
	return message.Length(shown) <= maxTextUnits && len(html(m)) <= maxRawBytes
}
