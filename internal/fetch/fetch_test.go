package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

func parse(t testing.TB, address string) weburl.URL {
	t.Helper()
	u, err := weburl.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// rig is a site, and a session on it that runs on a virtual clock.
type rig struct {
	*testsite.Site
	t       *testing.T
	clock   *clock.Virtual
	fetcher *Fetcher
	session *Session
}

func newRig(t *testing.T, pages testsite.Pages) *rig {
	t.Helper()
	r := &rig{Site: testsite.New(t, pages), t: t, clock: clock.NewVirtual(time.Unix(1e9, 0))}
	r.fetcher = New(Config{Clock: r.clock})
	t.Cleanup(r.fetcher.Close)
	r.open(Profile{})
	return r
}

// open starts a new session as the operator would, by default with the site as its home.
func (r *rig) open(p Profile) {
	if p.Home.IsZero() {
		p.Home = parse(r.t, r.URL("/"))
	}
	p.AllowPrivate = true
	r.session = r.fetcher.Session(p)
	r.t.Cleanup(r.session.Close)
}

// try gets a path on the site, or a full address.
func (r *rig) try(target string, req Request) (*Response, error) {
	if strings.HasPrefix(target, "/") {
		target = r.URL(target)
	}
	req.URL = parse(r.t, target)
	return r.session.Get(r.t.Context(), req)
}

func (r *rig) get(target string, req Request) *Response {
	r.t.Helper()
	resp, err := r.try(target, req)
	if err != nil {
		r.t.Fatal(err)
	}
	return resp
}

func (r *rig) fails(target string, req Request, kind ErrorKind) Error {
	r.t.Helper()
	_, err := r.try(target, req)
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Kind != kind {
		r.t.Fatalf("got %v, want an error of kind %d", err, kind)
	}
	if strings.ContainsAny(e.Error(), "\r\n") || len(e.Error()) > 500 {
		r.t.Errorf("not one short line: %q", e.Error())
	}
	return *e
}

func (r *rig) elapsed() time.Duration { return r.clock.Now().Sub(time.Unix(1e9, 0)) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.200v, want %.200v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// raw answers with exactly these bytes and hangs up.
func raw(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, answer)
			_ = conn.Close()
		}
	}
}

func TestAddressesAreSentAsWritten(t *testing.T) {
	r := newRig(t, nil)
	for _, uri := range []string{"/a%2fb/%7e", "//twice/a%2Fb", "/a|b[1]?q=a|b&r=%zz", "/a?", "/news;jsessionid=9F?p=4"} {
		r.Set(uri, uri)
		equal(t, "body", string(r.get(uri, Request{}).Body), uri)
	}
	equal(t, "agent", r.Requests()[0].Header.Get("User-Agent"), DefaultUserAgent(""))
}

func TestTotals(t *testing.T) {
	r := newRig(t, testsite.Pages{"/b": "12345"})
	r.Redirect("/a", "/b", 302)
	r.get("/a", Request{})
	requests, bytes := r.session.Totals()
	equal(t, "totals", [2]int64{requests, bytes}, [2]int64{2, 5})
}

func TestRedirects(t *testing.T) {
	r := newRig(t, testsite.Pages{"/c": "end", "/robots.txt": "", "/citt%E0": "legacy"})
	r.open(Profile{MaxConcurrency: 1})
	r.Redirect("/a", "b", 301)
	r.Redirect("/b", "/c#top", 302)
	resp := r.get("/a", Request{Follow: func(Hop) bool { return r.get("/robots.txt", Request{}).Status == 200 }})
	if resp.URL.String() != r.URL("/c") || len(resp.Hops) != 2 || !resp.Hops[0].Permanent() || resp.Hops[1].Permanent() {
		t.Errorf("got %+v", resp)
	}

	other := testsite.New(t, nil)
	r.Redirect("/out", other.URL("/"), 302)
	resp = r.get("/out", Request{Follow: func(Hop) bool { return false }})
	if resp.Status != 302 || resp.Location.String() != other.URL("/") || len(resp.Hops) != 0 || other.Count("/") != 0 {
		t.Errorf("a refused redirect gave %+v", resp)
	}

	r.Redirect("/legacy", "/citt\xe0", 302)
	equal(t, "body", string(r.get("/legacy", Request{}).Body), "legacy")

	for _, location := range []string{"", "mailto:a@example.org", "http://[", "/bad"} {
		r.Forget()
		r.Redirect("/bad", location, 302)
		r.fails("/bad", Request{}, Redirects)
	}
	equal(t, "requests in a loop", r.Count("/bad"), maxHops+1)
}

