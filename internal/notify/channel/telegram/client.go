// Package telegram sends messages through the Telegram Bot API, and reads what is said to the bot.
package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/problem"
)

const (
	publicAPI = "https://api.telegram.org"
	// MaxPoll is the longest that Telegram keeps a request for updates open.
	MaxPoll = 50 * time.Second
	// maxReplyBytes holds 100 updates of the longest messages, each quoting another.
	maxReplyBytes = 16 << 20
	maxRetryAfter = 7 * 24 * 60 * 60
)

// Client is one bot. Its errors never hold the token.
type Client struct {
	http  *channel.Client
	pacer *channel.Pacer
	api   *url.URL
	token string
}

// NewClient returns the bot with this token, at Telegram's own API if api is empty.
func NewClient(token, api string, client *channel.Client, pacer *channel.Pacer) (*Client, error) {
	if token == "" {
		return nil, errNoToken
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }) {
		return nil, errors.New("FRESHET_TELEGRAM_TOKEN is not a token: it looks like 123456:ABC-DEF, with no spaces")
	}
	base, err := url.Parse(cmp.Or(api, publicAPI))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("FRESHET_TELEGRAM_API is not an address such as " + publicAPI)
	}
	return &Client{http: client, pacer: pacer, api: base, token: token}, nil
}

// User is a bot or a person.
type User struct {
	ID       int64  `json:"id"`
	Username string `json:"username,omitempty"`
}

// Chat is a conversation. The ids of groups and channels are negative.
type Chat struct {
	ID int64 `json:"id"`
	// Type is private, group, supergroup or channel.
	Type     string `json:"type"`
	Title    string `json:"title,omitempty"`
	Username string `json:"username,omitempty"`
}

// Message is something said in a chat.
type Message struct {
	ID   int64  `json:"message_id"`
	Chat Chat   `json:"chat"`
	From User   `json:"from,omitzero"`
	Date int64  `json:"date"`
	Text string `json:"text,omitempty"`
	// Thread is the forum topic if InTopic, and otherwise the start of a chain of replies.
	Thread  int64 `json:"message_thread_id,omitempty"`
	InTopic bool  `json:"is_topic_message,omitempty"`
	// MigrateTo is the new id of a group that has just become a supergroup.
	MigrateTo int64 `json:"migrate_to_chat_id,omitempty"`
	Post
}

// Topic returns the forum topic in which the message was said, or 0.
func (m *Message) Topic() int64 {
	if !m.InTopic {
		return 0
	}
	return m.Thread
}

// Update holds a message or a channel's post.
type Update struct {
	ID          int64    `json:"update_id"`
	Message     *Message `json:"message,omitempty"`
	ChannelPost *Message `json:"channel_post,omitempty"`
	EditedPost  *Message `json:"edited_channel_post,omitempty"`
}

// Said returns the update's message or post, or nil for an update of another kind.
func (u Update) Said() *Message { return cmp.Or(u.Message, u.ChannelPost) }

// Me returns the bot's own account.
func (c *Client) Me(ctx context.Context) (User, error) {
	var me User
	err := c.call(ctx, "getMe", 0, struct{}{}, &me)
	return me, err
}

// Updates confirms all updates before offset and returns the next ones, waiting up to wait for any.
// The next offset is the last update's ID plus one, even if lower: ids start anew after an idle week.
func (c *Client) Updates(ctx context.Context, offset int64, wait time.Duration) ([]Update, error) {
	wait = min(wait, MaxPoll)
	var updates []Update
	err := c.call(ctx, "getUpdates", wait, struct {
		Offset  int64    `json:"offset"`
		Timeout int      `json:"timeout"`
		Allowed []string `json:"allowed_updates"`
	}{offset, int(wait.Seconds()), []string{"message", "channel_post", "edited_channel_post"}}, &updates)
	return updates, err
}

// answer is the envelope of every reply.
type answer struct {
	OK          bool            `json:"ok"`
	Result      json.RawMessage `json:"result"`
	Description string          `json:"description"`
	Parameters  struct {
		RetryAfter int64 `json:"retry_after"`
		MigrateTo  int64 `json:"migrate_to_chat_id"`
	} `json:"parameters"`
}

