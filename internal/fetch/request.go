package fetch

import (
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// baseHeaders returns what every request carries, and what those to the source's own host carry.
func baseHeaders(userAgent string, p Profile) (other, home http.Header) {
	other = http.Header{
		"User-Agent":      {userAgent},
		"Accept":          {"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
		"Accept-Encoding": {acceptEncoding},
	}
	home = maps.Clone(other)
	if auth := basicAuth(p.Home); auth != "" {
		home.Set("Authorization", auth)
	}
	for name, values := range p.Header.Clone() {
		home[http.CanonicalHeaderKey(name)] = values
	}
	return other, home
}

// trusts reports whether secrets given for owner may go to u: the same host and port, and no step down to http.
func trusts(owner, u weburl.URL) bool {
	return !owner.IsZero() && owner.Host() == u.Host() && (u.Scheme() == "https" || owner.Scheme() == "http")
}

// basicAuth returns the Authorization header for the user name and password in u, or "".
func basicAuth(u weburl.URL) string {
	_, rest, _ := strings.Cut(u.String(), "://")
	authority, _, _ := strings.Cut(rest, "/")
	userinfo, _, found := strings.Cut(authority, "@")
	if !found {
		return ""
	}
	user, password, _ := strings.Cut(userinfo, ":")
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(unescape(user)+":"+unescape(password)))
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// wireURL makes net/http send u's path and query byte for byte. url.Parse would refuse
// some addresses that browsers send, and escape others anew.
func wireURL(u weburl.URL) *url.URL {
	path, query, hasQuery := strings.Cut(u.RequestURI(), "?")
	wire := &url.URL{Scheme: u.Scheme(), Host: u.Host(), Opaque: path, Path: path, RawQuery: query, ForceQuery: hasQuery}
	if strings.HasPrefix(path, "//") {
		// As Opaque, this would be taken for a host.
		wire.Opaque, wire.Path, wire.RawPath = "", unescape(path), path
	}
	return wire
}

// newRequest builds the request for u, which is req.URL or a hop on the way from it.
func (s *Session) newRequest(ctx context.Context, req *Request, u weburl.URL) *http.Request {
	wire, header := wireURL(u), s.otherHeader
	if trusts(s.profile.Home, u) {
		header = s.homeHeader
	}
	shared := true
	set := func(name, value string) {
		if value == "" {
			return
		}
		if shared {
			header, shared = maps.Clone(header), false
		}
		header[name] = []string{value}
	}
	if u.Key() == req.URL.Key() {
		set("If-None-Match", withPlainTag(req.ETag))
		set("If-Modified-Since", req.LastModified)
	}
	auth := basicAuth(u)
	if auth == "" && trusts(req.URL, u) {
		auth = basicAuth(req.URL)
	}
	set("Authorization", auth)
	var cookies string
	if !req.jarless {
		cookies = s.jar.header(wire)
	}
	if given := header["Cookie"]; cookies != "" && len(given) > 0 {
		cookies = strings.Join(given, "; ") + "; " + cookies
	}
	set("Cookie", cookies)
	return (&http.Request{Method: http.MethodGet, URL: wire, Host: header.Get("Host"), Header: header}).WithContext(ctx)
}

// withPlainTag adds to the ETag of a compressed body that of the file itself. Apache marks the first with
// a suffix, and by default compares only the second.
func withPlainTag(etag string) string {
	for _, suffix := range []string{`-gzip"`, `-br"`} {
		if plain, marked := strings.CutSuffix(etag, suffix); marked {
			return etag + ", " + plain + `"`
		}
	}
	return etag
}
