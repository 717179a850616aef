package worker

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch/pace"
	"github.com/freshet/freshet/internal/store/frontier"
)

// exchangeEvery is how often a process tells the others which hosts it is fetching from.
const exchangeEvery = 250 * time.Millisecond

// peers coordinates this process's pacer with the other processes that share the frontier. Processes that fetch from
// the same hosting cluster split its limit equally.
type peers struct {
	frontier *frontier.Redis
	pacer    *pace.Pacer
	wake     Signal
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu     sync.Mutex
	pauses map[string]time.Duration
	next   *exchange
}

// exchange is one round trip to the frontier. Its fields are set once done is closed.
type exchange struct {
	done   chan struct{}
	shared map[string]bool // the hosts whose cluster has other processes at work
}

func newExchange() *exchange { return &exchange{done: make(chan struct{}), shared: map[string]bool{}} }

func newPeers(shared *frontier.Redis, pacer *pace.Pacer) *peers {
	ctx, stop := context.WithCancel(context.Background())
	p := &peers{frontier: shared, pacer: pacer, wake: newSignal(), stop: stop, pauses: map[string]time.Duration{}, next: newExchange()}
	pacer.SetPeers(p)
	p.running.Go(func() {
		ticker := time.NewTicker(exchangeEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			case <-p.wake:
			}
			p.exchange(ctx)
		}
	})
	return p
}

func (p *peers) close() {
	p.stop()
	p.running.Wait()
}

// Join announces that this process is about to fetch from a host. If others already are, it waits until they have had
// time to lower their share.
func (p *peers) Join(ctx context.Context, host string) {
	p.mu.Lock()
	round := p.next
	p.mu.Unlock()
	p.wake.Raise()
	select {
	case <-ctx.Done():
	case <-round.done:
		if round.shared[host] {
			_ = (clock.System{}).Sleep(ctx, 2*exchangeEvery)
		}
	}
}

func (p *peers) Throttled(host string, hold time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pauses[host] = max(p.pauses[host], hold)
	p.wake.Raise()
}

func (p *peers) Located(string, netip.Addr) { p.wake.Raise() }

func (p *peers) exchange(ctx context.Context) {
	p.mu.Lock()
	round, holds := p.next, p.pauses
	p.next, p.pauses = newExchange(), map[string]time.Duration{}
	p.mu.Unlock()
	defer close(round.done)

	var told [][]frontier.HostStatus
	for _, cluster := range p.pacer.ActiveHosts() {
		hosts := make([]frontier.HostStatus, len(cluster))
		for i, h := range cluster {
			hosts[i] = frontier.HostStatus{Host: h.Host, HoldMS: holds[h.Host].Milliseconds()}
			delete(holds, h.Host)
			for _, address := range h.Addresses {
				hosts[i].Addrs = append(hosts[i].Addrs, address.Addr)
			}
		}
		told = append(told, hosts)
	}
	// A long Retry-After ends the run at once, so its host is no longer at work. The other processes must still learn
	// of the pause.
	for host, hold := range holds {
		told = append(told, []frontier.HostStatus{{Host: host, HoldMS: hold.Milliseconds()}})
	}
	if len(told) == 0 {
		return
	}
	// If the frontier is down, keep the current shares. The runs soon fail and report it.
	heard, _ := p.frontier.Exchange(ctx, told)
	for _, h := range heard {
		round.shared[h.Host] = h.Sharers > 1
		p.pacer.Apply(h.Host, pace.PeerUpdate{
			Share: 1 / float64(h.Sharers), Readers: h.Readers, Hold: time.Duration(h.HoldMS) * time.Millisecond, Addrs: h.Addrs,
		})
	}
}