func TestCookiesLastForOneSession(t *testing.T) {
	r := newRig(t, nil)
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if _, err := req.Cookie("ok"); err != nil {
			w.Header().Set("Set-Cookie", "ok=1")
			http.Redirect(w, req, "/", http.StatusFound)
		}
	})
	for range 2 {
		r.Forget()
		r.open(Profile{Header: http.Header{"cookie": {"mine=2"}}})
		equal(t, "status", r.get("/", Request{}).Status, 200)
		equal(t, "requests", r.Count("/"), 2)
		equal(t, "cookies", r.Requests()[1].Header.Get("Cookie"), "mine=2; ok=1")
	}
}

func TestJarIsBounded(t *testing.T) {
	var j jar
	u := &url.URL{Scheme: "http", Host: "example.org", Path: "/"}
	for i := range 2 * maxCookies {
		j.store(u, []*http.Cookie{{Name: fmt.Sprint("c", i), Value: "1"}}, time.Now())
	}
	j.store(u, []*http.Cookie{{Name: "c0", Value: "new"}}, time.Now())
	equal(t, "cookies", len(j.cookies.Cookies(u)), maxCookies)
	if line := j.header(u); len(line) > maxCookieHeader+3 || !strings.HasPrefix(line, "c0=new;") {
		t.Errorf("the header has %d bytes and starts %.20q", len(line), line)
	}
}

func TestValidatorsGoOnlyToTheirOwnPage(t *testing.T) {
	r := newRig(t, testsite.Pages{"/b": "b"})
	r.Redirect("/a", "/b", 302)
	req := Request{ETag: `W/"v1"`, LastModified: "yesterday"}
	r.get("/a", req)
	first, second := r.Requests()[0].Header, r.Requests()[1].Header
	equal(t, "first hop", first.Get("If-None-Match")+first.Get("If-Modified-Since"), `W/"v1"yesterday`)
	equal(t, "second hop", second.Get("If-None-Match")+second.Get("If-Modified-Since"), "")
	equal(t, "status", r.get("/b", Request{ETag: r.get("/b", Request{}).Header.Get("ETag")}).Status, 304)
}

func TestSecretsStayOnTheirHost(t *testing.T) {
	r, other := newRig(t, nil), testsite.New(t, nil)
	home := strings.Replace(r.URL("/"), "://", "://ann:p%40ss@", 1)
	r.open(Profile{Home: parse(t, home), Header: http.Header{"X-Key": {"k"}}})
	r.Redirect("/", other.URL("/"), 302)
	other.Redirect("/", r.URL("/back"), 302)
	r.get(home, Request{})
	r.get("/plain", Request{})
	secrets := func(h http.Header) string { return h.Get("X-Key") + h.Get("Authorization") }
	for _, req := range r.Requests() {
		equal(t, req.URI, secrets(req.Header), "kBasic YW5uOnBAc3M=")
	}
	equal(t, "other host", secrets(other.Requests()[0].Header), "")
	equal(t, "down to http", trusts(parse(t, "https://example.org"), parse(t, "http://example.org")), false)
	equal(t, "up to https", trusts(parse(t, "http://example.org"), parse(t, "https://example.org")), true)

	r.Down()
	err := r.fails(home, Request{}, Broken)
	if text := err.Error(); strings.Contains(text, "@") || strings.Contains(text, "ann:") {
		t.Errorf("the error shows the login: %s", text)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for name, fault := range map[string]string{
		"cut body":     "HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n" + strings.Repeat("x", 3000),
		"cut chunks":   "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n",
		"no answer":    "",
		"not HTTP":     strings.Repeat("\x1b[2J", 500) + "\r\n\r\n",
		"huge headers": "HTTP/1.1 200 OK\r\n" + strings.Repeat("A: b\r\n", maxHeaderBytes/5) + "\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.Handle("/", raw(fault))
			r.fails("/", Request{}, Broken)
			equal(t, "tries", r.Count("/"), 3)
			r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
				r.Set("/", "whole")
				raw(fault)(w, req)
			})
			equal(t, "body", string(r.get("/", Request{}).Body), "whole")
		})
	}
}

func TestEveryStatusIsAResponse(t *testing.T) {
	r := newRig(t, nil)
	for status, tries := range map[int]int{300: 1, 403: 1, 404: 1, 501: 1, 500: 3, 502: 3, 504: 3, 429: 4, 503: 4} {
		r.Forget()
		r.Serve("/", testsite.Reply{Status: status, Body: strings.Repeat("x", 2*errorBodyBytes)})
		resp := r.get("/", Request{MaxBytes: 10})
		equal(t, "status, body, tries", [3]int{resp.Status, len(resp.Body), r.Count("/")}, [3]int{status, errorBodyBytes, tries})
	}
	r.Handle("/", raw("HTTP/1.1 404 No\r\nContent-Length: 90\r\n\r\ncut"))
	equal(t, "cut error page", string(r.get("/", Request{}).Body), "cut")
}

