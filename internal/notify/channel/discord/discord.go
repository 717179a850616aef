// Package discord posts to Discord's webhooks.
package discord

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

const (
	maxTitleUnits       = 256
	maxDescriptionUnits = 4096
	// interval keeps to the 30 messages a minute that a channel takes from webhooks.
	interval      = 2 * time.Second
	maxRetryAfter = 7 * 24 * 60 * 60
)

// Sender posts to one webhook.
type Sender struct {
	Client *channel.Client
	Pacer  *channel.Pacer
	URL    *url.URL
}

type post struct {
	Embeds   []embed `json:"embeds"`
	Mentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

type embed struct {
	Title       string `json:"title"`
	URL         string `json:"url,omitempty"`
	Description string `json:"description,omitempty"`
	// A footer is never read as Markdown.
	Footer struct {
		Text string `json:"text"`
	} `json:"footer,omitzero"`
}

// Send posts the parcel as one embed.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	m := p.Message()
	if m.Link != "" && !linkable(m.Link) {
		if !m.Worded {
			m.Lines = append([]string{m.Link}, m.Lines...)
		}
		m.Link = ""
	}
	m = m.Fit(func(m message.Message) bool { return message.Length(description(m)) <= maxDescriptionUnits })
	e := embed{Title: title(m.Title), URL: m.Link, Description: description(m)}
	e.Footer.Text = m.Footer()
	body, err := channel.JSON(post{Embeds: []embed{e}})
	if err != nil {
		return err
	}
	// Unless told to wait, Discord answers 204 even for a message that it loses.
	address, query := *s.URL, s.URL.Query()
	query.Set("wait", "true")
	address.RawQuery = query.Encode()
	return s.Pacer.Do(ctx, channel.Rate{Key: "discord:" + s.URL.Host + s.URL.Path, Count: 1, Per: interval}, func() error {
		reply, err := s.Client.Post(ctx, channel.Request{URL: &address, Body: body})
		if err != nil || reply.OK() {
			return err
		}
		return refusal(reply)
	})
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

func refusal(reply *channel.Reply) *channel.Refusal {
	var answer struct {
		Message    string  `json:"message"`
		RetryAfter float64 `json:"retry_after"`
	}
	if json.Unmarshal(reply.Body, &answer) != nil {
		return reply.Refusal(string(reply.Body))
	}
	r := reply.Refusal(answer.Message)
	if answer.RetryAfter > 0 {
		r.RetryAfter = time.Duration(min(answer.RetryAfter, maxRetryAfter) * float64(time.Second))
	}
	if reply.Status == http.StatusUnauthorized || reply.Status == http.StatusNotFound {
		r.Kind = channel.Gone
		r.Advise(newWebhook)
	}
	return r
}

// title cuts before it escapes, so that no cut parts a backslash from its sign.
func title(text string) string {
	for limit := len([]rune(text)); message.Length(message.Markdown().Text(text)) > maxTitleUnits; limit-- {
		text = message.OneLine(text, limit)
	}
	return message.Markdown().Text(text)
}

func description(m message.Message) string { return m.Text(message.Markdown()) }

// linkable reports whether Discord takes an address as an embed's link, which it does not if its host has no dot.
func linkable(address string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.Contains(strings.Trim(u.Hostname(), "."), ".")
}

var (
	newWebhook = problem.Phrase("discord_new_webhook", problem.Text{
		EN: "make a new webhook in the channel's settings",
		IT: "crea un nuovo webhook nelle impostazioni del canale",
		RU: "создайте новый вебхук в настройках канала",
	})
)
