package pace

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
)

const ms = time.Millisecond

var seed = flag.Uint64("seed", 1, "of the simulated servers' latencies")

// server is a model of one, on the virtual clock of a synctest bubble.
type server struct {
	rate float64 // of a bucket that holds one second's tokens; 0 for none
	// depth, if set, is how many tokens the bucket holds instead.
	depth      float64
	retryAfter time.Duration
	workers    int // 0 for no bound
	cost       func(*rand.Rand) time.Duration

	mu     sync.Mutex
	random *rand.Rand
	tokens float64
	filled time.Time
	free   []time.Time // when each worker is
	log    []visit
}

type visit struct {
	at            time.Time
	host          string
	refused       bool
	cost, latency time.Duration
}

func steady(d time.Duration) func(*rand.Rand) time.Duration {
	return func(r *rand.Rand) time.Duration { return d + time.Duration(r.Int64N(int64(d/20))) }
}

func noisy(d time.Duration) func(*rand.Rand) time.Duration {
	return func(r *rand.Rand) time.Duration { return time.Duration(float64(d) * math.Exp(0.6*r.NormFloat64())) }
}

// mixed makes one page in five cost twenty times the rest.
func mixed(d time.Duration) func(*rand.Rand) time.Duration {
	return func(r *rand.Rand) time.Duration {
		if r.IntN(5) == 0 {
			return steady(20 * d)(r)
		}
		return steady(d)(r)
	}
}

func (s *server) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func (s *server) serve(host string) Outcome {
	s.mu.Lock()
	if s.random == nil {
		s.random = rand.New(rand.NewPCG(*seed, 2))
	}
	now := time.Now()
	v := visit{at: now, host: host, cost: s.cost(s.random)}
	v.latency = v.cost
	if s.rate > 0 {
		s.tokens, s.filled = min(s.tokens+now.Sub(s.filled).Seconds()*s.rate, cmp.Or(s.depth, s.rate)), now
		if v.refused = s.tokens < 1; !v.refused {
			s.tokens--
		}
	}
	if s.workers > 0 && !v.refused {
		s.free = append(s.free, make([]time.Time, max(s.workers-len(s.free), 0))...)[:s.workers]
		i := slices.Index(s.free, slices.MinFunc(s.free, time.Time.Compare))
		s.free[i] = later(s.free[i], now).Add(v.cost)
		v.latency = s.free[i].Sub(now)
	}
	s.log = append(s.log, v)
	s.mu.Unlock()
	time.Sleep(v.latency)
	if v.refused {
		return Outcome{Signal: Refused, Hold: s.retryAfter}
	}
	return Outcome{Signal: Served, Latency: v.latency}
}

// figures sum up a stretch of a server's log.
type figures struct {
	perSecond, refused, slowdown float64
	// busy is how many workers were, on average.
	busy   float64
	byHost map[string]float64
}

// last returns the figures of the time just past.
func (s *server) last(d time.Duration) figures {
	f := figures{byHost: map[string]float64{}}
	var all, cost, latency float64
	for _, v := range s.log {
		if time.Since(v.at) > d {
			continue
		}
		if all++; v.refused {
			f.refused++
			continue
		}
		f.perSecond += 1 / d.Seconds()
		f.byHost[v.host] += 1 / d.Seconds()
		cost, latency = cost+v.cost.Seconds(), latency+v.latency.Seconds()
	}
	f.refused, f.slowdown, f.busy = f.refused/all, latency/cost, cost/d.Seconds()
	return f
}

func (f figures) want(t *testing.T, used, maxRefused float64) {
	t.Helper()
	f.wantAtLeast(t, 0.8, used, maxRefused)
}

func (f figures) wantAtLeast(t *testing.T, least, used, maxRefused float64) {
	t.Helper()
	report := t.Logf
	if used < least || f.refused >= maxRefused || f.slowdown > 2 {
		report = t.Errorf
	}
	report("%.0f%% of capacity, %.2f%% refused, latency times %.2f", 100*used, 100*f.refused, f.slowdown)
}

// site is a host with pages without end.
type site struct {
	host    string
	addr    func() netip.Addr
	serve   func(host string) Outcome
	options Options
}

func loopback(n int) netip.Addr { return netip.AddrFrom4([4]byte{127, 0, byte(n >> 8), byte(n)}) }

// sites returns n hosts at one address.
func (s *server) sites(n int) []site {
	sites := make([]site, n)
	for i := range sites {
		sites[i] = site{fmt.Sprint("host", i), func() netip.Addr { return loopback(1) }, s.serve, Options{MaxConcurrency: 64}}
	}
	return sites
}

