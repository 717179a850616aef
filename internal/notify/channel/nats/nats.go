// Package nats publishes CloudEvents to NATS JetStream.
package nats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/problem"
)

// errMessageTooLarge is JetStream's code for a message over the stream's limit.
const errMessageTooLarge jetstream.ErrorCode = 10054

// Pool shares one connection to a server among the senders that are open.
type Pool struct {
	dial channel.Dial

	mu      sync.Mutex
	servers map[string]*server
}

type server struct {
	address *url.URL
	// senders is guarded by the pool's lock.
	senders int
	// turn is held while conn is read or replaced. Unlike a mutex, it can be given up on.
	turn chan struct{}
	conn *nats.Conn
}

// NewPool returns a pool that connects with dial.
func NewPool(dial channel.Dial) *Pool { return &Pool{dial: dial, servers: map[string]*server{}} }

// Open returns a sender to a subject on the server at a nats:// or tls:// address. It connects on first use.
func (p *Pool) Open(address *url.URL, subject string) channel.Sender {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.servers[address.String()]
	if s == nil {
		s = &server{address: address, turn: make(chan struct{}, 1)}
		p.servers[address.String()] = s
	}
	s.senders++
	return &sender{pool: p, server: s, subject: subject}
}

// Close ends every connection.
func (p *Pool) Close() {
	p.mu.Lock()
	servers := p.servers
	p.servers = map[string]*server{}
	p.mu.Unlock()
	for _, s := range servers {
		s.disconnect()
	}
}

func (s *server) connect(ctx context.Context, dial channel.Dial) (*nats.Conn, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.conn != nil && !s.conn.IsClosed() {
		return s.conn, nil
	}
	var err error
	// The queue retries, so the library must neither buffer nor go to servers that this one names.
	s.conn, err = nats.Connect(s.address.String(), nats.Name("freshet"), nats.NoReconnect(), nats.SkipHostLookup(),
		nats.Timeout(channel.Timeout/4), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
		nats.SetCustomDialer(dialer(func(network, address string) (net.Conn, error) { return dial(ctx, network, address) })))
	return s.conn, err
}

func (s *server) disconnect() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.conn != nil {
		s.conn.Close()
	}
}

type dialer func(network, address string) (net.Conn, error)

func (d dialer) Dial(network, address string) (net.Conn, error) { return d(network, address) }

type sender struct {
	pool    *Pool
	server  *server
	subject string
	closed  bool
}

// Send returns once a stream has stored the event, or has recognised it as a repeat by its id.
func (s *sender) Send(ctx context.Context, p channel.Parcel) error {
	id, body, err := p.CloudEvent()
	if err != nil {
		return err
	}
	err = s.publish(ctx, id, p.Subscription, body)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	address := s.server.address
	refusal := &channel.Refusal{Reason: errServer.With(address.Host, channel.Scrub(err.Error(), channel.UserSecrets(address.User)...))}
	answer, answered := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, nats.ErrMaxPayload), answered && answer.ErrorCode == errMessageTooLarge:
		refusal.Kind = channel.Rejected
	case errors.Is(err, jetstream.ErrNoStreamResponse), errors.Is(err, context.DeadlineExceeded):
		refusal.Advise(checkStream.With(s.subject))
	}
	return refusal
}

func (s *sender) publish(ctx context.Context, id, subscription string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, channel.Timeout)
	defer cancel()
	conn, err := s.server.connect(ctx, s.pool.dial)
	if err != nil {
		return err
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	m := &nats.Msg{Subject: s.subject, Data: body, Header: nats.Header{"Content-Type": {event.ContentType}}}
	ack, err := js.PublishMsg(ctx, m, jetstream.WithMsgID(id), jetstream.WithRetryAttempts(0))
	if err == nil && ack.Duplicate && !s.holds(ctx, js, ack, subscription) {
		// A stream takes an id once, whatever the subject, so a second recipient of the event needs its own.
		own := fmt.Sprintf("%s-%016x", id, xxh3.HashString(s.subject+" "+subscription))
		_, err = js.PublishMsg(ctx, m, jetstream.WithMsgID(own), jetstream.WithRetryAttempts(0))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		// A forbidden subject is reported on the side. Otherwise the connection may be dead: start afresh.
		if last := conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) {
			return last
		}
		if conn.FlushTimeout(channel.Timeout/10) != nil {
			conn.Close()
		}
	}
	return err
}

// holds reports whether the message that a stream took for the same is known to be this recipient's.
// Where the account may not read it, or it has been consumed, a repeat is the lesser risk.
func (s *sender) holds(ctx context.Context, js jetstream.JetStream, ack *jetstream.PubAck, subscription string) bool {
	ctx, cancel := context.WithTimeout(ctx, channel.Timeout/10)
	defer cancel()
	stream, err := js.Stream(ctx, ack.Stream)
	if err != nil {
		return false
	}
	stored, err := stream.GetMsg(ctx, ack.Sequence)
	var e event.Event
	return err == nil && stored.Subject == s.subject && json.Unmarshal(stored.Data, &e) == nil && e.Subscription == subscription
}

// Close ends the connection if no other sender uses it.
func (s *sender) Close() error {
	s.pool.mu.Lock()
	if !s.closed {
		s.closed = true
		s.server.senders--
	}
	last := s.server.senders == 0
	if key := s.server.address.String(); last && s.pool.servers[key] == s.server {
		delete(s.pool.servers, key)
	}
	s.pool.mu.Unlock()
	if last {
		s.server.disconnect()
	}
	return nil
}

var (
	errServer = problem.Phrase("nats_said", problem.Text{
		EN: "NATS at {1}: {2}",
		IT: "NATS su {1}: {2}",
		RU: "NATS на {1}: {2}",
	})
	checkStream = problem.Phrase("nats_check_stream", problem.Text{
		EN: "make sure that a JetStream stream takes the subject {1}",
		IT: "assicurati che uno stream JetStream accetti il subject {1}",
		RU: "убедитесь, что тему {1} принимает поток JetStream",
	})
)
