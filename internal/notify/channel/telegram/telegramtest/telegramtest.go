// Package telegramtest is a fake Bot API server on loopback, with Telegram's limits and errors.
package telegramtest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
)

// The bot that the server knows.
const (
	Token   = "424242:fake-token-for-tests"
	BotName = "freshet_test_bot"
)

const awaitTimeout = 30 * time.Second

// Sent is a message that the server accepted.
type Sent struct {
	Chat, Topic int64
	// Raw is the text as it came, Text what a person sees, and Links where its links lead.
	Raw, Text string
	Links     []string
	At        time.Time
}

// Server is the fake. Every chat with a numeric id exists.
type Server struct {
	// URL is the value for FRESHET_TELEGRAM_API.
	URL   string
	clock clock.Clock

	mu sync.Mutex
	// changed is closed, and replaced, when there is something new to wait for.
	changed    chan struct{}
	sent       []Sent
	refused    []string
	chats      map[int64]*chat
	updates    []telegram.Update
	nextUpdate int64
	polls      int
}

type chat struct {
	blocked, noMarkup bool
	movedTo           int64
	// throttle is the pause to ask for at the next message, and held the end of a pause.
	throttle time.Duration
	held     time.Time
}

// New starts a server that measures rates on the clock, and stops with the test.
func New(t testing.TB, c clock.Clock) *Server {
	s := &Server{clock: c, changed: make(chan struct{}), chats: map[int64]*chat{}, nextUpdate: 1000}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections() // a long poll would hold up Close
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Say has a person write to the bot: in private if the chat's id is positive, else in a group.
func (s *Server) Say(chat int64, text string) {
	m := s.message(chat, "private", text)
	if m.From.ID = chat; chat < 0 {
		m.Chat.Type, m.From.ID = "group", 7
	}
	s.Inject(telegram.Update{Message: m})
}

// Post publishes in a channel that the bot belongs to.
func (s *Server) Post(chat int64, text string) {
	s.Inject(telegram.Update{ChannelPost: s.message(chat, "channel", text)})
}

func (s *Server) message(chat int64, kind, text string) *telegram.Message {
	return &telegram.Message{Chat: telegram.Chat{ID: chat, Type: kind}, Date: s.clock.Now().Unix(), Text: text}
}

// Inject queues an update. One with an ID restarts the numbering there, as an idle week does.
func (s *Server) Inject(u telegram.Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.ID == 0 {
		u.ID = s.nextUpdate
	}
	s.nextUpdate = u.ID + 1
	s.updates = append(s.updates, u)
	s.announce()
}

// Block makes a chat refuse the bot with 403, or take it again.
func (s *Server) Block(id int64, blocked bool) { s.edit(id, func(c *chat) { c.blocked = blocked }) }

// Migrate turns a group into a supergroup with another id.
func (s *Server) Migrate(from, to int64) { s.edit(from, func(c *chat) { c.movedTo = to }) }

// Throttle answers the chat's next message, and any during the pause, with 429.
func (s *Server) Throttle(id int64, pause time.Duration) {
	s.edit(id, func(c *chat) { c.throttle = pause })
}

// RefuseMarkup makes a chat take plain text only.
func (s *Server) RefuseMarkup(id int64) { s.edit(id, func(c *chat) { c.noMarkup = true }) }

func (s *Server) edit(id int64, change func(*chat)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.chat(id))
}

func (s *Server) chat(id int64) *chat {
	if s.chats[id] == nil {
		s.chats[id] = &chat{}
	}
	return s.chats[id]
}

// Messages returns what was accepted so far, in order.
func (s *Server) Messages() []Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sent)
}

// Refused describes each message that was not accepted.
func (s *Server) Refused() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refused)
}

// Await returns the messages once there are at least n, and fails the test if they do not come.
func (s *Server) Await(t testing.TB, n int) []Sent {
	t.Helper()
	s.await(t, "messages", func() bool { return len(s.sent) >= n })
	return s.Messages()
}

// AwaitRead returns once the bot has polled and has confirmed every update.
func (s *Server) AwaitRead(t testing.TB) {
	t.Helper()
	s.await(t, "the bot to read its updates", func() bool { return s.polls > 0 && len(s.updates) == 0 })
}

func (s *Server) await(t testing.TB, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), awaitTimeout)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.wait(ctx, done) {
		t.Fatalf("waited %s for %s; accepted %+v, refused %q", awaitTimeout, what, s.sent, s.refused)
	}
}

