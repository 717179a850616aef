package shoutrrr_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

// certificate is trusted for the services' names, which only the tests' dial can reach.
var certificate tls.Certificate

func TestMain(m *testing.M) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	own := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{"chat.example", "api.pushover.net", "chat.googleapis.com", "x.logic.azure.com"},
	}
	der, err := x509.CreateCertificate(rand.Reader, own, own, public, private)
	folder, _ := os.MkdirTemp("", "roots")
	roots := filepath.Join(folder, "roots.pem")
	if err := errors.Join(err, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600), os.Setenv("SSL_CERT_FILE", roots)); err != nil {
		panic(err)
	}
	certificate = tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	// A request that the library made with a client of its own would fail here, before it left the machine.
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("a request has passed the guard by")
	}}
	m.Run()
	os.RemoveAll(folder)
}

// service is a fake. Its read returns what a person sees of a request, and "" for one that the service would refuse.
type service struct {
	name, to, route string
	read            func(r *http.Request, body []byte) string
	status          int
	answer          string
	// unknown is the answer to a wrong secret.
	unknownStatus int
	unknown       string
	markup        []string
}

func within(limit int, text string, valid bool) string {
	if !valid || utf8.RuneCountInString(text) > limit {
		return ""
	}
	return text
}

func field(body []byte, name string) string {
	var fields map[string]any
	_ = json.Unmarshal(body, &fields)
	text, _ := fields[name].(string)
	return text
}

var services = []service{{
	name: "matrix", to: "matrix://hunter2@chat.example/!r:example.org", route: "PUT chat.example/_matrix/client/v3/rooms/!r:example.org/send/m.room.message/{txn}",
	read: func(r *http.Request, body []byte) string {
		return within(65536, field(body, "body"), r.Header.Get("Authorization") == "Bearer hunter2" && field(body, "msgtype") == "m.text" && len(body) < 65000)
	},
	status: 200, answer: `{"event_id": "$1"}`, unknownStatus: 401, unknown: `{"errcode": "M_UNKNOWN_TOKEN", "error": "hunter3 is not known"}`, markup: []string{"@everyone"},
}, {
	name: "teams", to: "workflows://x.logic.azure.com:443/w1/hunter2", route: "POST x.logic.azure.com/workflows/w1/triggers/manual/paths/invoke",
	read: func(r *http.Request, body []byte) string {
		var p struct {
			Attachments []struct {
				ContentType string
				Content     struct{ Body []struct{ Text string } }
			}
		}
		if json.Unmarshal(body, &p) != nil || len(p.Attachments) != 1 || p.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive" {
			return ""
		}
		var lines []string
		for _, block := range p.Attachments[0].Content.Body {
			lines = append(lines, block.Text)
		}
		return within(28_000, strings.Join(lines, "\n"), len(body) < 28_000 && r.URL.Query().Get("sig") == "hunter2")
	},
	status: 202, unknownStatus: 401, unknown: `{"error": {"code": "AuthorizationFailed"}}`, markup: []string{"[go](", "<b>", "\n+ "},
}, {
	name: "gotify", to: "gotifys://chat.example/push/Ahunter20000000?priority=high", route: "POST chat.example/push/message",
	read: func(r *http.Request, body []byte) string {
		return within(1<<20, field(body, "message"), r.Header.Get("X-Gotify-Key") == "Ahunter20000000" && strings.Contains(string(body), `"priority":8`))
	},
	status: 200, answer: `{"id": 1}`, unknownStatus: 401, unknown: `{"error": "Unauthorized", "errorCode": 401}`,
}, {
	name: "pushover", to: "pover://uKey1@aHunter0hunter2/phone", route: "POST api.pushover.net/1/messages.json",
	read: func(_ *http.Request, body []byte) string {
		form, _ := url.ParseQuery(string(body))
		return within(1024, form.Get("message"), form.Get("token") == "aHunter0hunter2" && form.Get("user") == "uKey1" && form.Get("device") == "phone" && within(250, form.Get("title"), true) != "")
	},
	status: 200, answer: `{"status": 1}`, unknownStatus: 400, unknown: `{"token": "invalid", "errors": ["application token is invalid"], "status": 0}`,
}, {
	name: "mattermost", to: "mmosts://chat.example/team/hunter2?channel=#deals", route: "POST chat.example/team/hooks/{token}",
	read: func(r *http.Request, body []byte) string {
		return within(16383, field(body, "text"), r.PathValue("token") == "hunter2" && field(body, "channel") == "deals")
	},
	status: 200, answer: "ok", unknownStatus: 400, unknown: `{"id": "web.incoming_webhook.invalid.app_error"}`, markup: []string{"@everyone", "[go](", " *y*", "<!channel>"},
}, {
	name: "googlechat", to: "gchat://AAA/k1/hunter2%3D", route: "POST chat.googleapis.com/v1/spaces/AAA/messages",
	read: func(r *http.Request, body []byte) string {
		return within(4096, field(body, "text"), len(body) < 32_000 && r.URL.RawQuery == "key=k1&token=hunter2%3D")
	},
	status: 200, answer: "{}", unknownStatus: 403, unknown: `{"error": {"code": 403, "status": "PERMISSION_DENIED"}}`, markup: []string{"<!channel>", "<@", "@everyone"},
}, {
	name: "signal", to: "signals://me:hunter2@chat.example/15550000001/+15550000002", route: "POST chat.example/v2/send",
	read: func(r *http.Request, body []byte) string {
		_, password, _ := r.BasicAuth()
		return within(2000, field(body, "message"), password == "hunter2" && field(body, "number") == "+15550000001" && strings.Contains(string(body), `["+15550000002"]`))
	},
	status: 201, answer: `{"timestamp": "1"}`, unknownStatus: 401,
}}

