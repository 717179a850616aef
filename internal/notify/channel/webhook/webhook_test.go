package webhook_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, to string) channel.Sender {
	return channeltest.Open(t, channeltest.Channels(t, destination.Config{}), to)
}

func TestTheReferenceVerifierAcceptsEachSecretAndNoOther(t *testing.T) {
	var (
		body   []byte
		header http.Header
	)
	sender := open(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ = io.ReadAll(r.Body)
		header = r.Header
	}))
	secrets := []string{destination.NewSecret(), destination.NewSecret(), destination.NewSecret()}
	odd := channeltest.Change("odd", "x")
	odd.Events[0].ID = "my.own\nid"
	for i, p := range []channel.Parcel{channeltest.Change("Kettle", "<b>"), channeltest.Oversized()[1], odd} {
		p.Secrets = secrets[:2]
		channeltest.Send(t, sender, p)
		for n, secret := range secrets {
			verifier, err := standardwebhooks.NewWebhook(secret)
			if err != nil {
				t.Fatal(err)
			}
			if err := verifier.Verify(body, header); (err == nil) != (n < 2) {
				t.Errorf("parcel %d, secret %d: %v", i, n, err)
			}
		}
		var got event.Event
		if err := json.Unmarshal(body, &got); err != nil || got.ID != p.Events[0].ID || got.Subscription != "deals" || got.Truncated != (i == 1) {
			t.Errorf("parcel %d came as %.200s: %v", i, body, err)
		}
		if id := header.Get("Webhook-Id"); (id == got.ID) != (i < 2) || strings.Contains(id, ".") || header.Get("Content-Type") != "application/cloudevents+json" {
			t.Errorf("parcel %d has the headers %v", i, header)
		}
	}
}

func TestStatusesAreSortedAndRedirectsAreNotFollowed(t *testing.T) {
	for status, want := range map[int]channel.RefusalKind{
		400: channel.Rejected, 413: channel.Rejected, 422: channel.Rejected, 410: channel.Gone,
		301: channel.Wait, 307: channel.Wait, 401: channel.Wait, 404: channel.Wait, 429: channel.Wait, 503: channel.Wait,
	} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/elsewhere" {
				w.Header().Set("Location", "/elsewhere")
				w.Header().Set("Retry-After", "90")
				w.WriteHeader(status)
			}
		})
		r := channeltest.Refused(t, open(t, address), channeltest.Change("a", "b"), want)
		if r.RetryAfter != 90*time.Second || !strings.Contains(r.Reason.Error(), fmt.Sprint("answered ", status)) {
			t.Errorf("%d: %+v", status, r)
		}
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	p := channeltest.Change("a", "b")
	p.Secrets = []string{destination.NewSecret()}
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprintln("unknown", user, password, r.RequestURI, r.URL.Query(), p.Secrets[0], r.Header.Get("Authorization")), http.StatusForbidden)
	})
	for host, hint := range map[string]string{strings.TrimPrefix(echo, "http://"): "unknown me ***", channeltest.FreeAddress(t): "connection refused"} {
		reason := channeltest.Refused(t, open(t, "http://me:hunter2@"+host+"/in/hunter3?key=hunter%204"), p, channel.Wait).Reason.Error()
		channeltest.Holds(t, reason, hint)
		channeltest.Lacks(t, reason, "hunter", p.Secrets[0][6:], base64.StdEncoding.EncodeToString([]byte("me:hunter2")))
	}
}

func TestSendersShareConnections(t *testing.T) {
	var dials atomic.Int32
	channels := channeltest.Channels(t, destination.Config{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		dials.Add(1)
		return new(net.Dialer).DialContext(ctx, network, address)
	}})
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "thanks") })
	for i := range 50 {
		channeltest.Send(t, channeltest.Open(t, channels, fmt.Sprint(address, "/", i)), channeltest.Change("a", "b"))
	}
	if n := dials.Load(); n != 1 {
		t.Errorf("%d connections", n)
	}
}

func TestASilentReceiverIsLeftWhenTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	sender := open(t, serve(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	}))
	if err := sender.Send(ctx, channeltest.Change("a", "b")); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestSecrets(t *testing.T) {
	for size, valid := range map[int]bool{0: false, 23: false, 24: true, 64: true, 65: false} {
		key := base64.StdEncoding.EncodeToString(make([]byte, size))
		if err := destination.CheckSecret("whsec_" + key); (err == nil) != valid || (destination.CheckSecret(key) == nil) != valid {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}
