package pace

import (
	"net/netip"
	"slices"

	"github.com/freshet/freshet/internal/source"
)

// Needs says what the Pacer would like to be told about a host.
type Needs struct{ Addresses, Saved bool }

// Needs is asked before a client's first request to a host. Meet gives the answer.
func (c *Client) Needs(name string) Needs {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Now()
	p.sweep(now)
	h := c.lane(name).host
	return Needs{Addresses: !c.terms.Alone && now.Sub(h.located) > forgetAfter, Saved: !h.recalled}
}

// Meet gives the addresses at which a host is now found, and what earlier runs saved about it and its
// cluster. Either may be empty.
func (c *Client) Meet(name string, addrs []netip.Addr, saved []source.HostPace) {
	p := c.pacer
	p.mu.Lock()
	defer p.mu.Unlock()
	now, l := p.clock.Now(), c.lane(name)
	h := l.host
	for _, record := range saved {
		if c.terms.Alone && record.Host != name {
			continue
		}
		member := p.host(record.Host)
		if member.recalled {
			continue
		}
		member.recalled = true
		member.rule.resume(record.Own)
		for _, a := range record.Addresses {
			if !c.terms.Alone && now.Sub(a.Seen) <= source.AddressLife {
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
		cluster.rule.resume(shared)
	}
	if c.terms.Probe && !l.met {
		h.recalled = true
		h.rule.forget()
		if !c.terms.Alone {
			cluster.recalled = true
			cluster.rule.forget()
		}
	}
	l.met = true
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
		record := source.HostPace{Host: name, Own: h.rule.learned(), Saved: p.clock.Now()}
		if !c.terms.Alone {
			record.Addresses = slices.Clone(h.addresses)
			if len(h.cluster.members) > 1 {
				record.Shared = h.cluster.rule.learned()
			}
		}
		records = append(records, record)
	}
	return records
}
