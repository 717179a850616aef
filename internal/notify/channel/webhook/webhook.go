// Package webhook posts structured CloudEvents, signed as Standard Webhooks.
package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
)

const (
	secretPrefix = "whsec_"
	minKeyBytes  = 24
	newKeyBytes  = 32
	maxKeyBytes  = 64
)

// NewSecret returns a random signing secret.
func NewSecret() string {
	key := make([]byte, newKeyBytes)
	rand.Read(key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// Key returns the bytes that a secret signs with. The prefix is optional, as in the libraries that verify.
func Key(secret string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil || len(key) < minKeyBytes || len(key) > maxKeyBytes {
		return nil, fmt.Errorf("a webhook secret is %d to %d bytes in base64, with or without %s before them; leave it out to have one made",
			minKeyBytes, maxKeyBytes, secretPrefix)
	}
	return key, nil
}

// Sender posts to one address.
type Sender struct {
	Client *channel.Client
	Clock  clock.Clock
	URL    *url.URL
}

// Send posts the parcel's event, with a signature for each of its secrets.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	body, contentType, err := p.Body()
	if err != nil {
		return err
	}
	id, timestamp := headerID(p.Events[0].DeliveryID()), strconv.FormatInt(s.Clock.Now().Unix(), 10)
	request := channel.Request{URL: s.URL, Body: body, AnyAnswer: true, Header: http.Header{
		"Content-Type":      {contentType},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {timestamp},
		// This is not sent. It lets net/http try again when a kept connection turns out to be closed.
		"Idempotency-Key": nil,
	}}
	var signatures []string
	for _, secret := range p.Secrets {
		key, err := Key(secret)
		if err != nil {
			return err
		}
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + timestamp + "."))
		mac.Write(body)
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		request.Secrets = append(request.Secrets, strings.TrimPrefix(secret, secretPrefix))
	}
	if len(signatures) > 0 {
		request.Header.Set("Webhook-Signature", strings.Join(signatures, " "))
	}
	reply, err := s.Client.Post(ctx, request)
	if err != nil || reply.OK() {
		return err
	}
	return reply.Refusal(string(reply.Body))
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

// headerID is the event's id, or a hash of one that a header cannot hold or whose dot would blur what is signed.
func headerID(id string) string {
	if id != "" && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || r == '.' }) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}
