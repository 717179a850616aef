package api_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/api"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/worker"
)

// installation is a Freshet behind its HTTP API.
type installation struct {
	*testing.T
	app *app.App
	url string
}

func install(t *testing.T, config app.Config) *installation {
	t.Helper()
	t.Parallel()
	if config.DataDir == "" {
		config.DataDir = t.TempDir()
		config.Catalog, config.Archive, config.Frontier = testserver.Stores(t)
	}
	in := &installation{T: t}
	var err error
	in.app, err = app.New(config)
	in.ok(err)
	server := httptest.NewServer(api.Handler(t.Context(), in.app, api.Options{Version: "test"}))
	in.url = server.URL
	t.Cleanup(func() {
		server.Close()
		in.ok(in.app.Close())
	})
	return in
}

func (in *installation) ok(err error) {
	in.Helper()
	if err != nil {
		in.Fatal(err)
	}
}

// work runs a worker until the test ends.
func (in *installation) work() {
	done := make(chan error)
	go func() { done <- in.app.Work(in.Context(), worker.Options{}) }()
	in.Cleanup(func() { in.ok(<-done) })
}

// crawl has the operator add and read a site.
func (in *installation) crawl(site *testsite.Site, name, org string) source.Run {
	in.Helper()
	runs, err := in.app.Runs.Crawl(in.Context(), runs.CrawlRequest{Refs: []string{site.URL("/")}, Choices: source.Choices{Name: &name, Org: &org}, RunOptions: source.RunOptions{Full: true}})
	in.ok(err)
	return runs[0]
}

// client is the bearer of a token.
type client struct {
	*installation
	token string
}

func (in *installation) client(name string, role service.Role, org string) client {
	in.Helper()
	token, err := in.app.Accounts.CreateToken(in.Context(), name, role, org)
	in.ok(err)
	return client{in, token.Secret}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// request takes a line such as "GET /sources"; a path that starts with // is outside the API.
func (c client) request(ctx context.Context, line, body string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	if outside, found := strings.CutPrefix(path, "//"); found {
		path = "/" + outside
	} else {
		path = "/api/v1" + path
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	c.ok(err)
	if request.Header.Set("Content-Type", "application/json"); c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return request
}

func (c client) try(line, body string) answer {
	c.Helper()
	response, err := http.DefaultClient.Do(c.request(c.Context(), line, body))
	c.ok(err)
	defer response.Body.Close()
	var text []byte
	if response.Header.Get("Content-Type") != "text/event-stream" {
		text, err = io.ReadAll(response.Body)
		c.ok(err)
	}
	return answer{response.StatusCode, response.Header, string(text)}
}

// want makes a request, and checks its status and that the answer holds each of parts.
func (c client) want(status int, line, body string, parts ...string) answer {
	c.Helper()
	got := c.try(line, body)
	if got.status != status {
		c.Fatalf("%s: %d, want %d: %s", line, got.status, status, got.body)
	}
	if status >= http.StatusBadRequest && got.header.Get("Content-Type") != "application/problem+json" {
		c.Errorf("%s: an error of the type %s", line, got.header.Get("Content-Type"))
	}
	for _, part := range parts {
		if !strings.Contains(got.body, part) {
			c.Errorf("%s: no %s in %s", line, part, got.body)
		}
	}
	return got
}

func decode[T any](c client, a answer) (value T) {
	c.Helper()
	c.ok(json.Unmarshal([]byte(a.body), &value))
	return value
}

// all follows a list's cursors to its end.
func all[T any](c client, path string) (items []T) {
	c.Helper()
	for cursor := ""; ; {
		list := decode[service.Listing[T]](c, c.want(http.StatusOK, "GET "+path+"&cursor="+cursor, ""))
		if items, cursor = append(items, list.Items...), list.Next; cursor == "" {
			return items
		}
	}
}

// follow opens the stream, and returns the function that waits for its next event.
func (c client) follow(query, lastEventID string) func() event.Event {
	c.Helper()
	request := c.request(c.Context(), "GET /events/stream"+query, "")
	request.Header.Set("Last-Event-ID", lastEventID)
	response, err := http.DefaultClient.Do(request)
	c.ok(err)
	c.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() (e event.Event) {
		c.Helper()
		for id := ""; lines.Scan(); {
			switch name, value, _ := strings.Cut(lines.Text(), ": "); name {
			case "id":
				id = value
			case "data":
				if c.ok(json.Unmarshal([]byte(value), &e)); id != e.Sequence.String() {
					c.Errorf("the event %s came with the id %s", e.Sequence, id)
				}
				return e
			}
		}
		c.Fatalf("the stream ended with %d: %v", response.StatusCode, lines.Err())
		return e
	}
}

func page(title, sentence string, links ...string) string {
	return testsite.Page(title, "<p>"+title+" is looked after by the council, which meets in the old hall by the river.</p><p>"+sentence+"</p>", links...)
}
