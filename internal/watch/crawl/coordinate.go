package crawl

import (
	"context"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// tick is how often candidates are committed and progress is reported.
	tick = 400 * time.Millisecond
	// popSize is how many leads are taken from the queue, and looked up in the stores, at once.
	popSize = 64
)

// coordinator moves visits from the queue to the workers, and from them to the candidates.
type coordinator struct {
	*run
	jobs, results chan *visit
	// sitemaps is nil once they have all been read.
	sitemaps <-chan listing
	ready    []*visit
	// unlisted holds the leads that would be cut as traps, until the sitemaps have had their say.
	unlisted []source.Lead
	tickets  int
	// storedLinksDue is true until the links of earlier runs have been followed.
	storedLinksDue bool
}

func (r *run) coordinate(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	// Spare workers extract while the others wait on the server.
	workers := r.Source.MaxConcurrency + 2
	c := &coordinator{
		run: r, jobs: make(chan *visit, 2*workers), results: make(chan *visit, 2*workers),
		storedLinksDue: r.resumes && !r.partial(),
	}
	defer func() {
		cancel()
		close(c.jobs)
		helpers.Wait()
	}()
	for range workers {
		helpers.Go(func() {
			for v := range c.jobs {
				r.work(ctx, v)
				c.results <- v
			}
		})
	}
	if !r.partial() && r.Source.Kind == source.Site {
		sitemaps := make(chan listing)
		c.sitemaps = sitemaps
		helpers.Go(func() {
			defer close(sitemaps)
			r.readSitemaps(ctx, sitemaps)
		})
	}
	return c.loop(ctx)
}

func (c *coordinator) loop(ctx context.Context) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		if err := c.dispatch(ctx); err != nil {
			return err
		}
		if len(c.candidates.underWay) == 0 && (c.sitemaps == nil || c.waiting() > 0) {
			if more, err := c.replenish(ctx); err != nil || !more {
				return err
			}
			continue
		}
		if err := c.await(ctx, ticker.C); err != nil {
			return err
		}
	}
}

func (c *coordinator) await(ctx context.Context, ticks <-chan time.Time) error {
	select {
	case v := <-c.results:
		delete(c.candidates.underWay, v.ticket)
		return c.receive(ctx, v)
	case listing, open := <-c.sitemaps:
		if !open {
			c.sitemaps = nil
			return c.Frontier.Push(ctx, c.unlisted...)
		}
		return c.takeListing(ctx, listing)
	case <-ticks:
		if c.Progress != nil {
			p := source.Progress{Done: c.done, Queued: c.waiting() + len(c.candidates.underWay), Counts: c.counts}
			p.Requests, p.Bytes = c.session.Totals()
			c.Progress(p)
		}
		return c.flushOnTick(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *coordinator) waiting() int { return len(c.ready) + c.Frontier.Len() }

// dispatch keeps the workers supplied.
func (c *coordinator) dispatch(ctx context.Context) error {
	for len(c.candidates.underWay) < cap(c.jobs) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(c.ready) == 0 {
			if more, err := c.pop(ctx); err != nil || !more {
				return err
			}
			continue
		}
		v := c.ready[0]
		if v.needsRoom() && c.mayFill() {
			return nil
		}
		c.ready = c.ready[1:]
		if c.sitemaps != nil && (v.lead.Tier == source.Doubtful || v.page.Reason == source.Trap || c.companions.GivenUp(v.url, v.foundOn())) {
			c.unlisted = append(c.unlisted, v.lead)
			continue
		}
		c.tickets++
		v.ticket = c.tickets
		if c.screen(v) {
			v.at = c.Clock.Now()
			if err := c.receive(ctx, v); err != nil {
				return err
			}
			continue
		}
		if v.reserved = v.needsRoom(); v.reserved {
			c.reserved++
		}
		c.candidates.setOut(v.ticket)
		c.jobs <- v
	}
	return nil
}

// pop readies the next visits, and reports whether the queue had any.
func (c *coordinator) pop(ctx context.Context) (bool, error) {
	// A first run takes few at a time, so that the pages just found keep their place in the order.
	size := cap(c.jobs) - len(c.candidates.underWay)
	if c.resumes {
		size = popSize
	}
	leads, err := c.Frontier.Pop(ctx, size)
	if err != nil || len(leads) == 0 {
		return false, err
	}
	for _, lead := range leads {
		v, err := c.newVisit(lead)
		if err != nil {
			return false, err
		}
		if e, _ := c.known.get(v.key); e.standing != entered {
			c.ready = append(c.ready, v)
		}
	}
	return true, c.load(ctx, c.ready...)
}

// replenish is called when nothing is under way. It settles what was waiting for that, and
// reports whether the run has more to do.
func (c *coordinator) replenish(ctx context.Context) (bool, error) {
	steps := []func(context.Context) error{
		func(context.Context) error { c.judgeSuspects(); return nil },
		c.judgeStreak,
		c.retryDeferred,
		c.replaceKeepers,
		c.surveyRemovals,
		func(ctx context.Context) error {
			if !c.storedLinksDue {
				return nil
			}
			c.storedLinksDue = false
			return c.followStoredLinks(ctx)
		},
		func(ctx context.Context) error {
			leads := c.throttlers
			c.throttlers = nil
			return c.Frontier.Push(ctx, leads...)
		},
	}
	// With pages still waiting, all that stops them is the room that these visits hold.
	stalled := c.waiting() > 0
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return false, err
		}
		if err := c.flush(ctx, true); err != nil {
			return false, err
		}
		if c.waiting() > 0 && (!stalled || c.reserved == 0) {
			return true, nil
		}
	}
	return c.waiting() > 0, nil
}
