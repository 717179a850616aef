package fetch

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/internal/fetch/pace"
	"github.com/freshet/freshet/internal/weburl"
)

// Profile holds the settings of one source.
type Profile struct {
	Home weburl.URL
	// Header is sent to Home's host and port only, and never over http if Home is https.
	Header http.Header
	// Post asks for Home with a POST of Body.
	Post bool
	Body []byte
	// Proxy is an address or source.ProxyOff, in place of the installation's.
	Proxy string
	// Timeout limits one request, body included, but not the wait for its turn.
	Timeout        time.Duration
	MaxConcurrency int
	// AllowPrivate says that the operator added this source. If all of Home's addresses
	// are private too, the session may reach private addresses.
	AllowPrivate bool
	// WasPublic says that Home has been found on a public address. It then counts as private only
	// by Config.Resolve, so that whoever controls its DNS cannot turn it on the private network.
	WasPublic bool
	// Alone keeps the session out of the pace that hosts on the same addresses share.
	Alone bool
	// Probe learns the pace afresh.
	Probe bool
	// Memory keeps the pace between runs. It may be nil.
	Memory PaceMemory
	// Activity, if set, is kept up to date with what the session waits for.
	Activity *Activity
	// LastCheck, if set, is called when a request's turn has come. It may cancel the request's context.
	LastCheck func()
}

// Session is one run of a source: its cookies, its counters and what it may reach.
// It is safe for concurrent use.
type Session struct {
	fetcher *Fetcher
	profile Profile
	pace    *pace.Client
	// met holds a *sync.Once for each host, which introduces it to the pacer.
	met         sync.Map
	jar         jar
	interceptor func(context.Context, Request) (*Response, error)
	// Requests share these two, and copy one before adding to it.
	homeHeader, otherHeader http.Header

	transport atomic.Pointer[http.Transport] // nil until the guard has decided
	// homeAddrs are those by which it decided, if it had to look.
	homeAddrs atomic.Pointer[[]netip.Addr]

	requests, bytes atomic.Int64
}

// Session starts a session. Close it when the run ends.
func (f *Fetcher) Session(p Profile) *Session {
	p.Timeout = cmp.Or(p.Timeout, defaultTimeout)
	p.Activity = cmp.Or(p.Activity, new(Activity))
	terms := pace.Options{MaxConcurrency: cmp.Or(p.MaxConcurrency, defaultConcurrency), Alone: p.Alone, Probe: p.Probe}
	s := &Session{fetcher: f, profile: p, pace: f.pacer.Client(terms)}
	s.otherHeader, s.homeHeader = baseHeaders(f.config.UserAgent, p)
	if !p.AllowPrivate || p.Home.IsZero() || p.WasPublic && f.config.Resolve[p.Home.Hostname()] == nil {
		s.transport.Store(f.public)
	}
	return s
}

// Close hands over the learned pace, withdraws the session's crawl delays and drops the
// connections that only it could use.
func (s *Session) Close() {
	if s.profile.Memory != nil {
		s.profile.Memory.Remember(s.pace.Learned())
	}
	s.pace.Close()
	if t := s.transport.Load(); t != nil && t != s.fetcher.public {
		t.CloseIdleConnections()
	}
}

// SetCrawlDelay spaces all requests to u's host by d, for as long as the session lasts.
func (s *Session) SetCrawlDelay(u weburl.URL, d time.Duration) { s.pace.SetCrawlDelay(u.Host(), d) }

// Totals returns the requests tried, retries and redirects included, and the body bytes
// received, before decompression.
func (s *Session) Totals() (requests, bytes int64) { return s.requests.Load(), s.bytes.Load() }

// Public reports whether the session has been confined to public addresses.
func (s *Session) Public() bool { return s.transport.Load() == s.fetcher.public }

// transportFor decides, once, whether the source is a private one. A private source gets a pool of
// its own with Home pinned to the addresses that earned it, so a name cannot claim to be private
// and then serve links from the open internet.
func (s *Session) transportFor(ctx context.Context, u weburl.URL) (*http.Transport, error) {
	if t := s.transport.Load(); t != nil {
		return t, nil
	}
	f, home := s.fetcher, s.profile.Home.Hostname()
	addrs, err := f.lookup(ctx, home)
	if err != nil {
		if u.Hostname() == home {
			return nil, err
		}
		return f.public, nil
	}
	t := f.public
	if !slices.ContainsFunc(addrs, isPublic) {
		fixed := make(map[string][]netip.Addr)
		maps.Copy(fixed, f.config.Resolve)
		fixed[home] = addrs
		t = f.newTransport(fixed, nil)
	}
	if s.transport.CompareAndSwap(nil, t) {
		s.homeAddrs.Store(&addrs)
	}
	return s.transport.Load(), nil
}
