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

// exchangeEvery is how often a process that is at work tells its peers where.
const exchangeEvery = 250 * time.Millisecond

// peers carries news between this process's pacer and the others on a shared frontier. The processes
// at work on one hosting cluster take equal parts of its limit.
type peers struct {
	frontier *frontier.Redis
	pacer    *pace.Pacer
	urgent   chan struct{}
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu    sync.Mutex
	holds map[string]time.Duration
	next  *exchange
}

// exchange is one round of news. Its fields are set once done is closed.
type exchange struct {
	done   chan struct{}
	shared map[string]bool // the hosts whose cluster has other processes at work
}

func newExchange() *exchange { return &exchange{done: make(chan struct{}), shared: map[string]bool{}} }

func newPeers(shared *frontier.Redis, pacer *pace.Pacer) *peers {
	ctx, stop := context.WithCancel(context.Background())
	p := &peers{frontier: shared, pacer: pacer, urgent: make(chan struct{}, 1), stop: stop, holds: map[string]time.Duration{}, next: newExchange()}
	pacer.Report(p)
	p.running.Go(func() {
		ticker := time.NewTicker(exchangeEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			case <-p.urgent:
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

func (p *peers) hurry() {
	select {
	case p.urgent <- struct{}{}:
	default:
	}
}

// Join announces this process and, if others are there, gives them a round or two to hear of it.
func (p *peers) Join(ctx context.Context, host string) {
	p.mu.Lock()
	round := p.next
	p.mu.Unlock()
	p.hurry()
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
	p.holds[host] = max(p.holds[host], hold)
	p.hurry()
}

func (p *peers) Located(string, netip.Addr) { p.hurry() }

func (p *peers) exchange(ctx context.Context) {
	p.mu.Lock()
	round, holds := p.next, p.holds
	p.next, p.holds = newExchange(), map[string]time.Duration{}
	p.mu.Unlock()
	defer close(round.done)

	var told [][]frontier.HostNews
	for _, cluster := range p.pacer.AtWork() {
		hosts := make([]frontier.HostNews, len(cluster))
		for i, h := range cluster {
			hosts[i] = frontier.HostNews{Host: h.Host, HoldMS: holds[h.Host].Milliseconds()}
			delete(holds, h.Host)
			for _, address := range h.Addresses {
				hosts[i].Addrs = append(hosts[i].Addrs, address.Addr)
			}
		}
		told = append(told, hosts)
	}
	// A long hold ends its run at once, and the others must still hear of it.
	for host, hold := range holds {
		told = append(told, []frontier.HostNews{{Host: host, HoldMS: hold.Milliseconds()}})
	}
	if len(told) == 0 {
		return
	}
	// Without the frontier the shares stay as they are, and the runs soon end and say why.
	heard, _ := p.frontier.Exchange(ctx, told)
	for _, h := range heard {
		round.shared[h.Host] = h.Sharers > 1
		p.pacer.Hear(h.Host, pace.News{
			Share: 1 / float64(h.Sharers), Readers: h.Readers, Hold: time.Duration(h.HoldMS) * time.Millisecond, Addrs: h.Addrs,
		})
	}
}
