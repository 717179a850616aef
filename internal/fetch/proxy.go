package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Proxies choose the proxy for each request. The zero value chooses none.
type Proxies struct {
	// named is the proxy that was given as a setting, and variables choose by the environment.
	named     *url.URL
	variables func(*url.URL) (*url.URL, error)
	// localDirect is true if NO_PROXY names this machine.
	localDirect bool
}

// ParseProxies reads --proxy, which is an address, off, or empty for HTTP_PROXY and HTTPS_PROXY.
// NO_PROXY applies either way.
func ParseProxies(setting string, getenv func(string) string) (p Proxies, err error) {
	variable := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToLower(name))) }
	config := httpproxy.Config{NoProxy: variable("NO_PROXY")}
	switch setting {
	case source.ProxyOff:
		return p, nil
	case "":
		for name, field := range map[string]*string{"HTTP_PROXY": &config.HTTPProxy, "HTTPS_PROXY": &config.HTTPSProxy} {
			if variable(name) == "" {
				continue
			}
			// httpproxy would pass over an address that it cannot read, and so go round the proxy.
			proxy, err := source.ParseProxy(variable(name))
			if err != nil {
				return p, fmt.Errorf("%s: %w", name, err)
			}
			*field = proxy.String()
		}
		if config.HTTPProxy+config.HTTPSProxy == "" {
			return p, nil
		}
	default:
		if p.named, err = source.ParseProxy(setting); err != nil {
			return p, fmt.Errorf("--proxy: %w", err)
		}
		config.HTTPProxy, config.HTTPSProxy = p.named.String(), p.named.String()
		p.localDirect = slices.ContainsFunc(strings.Split(config.NoProxy, ","), func(entry string) bool {
			host, _, _ := strings.Cut(strings.TrimSpace(entry), "/")
			return host == "*" || isLoopback(host)
		})
	}
	p.variables = config.ProxyFunc()
	return p, nil
}

func isLoopback(hostname string) bool {
	addr, err := netip.ParseAddr(hostname)
	return hostname == "localhost" || err == nil && addr.IsLoopback()
}

// choose returns the proxy for a host, which may have a port, or nil.
func (p *Proxies) choose(scheme, host string) *url.URL {
	if p.variables == nil {
		return nil
	}
	target := &url.URL{Scheme: scheme, Host: host}
	if p.named != nil && !p.localDirect && isLoopback(target.Hostname()) {
		return p.named // httpproxy never takes this machine through a proxy, but one that is named is meant for all
	}
	proxy, _ := p.variables(target) // it fails only under CGI
	return proxy
}

// proxyFor returns the proxy by which the session reaches an address, or nil.
func (s *Session) proxyFor(u weburl.URL) (*url.URL, error) {
	switch s.profile.Proxy {
	case "":
		return s.fetcher.config.Proxies.choose(u.Scheme(), u.Host()), nil
	case source.ProxyOff:
		return nil, nil
	}
	return source.ParseProxy(s.profile.Proxy)
}

// route returns the connections by which the session reaches an address, and their proxy if they have one.
func (s *Session) route(ctx context.Context, u weburl.URL) (*http.Transport, *url.URL, error) {
	proxy, err := s.proxyFor(u)
	if err != nil {
		return nil, nil, err
	}
	direct, err := s.transportFor(ctx, u)
	if proxy == nil {
		return direct, nil, err
	}
	// An error means that only the proxy knows the host which the operator has named.
	if err == nil && direct == s.fetcher.public {
		if err := s.fetcher.guardName(ctx, u.Hostname()); err != nil {
			return nil, nil, err
		}
	}
	return s.fetcher.through(proxy), proxy, nil
}

// guardName is the address guard for a connection that a proxy makes, whose address cannot be seen.
// It refuses a name that has a private address here and, of those that have none, the ones for local use.
func (f *Fetcher) guardName(ctx context.Context, hostname string) error {
	ctx, cancel := context.WithTimeout(ctx, guardTimeout)
	defer cancel()
	addrs, err := f.lookup(ctx, hostname)
	if i := slices.IndexFunc(addrs, func(addr netip.Addr) bool { return !isPublic(addr) }); i >= 0 {
		return &guardError{addrs[i].Unmap().String()}
	}
	if err != nil && isLocalName(hostname) {
		return &guardError{hostname}
	}
	return nil
}

