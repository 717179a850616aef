package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// These are the least that RFC 6265 §6.1 asks a client to hold, in all and for one cookie.
const (
	maxCookies     = 3000
	maxCookieBytes = 4096
	// maxCookieHeader keeps requests under the 8 KB line that common servers accept.
	maxCookieHeader = 8000
)

// jar is a bounded cookie jar that costs nothing until a site sets a cookie.
type jar struct {
	mu      sync.Mutex
	cookies *cookiejar.Jar
	known   map[cookieID]bool
}

type cookieID struct{ host, domain, path, name string }

// store keeps the cookies that a response from u sets. A full jar still updates those it has.
func (j *jar) store(u *url.URL, resp *http.Response) {
	if len(resp.Header["Set-Cookie"]) == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cookies == nil {
		j.cookies, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
		j.known = make(map[cookieID]bool)
	}
	j.cookies.SetCookies(u, slices.DeleteFunc(resp.Cookies(), func(c *http.Cookie) bool {
		id := cookieID{u.Host, c.Domain, c.Path, c.Name}
		if !strings.HasPrefix(c.Path, "/") {
			id.path = u.Path[:strings.LastIndexByte(u.Path, '/')+1]
		}
		if len(c.Raw) > maxCookieBytes || len(j.known) >= maxCookies && !j.known[id] {
			return true
		}
		j.known[id] = true
		return false
	}))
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
		value := c.Value
		if c.Quoted {
			value = `"` + value + `"`
		}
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
