package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func (s *shell) fileOf(text string) string {
	path := filepath.Join(s.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
	return path
}

func TestATemplateAndQuietHoursAreCheckedSavedAndShown(t *testing.T) {
	const secret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz" //nolint:gosec // for this test alone
	s, got := newShell(t), make(chan string, 1)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verifier, _ := standardwebhooks.NewWebhook(secret)
		if err := verifier.Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		got <- r.Header.Get("Content-Type") + " " + string(body)
	}))
	defer hook.Close()
	s.fails(2, "starts as JSON", "sub", "add", "a", "*", "--template", s.fileOf(`{"a": {{.title}}`))
	s.fails(2, "22:00-07:00", "sub", "add", "a", "*", "--quiet", "night")
	s.fails(2, "Europe/Rome", "sub", "add", "a", "*", "--timezone", "Rome")
	s.record(`{"quiet": "22:00-07:00", "timezone": "Asia/Tokyo"}`, "sub", "add", "a", "*", "--quiet", "10pm-7am", "--timezone", "Asia/Tokyo",
		"--secret", secret, "--template", s.fileOf("\ufeff{\"price\": {{.offersprice}}}\r\n"))
	s.contains(s.ok("sub", "test", "a"), `{"price": "19.99"}`)
	s.contains(s.ok("sub", "show", "a"), "22:00-07:00 Asia/Tokyo", "{{.offersprice}}")
	s.ok("sub", "set", "a", "--to", hook.URL, "--unset", "quiet")
	s.contains(s.ok("sub", "test", "a"), `{"price": "19.99"}`, "sent")
	s.contains(<-got, `application/json {"price": "19.99"}`)
	s.ok("sub", "set", "a", "--unset", "template")
	s.ok("sub", "test", "a")
	s.contains(<-got, "application/cloudevents+json")
}
