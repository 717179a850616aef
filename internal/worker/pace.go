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

// cautiousConcurrency limits a run whose saved pace is unavailable because the catalog is down.
const cautiousConcurrency = 2

// paceMemory implements fetch's pace memory for one run. It reads saved paces from the catalog, and buffers new ones
// until the run ends.
type paceMemory struct {
	catalog *catalog.Catalog // nil if it is down
	clock   clock.Clock

	mu      sync.Mutex
	learned []source.HostPace
}

// profile returns the fetch settings for a run.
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
