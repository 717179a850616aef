package fetch

import (
	"cmp"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/freshet/freshet/internal/source"
)

// These are the least that RFC 6265 §6.1 asks a client to hold, in all and for one cookie.
const (
	maxCookies     = 3000
	maxCookieBytes = 4096
	// maxCookieHeader keeps requests under the 8 KB line that common servers accept.
	maxCookieHeader = 8000
	// maxCookieAge is the longest life that browsers allow, in seconds.
	maxCookieAge = 400 * 24 * 60 * 60
)

// jar is a bounded cookie jar that costs nothing until a site sets a cookie.
type jar struct {
	mu      sync.Mutex
	cookies *cookiejar.Jar
	// known has each cookie as it was last set, as a cookiejar.Jar cannot list its own.
	known map[cookieID]source.Cookie
}

type cookieID struct{ domain, path, name string }

// store keeps the cookies that a response from u sets. A full jar still updates those it has.
func (j *jar) store(u *url.URL, cookies []*http.Cookie, now time.Time) {
	if len(cookies) == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cookies == nil {
		j.cookies, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
		j.known = make(map[cookieID]source.Cookie)
	}
	j.cookies.SetCookies(u, slices.DeleteFunc(cookies, func(c *http.Cookie) bool {
		kept := source.Cookie{Domain: u.Hostname(), Path: c.Path, Name: c.Name, Value: wireValue(c), Secure: c.Secure, HTTPOnly: c.HttpOnly, Expires: c.Expires}
		if _, notIP := netip.ParseAddr(u.Hostname()); c.Domain != "" && notIP != nil {
			kept.Domain = "." + strings.ToLower(strings.TrimPrefix(c.Domain, "."))
		}
		if !strings.HasPrefix(c.Path, "/") {
			kept.Path = cmp.Or(u.Path[:max(strings.LastIndexByte(u.Path, '/'), 0)], "/")
		}
		if c.MaxAge > 0 {
			kept.Expires = now.Add(time.Duration(min(c.MaxAge, maxCookieAge)) * time.Second).UTC().Truncate(time.Second)
		}
		id := cookieID{kept.Domain, kept.Path, c.Name}
		_, known := j.known[id]
		if foreign := !strings.HasSuffix("."+u.Hostname(), kept.Domain); foreign || len(c.Raw) > maxCookieBytes || len(j.known) >= maxCookies && !known {
			return true
		}
		j.known[id] = kept
		return false
	}))
}

func wireValue(c *http.Cookie) string {
	if c.Quoted {
		return `"` + c.Value + `"`
	}
	return c.Value
}

// placeOf returns an address that a cookie goes to.
func placeOf(c *source.Cookie) *url.URL {
	return &url.URL{Scheme: "https", Host: net.JoinHostPort(strings.Trim(c.Domain, ".[]"), "443"), Path: c.Path}
}

// Cookies returns those that the session holds, in a fixed order.
func (s *Session) Cookies() (cookies []source.Cookie) {
	j := &s.jar
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range j.known {
		// The jar has the last word on what it has taken, and on what has expired.
		if slices.ContainsFunc(j.cookies.Cookies(placeOf(&c)), func(held *http.Cookie) bool { return held.Name == c.Name && wireValue(held) == c.Value }) {
			cookies = append(cookies, c)
		}
	}
	slices.SortFunc(cookies, func(a, b source.Cookie) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Name, b.Name))
	})
	return cookies
}

// AddCookies gives the session cookies from a browser or an earlier run.
func (s *Session) AddCookies(cookies []source.Cookie) {
	for _, c := range cookies {
		cookie := &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure, HttpOnly: c.HTTPOnly, Expires: c.Expires}
		if strings.HasPrefix(c.Domain, ".") {
			cookie.Domain = c.Domain
		}
		s.jar.store(placeOf(&c), []*http.Cookie{cookie}, time.Now())
	}
}

// DropCookies empties the session's jar.
func (s *Session) DropCookies() {
	s.jar.mu.Lock()
	defer s.jar.mu.Unlock()
	s.jar.cookies, s.jar.known = nil, nil
}

// header returns the Cookie header for a request to u, or "".
func (j *jar) header(u *url.URL) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cookies == nil {
		return ""
	}
	var line strings.Builder
	for _, c := range j.cookies.Cookies(u) {
		value := wireValue(c)
		if line.Len()+len(c.Name)+len(value) > maxCookieHeader {
			continue
		}
		if line.Len() > 0 {
			line.WriteString("; ")
		}
		line.WriteString(c.Name + "=" + value)
	}
	return line.String()
}
