package pace

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// minShare keeps a share from stopping a process altogether.
	minShare = 0.001
	// rounding makes up for shares, such as a third, that a float holds as a little less.
	rounding = 1e-9
)

// Peers hears what other processes that read the same servers need to know. All its methods but
// Join are called with the Pacer locked, so they must neither block nor call it.
type Peers interface {
	// Join is called before a client's first request to a host, and returns when the others have made room.
	Join(ctx context.Context, host string)
	// Throttled says that a host refused a request, and is left alone for hold.
	Throttled(host string, hold time.Duration)
	// Located says that a host was found at an address that is new to this process.
	Located(host string, addr netip.Addr)
}

// SetPeers sends what the Pacer finds out to peers.
func (p *Pacer) SetPeers(peers Peers) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.peers = peers
}

// ActiveHosts returns the hosts that clients are using, with their addresses, cluster by cluster.
func (p *Pacer) ActiveHosts() [][]source.HostPace {
	p.mu.Lock()
	defer p.mu.Unlock()
	clusters := map[*cluster][]source.HostPace{}
	for _, h := range p.hosts {
		if h.lanes > 0 {
			clusters[h.cluster] = append(clusters[h.cluster], source.HostPace{Host: h.name, Addresses: slices.Clone(h.addresses)})
		}
	}
	return slices.Collect(maps.Values(clusters))
}

// PeerUpdate is what other processes have to say about a host. Fields at zero say nothing.
type PeerUpdate struct {
	// Share is the part of the limits of the host's cluster, and of its members, that is this
	// process's, up to 1. It may always have one request in flight.
	Share float64
	// Readers is how many processes read this very host. Its Crawl-delay binds them together.
	Readers int
	// Hold is how long no request may start to the host.
	Hold  time.Duration
	Addrs []netip.Addr
}

// Apply takes news from other processes. None of it is reported back.
func (p *Pacer) Apply(name string, news PeerUpdate) {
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
	if news.Readers > 0 {
		h.readers = news.Readers
	}
	h.hold(now, news.Hold)
	p.dispatch(h.cluster, now)
}