// crawl reads sites for a time, as a new process would, and returns what it would save.
func crawl(d time.Duration, saved []source.HostPace, sites ...site) (learned []source.HostPace) {
	p := New(clock.System{})
	ctx, cancel := context.WithTimeout(context.Background(), d)
	defer cancel()
	var (
		workers sync.WaitGroup
		clients []*Client
	)
	for _, s := range sites {
		c := p.Client(s.options)
		clients = append(clients, c)
		c.Introduce(s.host, []netip.Addr{s.addr()}, saved)
	}
	for i, s := range sites {
		for worker := range s.options.MaxConcurrency + 2 {
			workers.Go(func() {
				// No two workers act at the same instant, which makes the simulation repeatable.
				offset := time.Duration(1 + 100*i + worker)
				time.Sleep(offset)
				for ctx.Err() == nil {
					if slot, err := clients[i].Acquire(ctx, s.host); err == nil {
						time.Sleep(offset)
						o := s.serve(s.host)
						o.Addr = s.addr()
						slot.Release(o)
					}
				}
			})
		}
	}
	workers.Wait()
	for _, c := range clients {
		learned = append(learned, c.Learned()...)
	}
	return learned
}

func simulate(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, test)
	})
}

const runTime = 2 * time.Minute

func TestTokenBuckets(t *testing.T) {
	for _, c := range []struct {
		rate             float64
		cost, retryAfter time.Duration
	}{
		{5, ms, 0}, {5, 20 * ms, 0}, {5, 300 * ms, 0}, {5, 20 * ms, 2 * time.Second},
		{50, ms, 0}, {50, 100 * ms, 0}, {50, 20 * ms, 2 * time.Second}, {500, 20 * ms, 0},
	} {
		simulate(t, fmt.Sprint(c), func(t *testing.T) {
			s := &server{rate: c.rate, cost: steady(c.cost), retryAfter: c.retryAfter}
			saved := crawl(runTime, nil, s.sites(1)...)
			f := s.last(runTime)
			f.want(t, f.perSecond/c.rate, 0.02)
			crawl(runTime, saved, s.sites(1)...)
			f = s.last(runTime)
			f.want(t, f.perSecond/c.rate, 0.01)
		})
	}
}

func TestARateThatDrawsPausesIsNotKept(t *testing.T) {
	for _, rate := range []float64{50, 500} {
		simulate(t, fmt.Sprint(rate), func(t *testing.T) {
			s := &server{rate: rate, cost: steady(20 * ms), retryAfter: time.Second}
			saved := crawl(time.Minute, []source.HostPace{{Host: "host0", Own: source.Pace{Concurrency: 32, Rate: 1.2 * rate, RateCeiling: 1.3 * rate}}}, s.sites(1)...)
			if got := saved[0].Own.RateCeiling; got < 0.8*rate || got > 1.1*rate {
				t.Errorf("the ceiling is %.0f", got)
			}
		})
	}
}

func TestServersThatOnlyGetSlower(t *testing.T) {
	for name, cost := range map[string]func(*rand.Rand) time.Duration{"steady": steady(50 * ms), "noisy": noisy(50 * ms), "mixed": mixed(10 * ms)} {
		for _, c := range []struct{ workers, hosts int }{{1, 1}, {4, 1}, {16, 1}, {4, 10}} {
			simulate(t, fmt.Sprint(name, c), func(t *testing.T) {
				s := &server{workers: c.workers, cost: cost}
				var saved []source.HostPace
				for range 2 {
					saved = crawl(runTime, saved, s.sites(c.hosts)...)
					f := s.last(runTime)
					f.want(t, f.busy/float64(c.workers), 0.01)
				}
			})
		}
	}
}

func TestErraticLatencyIsNotTakenForStrain(t *testing.T) {
	sections := func(r *rand.Rand) time.Duration { return steady(50 * ms << (time.Now().Unix() / 20 % 2 * 2))(r) }
	for name, cost := range map[string]func(*rand.Rand) time.Duration{"noisy": noisy(100 * ms), "mixed": mixed(20 * ms), "sections": sections} {
		simulate(t, name, func(t *testing.T) {
			s := &server{cost: cost}
			sites := s.sites(1)
			sites[0].options.MaxConcurrency = 8
			crawl(runTime, nil, sites...)
			f := s.last(runTime)
			f.want(t, f.busy/8, 0.01)
		})
	}
}

func TestNearServerIsAtFullSpeedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{cost: noisy(2 * ms)}
		crawl(200*ms, nil, s.sites(1)...)
		f := s.last(50 * ms)
		f.want(t, f.busy/64, 0.01)
	})
}

func TestChangesOfCapacityAreFollowed(t *testing.T) {
	for _, hosts := range []int{1, 10} {
		for _, rate := range []float64{5, 50, 200} {
			simulate(t, fmt.Sprint("halved bucket ", rate, hosts), func(t *testing.T) {
				s := &server{rate: rate, cost: steady(20 * ms)}
				time.AfterFunc(time.Minute, func() { s.change(func() { s.rate /= 2 }) })
				crawl(runTime, nil, s.sites(hosts)...)
				f := s.last(50 * time.Second)
				f.want(t, f.perSecond/s.rate, 0.02)
			})
		}
		simulate(t, fmt.Sprint("halved workers ", hosts), func(t *testing.T) {
			s := &server{workers: 4, cost: steady(50 * ms)}
			time.AfterFunc(time.Minute, func() { s.change(func() { s.workers = 2 }) })
			crawl(75*time.Second, nil, s.sites(hosts)...)
			f := s.last(5 * time.Second)
			f.want(t, f.busy/2, 0.01)
		})
	}
	simulate(t, "tenfold bucket", func(t *testing.T) {
		s := &server{rate: 5, cost: steady(20 * ms)}
		time.AfterFunc(30*time.Second, func() { s.change(func() { s.rate = 50 }) })
		crawl(runTime, nil, s.sites(1)...)
		f := s.last(20 * time.Second)
		f.want(t, f.perSecond/50, 0.02)
	})
}

func TestHostsThatRotateOverAddressesShareOneBucketFairly(t *testing.T) {
	for _, rate := range []float64{5, 50, 200} {
		simulate(t, fmt.Sprint(rate), func(t *testing.T) {
			s := &server{rate: rate, cost: steady(20 * ms)}
			sites := s.sites(10)
			for i := range sites {
				sites[i].addr = func() netip.Addr { return loopback(1 + (i+int(time.Now().Unix()/2))%3) }
			}
			var saved []source.HostPace
			for _, maxRefused := range []float64{0.02, 0.01} {
				saved = crawl(runTime, saved, sites...)
				f := s.last(runTime)
				f.want(t, f.perSecond/rate, maxRefused)
				for _, site := range sites {
					if got := f.byHost[site.host]; got < 0.7*f.perSecond/10 {
						t.Errorf("%s got %.2f of %.2f a second", site.host, got, f.perSecond)
					}
				}
			}
		})
	}
}

func TestOneMembersTroubleIsItsOwn(t *testing.T) {
	after := func(d time.Duration, o Outcome) func(string) Outcome {
		return func(string) Outcome { time.Sleep(d); return o }
	}
	for name, serve := range map[string]func(string) Outcome{
		"throttles": (&server{rate: 2, cost: steady(50 * ms)}).serve,
		"queues":    (&server{workers: 1, cost: steady(400 * ms)}).serve,
		"fails":     after(50*ms, Outcome{Signal: Strained}),
		"hangs":     after(30*time.Second, Outcome{Signal: Strained}),
	} {
		simulate(t, name, func(t *testing.T) {
			s := &server{cost: steady(50 * ms)}
			sites := s.sites(4)
			for i := range sites {
				sites[i].options.MaxConcurrency = 16
			}
			sites[0].serve = serve
			crawl(time.Minute, nil, sites...)
			f := s.last(time.Since(s.log[0].at))
			f.want(t, f.busy*time.Since(s.log[0].at).Minutes()/16, 0.01)
		})
	}
}

func TestTheRateIsFoundWhateverTheBurst(t *testing.T) {
	const pages = 1200
	for _, rate := range []float64{10, 40, 200} {
		for _, burst := range []float64{0, 5, 40} {
			for _, cost := range []time.Duration{ms / 4, 20 * ms} {
				simulate(t, fmt.Sprint(rate, burst, cost), func(t *testing.T) {
					s, length := &server{rate: rate, depth: burst + 1, cost: steady(cost)}, seconds(pages/rate)
					sites := s.sites(1)
					sites[0].options.MaxConcurrency = 8
					var saved []source.HostPace
					for range 2 {
						saved = crawl(length, saved, sites...)
						f := s.last(length)
						f.wantAtLeast(t, map[bool]float64{true: 0.7, false: 0.85}[burst == 0], f.perSecond/rate, 0.02)
					}
				})
			}
		}
	}
}
