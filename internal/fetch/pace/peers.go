package pace

import (
	"net/netip"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// minShare keeps a share from stopping a process altogether.
const minShare = 0.001

// Peers hears what other processes that read the same servers need to know. Its methods are called
// with the Pacer locked, so they must neither block nor call it.
type Peers interface {
	// Throttled says that a host refused a request, and is left alone for hold.
	Throttled(host string, hold time.Duration)
	// Located says that a host was found at an address that is new to this process.
	Located(host string, addr netip.Addr)
}

// Report sends what the Pacer finds out to peers.
func (p *Pacer) Report(peers Peers) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.peers = peers
}

// News is what other processes have to say about a host. Fields at zero say nothing.
type News struct {
	// Share is the part of the limits of the host's cluster, and of its members, that is this
	// process's, up to 1. It may always have one request in flight.
	Share float64
	// Hold is how long no request may start to the host.
	Hold  time.Duration
	Addrs []netip.Addr
}

// Hear takes news from other processes. None of it is reported back.
func (p *Pacer) Hear(name string, news News) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	p.sweep(now)
	h := p.host(name)
	for _, addr := range news.Addrs {
		p.record(h, source.HostAddress{Addr: addr, Seen: now}, now)
	}
	if news.Share > 0 {
		h.cluster.share = min(max(news.Share, minShare), 1)
	}
	h.hold(now, news.Hold)
	p.dispatch(h.cluster, now)
}