type fake struct {
	*http.ServeMux
	clock    *clock.Virtual
	channels *destination.Channels
	texts    []string
	requests int
	// busy, if set, answers in the service's place.
	busy http.HandlerFunc
}

func start(t *testing.T, s service) *fake {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes its roots from SSL_CERT_FILE")
	}
	f := &fake{ServeMux: http.NewServeMux(), clock: channeltest.Clock()}
	f.HandleFunc(s.route, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := s.read(r, body)
		switch f.requests++; {
		case f.busy != nil:
			f.busy(w, r)
		case text == "":
			http.Error(w, s.unknown, s.unknownStatus)
		default:
			f.texts = append(f.texts, text)
			w.WriteHeader(s.status)
			fmt.Fprint(w, s.answer)
		}
	})
	server := httptest.NewUnstartedServer(f)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	t.Cleanup(server.Close)
	f.channels = channeltest.Channels(t, destination.Config{Clock: f.clock, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}})
	return f
}

func each(t *testing.T, test func(t *testing.T, s service, f *fake, sender channel.Sender)) {
	for _, s := range services {
		t.Run(s.name, func(t *testing.T) {
			f := start(t, s)
			test(t, s, f, channeltest.Open(t, f.channels, s.to))
		})
	}
}

func TestTextStaysTextAndFits(t *testing.T) {
	each(t, func(t *testing.T, s service, f *fake, sender channel.Sender) {
		const address = "https://medium.example/@alice/a_b#c"
		worded := channeltest.Change("Kettle", strings.Repeat("long ", 2000))
		worded.Template = "Look, {{.title}} {{.data.added}}"
		channeltest.Send(t, sender, channeltest.Change(channeltest.Hostile, address+" "+channeltest.Hostile), worded)
		channeltest.Holds(t, f.texts[0], channeltest.Link, address, "subscription deals")
		channeltest.Lacks(t, f.texts[0], s.markup...)
		if !strings.HasPrefix(f.texts[1], "Look, Kettle long long") || !strings.HasSuffix(f.texts[1], "…") {
			t.Errorf("the template came as %q", f.texts[1])
		}
		channeltest.Send(t, sender, channeltest.Oversized()...)
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	each(t, func(t *testing.T, _ service, f *fake, sender channel.Sender) {
		p := channeltest.Change("a", "b")
		f.busy = func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		if r := channeltest.Refused(t, sender, p, channel.Wait); r.RetryAfter != 90*time.Second {
			t.Errorf("%+v", r)
		}
		f.busy = nil
		_ = f.clock.Sleep(t.Context(), 89*time.Second)
		if channeltest.Refused(t, sender, p, channel.Wait); f.requests != 1 {
			t.Errorf("%d requests were made within the pause", f.requests)
		}
		_ = f.clock.Sleep(t.Context(), time.Second)
		channeltest.Send(t, sender, p)
	})
}

func TestAWrongSecretIsToldAndNotShown(t *testing.T) {
	each(t, func(t *testing.T, s service, f *fake, _ channel.Sender) {
		want := channel.Gone
		if s.name == "signal" { // only a proxy before it asks for a password
			want = channel.Wait
		}
		wrong := channeltest.Open(t, f.channels, strings.Replace(s.to, "hunter2", "hunter3", 1))
		reason := channeltest.Refused(t, wrong, channeltest.Change("a", "b"), want).Reason.Error()
		channeltest.Holds(t, reason, fmt.Sprint("answered ", s.unknownStatus))
		channeltest.Lacks(t, reason, "hunter")
	})
}

func TestEveryRequestPassesTheGuard(t *testing.T) {
	guarded := channeltest.Channels(t, destination.Config{Clock: channeltest.Clock()}).Through(func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("the guard stops it")
	}, nil)
	for _, s := range append(services[:len(services):len(services)], service{to: "matrix://me:hunter2@chat.example/#room"}, service{to: "mqtt://chat.example/a"}) {
		reason := channeltest.Refused(t, channeltest.Open(t, guarded, s.to), channeltest.Change("a", "b"), channel.Wait).Reason.Error()
		channeltest.Holds(t, reason, "the guard stops it")
		channeltest.Lacks(t, reason, "hunter")
	}
	each(t, func(t *testing.T, _ service, f *fake, sender channel.Sender) {
		f.busy = func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
		}
		channeltest.Holds(t, channeltest.Refused(t, sender, channeltest.Change("a", "b"), channel.Wait).Reason.Error(), "redirects are not followed")
	})
}

