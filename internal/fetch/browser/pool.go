package browser

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"
)

// restartPause is how long a browser that would not start is left alone.
const restartPause = time.Minute

// Config sets up a Pool. Only Location is required.
type Config struct {
	// Location is a result of Locate.
	Location string
	// TempDir holds the profile.
	TempDir string
	// NoSandbox starts the browser without its sandbox.
	NoSandbox bool
	// Tabs is how many pages render at once. Default: one for each core, from 2 to 4.
	Tabs int
	// Renders is how many pages one browser renders before a fresh one takes over. Default: 500.
	Renders int
	// Idle is how long an unused browser stays. Default: a minute.
	Idle time.Duration
}

// Pool lends out the tabs of one browser, which it starts when the first is needed. It is safe for
// concurrent use.
type Pool struct {
	config Config
	// turns holds a token for each tab that is lent, and starting one while a browser is being started.
	turns, starting chan struct{}
	// background counts the starts and closings that are under way.
	background sync.WaitGroup

	mu      sync.Mutex
	current *process
	idle    []*tab
	retire  *time.Timer
	closed  bool
	// failure is why the browser did not start, at failedAt.
	failure  error
	failedAt time.Time
}

// NewPool returns a pool that has no browser yet.
func NewPool(c Config) *Pool {
	c.TempDir = cmp.Or(c.TempDir, os.TempDir())
	c.Tabs = cmp.Or(c.Tabs, min(max(runtime.GOMAXPROCS(0), 2), 4))
	c.Renders = cmp.Or(c.Renders, 500)
	c.Idle = cmp.Or(c.Idle, time.Minute)
	return &Pool{config: c, turns: make(chan struct{}, c.Tabs), starting: make(chan struct{}, 1)}
}

// Close ends the browser, and removes its profile. All renders must have returned.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.retireCurrent()
	p.mu.Unlock()
	p.background.Wait()
}

func (p *Pool) acquire(ctx context.Context, s *Session) (*tab, error) {
	select {
	case p.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t, err := p.tabFor(ctx, s)
	if err != nil {
		<-p.turns
	}
	return t, err
}

func (p *Pool) tabFor(ctx context.Context, s *Session) (*tab, error) {
	for {
		t, isNew, err := p.reserve(s)
		switch {
		case err != nil:
			return nil, errNotStarted.With(ErrUnavailable, err)
		case t == nil:
			if err := p.awaitStart(ctx); err != nil {
				return nil, err
			}
			continue
		case isNew:
			err = t.open(ctx)
		}
		if err == nil {
			return t, nil
		}
		p.mu.Lock()
		if p.discard(t); ctx.Err() == nil && t.process == p.current {
			p.retireCurrent() // a browser that cannot open a tab is of no more use
		}
		p.mu.Unlock()
		return nil, cmp.Or[error](ctx.Err(), errNoTab.With(ErrUnavailable, err.Error()))
	}
}

// reserve returns an idle tab of the session's, or one to be opened; nil if no browser is running.
func (p *Pool) reserve(s *Session) (t *tab, isNew bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.current; c != nil && (c.ctx.Err() != nil || c.renders >= p.config.Renders) {
		p.retireCurrent()
	}
	switch {
	case p.closed:
		return nil, false, os.ErrClosed
	case p.current == nil && time.Since(p.failedAt) < restartPause:
		return nil, false, p.failure
	case p.current == nil:
		return nil, false, nil
	}
	p.current.renders++
	if i := slices.IndexFunc(p.idle, func(t *tab) bool { return t.session == s }); i >= 0 {
		t, p.idle = p.idle[i], append(p.idle[:i:i], p.idle[i+1:]...)
		return t, false, nil
	}
	if len(p.idle) > 0 && p.current.tabs >= p.config.Tabs {
		oldest := p.idle[0]
		p.discardIdle(func(t *tab) bool { return t == oldest })
	}
	p.current.tabs++
	return &tab{process: p.current, session: s}, true, nil
}

// awaitStart starts the browser unless another caller has. The start goes on if this one gives up.
func (p *Pool) awaitStart(ctx context.Context) error {
	done := make(chan struct{})
	p.background.Go(func() {
		defer close(done)
		p.starting <- struct{}{}
		defer func() { <-p.starting }()
		p.mu.Lock()
		needed := p.current == nil && !p.closed && time.Since(p.failedAt) >= restartPause
		p.mu.Unlock()
		if !needed {
			return
		}
		started, err := start(p.config)
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.current = started; err != nil {
			p.failure, p.failedAt = err, time.Now()
		} else if p.closed {
			p.retireCurrent()
		} else {
			p.retireWhenIdle()
		}
	})
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pool) release(t *tab, reusable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if reusable && t.process == p.current {
		p.idle = append(p.idle, t)
	} else {
		p.discard(t)
	}
	<-p.turns
	p.retireWhenIdle()
}

func (p *Pool) dismiss(s *Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.discardIdle(func(t *tab) bool { return t.session == s })
}

// The methods below are called with the mutex held.

func (p *Pool) retireWhenIdle() {
	if p.retire != nil {
		p.retire.Stop()
	}
	p.retire = time.AfterFunc(p.config.Idle, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.turns) == 0 {
			p.retireCurrent()
		}
	})
}

// retireCurrent has the browser end with its last tab.
func (p *Pool) retireCurrent() {
	old := p.current
	if old == nil {
		return
	}
	p.discardIdle(func(*tab) bool { return true })
	if p.current = nil; old.tabs == 0 {
		p.end(old)
	}
}

func (p *Pool) end(old *process) {
	p.background.Go(func() {
		old.closing.Wait()
		old.stop()
	})
}

func (p *Pool) discardIdle(unwanted func(*tab) bool) {
	p.idle = slices.DeleteFunc(p.idle, func(t *tab) bool {
		if unwanted(t) {
			p.discard(t)
		}
		return unwanted(t)
	})
}

func (p *Pool) discard(t *tab) {
	t.process.closing.Go(t.close)
	if t.process.tabs--; t.process.tabs == 0 && t.process != p.current {
		p.end(t.process)
	}
}
