package pace

import (
	"net/netip"
	"slices"

	"github.com/freshet/freshet/internal/source"
)

// Needs says which information about a host the Pacer lacks.
type Needs struct{ Addresses, Saved bool }

// Needs is called before a client's first request to a host. Pass the information to Introduce.
func (c *Client) Needs(name string) Needs {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	p.sweep(now)
	h := c.lane(name).host
	return Needs{Addresses: !c.options.Alone && now.Sub(h.located) > forgetAfter, Saved: !h.recalled}
}

// Introduce gives the addresses at which a host is now found, and what earlier runs saved about it and its
// cluster. Either may be empty.
func (c *Client) Introduce(name string, addrs []netip.Addr, saved []source.HostPace) {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	now, l := p.clock.Now(), c.lane(name)
	h := l.host
	for _, record := range saved {
		if c.options.Alone && record.Host != name {
			continue
		}
		member := p.host(record.Host)
		if member.recalled {
			continue
		}
		member.recalled = true
		member.limiter.resume(record.Own)
		for _, a := range record.Addresses {
			if !c.options.Alone && now.Sub(a.Seen) <= source.AddressLife {
				p.record(member, a, now)
			}
		}
	}
	for _, addr := range addrs[:min(len(addrs), maxAddresses)] {
		h.located = now
		p.locate(h, addr, now)
	}
	cluster := h.cluster
	if shared := source.SharedPace(saved); shared.Concurrency > 0 && !cluster.recalled && len(cluster.members) > 1 {
		cluster.recalled = true
		cluster.limiter.resume(shared)
	}
	if c.options.Probe && !l.introduced {
		h.recalled = true
		h.limiter.forget()
		if !c.options.Alone {
			cluster.recalled = true
			cluster.limiter.forget()
		}
	}
	l.introduced = true
	p.dispatch(cluster, now)
}

// Learned returns what there is to save about the hosts that the client has sent requests to.
func (c *Client) Learned() []source.HostPace {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	var records []source.HostPace
	for name, l := range c.lanes {
		if l.turn == 0 {
			continue
		}
		h := l.host
		h.recalled = true // what is saved from now on is no newer than what is here
		record := source.HostPace{Host: name, Own: h.limiter.learned(), Saved: p.clock.Now()}
		if !c.options.Alone {
			record.Addresses = slices.Clone(h.addresses)
			if len(h.cluster.members) > 1 {
				record.Shared = h.cluster.limiter.learned()
			}
		}
		records = append(records, record)
	}
	return records
}