const guardTimeout = 5 * time.Second

// isLocalName reports whether a name cannot be one of the open internet. One that ends in a number is
// an address in a spelling, such as 0x7f.1, that a proxy may know.
func isLocalName(hostname string) bool {
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(hostname, ".")), ".")
	last := labels[len(labels)-1]
	return len(labels) == 1 || last == "" || last[0] <= '9' ||
		slices.Contains([]string{"localhost", "localdomain", "local", "internal", "intranet", "private", "corp", "home", "lan", "arpa"}, last)
}

// through returns the connections of a proxy. The proxy itself is the operator's choice, so it may be private.
func (f *Fetcher) through(proxy *url.URL) *http.Transport {
	t, known := f.proxied.Load(proxy.String())
	if !known {
		fresh := f.newTransport(f.config.Resolve, nil)
		fresh.Proxy = http.ProxyURL(proxy)
		fresh.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
			if answer.StatusCode != http.StatusOK {
				return &tunnelError{answer.StatusCode}
			}
			return nil
		}
		t, _ = f.proxied.LoadOrStore(proxy.String(), fresh)
	}
	return t.(*http.Transport)
}

// tunnelError is a proxy's own answer to a request.
type tunnelError struct{ status int }

func (e *tunnelError) Error() string {
	return fmt.Sprintf("the proxy answered %d %s", e.status, http.StatusText(e.status))
}

// isProxysOwn reports whether the answer to a forwarded request is the proxy's refusal of its password.
// Tinyproxy refuses a wrong one with 401.
func isProxysOwn(answer *http.Response) bool {
	return answer.StatusCode == http.StatusProxyAuthRequired ||
		answer.StatusCode == http.StatusUnauthorized && strings.HasPrefix(answer.Header.Get("Server"), "tinyproxy") && answer.Header.Get("Via") == ""
}

// proxyFailure tells a fault of the proxy from a site that the proxy cannot reach. It returns any other error as it is.
func proxyFailure(u weburl.URL, proxy *url.URL, err error) error {
	failure := &Error{Kind: Proxy, URL: u, Proxy: proxy.Host, Err: errors.New(describe(err))}
	op, _ := errors.AsType[*net.OpError](err)
	switch tunnel, refused := errors.AsType[*tunnelError](err); {
	case refused && tunnel.status >= http.StatusInternalServerError:
		failure.Kind = Connect
	case refused, op != nil && op.Op == "proxyconnect":
	case op != nil && strings.HasPrefix(op.Op, "socks"):
		// net/http has no types for the replies of RFC 1928 §6.
		reply, isReply := strings.CutPrefix(op.Err.Error(), "unknown error ")
		if failure.Err = errors.New(describe(errors.New(reply))); isReply && !strings.Contains(reply, "not allowed") {
			failure.Kind = Connect
		}
	default:
		return err
	}
	return failure
}

// Proxy returns a wrapper that sends requests which are not fetches, such as deliveries, through the
// installation's proxy. Those that need none go to direct. If guarded, it refuses private hosts as a fetch would.
func (f *Fetcher) Proxy(guarded bool) func(direct http.RoundTripper) http.RoundTripper {
	return func(direct http.RoundTripper) http.RoundTripper { return &proxied{f, guarded, direct} }
}

type proxied struct {
	fetcher *Fetcher
	guarded bool
	direct  http.RoundTripper
}

func (p *proxied) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy := p.fetcher.config.Proxies.choose(request.URL.Scheme, request.URL.Host)
	if proxy == nil {
		return p.direct.RoundTrip(request)
	}
	if p.guarded {
		if err := p.fetcher.guardName(request.Context(), request.URL.Hostname()); err != nil {
			if request.Body != nil {
				_ = request.Body.Close() // as a RoundTripper must
			}
			return nil, err
		}
	}
	return p.fetcher.through(proxy).RoundTrip(request)
}
