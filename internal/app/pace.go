package app

import (
	"cmp"
	"context"
	"math"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/watch/crawl"
)

// cautiousConcurrency binds a run that cannot know what earlier ones have learned.
const cautiousConcurrency = 2

// Limit is a learned pace, as users see it.
type Limit struct {
	Concurrency int `json:"concurrency"`
	// Rate is in requests a second, and 0 if the server has refused none.
	Rate float64 `json:"rate,omitempty"`
	// LatencyMS is the usual wait for the first byte of an answer.
	LatencyMS float64 `json:"latency_ms,omitempty"`
}

// Pace is what has been learned about a source's host.
type Pace struct {
	Host string `json:"host"`
	Limit
	Learned   time.Time    `json:"learned"`
	Addresses []netip.Addr `json:"addresses,omitempty"`
	// Cluster is nil for a host that shares its pace with no other.
	Cluster *Cluster `json:"cluster,omitempty"`
}

// Cluster is the hosts that share addresses, and the limit that they share.
type Cluster struct {
	Hosts []string `json:"hosts"`
	Limit
}

func limitOf(p source.Pace, ceiling int) Limit {
	return Limit{Concurrency: min(p.Concurrency, ceiling), Rate: math.Round(p.Rate*100) / 100, LatencyMS: math.Round(p.Latency*1e4) / 10}
}

// pace returns what is saved about the host where a source is now found, or nil.
func (a *App) pace(ctx context.Context, d *directory, s *source.Source) (*Pace, error) {
	memory, err := d.archive.Memory(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	scope := s.Scope(memory.Landings)
	host := scope.Home().Host()
	hosts, err := d.catalog.Cluster(ctx, host, nil, a.clock.Now())
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	own := hosts[0]
	p := &Pace{Host: host, Limit: limitOf(own.Own, s.MaxConcurrency), Learned: wholeSeconds(own.Saved)}
	for _, address := range own.Addresses {
		p.Addresses = append(p.Addresses, address.Addr)
	}
	if len(hosts) == 1 || s.Cluster == source.ClusterAlone {
		return p, nil
	}
	p.Cluster = &Cluster{Limit: limitOf(source.SharedPace(hosts), math.MaxInt)}
	for _, h := range hosts {
		p.Cluster.Hosts = append(p.Cluster.Hosts, h.Host)
	}
	p.Cluster.Concurrency = cmp.Or(p.Cluster.Concurrency, 1)
	slices.Sort(p.Cluster.Hosts)
	return p, nil
}

// paceMemory lends the catalog to the sessions of one run, and holds what they learn until it ends.
type paceMemory struct {
	catalog *catalog.Catalog // nil if it is down
	clock   clock.Clock

	mu      sync.Mutex
	learned []source.HostPace
}

// profile returns the terms on which a run fetches.
func (m *paceMemory) profile(s *source.Source, probe bool) fetch.Profile {
	p := crawl.Profile(s)
	p.Alone, p.Probe = s.Cluster == source.ClusterAlone, probe
	if m.catalog == nil {
		p.MaxConcurrency = min(p.MaxConcurrency, cautiousConcurrency)
	} else {
		p.Memory = m
	}
	return p
}

// Recall returns nothing if the catalog fails: the host is then probed, and the run reports the catalog.
func (m *paceMemory) Recall(ctx context.Context, host string, addrs []netip.Addr) []source.HostPace {
	hosts, _ := m.catalog.Cluster(ctx, host, addrs, m.clock.Now())
	return hosts
}

// Remember keeps records for save.
func (m *paceMemory) Remember(hosts []source.HostPace) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.learned = append(m.learned, hosts...)
}

func (m *paceMemory) save(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.learned) == 0 {
		return nil
	}
	return m.catalog.SavePaces(ctx, m.learned, m.clock.Now())
}
