package mirror

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/problem"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]struct{ request, authorization, shown string }{
		"opensearch://h.example/pages":            {"https://h.example/pages/_settings/index.uuid", "", "opensearch://h.example/pages"},
		"OpenSearch+HTTP://u:p%40@h:9200/a/b/ix/": {"http://h:9200/a/b/ix/_settings/index.uuid", "Basic dTpwQA==", "opensearch+http://***@h:9200/a/b/ix"},
		"elasticsearch://a2V5@h/ix":               {"https://h/ix/_settings/index.uuid", "ApiKey a2V5", "elasticsearch://***@h/ix"},
		"meilisearch://key@h/Pages":               {"https://h/indexes/Pages", "Bearer key", "meilisearch://***@h/Pages"},
		"meilisearch+http://:key@[::1]:7700/p":    {"http://[::1]:7700/indexes/p", "Bearer key", "meilisearch+http://***@[::1]:7700/p"},
	} {
		a, err := ParseAddress(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var got *http.Request
		_, err = a.Open(answering(func(r *http.Request) (int, string) { got = r; return 404, "" }), "").Identity(t.Context())
		if err != nil || got.URL.String() != want.request || got.Header.Get("Authorization") != want.authorization || a.String() != want.shown {
			t.Errorf("%s is shown as %s, and asks %s with %v: %v", text, a, got.URL, got.Header, err)
		}
	}
}

func TestAWrongAddressIsRefusedWithoutItsSecret(t *testing.T) {
	for _, text := range []string{
		"", "https://u:s3cret@h/ix", "opensearch://u:s3cret@h", "opensearch://u:s3cret@h/Pages", "opensearch+ftp://u:s3cret@h/ix", "opensearch://u:s3cret@h/_all",
		"opensearch://u:12/s3cret@h/ix", "opensearch://s3cret#@h/ix", "opensearch://u:s3cret%@h/ix", "meilisearch://h/ix?key=s3cret", "meilisearch://***@h/ix", "meilisearch://h/a.b",
	} {
		if _, err := ParseAddress(text); !problem.Is(err, problem.Invalid) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// answering is a transport that makes no connection.
type answering func(*http.Request) (status int, body string)

func (a answering) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := a(r)
	return &http.Response{StatusCode: status, Header: http.Header{"Location": {"/elsewhere"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestAWriteSucceedsOnlyIfTheServerSaysSo(t *testing.T) {
	for _, c := range []struct {
		engine     string
		status     int
		body, want string
	}{
		{OpenSearch, 200, `{"errors":true,"items":[{"index":{"error":{"reason":"bad title"}}}]}`, "bad title"},
		{OpenSearch, 200, `{}`, "not the kind of search server"},
		{OpenSearch, 200, `<html>`, "not the kind of search server"},
		{OpenSearch, 429, `{"error":{"reason":"disk is full"}}`, "429 disk is full"},
		{OpenSearch, 302, ``, "302 Found"},
		{Meilisearch, 202, `{"taskUid":1,"status":"failed","error":{"message":"no room"}}`, "no room"},
		{Meilisearch, 200, `{}`, "not the kind of search server"},
		{Meilisearch, 400, `{"message":"s3cret is odd"}`, "400 *** is odd"},
		{Meilisearch, 403, ``, "refuses access"},
	} {
		a, _ := ParseAddress(c.engine + "://s3cret@h/ix")
		index := a.Open(answering(func(*http.Request) (int, string) { return c.status, c.body }), "")
		if err := index.Write(t.Context(), &Batch{Delete: []string{"a"}}); !problem.Is(err, problem.Unreachable) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
