package pace

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

func meet(c *Client, host string, addrs ...int) {
	var found []netip.Addr
	for _, n := range addrs {
		found = append(found, loopback(n))
	}
	c.Needs(host)
	c.Introduce(host, found, nil)
}

func (p *Pacer) joins(a, b string) bool { return p.hosts[a].cluster == p.hosts[b].cluster }

func TestSharedAddressesJoinHostsUntilTheyExpire(t *testing.T) {
	now := clock.NewVirtual(time.Unix(1e9, 0))
	p := New(now)
	c := p.Client(Options{})
	meet(c, "a", 1)
	meet(c, "b", 2)
	meet(c, "c", 2)
	if p.joins("a", "b") || !p.joins("b", "c") {
		t.Fatal("want b and c together, and a apart")
	}
	acquire(t, c, "b").Release(Outcome{Addr: loopback(1)})
	if !p.joins("a", "c") {
		t.Fatal("a connection to a's address did not join b's cluster to it")
	}
	now.Advance(source.AddressLife - time.Hour)
	meet(c, "a", 1)
	meet(c, "b", 2)
	meet(c, "c", 2)
	held := acquire(t, c, "a")
	now.Advance(2 * time.Hour)
	c.Needs("a")
	if p.joins("a", "b") || !p.joins("b", "c") {
		t.Error("once b's old address has expired, want b and c together, and a apart")
	}
	held.Release(Outcome{})
	acquire(t, c, "a")
}

func TestMergingIsBounded(t *testing.T) {
	p := New(clock.System{})
	c := p.Client(Options{})
	for i := range 3 * source.MaxClusterHosts {
		meet(c, fmt.Sprint(i), i, i+1)
		meet(c, "roaming", 1000+i)
	}
	for name, h := range p.hosts {
		if n := len(h.cluster.members); name != "roaming" && n != source.MaxClusterHosts {
			t.Fatalf("host %s is in a cluster of %d", name, n)
		}
	}
	if n := len(p.hosts["roaming"].addresses); n != maxAddresses {
		t.Errorf("%d addresses are kept for one host", n)
	}
}

func TestMaxConcurrencyBindsAClusterButNotAHostThatIsAlone(t *testing.T) {
	for alone, want := range map[bool]float64{false: 4, true: 8} {
		simulate(t, fmt.Sprint(alone), func(t *testing.T) {
			s := &server{cost: steady(50 * ms)}
			sites := s.sites(3)
			for i := range sites {
				sites[i].options = Options{MaxConcurrency: 4, Alone: alone && i == 0}
			}
			crawl(10*time.Second, nil, sites...)
			if busy := s.last(5 * time.Second).busy; busy < want-0.5 || busy > want+0.1 {
				t.Errorf("%.1f in flight, want %g", busy, want)
			}
		})
	}
}

func TestMembersThatHangDoNotFillTheCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(clock.System{}).Client(Options{MaxConcurrency: 2})
		for _, host := range []string{"a", "b", "c", "healthy"} {
			meet(c, host, 1)
			ctx, cancel := context.WithTimeout(t.Context(), 2*minStall)
			if _, err := c.Acquire(ctx, host); err != nil {
				t.Errorf("%s: %v", host, err)
			}
			cancel()
		}
	})
}

func TestNewMemberKeepsToTheSavedPaceUnlessItProbes(t *testing.T) {
	for probe, want := range map[bool][2]float64{false: {8, 11}, true: {100, 4000}} {
		simulate(t, fmt.Sprint(probe), func(t *testing.T) {
			s := &server{rate: 10, cost: steady(20 * ms)}
			saved := crawl(time.Minute, nil, s.sites(2)...)
			s.rate = 0
			newcomer := s.sites(3)[2]
			newcomer.options.Probe = probe
			crawl(2*time.Second, saved, newcomer)
			if got := s.last(time.Second).perSecond; got < want[0] || got > want[1] {
				t.Errorf("%.0f a second, want %v", got, want)
			}
		})
	}
}

type listener struct{ heard []string }

func (*listener) Join(context.Context, string) {}

func (l *listener) Throttled(host string, hold time.Duration) {
	l.heard = append(l.heard, fmt.Sprint(host, " ", hold))
}

func (l *listener) Located(host string, addr netip.Addr) {
	l.heard = append(l.heard, fmt.Sprint(host, " ", addr))
}

func TestProcessKeepsToItsShareAndReportsWhatItFinds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, peers := New(clock.System{}), &listener{}
		p.SetPeers(peers)
		c := p.Client(Options{MaxConcurrency: 8})
		c.Introduce("a", nil, []source.HostPace{{Host: "a", Own: source.Pace{Concurrency: 8}}})
		p.Apply("a", PeerUpdate{Share: 0.25, Hold: 5 * time.Second, Addrs: []netip.Addr{loopback(1)}})
		if got, want := starts(t, c, 4, served), []int{5, 5, 6, 6}; !slices.Equal(got, want) {
			t.Errorf("started at %v, want %v", got, want)
		}
		acquire(t, c, "a").Release(Outcome{Signal: Refused, Hold: time.Second, Addr: loopback(2)})
		if want := []string{"a 1s", "a 127.0.0.2"}; !slices.Equal(peers.heard, want) {
			t.Errorf("the peers heard %q, want %q", peers.heard, want)
		}
	})
}
