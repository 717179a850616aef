package fetch

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/weburl"
)

// offline returns a fetcher for which no name resolves but those given.
func offline(t *testing.T, proxy string, roots *x509.CertPool, resolve ...string) *Fetcher {
	t.Helper()
	proxies, err := ParseProxies(proxy, func(string) string { return "" })
	fixed, wrong := ParseResolve(resolve)
	if err = cmp.Or(err, wrong); err != nil {
		t.Fatal(err)
	}
	none := &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no DNS") }}
	f := newFetcher(Config{Proxies: proxies, Resolve: fixed}, none, roots)
	t.Cleanup(f.Close)
	return f
}

func getThrough(t *testing.T, f *Fetcher, home string, allowPrivate bool, address string) (*Response, error) {
	t.Helper()
	own, err := weburl.Parse(home)
	target, wrong := weburl.Parse(address)
	if err = cmp.Or(err, wrong); err != nil {
		t.Fatal(err)
	}
	session := f.Session(Profile{Home: own, AllowPrivate: allowPrivate})
	defer session.Close()
	return session.Get(t.Context(), Request{URL: target})
}

// The proxy here answers everything itself, and connects nowhere.
func TestGuardHoldsBehindAProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))
	defer proxy.Close()
	f := offline(t, proxy.URL, nil, "inside.test=127.0.0.1")
	for address, passes := range map[string]bool{
		"http://town.test/": true, "http://inside.test/": false, proxy.URL: false, "http://wiki/": false,
		"http://wiki.internal/": false, "http://a.localhost./": false, "http://town.test/?to=http://inside.test/": false,
	} {
		_, err := getThrough(t, f, "http://town.test/", true, address)
		if failure, _ := errors.AsType[*Error](err); passes != (err == nil) || !passes && failure.Kind != Guarded {
			t.Errorf("%s: %v", address, err)
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		answer, err := f.Proxy(true)(nil).RoundTrip(request)
		if err == nil {
			_ = answer.Body.Close()
		}
		if !strings.Contains(address, "to=") && passes != (err == nil) {
			t.Errorf("a delivery to %s: %v", address, err)
		}
	}
	for _, byOperator := range []bool{true, false} {
		if _, err := getThrough(t, f, "http://wiki/", byOperator, "http://wiki/"); byOperator != (err == nil) {
			t.Errorf("a source's own local name, by the operator %t: %v", byOperator, err)
		}
	}
}

func TestHTTPSThroughProxies(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }))
	defer site.Close()
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	for _, proxy := range []testserver.Proxy{testserver.Tinyproxy(t), testserver.SOCKS(t)} {
		response, err := getThrough(t, offline(t, proxy.URL, roots), site.URL, true, site.URL+"/a?b")
		if err != nil || string(response.Body) != "/a?b" || !strings.Contains(proxy.Log(), site.Listener.Addr().String()) {
			t.Errorf("%s: %v, %v\n%s", proxy.URL, response, err, proxy.Log())
		}
		_, err = getThrough(t, offline(t, strings.Replace(proxy.URL, "s3cret", "wrong", 1), roots), site.URL, true, site.URL)
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Kind != Proxy {
			t.Errorf("a wrong password: %v", err)
		}
	}
	// Here the server stands for a proxy that itself speaks TLS.
	if response, err := getThrough(t, offline(t, site.URL, roots), "http://town.test/", false, "http://town.test/a"); err != nil || string(response.Body) != "http://town.test/a" {
		t.Errorf("an https proxy: %v, %v", response, err)
	}
}
