//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

// server is a `freshet serve` whose log is being read.
type server struct {
	t     *testing.T
	cmd   *exec.Cmd
	lines *bufio.Scanner
	log   strings.Builder
	url   string
}

type logRecord struct{ Time, Level, Msg, URL string }

func serve(t *testing.T, data string, variables ...string) *server {
	s := &server{t: t, cmd: freshet(t, data, "serve", "--json")}
	s.cmd.Env, s.cmd.Stderr = append(append(s.cmd.Env, "FRESHET_LISTEN=127.0.0.1:0"), variables...), nil
	log, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.lines = bufio.NewScanner(log)
	s.await("started")
	return s
}

// await reads the log until it has had each of these messages. Every line must be a record.
func (s *server) await(messages ...string) {
	s.t.Helper()
	for _, message := range messages {
		for !strings.Contains(s.log.String(), `"msg":"`+message) {
			var record logRecord
			if !s.lines.Scan() || json.Unmarshal(s.lines.Bytes(), &record) != nil || record.Level == "" || !strings.HasSuffix(record.Time, "Z") {
				s.t.Fatalf("waiting for %q, the log went\n%s%s", message, &s.log, s.lines.Text())
			}
			if s.log.WriteString(s.lines.Text() + "\n"); record.Msg == "started" {
				s.url = record.URL
			}
		}
	}
}

func (s *server) terminate() {
	s.t.Helper()
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
	s.await("stopped")
	if err := s.cmd.Wait(); err != nil {
		s.t.Errorf("after SIGTERM: %v\n%s", err, &s.log)
	}
}

// want makes a request, such as "GET /healthz", and returns the answer as soon as it begins.
func (s *server) want(status int, token, line, body string) io.Reader {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != status {
		said, _ := io.ReadAll(response.Body)
		s.t.Fatalf("%s: %s: %s", line, response.Status, said)
	}
	return response.Body
}

func TestARunThatSIGTERMCutsOffGoesOnAtTheNextStart(t *testing.T) {
	t.Parallel()
	site, data := newTree(t), t.TempDir()
	token := fields(t, data, "token", "token", "create", "me")[0]
	reached := make(chan struct{}, treePages)
	site.Intercept(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/5/" {
			site.serve(w, r)
			return
		}
		reached <- struct{}{}
		<-r.Context().Done()
	})
	s := serve(t, data, "TZ=Asia/Tokyo")
	s.want(200, "", "GET /readyz", "")
	s.want(403, token, "POST /api/v1/sources", fmt.Sprintf(`{"url":%q}`, site.URL("/")))
	fields(t, data, "name", "source", "add", site.URL("/"))
	stream := s.want(200, token, "GET /api/v1/events/stream", "")
	<-reached
	s.terminate()
	if _, err := io.ReadAll(stream); err != nil {
		t.Errorf("the stream was cut and not ended: %v", err)
	}

	site.Intercept(nil)
	s = serve(t, data, "TZ=Asia/Tokyo")
	s.await("run completed")
	s.terminate()
	if runs, pages := fields(t, data, "status", "runs"), fields(t, data, "url", "pages", site.URL("/")); fmt.Sprint(runs) != "[completed interrupted]" || len(pages) != treePages {
		t.Errorf("the runs are %v, with %d pages", runs, len(pages))
	}
	if next := fields(t, data, "next_run", "source", "list")[0]; !strings.HasSuffix(next, "T17:00:00Z") {
		t.Errorf("the next run is at %s, which is not 02:00 in Tokyo", next)
	}
}

func TestTheLogHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "Sesame1234567890"
	telltale := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprintln("cannot take", r.RequestURI, password), http.StatusInternalServerError)
	}))
	defer telltale.Close()
	data, host := t.TempDir(), telltale.Listener.Addr().String()
	token := fields(t, data, "token", "token", "create", "me")[0]
	s := serve(t, data, "FRESHET_LOG_LEVEL=debug", "FRESHET_ALLOW_PRIVATE=true", "FRESHET_PUBLIC_URL=https://freshet.example",
		"FRESHET_TELEGRAM_TOKEN=123:"+secret, "FRESHET_TELEGRAM_API="+telltale.URL)
	s.want(401, secret, "GET /api/v1/sources", "")
	s.want(201, token, "POST /api/v1/sources", fmt.Sprintf(`{"url":%q,"kind":"feed"}`,
		strings.Replace(testsite.New(t, nil).URL("/feed"), "://", "://me:"+secret+"@", 1)))
	s.want(201, token, "POST /api/v1/subscriptions", fmt.Sprintf(
		`{"name":"all","query":"*","to":["http://me:%[1]s@%[2]s/hook/%[1]s?key=%[1]s","ntfy://%[2]s/%[1]s","slack://%[2]s/%[1]s","telegram:7"]}`, secret, host))
	var secrets struct {
		Secret  string
		AtomURL string `json:"atom_url"`
	}
	if err := json.NewDecoder(s.want(200, token, "GET /api/v1/subscriptions/all/secret", "")).Decode(&secrets); err != nil {
		t.Fatal(err)
	}
	atom := strings.TrimPrefix(secrets.AtomURL, "https://freshet.example")
	s.want(200, "", "GET "+atom, "")
	s.want(202, token, "POST /api/v1/events", `{"specversion":"1.0","id":"1","source":"/till","type":"sale"}`)
	const fails = `a destination fails, and will be tried again","subscription":"all","destination":"`
	s.await("request", "failed sign-in", "run failed", "the Telegram bot cannot", fails+"http", fails+"ntfy", fails+"slack", fails+"telegram")
	s.terminate()
	shown := s.log.String() + fields(t, data, "to destinations", "sub", "list")[0]
	for _, hidden := range []string{secret, token, secrets.Secret, atom} {
		if strings.Contains(shown, hidden) {
			t.Errorf("%s is in\n%s", hidden, shown)
		}
	}
}
