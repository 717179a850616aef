package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"github.com/freshet/freshet/internal/fetch/pace"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// connectTimeout bounds a dial and a TLS handshake, which outlive the request that began them.
	connectTimeout = 30 * time.Second
	idleTimeout    = time.Minute
	maxIdleConns   = 256
	maxHeaderBytes = 256 << 10
)

// ParseResolve reads entries of the form HOST=IP[,IP].
func ParseResolve(entries []string) (map[string][]netip.Addr, error) {
	hosts := make(map[string][]netip.Addr, len(entries))
	for _, entry := range entries {
		name, list, found := strings.Cut(entry, "=")
		u, err := weburl.Parse("http://" + strings.TrimSpace(name) + "/")
		if !found || err != nil || strings.ContainsAny(name, ":/@?#") {
			return nil, fmt.Errorf("--resolve %q: write HOST=IP[,IP] with no port, as in example.org=192.0.2.1", entry)
		}
		for text := range strings.SplitSeq(list, ",") {
			addr, err := netip.ParseAddr(strings.Trim(text, " []"))
			if err != nil {
				return nil, fmt.Errorf("--resolve %q: %q is not an IP address; write HOST=IP[,IP]", entry, text)
			}
			hosts[u.Hostname()] = append(hosts[u.Hostname()], addr.Unmap())
		}
	}
	return hosts, nil
}

// isPublic reports whether addr belongs to the open internet.
func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap()
	// An IPv6-only network reaches IPv4 hosts at 64:ff9b::/96 (RFC 6052 §2.1).
	if b := addr.As16(); [12]byte(b[:12]) == [12]byte{0, 0x64, 0xff, 0x9b} {
		addr = netip.AddrFrom4([4]byte(b[12:]))
	}
	return ssrf.New().SafeAddr(addr) == nil
}

// IsPrivateHost reports whether the guard is sure to refuse a host, whatever DNS says.
func IsPrivateHost(hostname string) bool {
	addr, err := netip.ParseAddr(hostname)
	return strings.EqualFold(hostname, "localhost") || err == nil && !isPublic(addr)
}

// guardError is the guard's refusal of an address.
type guardError struct{ host string }

func (e *guardError) Error() string { return e.host + " is a private address" }

// dialControl sees the very address that a socket is about to connect to, so no DNS answer gets round it.
type dialControl func(network, address string, _ syscall.RawConn) error

func publicOnly(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	if !isPublic(target.Addr()) {
		return &guardError{target.Addr().String()}
	}
	return nil
}

// lookup resolves a host name as the dialer would.
func (f *Fetcher) lookup(ctx context.Context, hostname string) ([]netip.Addr, error) {
	if addrs := f.config.Resolve[hostname]; len(addrs) > 0 {
		return addrs, nil
	}
	return f.resolver.LookupNetIP(ctx, "ip", hostname)
}

// IsPrivate reports whether a host is known to have none but private addresses.
func (f *Fetcher) IsPrivate(ctx context.Context, u weburl.URL) bool {
	addrs, err := f.lookup(ctx, u.Hostname())
	return err == nil && !slices.ContainsFunc(addrs, isPublic)
}

// Dial returns a way to open connections that are not fetches, such as deliveries. It follows
// --resolve and --proxy, and if guarded it refuses private addresses. HTTP also needs Proxy.
func (f *Fetcher) Dial(guarded bool) func(ctx context.Context, network, address string) (net.Conn, error) {
	d := f.dialer()
	if guarded {
		d.net.Control = publicOnly
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if proxy := f.config.Proxies.tunnelFor(address); proxy != nil {
			return f.tunnel(ctx, proxy, guarded, network, address)
		}
		return d.DialContext(ctx, network, address)
	}
}

// newTransport returns a connection pool that uses no proxy, and no DNS for the fixed hosts.
func (f *Fetcher) newTransport(fixed map[string][]netip.Addr, control dialControl) *http.Transport {
	d := &dialer{fixed: fixed, net: net.Dialer{Timeout: connectTimeout, Resolver: f.resolver, Control: control}}
	return &http.Transport{
		DialContext:            d.DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: f.roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: idleTimeout / 2},
		DisableCompression:     true,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    pace.MaxPerHost,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         16 << 10,
	}
}

type dialer struct {
	net   net.Dialer
	fixed map[string][]netip.Addr
}

func (f *Fetcher) dialer() *dialer {
	return &dialer{fixed: f.config.Resolve, net: net.Dialer{Timeout: connectTimeout, Resolver: f.resolver}}
}

// Dial is for the SOCKS library, which asks for it and then calls DialContext.
func (d *dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d *dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	hostname, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs := d.fixed[hostname]
	if len(addrs) == 0 {
		return d.net.DialContext(ctx, network, address)
	}
	// The addresses share the time, so that a silent one leaves some for the next.
	each := d.net
	each.Timeout /= time.Duration(len(addrs))
	var first error
	for _, addr := range addrs {
		conn, err := each.DialContext(ctx, network, net.JoinHostPort(addr.String(), port))
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}
