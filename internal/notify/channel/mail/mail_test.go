package mail_test

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/channel/mail"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/message"
)

func start(t *testing.T, options ...string) (smtp, api string) {
	smtp, web := channeltest.FreeAddress(t), channeltest.FreeAddress(t)
	channeltest.Start(t, []string{smtp, web}, "mailpit", append([]string{
		"-s", smtp, "-l", web, "-d", "mail.db", "--disable-version-check", "--smtp-disable-rdns", "--smtp-strict-rfc-headers",
	}, options...)...)
	return smtp, "http://" + web + "/api/v1/"
}

func open(t *testing.T, server, to string) channel.Sender {
	return channeltest.Open(t, channeltest.Channels(t, destination.Config{SMTP: server}), "mailto:"+to)
}

type received struct {
	Subject, Text, HTML, MessageID string
	From                           struct{ Address string }
	To, Bcc                        []struct{ Address string }
}

func latest(t *testing.T, api string) (got received) {
	if err := json.Unmarshal(channeltest.Get(t, api+"message/latest"), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestMailArrivesAsText(t *testing.T) {
	smtp, api := start(t)
	sender := open(t, "smtp://"+smtp+"?from=watch+shop@example.org", "me@example.org")
	hostile := channeltest.Change(channeltest.Hostile, channeltest.Hostile)
	channeltest.Send(t, sender, hostile)
	first := latest(t, api)
	channeltest.Holds(t, first.Text, "+ <b>x</b>", channeltest.Link)
	channeltest.Holds(t, first.HTML, "&lt;b&gt;x", `href="https://shop.example/p/7?a=1&amp;b=2"`)
	channeltest.Lacks(t, first.HTML, "<b>")
	if len(first.To) != 1 || first.To[0].Address != "me@example.org" || len(first.Bcc) > 0 || first.From.Address != "watch+shop@example.org" {
		t.Errorf("came as %+v", first)
	}
	for i, p := range append(channeltest.Oversized()[:6], hostile) {
		channeltest.Send(t, sender, p)
		got := latest(t, api)
		if strings.ReplaceAll(got.Subject, message.Joiner, "") != p.Message().Title {
			t.Errorf("parcel %d has the subject %q", i, got.Subject)
		}
		if repeat := i == 6; (got.MessageID == first.MessageID) != repeat {
			t.Errorf("parcel %d has the id %s, and the first %s", i, got.MessageID, first.MessageID)
		}
	}
}

func TestAccountsAndRecipients(t *testing.T) {
	accounts := filepath.Join(t.TempDir(), "accounts")
	if err := os.WriteFile(accounts, []byte("me@example.org:hunter/2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	smtp, _ := start(t, "--smtp-auth-file", accounts, "--smtp-auth-allow-insecure", "--smtp-allowed-recipients", "^me@")
	server, p := "smtp://me%40example.org:hunter%2F2@"+smtp, channeltest.Change("a", "b")
	channeltest.Send(t, open(t, server, "me@example.org"), p)
	channeltest.Refused(t, open(t, server, "nobody@example.org"), p, channel.Gone)
	for wrong, hint := range map[string]string{
		"smtp://me%40example.org:hunter3@" + smtp: "535",
		"smtp://" + smtp:                       "530",
		server + "?starttls=on":                "STARTTLS",
		"smtp://" + channeltest.FreeAddress(t): "connection refused",
	} {
		reason := channeltest.Refused(t, open(t, wrong, "me@example.org"), p, channel.Wait).Reason.Error()
		channeltest.Holds(t, reason, hint)
		channeltest.Lacks(t, reason, "hunter")
	}
}

func TestTLS(t *testing.T) {
	// httptest has a certificate for 127.0.0.1, and for no name of this machine.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "server.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes its roots from SSL_CERT_FILE")
	}
	t.Setenv("SSL_CERT_FILE", file)
	for scheme, option := range map[string]string{"smtp": "--smtp-require-starttls", "smtps": "--smtp-require-tls"} {
		smtp, _ := start(t, "--smtp-tls-cert", file, "--smtp-tls-key", file, "--smtp-auth-accept-any", option)
		server, p := scheme+"://me:hunter2@"+smtp+"?starttls=on", channeltest.Change("a", "b")
		channeltest.Send(t, open(t, server, "me@example.org"), p)
		misnamed := open(t, strings.Replace(server, "127.0.0.1", "localhost", 1), "me@example.org")
		channeltest.Holds(t, channeltest.Refused(t, misnamed, p, channel.Wait).Reason.Error(), "certificate")
	}
}

func TestABusyServerIsWaitedFor(t *testing.T) {
	smtp, _ := start(t, "--enable-chaos", "--chaos-triggers", "Recipient:451:100")
	channeltest.Holds(t, channeltest.Refused(t, open(t, "smtp://"+smtp, "me@example.org"), channeltest.Change("a", "b"), channel.Wait).Reason.Error(), "451")
}

func TestWrongSettingsAreNamedAndNotQuoted(t *testing.T) {
	for text, hint := range map[string]string{
		"":                                     "is not set",
		"mail.example.org:587":                 "smtp://USER",
		"smtp://me:hunter/2@mail.example.org":  "percent-encode",
		"smtp://me:hunter2@mail.example.org":   "?from=",
		"smtp://me:hunter2@localhost:99999":    "port",
		"smtp://localhost?password=hunter2":    "only the options",
		"smtp://localhost?from=a@b.c%0ABcc:me": "?from=",
	} {
		_, err := mail.ParseServer(text)
		if err == nil {
			t.Fatalf("%q was taken", text)
		}
		channeltest.Holds(t, err.Error(), "FRESHET_SMTP", hint)
		channeltest.Lacks(t, err.Error(), "hunter")
	}
}

func FuzzParseServer(f *testing.F) {
	f.Add("smtps://me%40example.org:secret@mail.example.org:465?from=A%20%3Ca@b.c%3E&starttls=off")
	f.Fuzz(func(t *testing.T, text string) {
		if server, err := mail.ParseServer(text); (server == nil) == (err == nil) {
			t.Errorf("%q gave %v and %v", text, server, err)
		}
	})
}
