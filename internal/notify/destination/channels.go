package destination

import (
	"cmp"
	"errors"
	"net"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/discord"
	"github.com/freshet/freshet/internal/notify/channel/mail"
	"github.com/freshet/freshet/internal/notify/channel/mqtt"
	"github.com/freshet/freshet/internal/notify/channel/nats"
	"github.com/freshet/freshet/internal/notify/channel/ntfy"
	"github.com/freshet/freshet/internal/notify/channel/shoutrrr"
	"github.com/freshet/freshet/internal/notify/channel/slack"
	"github.com/freshet/freshet/internal/notify/channel/telegram"
	"github.com/freshet/freshet/internal/notify/channel/webhook"
)

// Config is what the operator has set up. Every field may be left out.
type Config struct {
	TelegramToken, TelegramAPI, SMTP, UserAgent string
	// Dial makes every connection. The Telegram API and the mail server are the operator's own choice, so Through leaves them to it.
	Dial  channel.Dial
	Proxy channel.Proxy
	Clock clock.Clock
}

// Channels opens senders, which share its connections and the services' rates. It is safe for concurrent use.
type Channels struct {
	config Config
	// guarded reaches the hosts that destinations name, and direct those that the operator did.
	guarded, direct *channel.Client
	// dial reaches the hosts that destinations name.
	dial     channel.Dial
	pacer    *channel.Pacer
	nats     *nats.Pool
	sessions *shoutrrr.Sessions
}

// NewChannels connects to nothing until something is sent.
func NewChannels(config Config) *Channels {
	if config.Clock == nil {
		config.Clock = clock.System{}
	}
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: channel.Timeout}).DialContext
	}
	return &Channels{
		config:   config,
		dial:     config.Dial,
		guarded:  channel.NewClient(config.Dial, config.UserAgent, config.Clock).Behind(config.Proxy),
		direct:   channel.NewClient(config.Dial, config.UserAgent, config.Clock).Behind(config.Proxy),
		pacer:    channel.NewPacer(config.Clock),
		nats:     nats.NewPool(config.Dial),
		sessions: new(shoutrrr.Sessions),
	}
}

// Through returns channels that reach destinations' hosts with another dial, and share the services' rates with these.
func (c *Channels) Through(dial channel.Dial, proxy channel.Proxy) *Channels {
	other := *c
	other.dial = dial
	other.guarded, other.nats = channel.NewClient(dial, c.config.UserAgent, c.config.Clock).Behind(proxy), nats.NewPool(dial)
	return &other
}

// Check says which setting a destination lacks. It sends nothing.
func (c *Channels) Check(d Destination) error {
	sender, err := c.Open(d)
	if err != nil {
		return err
	}
	return sender.Close()
}

// Open returns a sender, which the caller closes. It is cheap, and sends nothing.
func (c *Channels) Open(d Destination) (channel.Sender, error) {
	switch d.channel {
	case Webhook:
		return webhook.Sender{Client: c.guarded, Clock: c.config.Clock, URL: d.server}, nil
	case Telegram:
		bot, err := telegram.NewClient(cmp.Or(d.bot, c.config.TelegramToken), c.config.TelegramAPI, c.direct, c.pacer)
		if err != nil {
			return nil, err
		}
		sender := telegram.Sender{Client: bot, Chat: d.target, Topic: d.topic}
		if d.bot != "" {
			sender.Prefix = "tgram://" + d.bot + "/"
		}
		return sender, nil
	case Mail:
		server, err := mail.ParseServer(c.config.SMTP)
		if err != nil {
			return nil, err
		}
		return mail.Sender{Server: server, Dial: c.config.Dial, Clock: c.config.Clock, To: d.target}, nil
	case NATS:
		return c.nats.Open(d.server, d.target), nil
	case Ntfy:
		return ntfy.Sender{Client: c.guarded, Pacer: c.pacer, Server: d.server, Topic: d.target}, nil
	case Slack:
		return slack.Sender{Client: c.guarded, Pacer: c.pacer, URL: d.server}, nil
	case Discord:
		return discord.Sender{Client: c.guarded, Pacer: c.pacer, URL: d.server}, nil
	case MQTT:
		return &mqtt.Sender{Dial: c.dial, Broker: d.server, Topic: d.target, Retain: d.retain}, nil
	case "":
		return nil, errors.New("the destination is empty")
	default:
		return shoutrrr.Sender{Target: d.service, Client: c.guarded, Pacer: c.pacer, Sessions: c.sessions}, nil
	}
}

// Telegram returns the bot, whose replies count towards the same rates as deliveries.
func (c *Channels) Telegram() (*telegram.Client, error) {
	return telegram.NewClient(c.config.TelegramToken, c.config.TelegramAPI, c.direct, c.pacer)
}

// Close ends the connections.
func (c *Channels) Close() {
	c.guarded.Close()
	c.direct.Close()
	c.nats.Close()
}