func TestRetryAfterHoldsTheHostForAllSessions(t *testing.T) {
	r := newRig(t, nil)
	var arrived, early atomic.Int64
	r.Fallback(func(w http.ResponseWriter, _ *http.Request) {
		if n := arrived.Add(1); n == 3 {
			w.Header().Set("Retry-After", "120")
			w.WriteHeader(http.StatusTooManyRequests)
		} else if n > 3 && r.elapsed() < 120*time.Second {
			early.Add(1)
		}
	})
	var wg sync.WaitGroup
	for i := range 30 {
		feed := parse(t, r.URL(fmt.Sprint("/feed", i)))
		wg.Go(func() {
			s := r.fetcher.Session(Profile{Home: feed, AllowPrivate: true})
			defer s.Close()
			if resp, err := s.Get(t.Context(), Request{URL: feed}); err != nil || resp.Status != 200 {
				t.Errorf("%s: %+v, %v", feed, resp, err)
			}
		})
	}
	wg.Wait()
	equal(t, "requests", arrived.Load(), 31)
	equal(t, "requests during the hold", early.Load(), 0)
	if spread := r.elapsed() - 120*time.Second; spread < 5*time.Second || spread > 30*time.Second {
		t.Errorf("the feeds were read within %s of the hold's end, want them spaced", spread)
	}
}

func TestLongRetryAfterPostpones(t *testing.T) {
	r, other := newRig(t, testsite.Pages{"/b": "b"}), testsite.New(t, nil)
	r.Serve("/a", testsite.Reply{Status: 503, Header: http.Header{"Retry-After": {"3600"}}})
	for _, path := range []string{"/a", "/b"} {
		equal(t, "RetryAt", r.fails(path, Request{}, Postponed).RetryAt, r.clock.Now().Add(time.Hour))
	}
	r.get(other.URL("/"), Request{})
	equal(t, "requests", len(r.Requests()), 1)
	equal(t, "wait", r.elapsed(), 0)
	r.clock.Advance(time.Hour)
	r.get("/b", Request{})
}

func TestRetryAfterValues(t *testing.T) {
	now := time.Date(2026, 7, 14, 9, 0, 0, 0, time.UTC)
	date := func(d time.Duration) string { return now.Add(d).Format(http.TimeFormat) }
	for _, c := range []struct {
		value, date string
		want        time.Duration
	}{
		{"120", "", 2 * time.Minute}, {"", "", 0}, {"-5", "", 0}, {"soon", "", 0},
		{"99999999999999999999999", "", maxRetryAfter},
		{date(time.Minute), "", time.Minute}, {date(-time.Minute), "", 0},
		{date(time.Hour), date(59 * time.Minute), time.Minute},
	} {
		equal(t, c.value, retryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now), c.want)
	}
}

func TestCrawlDelayIsNoPartOfTheTimeout(t *testing.T) {
	r := newRig(t, nil)
	r.session.SetCrawlDelay(parse(t, r.URL("/")), time.Minute)
	for range 3 {
		r.get("/", Request{})
	}
	equal(t, "wait", r.elapsed(), 2*time.Minute)
}

func TestTimeoutCoversTheBodyAndIsRetriedOnce(t *testing.T) {
	r := newRig(t, nil)
	r.open(Profile{Timeout: 30 * time.Millisecond})
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-req.Context().Done()
	})
	if err := r.fails("/", Request{}, Timeout); errors.Is(&err, context.DeadlineExceeded) {
		t.Error("a timeout looks like the end of the caller's context")
	}
	requests, _ := r.session.Totals()
	equal(t, "tries", requests, 2)
}

func TestCancellingReturnsTheContextsError(t *testing.T) {
	r := newRig(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	r.Handle("/hang", func(_ http.ResponseWriter, req *http.Request) {
		cancel()
		<-req.Context().Done()
	})
	_, err := r.session.Get(ctx, Request{URL: parse(t, r.URL("/hang"))})
	equal(t, "error", err, context.Canceled)
	r.get("/", Request{}) // The only slot is free again.
}

func TestTLS(t *testing.T) {
	var connections atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, req.Proto+" "+req.RequestURI)
	}))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		connections.Add(1)
		return ctx
	}
	server.StartTLS()
	t.Cleanup(server.Close)

	r := newRig(t, nil)
	r.fails(server.URL, Request{}, TLS)
	r.fails(strings.Replace(r.URL("/"), "http:", "https:", 1), Request{}, TLS)

	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	r.fetcher = newFetcher(Config{}, net.DefaultResolver, roots)
	r.open(Profile{})
	for _, uri := range []string{"/a%2fb?c", "//d"} {
		equal(t, "answer", string(r.get(server.URL+uri, Request{}).Body), "HTTP/2.0 "+uri)
	}
	equal(t, "connections, the refused one included", connections.Load(), 2)
}

func TestClosedPort(t *testing.T) {
	server := httptest.NewServer(nil)
	r := newRig(t, nil)
	server.Close()
	r.fails(server.URL, Request{}, Connect)
}
