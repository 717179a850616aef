package worker

import (
	"context"
	"net/netip"
	"sync"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/catalog"
)

// cautiousConcurrency binds a run that cannot know what earlier ones have learned.
const cautiousConcurrency = 2

// paceMemory lends the catalog to the sessions of one run, and holds what they learn until it ends.
type paceMemory struct {
	catalog *catalog.Catalog // nil if it is down
	clock   clock.Clock

	mu      sync.Mutex
	learned []source.HostPace
}

// profile returns the terms on which a run fetches.
func (m *paceMemory) profile(s *source.Source, probe bool) fetch.Profile {
	p := ingest.Profile(s)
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