func TestMatrixSignsInOnceAndAgainWhenItsSessionEnds(t *testing.T) {
	f, signIns, p := start(t, services[0]), 0, channeltest.Change("a", "b")
	f.HandleFunc("GET /_matrix/client/v3/login", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"flows": [{"type": "m.login.password"}]}`)
	})
	f.HandleFunc("POST /_matrix/client/v3/login", func(w http.ResponseWriter, _ *http.Request) {
		signIns++
		fmt.Fprint(w, `{"access_token": "hunter2"}`)
	})
	f.HandleFunc("POST /_matrix/client/v3/join/{alias}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("alias") == "#deals:chat.example" {
			fmt.Fprint(w, `{"room_id": "!r:example.org"}`)
		}
	})
	open := func() channel.Sender {
		return channeltest.Open(t, f.channels, "matrixs://me:secret@chat.example/#deals")
	}
	channeltest.Send(t, open(), p)
	channeltest.Send(t, open(), p)
	f.busy = func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 2500}`, http.StatusTooManyRequests)
	}
	if r := channeltest.Refused(t, open(), p, channel.Wait); r.RetryAfter != 2500*time.Millisecond || signIns != 1 {
		t.Errorf("%+v after %d sign-ins", r, signIns)
	}
	_ = f.clock.Sleep(t.Context(), time.Minute)
	f.busy = func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, services[0].unknown, http.StatusUnauthorized)
	}
	channeltest.Refused(t, open(), p, channel.Wait)
	f.busy = nil
	if channeltest.Send(t, open(), p); signIns != 2 {
		t.Errorf("%d sign-ins", signIns)
	}
}
