// Package slack posts to Slack's incoming webhooks.
package slack

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

const maxTextUnits = 3000

// Sender posts to one webhook.
type Sender struct {
	Client *channel.Client
	Pacer  *channel.Pacer
	URL    *url.URL
}

// post says everything twice. Slack shows the blocks, whose rich text is never parsed: its own
// markup has no way to escape * or _. Notifications and compatible servers show the text.
type post struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
	Blocks      []node `json:"blocks"`
}

type node struct {
	Type     string `json:"type"`
	Elements []node `json:"elements,omitempty"`
	Text     string `json:"text,omitempty"`
	URL      string `json:"url,omitempty"`
	Style    style  `json:"style,omitzero"`
}

type style struct {
	Bold   bool `json:"bold,omitempty"`
	Italic bool `json:"italic,omitempty"`
}

// Send posts the parcel as one message.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	m := p.Message().Fit(func(m message.Message) bool { return message.Length(plain(m)) <= maxTextUnits })
	rich := blocks(m)
	if message.Length(plain(m)) > maxTextUnits {
		m.Link = "" // escaping has made it too long for the text, but the blocks have it
	}
	body, err := channel.JSON(post{Text: plain(m), Blocks: rich})
	if err != nil {
		return err
	}
	return s.Pacer.Do(ctx, channel.Rate{Key: "slack:" + s.URL.String(), Count: 1, Per: time.Second}, func() error {
		reply, err := s.Client.Post(ctx, channel.Request{URL: s.URL, Body: body})
		if err != nil || reply.OK() {
			return err
		}
		refusal := reply.Refusal(string(reply.Body))
		if reply.Status == http.StatusForbidden || reply.Status == http.StatusNotFound || refusal.Kind == channel.Gone {
			refusal.Kind = channel.Gone
			refusal.Advise(newWebhook)
		}
		return refusal
	})
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

func plain(m message.Message) string {
	// Compatible servers read Markdown whatever they are told, so its links are split too.
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "](", "]"+message.Joiner+"(").Replace
	s := message.Style{Text: func(text string) string { return escape(message.Inert(text)) }}
	s.Link = func(title, address string) string { return s.Text(title) + " " + escape(address) }
	return message.Join("\n", m.Heading(s), m.Text(s), s.Text(m.Footer()))
}

func blocks(m message.Message) []node {
	section := func(spans ...node) []node {
		return []node{{Type: "rich_text", Elements: []node{{Type: "rich_text_section", Elements: spans}}}}
	}
	if m.Worded {
		return section(withLinks(m.Text(message.Plain()))...)
	}
	var spans []node
	add := func(text, address string, s style) {
		span := node{Type: "text", Text: text, URL: address, Style: s}
		if address != "" {
			span.Type = "link"
		}
		spans = append(spans, span)
	}
	add(m.Title, m.Link, style{Bold: true})
	for _, line := range m.Lines {
		add("\n"+line, "", style{})
	}
	for _, entry := range m.Entries {
		add("\n• ", "", style{})
		add(entry.Title, entry.Link, style{})
		if entry.Note != "" {
			add(" — "+entry.Note, "", style{})
		}
	}
	if m.Omitted > 0 {
		add(fmt.Sprintf("\n… and %d more", m.Omitted), "", style{})
	}
	add("\n"+m.Footer(), "", style{Italic: true})
	return section(spans...)
}

// withLinks makes a link of each address in a text, as Slack finds none in rich text.
func withLinks(text string) (spans []node) {
	for part, isAddress := range message.Parts(text) {
		if isAddress {
			spans = append(spans, node{Type: "link", Text: part, URL: part})
		} else {
			spans = append(spans, node{Type: "text", Text: part})
		}
	}
	return spans
}

var (
	newWebhook = problem.Phrase("slack_new_webhook", problem.Text{
		EN: "make a new incoming webhook for a channel that is open",
		IT: "crea un nuovo webhook in entrata per un canale aperto",
		RU: "создайте новый входящий вебхук для открытого канала",
	})
)
