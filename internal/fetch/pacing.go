package fetch

import (
	"context"
	"net"
	"net/http/httptrace"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// locateTimeout bounds the look-up that finds a host's cluster. Without it, the first connection shows the address.
const locateTimeout = 2 * time.Second

// PaceMemory keeps what has been learned about hosts. It must be safe for concurrent use.
type PaceMemory interface {
	// Recall returns what is saved about a host, which is now at addrs, and about the rest of its cluster.
	Recall(ctx context.Context, host string, addrs []netip.Addr) []source.HostPace
	// Remember is called when a session closes.
	Remember([]source.HostPace)
}

// introduce tells the pacer where a host is and what is known of it, so that even the first request
// keeps to the pace of its cluster.
func (s *Session) introduce(ctx context.Context, u weburl.URL) {
	host := u.Host()
	once, known := s.met.Load(host)
	if !known {
		once, _ = s.met.LoadOrStore(host, new(sync.Once))
	}
	once.(*sync.Once).Do(func() {
		var (
			addrs []netip.Addr
			saved []source.HostPace
		)
		needs := s.pace.Needs(host)
		if needs.Addresses {
			addrs = s.locate(ctx, u)
		}
		if needs.Saved && s.profile.Memory != nil {
			saved = s.profile.Memory.Recall(ctx, host, addrs)
		}
		s.pace.Introduce(host, addrs, saved)
	})
}

// locate returns the addresses at which the session may reach a host. It leaves any error to the request.
func (s *Session) locate(ctx context.Context, u weburl.URL) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, min(locateTimeout, s.profile.Timeout))
	defer cancel()
	if _, err := s.transportFor(ctx, u); err != nil {
		return nil
	}
	var addrs []netip.Addr
	if home := s.homeAddrs.Load(); home != nil && u.Hostname() == s.profile.Home.Hostname() {
		addrs = *home
	} else {
		addrs, _ = s.fetcher.lookup(ctx, u.Hostname())
	}
	return slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool { return s.Public() && !isPublic(addr) })
}

// stopwatch times a request from its sending to the first byte of its answer, which leaves out
// handshakes, the size of the body, and the time that a busy machine takes to notice the answer.
type stopwatch struct {
	clock clock.Clock
	trace httptrace.ClientTrace
	// proxied is true if the connection's address says nothing of the site's.
	proxied bool

	mu             sync.Mutex
	conn           net.Conn
	sent, answered time.Time
	addr           netip.Addr
}

func (w *stopwatch) attach(ctx context.Context) context.Context {
	w.trace.GotConn = func(info httptrace.GotConnInfo) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.conn, w.sent = info.Conn, w.clock.Now()
		if remote, ok := info.Conn.RemoteAddr().(*net.TCPAddr); ok && !w.proxied {
			w.addr = remote.AddrPort().Addr()
		}
	}
	w.trace.WroteHeaders = func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.sent = w.clock.Now()
	}
	w.trace.GotFirstResponseByte = func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.answered = w.clock.Now(); w.answered.Sub(w.sent) > time.Millisecond {
			w.answered = w.answered.Add(-sinceReceived(w.conn))
		}
	}
	return httptrace.WithClientTrace(ctx, &w.trace)
}

func (w *stopwatch) read() (latency time.Duration, addr netip.Addr) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return max(w.answered.Sub(w.sent), 0), w.addr
}
