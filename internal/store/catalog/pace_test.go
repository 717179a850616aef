package catalog_test

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/freshet/freshet/internal/source"
)

func address(n int) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, byte(n >> 8), byte(n)}) }

func hostPace(host string, at time.Time, addresses ...int) source.HostPace {
	h := source.HostPace{Host: host, Saved: at, Own: source.Pace{Concurrency: 3, Rate: 4.5, Refused: at, HoldDown: source.Day}}
	for _, n := range addresses {
		h.Addresses = append(h.Addresses, source.HostAddress{Addr: address(n), Seen: at})
	}
	return h
}

func (f *fixture) cluster(host string, now time.Time, addrs ...netip.Addr) []source.HostPace {
	hosts, err := f.catalog.Cluster(f.Context(), host, addrs, now)
	f.ok(err)
	return hosts
}

func testClusters(f *fixture) {
	a, b, c, far := hostPace("a", day(5), 1), hostPace("b", day(1), 1, 2), hostPace("c", day(5), 2), hostPace("far", day(5), 3)
	b.Shared = source.Pace{Concurrency: 7, Latency: 0.25}
	f.ok(f.catalog.SavePaces(f.Context(), []source.HostPace{a, b, c, far}, day(5)))
	f.same("linked through b", f.cluster("a", day(5)), []source.HostPace{a, b, c})
	f.same("a newcomer", f.cluster("new", day(5), address(3)), []source.HostPace{far})
	f.same("once b's addresses have expired", f.cluster("a", day(9)), []source.HostPace{a})

	b = hostPace("b", day(6), 2)
	f.ok(f.catalog.SavePaces(f.Context(), []source.HostPace{b}, day(6)))
	f.same("once b has moved", f.cluster("c", day(6)), []source.HostPace{c, b})

	f.ok(f.catalog.SavePaces(f.Context(), nil, day(7).Add(source.PaceLife)))
	f.same("left after pruning", len(f.cluster("b", day(6))), 0)
}

func testClusterBound(f *fixture) {
	var hosts []source.HostPace
	for i := range 2 * source.MaxClusterHosts {
		hosts = append(hosts, hostPace(fmt.Sprint("host", i), day(1), i/50, i/50+1))
	}
	f.ok(f.catalog.SavePaces(f.Context(), hosts, day(1)))
	cluster := f.cluster("host7", day(1))
	f.same("size", len(cluster), source.MaxClusterHosts)
	f.same("first", cluster[0].Host, "host7")
}
