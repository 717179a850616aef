package pace

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// maxAddresses is how many addresses are kept for a host: those that it used last.
	maxAddresses = 16
	// forgetAfter is how long an unused host stays in memory.
	forgetAfter = 10 * time.Minute
)

// cluster is a set of hosts that share addresses, and so perhaps a server. Every host is in one.
type cluster struct {
	members []*host
	limiter limiter
	// recalled is true once the limiter has been taken from a saved pace, or must not be.
	recalled              bool
	share                 float64
	heldUntil             time.Time
	refusal, strain, slow incident

	// busy holds the lanes with requests waiting or in flight.
	busy             []*lane
	finished         uint64
	starved, watched bool
	wake             time.Time
	cancelWake       context.CancelFunc
}

func newCluster(h *host) *cluster {
	return &cluster{members: []*host{h}, limiter: newLimiter(), share: 1}
}

// host finds or adds a host.
func (p *Pacer) host(name string) *host {
	h := p.hosts[name]
	if h == nil {
		h = &host{name: name, limiter: newLimiter()}
		h.cluster = newCluster(h)
		p.hosts[name] = h
	}
	return h
}

// locate notes that a host is using an address now.
func (p *Pacer) locate(h *host, addr netip.Addr, now time.Time) {
	if p.record(h, source.HostAddress{Addr: addr, Seen: now}, now) && p.peers != nil {
		p.peers.Located(h.name, addr)
	}
}

// record adds an address to a host, joins the host to the others there, and reports whether the address was new.
func (p *Pacer) record(h *host, a source.HostAddress, now time.Time) bool {
	a.Addr = a.Addr.Unmap().WithZone("")
	for i, known := range h.addresses {
		if known.Addr == a.Addr {
			h.addresses[i].Seen = later(known.Seen, a.Seen)
			return false
		}
	}
	if len(h.addresses) == maxAddresses {
		oldest := slices.MinFunc(h.addresses, func(a, b source.HostAddress) int { return a.Seen.Compare(b.Seen) })
		p.removeAddresses(h, func(a source.HostAddress) bool { return a == oldest })
	}
	h.addresses = append(h.addresses, a)
	p.join(h, a.Addr, now)
	p.hostsByAddr[a.Addr] = append(p.hostsByAddr[a.Addr], h)
	return true
}

// removeAddresses takes addresses from a host, and reports whether there were any.
func (p *Pacer) removeAddresses(h *host, which func(source.HostAddress) bool) bool {
	before := len(h.addresses)
	h.addresses = slices.DeleteFunc(h.addresses, func(a source.HostAddress) bool {
		if !which(a) {
			return false
		}
		if p.hostsByAddr[a.Addr] = slices.DeleteFunc(p.hostsByAddr[a.Addr], func(other *host) bool { return other == h }); len(p.hostsByAddr[a.Addr]) == 0 {
			delete(p.hostsByAddr, a.Addr)
		}
		return true
	})
	return len(h.addresses) < before
}

// join merges a host's cluster with those at an address, as far as they fit.
func (p *Pacer) join(h *host, addr netip.Addr, now time.Time) {
	for _, other := range p.hostsByAddr[addr] {
		into, from := other.cluster, h.cluster
		if into == from || len(into.members)+len(from.members) > source.MaxClusterHosts {
			continue
		}
		if len(from.members) > len(into.members) {
			into, from = from, into
		}
		into.merge(from)
		p.dispatch(from, now)
		p.dispatch(into, now)
	}
}

// merge moves another cluster's members into c. It keeps the higher of the two rates, as each was learned while the
// other cluster used part of the server's capacity.
func (c *cluster) merge(from *cluster) {
	if w := &c.limiter.window; len(c.members) == 1 && !c.recalled {
		// Hosts that were read side by side have shown that the server takes what either was given.
		w.set(max(w.limit, c.members[0].limiter.window.limit, from.members[0].limiter.window.limit))
	}
	if ours, theirs := &c.limiter.throttle, &from.limiter.throttle; theirs.rate > ours.rate {
		ours.limit, ours.next = theirs.limit, theirs.next
	}
	for _, h := range from.members {
		h.cluster = c
	}
	c.members, c.busy = append(c.members, from.members...), append(c.busy, from.busy...)
	c.heldUntil, c.share, c.recalled = later(c.heldUntil, from.heldUntil), min(c.share, from.share), c.recalled || from.recalled
	from.members, from.busy = nil, nil
}

// sweep forgets idle hosts and old addresses, now and then.
func (p *Pacer) sweep(now time.Time) {
	if now.Sub(p.swept) < forgetAfter {
		return
	}
	p.swept = now
	loosened := map[*cluster]bool{}
	for _, h := range p.hosts {
		if p.removeAddresses(h, func(a source.HostAddress) bool { return now.Sub(a.Seen) > source.AddressLife }) {
			loosened[h.cluster] = true
		}
	}
	for c := range loosened {
		p.regroup(c, now)
	}
	// A cluster is forgotten whole, since an idle member may be all that links two others.
	inUse := map[*cluster]bool{}
	for _, h := range p.hosts {
		if h.lanes > 0 || h.inFlight > 0 || now.Before(h.heldUntil) || now.Sub(h.lastStart) < forgetAfter {
			inUse[h.cluster] = true
		}
	}
	for name, h := range p.hosts {
		if !inUse[h.cluster] {
			p.removeAddresses(h, func(source.HostAddress) bool { return true })
			delete(p.hosts, name)
		}
	}
}

// regroup takes a cluster apart and joins its members again by the addresses that they still have.
// The largest part keeps the cluster's pace.
func (p *Pacer) regroup(old *cluster, now time.Time) {
	members, busy := old.members, old.busy
	old.members, old.busy = nil, nil
	p.dispatch(old, now)
	for _, h := range members {
		h.cluster = newCluster(h)
		h.cluster.share = old.share
	}
	for _, h := range members {
		for _, a := range h.addresses {
			p.join(h, a.Addr, now)
		}
	}
	largest := slices.MaxFunc(members, func(a, b *host) int { return len(a.cluster.members) - len(b.cluster.members) }).cluster
	if len(largest.members) > 1 {
		largest.limiter, largest.heldUntil, largest.recalled = old.limiter, old.heldUntil, old.recalled
	}
	for _, l := range busy {
		l.host.cluster.busy = append(l.host.cluster.busy, l)
	}
	for _, h := range members {
		p.dispatch(h.cluster, now)
	}
}
