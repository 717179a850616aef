// Package ntfy publishes notifications to an ntfy server.
package ntfy

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

const (
	// From maxMessageBytes on, a message would become an attachment.
	maxMessageBytes = 4096
	maxRequestBytes = 2 * maxMessageBytes
	// By default a server allows a burst, and then one message an interval.
	burst    = 60
	interval = 5 * time.Second
)

// Sender publishes to one topic.
type Sender struct {
	Client *channel.Client
	Pacer  *channel.Pacer
	// Server is the server's root, with a user and password or with a token alone.
	Server *url.URL
	Topic  string
}

// notification travels as JSON, so that no text from the web is in a header.
type notification struct {
	Topic   string `json:"topic"`
	Title   string `json:"title"`
	Message string `json:"message"`
	Click   string `json:"click,omitempty"`
}

func (s Sender) notification(m message.Message) notification {
	text := message.Join("\n", m.Text(message.Plain()), m.Footer())
	return notification{Topic: s.Topic, Title: message.Unencoded(m.Title), Message: message.Unencoded(text), Click: m.Link}
}

// Send publishes the parcel as one notification.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	body, err := channel.JSON(s.notification(p.Message().Fit(func(m message.Message) bool {
		n := s.notification(m)
		body, _ := channel.JSON(n)
		return len(n.Message) < maxMessageBytes && len(body) < maxRequestBytes
	})))
	if err != nil {
		return err
	}
	request := channel.Request{URL: s.Server, Body: body, Secrets: []string{s.Topic}}
	if _, hasPassword := s.Server.User.Password(); s.Server.User != nil && !hasPassword {
		request.Header = http.Header{"Authorization": {"Bearer " + s.Server.User.Username()}}
	}
	// A server counts by account, or else by the address that a request comes from.
	rate := channel.Rate{Key: "ntfy:" + s.Server.String(), Count: burst, Per: burst * interval}
	return s.Pacer.Do(ctx, rate, func() error {
		reply, err := s.Client.Post(ctx, request)
		if err != nil || reply.OK() {
			return err
		}
		var answer struct{ Error string }
		_ = json.Unmarshal(reply.Body, &answer) // without it the status speaks alone
		refusal := reply.Refusal(answer.Error)
		switch reply.Status {
		case http.StatusTooManyRequests:
			refusal.RetryAfter = max(refusal.RetryAfter, interval)
		case http.StatusUnauthorized, http.StatusForbidden:
			refusal.Advise(giveAccount)
		}
		return refusal
	})
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

var (
	giveAccount = problem.Phrase("ntfy_give_account", problem.Text{
		EN: "give an account that may publish, as ntfy://USER:PASSWORD@HOST/TOPIC or ntfy://TOKEN@HOST/TOPIC",
		IT: "indica un account che possa pubblicare, come ntfy://USER:PASSWORD@HOST/TOPIC o ntfy://TOKEN@HOST/TOPIC",
		RU: "укажите учётную запись с правом публикации: ntfy://USER:PASSWORD@HOST/TOPIC или ntfy://TOKEN@HOST/TOPIC",
	})
)
