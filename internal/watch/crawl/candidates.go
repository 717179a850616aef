package crawl

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
)

const (
	// A batch is committed when it holds this many pages or bytes, if no tick comes first.
	batchPages = 256
	batchBytes = 8 << 20
	// Suspects are judged when the run has nothing else to do, or when they reach these bounds.
	maxSuspects     = 200
	maxSuspectBytes = 32 << 20
	// learningTicks bounds how long the first pages of a slow site wait for its template.
	learningTicks = 8
)

// candidates are the visits that have come back and are not yet committed.
type candidates struct {
	pending []*visit
	bytes   int
	// underWay holds the tickets of the visits that have not come back.
	underWay map[int]struct{}
	// overdue is the ticket up to which candidates no longer wait for those before them.
	overdue, latest, ticks int

	suspects     []*visit
	suspectBytes int
}

func (c *candidates) setOut(ticket int) {
	if c.underWay == nil {
		c.underWay = map[int]struct{}{}
	}
	c.underWay[ticket], c.latest = struct{}{}, ticket
}

func (c *candidates) add(visits ...*visit) {
	for _, v := range visits {
		c.pending, c.bytes = append(c.pending, v), c.bytes+len(v.body)
	}
}

// take returns the candidates that are ready. Unless all are asked for, one that has overtaken an
// earlier visit waits a moment for it, as the earlier page wins if the two are duplicates.
func (c *candidates) take(all bool) []*visit {
	first := math.MaxInt
	for ticket := range c.underWay {
		if !all && ticket > c.overdue {
			first = min(first, ticket)
		}
	}
	pending := c.pending
	c.pending, c.bytes = nil, 0
	return slices.DeleteFunc(pending, func(v *visit) bool {
		if v.ticket > first {
			c.add(v)
		}
		return v.ticket > first
	})
}

func (c *candidates) full() bool { return len(c.pending) >= batchPages || c.bytes >= batchBytes }

// receive takes in a visit that has come back.
func (r *run) receive(ctx context.Context, v *visit) error {
	c := &r.candidates
	if v.err != nil {
		if v.throttled { // the page that postponed the run is noted, so that the next run takes it last
			c.add(v)
		}
		return v.err
	}
	r.done++
	if v.outcome == redirected && r.closesLoop(v) {
		v.fail(source.ServerError, endlessRedirects)
	}
	switch {
	case v.outcome == failed && !r.isOwnFault(v):
		if r.health.failed(v) {
			return r.judgeStreak(ctx)
		}
	case v.suspect:
		c.suspects, c.suspectBytes = append(c.suspects, v), c.suspectBytes+len(v.body)
		if len(c.suspects) >= maxSuspects || c.suspectBytes >= maxSuspectBytes {
			r.judgeSuspects()
		}
	default:
		c.add(v)
		if v.status != 0 && v.outcome != failed && v.outcome != redirected {
			c.add(r.health.succeeded(v)...)
		}
		r.addToSample(v)
	}
	if !c.full() {
		return nil
	}
	if err := r.flush(ctx, false); err != nil || !c.full() {
		return err
	}
	return r.flush(ctx, true)
}

// judgeSuspects fails the suspects that share their new text, and passes the others.
func (r *run) judgeSuspects() {
	c := &r.candidates
	for _, v := range c.suspects {
		sharesText := func(other *visit) bool {
			return other != v && (other.fetched.Fingerprint == v.fetched.Fingerprint || other.gists.converge(v.gists))
		}
		if slices.ContainsFunc(c.suspects, sharesText) {
			r.failAsSharedStandIn(v)
			r.health.failed(v)
		} else {
			r.health.answered = true
			c.add(v)
		}
	}
	c.suspects, c.suspectBytes = nil, 0
}

func (r *run) addToSample(v *visit) {
	if !r.learning.Load() || v.outcome != read || v.fetched.FileType != filetype.HTML || v.blocks == nil {
		return
	}
	if _, twin := r.sampled[v.fetched.Fingerprint]; !twin {
		r.sampled[v.fetched.Fingerprint] = v.blocks
	}
	if len(r.sampled) == template.SampleSize {
		r.learnTemplate()
		r.learning.Store(false)
		r.sampled = nil
	}
}

func (r *run) learnTemplate() {
	if len(r.Source.Select) == 0 {
		r.template.Add(template.Learn(slices.Collect(maps.Values(r.sampled))))
	}
}

func (r *run) flushOnTick(ctx context.Context) error {
	c := &r.candidates
	if c.ticks++; r.learning.Load() && c.ticks < learningTicks {
		return nil
	}
	err := r.flush(ctx, false)
	c.overdue = c.latest
	return err
}

// flush settles the candidates that are ready, and commits them.
func (r *run) flush(ctx context.Context, all bool) error {
	visits := r.candidates.take(all)
	if len(visits) == 0 {
		return nil
	}
	if r.learning.Load() {
		r.learnTemplate()
	}
	// Pages that leave go first, to make room. Among the rest, the one to keep precedes its duplicates.
	slices.SortFunc(visits, func(a, b *visit) int {
		return cmp.Or(cmp.Compare(a.settlingOrder(), b.settlingOrder()), a.claim().compare(b.claim()))
	})
	// Candidates that are in hand are saved even if the run is being interrupted.
	ctx = context.WithoutCancel(ctx)
	r.batch.pages.Save = slices.Grow(r.batch.pages.Save, len(visits))
	for _, v := range visits {
		if err := r.settle(ctx, v); err != nil {
			r.batch.failed = true
			return err
		}
	}
	return r.commit(ctx)
}

func (v *visit) settlingOrder() int {
	switch {
	case v.outcome != read && v.outcome != unchanged:
		return 0
	case v.copy.HasHistory():
		return 1
	}
	return 2
}
