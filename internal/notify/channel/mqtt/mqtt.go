// Package mqtt publishes events to an MQTT broker. It speaks version 5, the first in which a broker
// says that it has refused a message.
package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
	"github.com/freshet/freshet/internal/problem"
)

const (
	keepAliveSeconds = 60
	maxReasonRunes   = 200
	// headerBytes is more than a packet needs beside its topic and its payload.
	headerBytes = 128
)

// Sender publishes to one topic. It connects on first use.
type Sender struct {
	Dial channel.Dial
	// Broker is an mqtt:// or mqtts:// address, with the account if there is one.
	Broker *url.URL
	Topic  string
	Retain bool

	client *paho.Client
	conn   net.Conn
	// maxPacket is the broker's limit, or 0.
	maxPacket int
}

// Send returns once the broker has acknowledged the event.
func (s *Sender) Send(ctx context.Context, p channel.Parcel) error {
	body, contentType, err := p.Body()
	if err != nil {
		return err
	}
	attempt, cancel := context.WithTimeout(ctx, channel.Timeout)
	defer cancel()
	if s.client == nil {
		err = s.connect(attempt)
	}
	if err == nil && s.maxPacket > 0 && len(body)+len(s.Topic)+headerBytes > s.maxPacket {
		return &channel.Refusal{Kind: channel.Rejected, Reason: errTooLarge.With(s.Broker.Host, s.maxPacket)}
	}
	if err == nil {
		_ = s.conn.SetWriteDeadline(time.Now().Add(channel.Timeout)) // failing that, the write fails too
		_, err = s.client.Publish(attempt, &paho.Publish{
			Topic: s.Topic, QoS: 1, Retain: s.Retain, Payload: body, Properties: &paho.PublishProperties{ContentType: contentType},
		})
	}
	if err == nil {
		return nil
	}
	_ = s.Close() // the next attempt starts afresh
	said := message.OneLine(channel.Scrub(err.Error(), channel.UserSecrets(s.Broker.User)...), maxReasonRunes)
	return cmp.Or[error](ctx.Err(), &channel.Refusal{Reason: errBroker.With(s.Broker.Host, said)})
}

func (s *Sender) connect(ctx context.Context) error {
	secure, port := s.Broker.Scheme == "mqtts", "1883"
	if secure {
		port = "8883"
	}
	conn, err := s.Dial(ctx, "tcp", net.JoinHostPort(s.Broker.Hostname(), cmp.Or(s.Broker.Port(), port)))
	if err != nil {
		return err
	}
	// The library heeds no context while it writes, or shakes hands.
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	stream := conn
	if secure {
		stream = tls.Client(conn, &tls.Config{ServerName: s.Broker.Hostname(), MinVersion: tls.VersionTLS12})
	}
	password, hasPassword := s.Broker.User.Password()
	client := paho.NewClient(paho.ClientConfig{Conn: packets.NewThreadSafeConn(stream), PacketTimeout: channel.Timeout})
	ack, err := client.Connect(ctx, &paho.Connect{
		ClientID: "freshet" + rand.Text()[:16], CleanStart: true, KeepAlive: keepAliveSeconds,
		Username: s.Broker.User.Username(), UsernameFlag: s.Broker.User != nil, Password: []byte(password), PasswordFlag: hasPassword,
	})
	if err != nil {
		conn.Close()
		if ack != nil {
			return fmt.Errorf("the broker refuses the connection: %s", (&packets.Connack{ReasonCode: ack.ReasonCode}).Reason())
		}
		return err
	}
	if s.client, s.conn, s.maxPacket = client, conn, 0; ack.Properties != nil && ack.Properties.MaximumPacketSize != nil {
		s.maxPacket = int(*ack.Properties.MaximumPacketSize)
	}
	return nil
}

// Close ends the connection.
func (s *Sender) Close() error {
	if s.client != nil {
		_ = s.conn.SetDeadline(time.Now().Add(time.Second))
		_ = s.client.Disconnect(&paho.Disconnect{}) // all that was sent has been answered
		s.client = nil
	}
	return nil
}

var (
	errBroker = problem.Phrase("mqtt_said", problem.Text{
		EN: "MQTT at {1}: {2}",
		IT: "MQTT su {1}: {2}",
		RU: "MQTT на {1}: {2}",
	})
	errTooLarge = problem.Phrase("mqtt_too_large", problem.Text{
		EN: "MQTT at {1} takes messages of up to {2} bytes",
		IT: "MQTT su {1} accetta messaggi fino a {2} byte",
		RU: "MQTT на {1} принимает сообщения до {2} байт",
	})
)
