// Package weburl reads web addresses as a browser does, and keeps the address that is requested
// (String) apart from the key that is compared (Key).
package weburl

import "strings"

// URL is an absolute http or https address. It is a small comparable value; the zero value is
// no address, and all its parts are empty.
type URL struct {
	href     string // serialised by the WHATWG URL Standard, without the fragment
	fragment string // kept apart, so that a link within a page shares the page's href

	// Offsets into href. query is at the "?", or at the end where there is none.
	host, path, query uint16
	routed            bool // see AsPage
}

// split finds the parts of a serialised address. It relies on the serialiser having escaped any
// "/", "@" or "?" that is no delimiter.
func split(href, fragment string) (URL, error) {
	if len(href) > MaxLength {
		return URL{}, ErrTooLong
	}
	host := strings.IndexByte(href, ':') + len("://")
	path := host + strings.IndexByte(href[host:], '/')
	host += strings.IndexByte(href[host:path], '@') + 1
	query := len(href)
	if i := strings.IndexByte(href[path:], '?'); i >= 0 {
		query = path + i
	}
	u := URL{href, fragment, uint16(host), uint16(path), uint16(query), false} //nolint:gosec // at most MaxLength
	// Escaping can triple a length, and a key must itself be an address.
	if len(href) > MaxLength/3 && len(u.Key()) > MaxLength {
		return URL{}, ErrTooLong
	}
	return u, nil
}

// IsZero reports whether u is no address.
func (u URL) IsZero() bool { return u.href == "" }

// String returns the address to request, which has no fragment unless AsPage has kept one.
func (u URL) String() string {
	if u.routed {
		return u.href + "#" + u.fragment
	}
	return u.href
}

// Scheme returns "http" or "https".
func (u URL) Scheme() string {
	scheme, _, _ := strings.Cut(u.href, ":")
	return scheme
}

// Host returns the host in ASCII, with the port unless it is the scheme's default.
func (u URL) Host() string { return u.href[u.host:u.path] }

// Hostname returns the host without its port. As in net/url, an IPv6 address has no brackets.
func (u URL) Hostname() string {
	host := u.Host()
	if strings.HasPrefix(host, "[") {
		return host[1:strings.IndexByte(host, ']')]
	}
	name, _, _ := strings.Cut(host, ":")
	return name
}

// Origin returns the scheme and host, as in "https://example.org:8443".
func (u URL) Origin() string {
	if u.hasUserinfo() {
		return u.Scheme() + "://" + u.Host()
	}
	return u.href[:u.path]
}

func (u URL) hasUserinfo() bool { return u.host > 0 && u.href[u.host-1] == '@' }

// Path returns the percent-encoded path, which starts with "/".
func (u URL) Path() string { return u.href[u.path:u.query] }

// Folder returns the path up to and including its last "/".
func (u URL) Folder() string {
	path := u.Path()
	return path[:strings.LastIndexByte(path, '/')+1]
}

// Query returns the query without its "?".
func (u URL) Query() string { return strings.TrimPrefix(u.href[u.query:], "?") }

// RequestURI returns the path and the query, as a request line has them.
func (u URL) RequestURI() string { return u.href[u.path:] }

// Fragment returns the fragment without its "#".
func (u URL) Fragment() string { return u.fragment }

// IsRoute reports whether the fragment names a view of a script-rendered site, as "#/news" and
// "#!/news" do, rather than a place in the page. A bare "#/" or "#!" is the page itself.
func (u URL) IsRoute() bool {
	route := strings.TrimLeft(u.fragment, "!/")
	return route != "" && route != u.fragment
}

// MarshalText writes the address with its fragment, and nothing for the zero value.
func (u URL) MarshalText() ([]byte, error) {
	if u.fragment == "" {
		return []byte(u.href), nil
	}
	return []byte(u.href + "#" + u.fragment), nil
}

// UnmarshalText reads what MarshalText wrote.
func (u *URL) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*u = URL{}
		return nil
	}
	*u, err = Parse(string(text))
	return err
}
