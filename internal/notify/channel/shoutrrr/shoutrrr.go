// Package shoutrrr sends messages to the services that the shoutrrr library speaks. The library words
// the requests. Freshet's client makes them, and its answers decide what becomes of a parcel.
package shoutrrr

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/message"
)

const (
	maxReasonRunes = 200
	maxRetryAfter  = 7 * 24 * time.Hour
)

// library is a service of shoutrrr's that makes all its requests with a client that it is given.
type library interface {
	Initialize(address *url.URL, logger types.StdLogger) error
	Send(text string, params *types.Params) error
	SetHTTPClient(client types.HTTPClient)
}

// Target is a place at a service.
type Target struct {
	Service *Service
	// Address is the place as the library spells it.
	Address *url.URL
	// Folder is where on its host the service lies, which the library's address does not say.
	Folder string
	// Secrets are masked in errors.
	Secrets []string
}

// Sessions keeps the sign-ins of a process, since Matrix allows an account only a few in an hour.
type Sessions struct{ byAddress sync.Map }

// Sender sends to one target.
type Sender struct {
	Target
	Client   *channel.Client
	Pacer    *channel.Pacer
	Sessions *Sessions
}

// Send sends the parcel as one message.
func (s Sender) Send(ctx context.Context, p channel.Parcel) error {
	text, params := s.Service.word(p.Message())
	rate := channel.Rate{Key: s.Address.String(), Count: 1, Per: time.Second}
	return s.Pacer.Do(ctx, rate, func() error {
		calls := &exchange{ctx: ctx, sender: s}
		kept, _ := s.Sessions.byAddress.LoadAndDelete(rate.Key)
		service, err := s.open(kept, calls)
		if err == nil {
			err = service.Send(text, &params)
			if s.Service.signsIn && (calls.refused == nil || calls.refused.Status != http.StatusUnauthorized) {
				s.Sessions.byAddress.Store(rate.Key, service)
			}
		}
		switch {
		case calls.err != nil:
			return calls.err
		case calls.refused != nil && kept != nil && calls.refused.Status == http.StatusUnauthorized:
			return calls.refused.Refusal("the session has ended")
		case calls.refused != nil:
			return s.Service.refusal(calls.refused)
		case err != nil:
			return fmt.Errorf("%s: %s", s.Service.Name, message.OneLine(channel.Scrub(err.Error(), s.Secrets...), maxReasonRunes))
		}
		return nil
	})
}

// Close does nothing: the connections belong to the client.
func (Sender) Close() error { return nil }

func (s Sender) open(kept any, calls *exchange) (library, error) {
	service, signedIn := kept.(library)
	if !signedIn {
		// Matrix signs in while it is initialised, and others then put a client of their own in place of ours.
		service = s.Service.create()
		service.SetHTTPClient(calls)
		if err := service.Initialize(s.Address, log.New(io.Discard, "", 0)); err != nil {
			return nil, err
		}
	}
	service.SetHTTPClient(calls)
	return service, nil
}

// exchange makes the library's requests for one parcel. It keeps the first failure, of which the library's error says too little.
type exchange struct {
	ctx     context.Context //nolint:containedctx // the library passes none on
	sender  Sender
	err     error
	refused *channel.Reply
}

var errFailed = errors.New("the request failed")

func (x *exchange) Do(r *http.Request) (*http.Response, error) {
	if x.err != nil || x.refused != nil {
		return nil, errFailed
	}
	request := channel.Request{Method: r.Method, URL: r.URL, Header: r.Header, Secrets: x.sender.Secrets}
	if r.URL.Path = x.sender.Folder + r.URL.Path; r.Body != nil {
		if request.Body, x.err = io.ReadAll(r.Body); x.err != nil {
			return nil, errFailed
		}
	}
	if token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); found {
		request.Secrets = append(slices.Clone(request.Secrets), token)
	}
	reply, err := x.sender.Client.Post(x.ctx, request)
	if x.err = err; err != nil {
		if errors.Is(err, channel.ErrNoTLS) && r.URL.Scheme == "https" {
			x.err = fmt.Errorf("%w; for a server without TLS, write %s+http://", err, x.sender.Address.Scheme)
		}
		return nil, errFailed
	}
	if !reply.OK() {
		x.refused = reply
		return nil, errFailed
	}
	return &http.Response{StatusCode: reply.Status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(reply.Body))}, nil
}

func (s *Service) refusal(reply *channel.Reply) *channel.Refusal {
	r := reply.Refusal(string(reply.Body))
	// Older Matrix servers give the pause in the body alone.
	var answer struct {
		RetryAfter int64 `json:"retry_after_ms"`
	}
	if json.Unmarshal(reply.Body, &answer) == nil {
		r.RetryAfter = max(r.RetryAfter, time.Duration(min(answer.RetryAfter, maxRetryAfter.Milliseconds()))*time.Millisecond)
	}
	switch {
	case slices.Contains(s.gone, reply.Status), s.goneText != nil && reply.Status == http.StatusBadRequest && s.goneText.Match(reply.Body):
		r.Kind = channel.Gone
		r.Advise(s.remedy)
	case s.vague && reply.Status == http.StatusBadRequest:
		r.Kind = channel.Wait
	}
	return r
}