func (c *Client) call(ctx context.Context, method string, wait time.Duration, parameters, result any) error {
	body, err := channel.JSON(parameters)
	if err != nil {
		return err
	}
	reply, err := c.http.Post(ctx, channel.Request{
		URL: c.api.JoinPath("bot"+c.token, method), Body: body,
		Secrets: []string{c.token}, Timeout: channel.Timeout + wait, MaxReply: maxReplyBytes,
	})
	if err != nil {
		return err
	}
	var a answer
	if json.Unmarshal(reply.Body, &a) != nil || !a.OK && a.Description == "" {
		// A proxy's verdict says nothing of the chat or the message.
		refusal := reply.Refusal("this is no answer of the Bot API; if it lasts, check FRESHET_TELEGRAM_API")
		refusal.Kind = channel.Wait
		return refusal
	}
	if !a.OK {
		return a.refusal(reply)
	}
	if err := json.Unmarshal(a.Result, result); err != nil {
		return fmt.Errorf("reading Telegram's answer to %s: %w", method, err)
	}
	return nil
}

func (a answer) refusal(reply *channel.Reply) *channel.Refusal {
	r := reply.Refusal(a.Description)
	r.RetryAfter = max(r.RetryAfter, time.Duration(min(a.Parameters.RetryAfter, maxRetryAfter))*time.Second)
	switch {
	case a.Parameters.MigrateTo != 0:
		r.Kind, r.MovedTo = channel.Moved, "telegram:"+strconv.FormatInt(a.Parameters.MigrateTo, 10)
	case reply.Status == http.StatusForbidden, shutsChat(a.Description):
		r.Kind = channel.Gone
		r.Advise(startBot)
	case reply.Status == http.StatusUnauthorized, reply.Status == http.StatusNotFound:
		r.Advise(checkToken)
	case reply.Status == http.StatusConflict:
		r.Advise(ownBot)
	}
	return r
}

// shutsChat recognises the answers with status 400 that any other message to the chat would get too.
func shutsChat(description string) bool {
	for _, sign := range []string{"chat not found", "rights", "PEER_ID_INVALID", "CHAT_WRITE_FORBIDDEN", "CHAT_RESTRICTED", "TOPIC_CLOSED", "TOPIC_DELETED", "thread not found"} {
		if strings.Contains(description, sign) {
			return true
		}
	}
	return false
}

var (
	errNoToken = problem.Phrase("telegram_no_token", problem.Text{
		EN: "FRESHET_TELEGRAM_TOKEN is not set: make a bot with @BotFather and set it to the bot's token",
		IT: "sul server manca FRESHET_TELEGRAM_TOKEN: crea un bot con @BotFather e impostala al suo token",
		RU: "на сервере не задана FRESHET_TELEGRAM_TOKEN: создайте бота через @BotFather и запишите в неё его токен",
	})
	startBot = problem.Phrase("telegram_start_bot", problem.Text{
		EN: "start the bot in that chat, or add it there and let it post",
		IT: "avvia il bot in quella chat, o aggiungilo e consentigli di scrivere",
		RU: "запустите бота в этом чате или добавьте его туда и разрешите писать",
	})
	checkToken = problem.Phrase("telegram_check_token", problem.Text{
		EN: "check FRESHET_TELEGRAM_TOKEN, or the token in a tgram:// address",
		IT: "controlla FRESHET_TELEGRAM_TOKEN, o il token in un indirizzo tgram://",
		RU: "проверьте FRESHET_TELEGRAM_TOKEN или токен в адресе tgram://",
	})
	ownBot = problem.Phrase("telegram_own_bot", problem.Text{
		EN: "only one program may read a bot's messages, so give Freshet a bot of its own",
		IT: "un solo programma può leggere i messaggi di un bot, quindi dai a Freshet un bot tutto suo",
		RU: "сообщения бота может читать только одна программа, поэтому заведите для Freshet отдельного бота",
	})
)
