package testsite

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func get(t *testing.T, url string, header http.Header) (status int, reply http.Header, body string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	if header != nil {
		req.Header = header
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return 0, nil, ""
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, resp.Header, string(data)
}

func TestValidators(t *testing.T) {
	site := New(t, Pages{"/a?x=1": "one"})
	_, reply, _ := get(t, site.URL("/a?x=1"), nil)
	echo := http.Header{"If-None-Match": {reply.Get("ETag")}}
	get(t, site.URL("/a?x=1"), echo)
	site.Set("/a?x=1", "two")
	get(t, site.URL("/a?x=1"), echo)
	if r := site.Requests(); len(r) != 3 || r[0].Status != 200 || r[1].Status != 304 || r[2].Status != 200 {
		t.Errorf("requests: %+v", r)
	}
	site.NoValidators()
	if _, reply, _ := get(t, site.URL("/a?x=1"), nil); reply.Get("ETag") != "" {
		t.Error("an ETag was sent after NoValidators")
	}
}

func TestScripting(t *testing.T) {
	site := New(t, Pages{"/": Page("Home", "<p>Hi</p>", "/a"), "/robots.txt": ""})
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	if _, reply, _ := get(t, site.URL("/robots.txt"), nil); !strings.HasPrefix(reply.Get("Content-Type"), "text/plain") {
		t.Errorf("robots.txt is %s", reply.Get("Content-Type"))
	}
	if _, _, body := get(t, site.URL("/"), nil); !strings.Contains(body, `<a href="/a">`) {
		t.Errorf("no link in %s", body)
	}
	site.Forget()
	for i, step := range []struct {
		change func()
		want   int
	}{
		{site.Down, 0},
		{site.Up, 200},
		{func() { site.Intercept(answer(503)) }, 503},
		{func() { site.Intercept(nil) }, 200},
		{func() { site.Redirect("/", "/a", 301) }, 301},
		{func() { site.Remove("/") }, 404},
		{func() { site.Fallback(answer(410)) }, 410},
	} {
		step.change()
		if got, _, _ := get(t, site.URL("/"), nil); got != step.want {
			t.Errorf("step %d: status %d, want %d", i, got, step.want)
		}
	}
	if got := site.Count("/"); got != 6 {
		t.Errorf("counted %d requests, want 6", got)
	}
}
