// Package fetch gets bytes from the web, politely and safely. Every request goes through one
// Fetcher, which owns the pace, the size limits, the timeouts and the address guard.
package fetch

import (
	"cmp"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch/pace"
	"github.com/freshet/freshet/internal/weburl"
)

// Token is the name by which robots.txt and meta tags address this crawler.
const Token = "Freshet"

// These stand in for fields left at zero.
const (
	defaultTimeout     = 30 * time.Second
	defaultConcurrency = 8
	defaultMaxBytes    = 20_000_000
)

// DefaultUserAgent says what is calling and where to read about it.
func DefaultUserAgent(version string) string {
	return Token + "/" + cmp.Or(version, "dev") + " (+https://github.com/freshet/freshet)"
}

// Config holds the settings that all sources share. The zero value works.
type Config struct {
	UserAgent string
	// Resolve replaces DNS for the hosts it names; see ParseResolve.
	Resolve map[string][]netip.Addr
	Proxies Proxies
	// Clock times the pace and the pauses between tries. Timeouts run in real time.
	Clock clock.Clock
}

// Fetcher is safe for concurrent use.
type Fetcher struct {
	config   Config
	pacer    *pace.Pacer
	resolver *net.Resolver
	roots    *x509.CertPool // nil for the system's
	// public never holds a connection to a private address, so sessions can share it.
	public *http.Transport
	// proxied holds an *http.Transport for each proxy, by its address.
	proxied sync.Map
	pools   pools
}

// New returns a Fetcher.
func New(c Config) *Fetcher { return newFetcher(c, net.DefaultResolver, nil) }

func newFetcher(c Config, resolver *net.Resolver, roots *x509.CertPool) *Fetcher {
	c.UserAgent = cmp.Or(c.UserAgent, DefaultUserAgent(""))
	if c.Clock == nil {
		c.Clock = clock.System{}
	}
	f := &Fetcher{config: c, pacer: pace.New(c.Clock), resolver: resolver, roots: roots}
	f.public = f.newTransport(c.Resolve, publicOnly)
	return f
}

// Pacer returns the pacer, for sharing its limits with other processes.
func (f *Fetcher) Pacer() *pace.Pacer { return f.pacer }

// Close drops the connections that are kept for reuse.
func (f *Fetcher) Close() {
	f.public.CloseIdleConnections()
	for _, t := range f.proxied.Range {
		t.(*http.Transport).CloseIdleConnections()
	}
}

// Request asks for one address.
type Request struct {
	URL weburl.URL
	// ETag and LastModified are sent verbatim, and only to hops whose Key is URL's.
	ETag, LastModified string
	// MaxBytes limits the body after decompression.
	MaxBytes int64
	// Truncate keeps the first MaxBytes of a longer body, rather than failing.
	Truncate bool
	// Spool puts a large body in a temporary file, so that many can arrive at once without filling
	// memory. The caller must then call Response.Load or Response.Discard. It has no effect with Truncate.
	Spool bool
	// Follow is asked before each redirect is followed; nil follows all. False returns the 3xx
	// response, with Location set. No pace slot is held meanwhile, so it may call Get.
	Follow func(Hop) bool
	// Accept is asked about a 2xx before the size limit applies, with up to the first 1024 decoded
	// bytes. False returns the response with Declined set, and the rest is not downloaded.
	// It is asked again if the request is retried, and must neither keep head nor call Get.
	Accept func(r *Response, head []byte) bool
	// Prepare may change each request just before it leaves, as to sign it.
	Prepare func(*http.Request)
	// unrepeatable requests are not tried again.
	unrepeatable bool
	// jarless requests neither take cookies from the session nor leave any.
	jarless bool
}

// Hop is one redirect.
type Hop struct {
	From, To weburl.URL
	Status   int
}

// Permanent reports whether the server says that the move is for good.
func (h Hop) Permanent() bool {
	return h.Status == http.StatusMovedPermanently || h.Status == http.StatusPermanentRedirect
}

// Response is a server's answer, whatever its status.
type Response struct {
	// URL is the address that gave this answer.
	URL weburl.URL
	// Hops are the redirects that were followed to reach URL.
	Hops []Hop
	// Location is the target of a redirect that was not followed.
	Location weburl.URL
	Status   int
	// Header is as the server sent it: Content-Length and Content-Encoding describe the encoded body.
	Header http.Header
	// Body is decoded. Unless the status is 2xx, it is whatever could be read of the first 64 KB.
	Body []byte
	// Declined says that Request.Accept refused the body.
	Declined bool
	// Rendered says that Body is the document as steps in a browser have left it.
	Rendered bool

	spool *spool
}