// wait is called with the lock held, and lets go of it while it waits.
func (s *Server) wait(ctx context.Context, done func() bool) bool {
	for !done() && ctx.Err() == nil {
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	return done()
}

func (s *Server) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

type request struct {
	Chat      json.RawMessage `json:"chat_id"`
	Topic     int64           `json:"message_thread_id"`
	Text      string          `json:"text"`
	ParseMode string          `json:"parse_mode"`
	Offset    int64           `json:"offset"`
	Timeout   int             `json:"timeout"`
}

type answer struct {
	OK          bool       `json:"ok"`
	Result      any        `json:"result,omitempty"`
	Code        int        `json:"error_code,omitempty"`
	Description string     `json:"description,omitempty"`
	Parameters  parameters `json:"parameters,omitzero"`
}

type parameters struct {
	RetryAfter int64 `json:"retry_after,omitempty"`
	MigrateTo  int64 `json:"migrate_to_chat_id,omitempty"`
}

func failure(code int, detail string) answer {
	return answer{Code: code, Description: strings.TrimSuffix(http.StatusText(code)+": "+detail, ": ")}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var in request
	err := json.NewDecoder(r.Body).Decode(&in)
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	a := failure(http.StatusNotFound, "")
	s.mu.Lock()
	switch {
	case !known:
		a = failure(http.StatusUnauthorized, "")
	case err != nil:
		a = failure(http.StatusBadRequest, err.Error())
	case method == "getMe":
		a = answer{OK: true, Result: telegram.User{ID: 424242, Username: BotName}}
	case method == "getUpdates":
		a = s.poll(r.Context(), in)
	case method == "sendMessage":
		if a = s.send(in); !a.OK {
			s.refused = append(s.refused, a.Description)
		}
	}
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(max(a.Code, http.StatusOK))
	_ = json.NewEncoder(w).Encode(a)
}

// poll waits in real time: on a virtual clock an idle bot would race through the calendar.
func (s *Server) poll(ctx context.Context, in request) answer {
	// An offset beyond the queue dates from before the numbering restarted, and confirms nothing.
	if in.Offset <= s.nextUpdate {
		s.updates = slices.DeleteFunc(s.updates, func(u telegram.Update) bool { return u.ID < in.Offset })
	}
	s.polls++
	mine := s.polls
	s.announce()
	ctx, cancel := context.WithTimeout(ctx, min(time.Duration(in.Timeout)*time.Second, telegram.MaxPoll))
	defer cancel()
	s.wait(ctx, func() bool { return len(s.updates) > 0 || s.polls != mine })
	if s.polls != mine {
		return failure(http.StatusConflict, "terminated by other getUpdates request")
	}
	return answer{OK: true, Result: append([]telegram.Update{}, s.updates[:min(len(s.updates), 100)]...)}
}

func (s *Server) send(in request) answer {
	id, err := strconv.ParseInt(strings.Trim(string(in.Chat), `"`), 10, 64)
	if err != nil {
		return failure(http.StatusBadRequest, "chat not found")
	}
	c, now := s.chat(id), s.clock.Now()
	if c.throttle > 0 {
		c.held, c.throttle = now.Add(c.throttle), 0
	}
	switch pause := max(c.held.Sub(now), s.overRate(id, now)); {
	case c.blocked:
		return failure(http.StatusForbidden, "bot was blocked by the user")
	case c.movedTo != 0:
		a := failure(http.StatusBadRequest, "group chat was upgraded to a supergroup chat")
		a.Parameters.MigrateTo = c.movedTo
		return a
	case pause > 0:
		seconds := int64((pause + time.Second - 1) / time.Second)
		a := failure(http.StatusTooManyRequests, "retry after "+strconv.FormatInt(seconds, 10))
		a.Parameters.RetryAfter = seconds
		return a
	case in.Topic == 1: // General has that id, and must not be named
		return failure(http.StatusBadRequest, "message thread not found")
	case c.noMarkup && in.ParseMode != "":
		return failure(http.StatusBadRequest, "can't parse entities")
	}
	sent := Sent{Chat: id, Topic: in.Topic, Raw: in.Text, At: now}
	if sent.Text, sent.Links, err = read(in.Text, in.ParseMode); err != nil {
		return failure(http.StatusBadRequest, err.Error())
	}
	s.sent = append(s.sent, sent)
	s.announce()
	return answer{OK: true, Result: telegram.Message{ID: int64(len(s.sent)), Chat: telegram.Chat{ID: id}, Date: now.Unix(), Text: sent.Text}}
}

// overRate returns the wait that keeps to 1 message a second in a chat, 20 a minute in a group and 30 a second in all.
func (s *Server) overRate(id int64, now time.Time) time.Duration {
	var pause time.Duration
	all, here := 0, 0
	for _, m := range slices.Backward(s.sent) {
		age := now.Sub(m.At)
		if age >= time.Minute {
			break
		}
		if all++; all == 30 || m.Chat == id {
			pause = max(pause, time.Second-age)
		}
		if m.Chat == id && id < 0 {
			if here++; here == 20 {
				pause = max(pause, time.Minute-age)
			}
		}
	}
	return pause
}
