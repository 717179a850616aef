package site

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// tick is how often candidates are committed and progress is reported.
	tick = 400 * time.Millisecond
	// popSize is how many leads are taken from the queue, and looked up in the stores, at once.
	popSize = 64
)

// coordinator moves pages from the queue to the workers, and from them through the candidates to the ledger.
type coordinator struct {
	run        *ingest.Run
	bounds     *visit.Bounds
	worker     *worker
	queue      *queue
	ledger     *ledger
	candidates candidates
	health     health
	failures   heldFailures
	learner    learner
	hints      hints
	audit      audit

	jobs, results chan *candidate
	// sitemaps is nil once they have all been read.
	sitemaps <-chan listing
	ready    []*visit.Task
	// unlisted holds the suspected traps until the sitemaps are read, as a listed page is never a trap.
	unlisted []source.Lead
	// home is the visit to the source's own address, or to where that leads. A partial run has none.
	home *candidate
	done int
}

func newCoordinator(run *ingest.Run, visitor *visit.Visitor) *coordinator {
	bounds, q := visitor.Bounds, newQueue(run, visitor)
	c := &coordinator{
		run: run, bounds: bounds, queue: q, ledger: newLedger(run, visitor, q), health: health{visitor: visitor},
		worker: &worker{Visitor: visitor, job: &run.Job, robots: run.Robots},
		hints:  hints{queue: q, others: map[string]source.Lead{}}, audit: audit{run: run},
	}
	c.worker.hints = &c.hints
	c.worker.learning.Store(!bounds.Scope.Single() && bounds.Baseline == nil && len(run.Memory.Template) == 0 && len(run.Source.Select) == 0)
	c.learner = learner{active: &c.worker.learning, template: visitor.Evidence.Template(), memory: &run.Memory}
	if run.Items.StoredItems = c.ledger.storedItems; !bounds.Scope.Single() && !run.Partial() {
		run.Items.WillRead = func(address weburl.URL) bool { return bounds.Scope.Contains(address) }
	}
	return c
}

func (c *coordinator) crawl(ctx context.Context) error {
	err := c.queue.seed(ctx, func(record *ingest.Record, address weburl.URL) {
		c.ledger.remember(record)
		c.worker.remember(record, address)
	})
	if c.ledger.limit.stored >= template.SampleSize { // a run that was cut short has found that they share nothing
		c.worker.learning.Store(false)
	}
	if err == nil && !c.run.Partial() {
		if err = c.enter(ctx); err == nil {
			c.hints.read(ctx, c.home)
		}
	}
	if err == nil {
		err = c.queue.seedNamed(ctx)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	// Spare workers extract while the others wait on the server.
	workers := c.run.Source.MaxConcurrency + 2
	c.jobs, c.results = make(chan *candidate, 2*workers), make(chan *candidate, 2*workers)
	defer helpers.Wait()
	defer close(c.jobs)
	defer cancel()
	for range workers {
		helpers.Go(func() {
			for job := range c.jobs {
				c.results <- c.worker.visit(ctx, job)
			}
		})
	}
	if !c.run.Partial() && !c.bounds.Scope.Single() {
		listings, reader := make(chan listing), newSitemapReader(c.run, c.bounds)
		c.sitemaps = listings
		helpers.Go(func() { reader.readAll(ctx, listings) })
	}
	return c.loop(ctx)
}

func (c *coordinator) loop(ctx context.Context) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		if err := c.supply(ctx); err != nil {
			return err
		}
		if len(c.candidates.inFlight) == 0 && (c.sitemaps == nil || c.waiting() > 0 && !c.learner.waits()) {
			if more, err := c.refill(ctx); err != nil || !more {
				return err
			}
		} else if err := c.await(ctx, ticker.C); err != nil {
			return err
		}
	}
}

func (c *coordinator) await(ctx context.Context, ticks <-chan time.Time) error {
	select {
	case v := <-c.results:
		delete(c.candidates.inFlight, v.sequence)
		return c.receive(ctx, v)
	case listing, open := <-c.sitemaps:
		if !open {
			c.sitemaps = nil
			return c.run.Frontier.Push(ctx, c.unlisted...)
		}
		return c.queue.takeListing(ctx, listing)
	case <-ticks:
		if c.run.Progress != nil {
			p := source.Progress{Done: c.done - len(c.ledger.duplicates.wasDeferred), Queued: c.waiting() + len(c.candidates.inFlight), Counts: c.run.Counts}
			p.Requests, p.Bytes = c.run.Session.Totals()
			c.run.Progress(p)
		}
		if c.learner.ticks++; c.learner.waits() {
			return nil
		}
		err := c.flush(ctx, false)
		c.candidates.overdue = c.candidates.latest
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *coordinator) waiting() int { return len(c.ready) + c.run.Frontier.Len() }

// supply keeps the workers busy, or sends out the learner's next wave. The sitemaps are read beside the first.
func (c *coordinator) supply(ctx context.Context) error {
	l := &c.learner
	if l.waits() {
		if len(c.candidates.inFlight) > 0 || l.waves > 0 && c.sitemaps != nil {
			return nil
		}
		if l.hasSample() || c.candidates.full() {
			if err := c.flush(ctx, true); err != nil {
				return err
			}
		}
	}
	if l.waits() {
		l.waves++
		return c.dispatch(ctx, min(template.SampleSize, cap(c.jobs)))
	}
	return c.dispatch(ctx, cap(c.jobs))
}

// dispatch sends out visits until so many are under way.
func (c *coordinator) dispatch(ctx context.Context, wanted int) (err error) {
	for limit := &c.ledger.limit; len(c.candidates.inFlight) < wanted && ctx.Err() == nil; {
		if len(c.ready) == 0 {
			if c.run.Frontier.Len() == 0 {
				return nil
			}
			if c.ready, err = c.queue.pop(ctx, wanted-len(c.candidates.inFlight)); err != nil {
				return err
			}
			continue
		}
		t := c.ready[0]
		if countsTowardLimit(t) && limit.mayFill() {
			return nil
		}
		if c.ready = c.ready[1:]; c.sitemaps != nil && c.worker.suspectsTrap(t) {
			c.unlisted = append(c.unlisted, t.Lead)
			continue
		}
		c.candidates.latest++
		v := &candidate{Result: visit.Result{Task: *t}, sequence: c.candidates.latest}
		if c.screen(v) {
			if err := c.receive(ctx, v); err != nil {
				return err
			}
			continue
		}
		if v.reserved = countsTowardLimit(t); v.reserved {
			limit.reserved++
		}
		c.audit.prepare(&v.Task)
		c.candidates.start(v.sequence)
		c.jobs <- v
	}
	return ctx.Err()
}

// screen ends a visit that needs no request, and reports whether it did.
func (c *coordinator) screen(v *candidate) bool {
	if v.Forced {
		return false
	}
	v.Ending, v.Fetched.FileType = c.worker.screen(&v.Task, c.queue.isListed(v.Key))
	// A page that has moved here is about to free its room.
	if v.Ending.Outcome == visit.Read && countsTowardLimit(&v.Task) && c.ledger.limit.full() && v.Lead.Hops == 0 {
		v.Ending = visit.Exclusion(source.PageLimit, nil)
	}
	v.At = c.run.Clock.Now()
	return v.Ending.Outcome != visit.Read
}

// receive takes in a visit that has come back.
func (c *coordinator) receive(ctx context.Context, v *candidate) error {
	if v.err != nil {
		if v.Ending.Throttled { // the page that postponed the run is noted, so that the next run takes it last
			c.candidates.add(v)
		}
		return v.err
	}
	c.done++
	c.audit.judge(v)
	c.queue.spare.weighDocuments(v)
	if err := c.ledger.recordEvidence(ctx, v); err != nil {
		return err
	}
	if v.Ending.Reason == source.FormatDisabled && c.bounds.Baseline == nil {
		c.worker.leftOut.add(&c.run.Source, v.Fetched.FileType)
	}
	if v.Ending.Outcome == visit.Redirected && c.ledger.moves.closesLoop(v.Key, v.Ending.Target.Key()) {
		v = v.ended(visit.Failure(source.ServerError, ingest.ErrEndlessRedirects))
	}
	switch outcome := v.Ending.Outcome; {
	case outcome == visit.Failed && c.health.concernsSite(v):
		if c.health.failed(v) {
			return c.judgeStreak(ctx)
		}
	case v.Replacement != nil:
		if c.candidates.suspect(v) {
			c.judgeSuspects()
		}
	default:
		if c.add(v); v.Status != 0 && outcome != visit.Failed && outcome != visit.Redirected {
			c.candidates.add(c.health.succeeded(v)...)
		}
		c.learner.add(v)
	}
	if !c.candidates.full() || c.learner.waits() {
		return nil
	}
	if err := c.flush(ctx, false); err != nil || !c.candidates.full() {
		return err
	}
	return c.flush(ctx, true)
}

// add makes a candidate ready to be settled, unless it waits for the pages whose news it may repeat.
func (c *coordinator) add(v *candidate) {
	if c.ledger.limit.keepsWaiting(v) {
		return
	}
	if c.bounds.Baseline == nil || v.reserved && c.ledger.limit.maxPages > 0 || !c.candidates.holdEcho(v) {
		c.candidates.add(v)
	}
}

// releaseEchoes tells what the site has changed, and then lets the pages follow that may repeat it.
func (c *coordinator) releaseEchoes(ctx context.Context) error {
	c.candidates.add(c.candidates.takeEchoes()...)
	return c.ledger.logSiteChange(ctx, c.candidates.pending)
}

// releaseListings lets the new listings have what room the content has left.
func (c *coordinator) releaseListings(context.Context) error {
	if c.waiting() == 0 {
		c.candidates.add(c.ledger.limit.takeWaiting()...)
	}
	return nil
}

// judgeSuspects fails the pages whose text has been replaced by one and the same, and passes the others.
func (c *coordinator) judgeSuspects() {
	suspects := c.candidates.takeSuspects()
	for _, v := range suspects {
		if slices.ContainsFunc(suspects, func(other *candidate) bool { return other != v && other.Replacement.Same(*v.Replacement) }) {
			c.health.failed(v.ended(c.worker.SoftFailure(v.Key, detect.SharedReplacement())))
		} else {
			c.health.answered = true
			c.add(v)
		}
	}
}

// judgeStreak decides whether the pending failures belong to their pages, or are an outage that ends the run.
func (c *coordinator) judgeStreak(ctx context.Context) error {
	streak, siteIsUp := c.health.judge(ctx)
	// A site that has shrunk to its home page looks like an outage for ever, and only the user can tell them apart.
	if !siteIsUp && c.run.AcceptRemovals && c.health.answered {
		siteIsUp = true
		for _, v := range streak {
			// Pages that are gone go missing, and heldFailures counts those that failed for other reasons.
			v.massFailure = v.Ending.Reason == source.NotFound && !v.Gone() && !v.Home
		}
	}
	if siteIsUp {
		c.candidates.add(streak...)
		return nil
	}
	c.run.Counts.Failed += len(streak)
	return cmp.Or[error](ctx.Err(), c.ledger.keepDue(ctx, streak), errSiteDown.With(streak[0].Problem()))
}

// flush settles the candidates that are ready, and commits them.
func (c *coordinator) flush(ctx context.Context, all bool) error {
	ready := c.failures.hold(c.candidates.take(all))
	if len(ready) == 0 {
		return nil
	}
	c.learner.learn()
	// Candidates that are in hand are saved even if the run is being interrupted.
	return c.ledger.settleAll(context.WithoutCancel(ctx), ready)
}

// refill is called when no visit is in flight. It runs the steps that had to wait for that, until one of them
// queues more pages, and reports whether any did.
func (c *coordinator) refill(ctx context.Context) (bool, error) {
	// With pages still waiting, all that stops them is the room that these visits hold.
	stalled := c.waiting() > 0
	c.judgeSuspects()
	for _, step := range []func(context.Context) error{
		func(context.Context) error { return nil }, // first only commit what is pending
		c.judgeStreak, c.hints.followKnown, c.hints.followNew, c.queue.spare.spend, c.ledger.followSurge, c.ledger.followGone, c.releaseEchoes,
		c.ledger.retryDeferred, c.ledger.replaceKeepers, c.ledger.surveyRemovals, c.ledger.surveyReturns, c.queue.followStoredLinks, c.queue.queueThrottled, c.releaseListings,
	} {
		if err := step(ctx); err != nil {
			return false, err
		}
		if err := c.flush(ctx, true); err != nil {
			return false, err
		}
		if c.waiting() > 0 && (!stalled || c.ledger.limit.reserved == 0) {
			return true, nil
		}
	}
	return c.waiting() > 0, nil
}

// finish saves the candidates that are still waiting, and returns how the run has ended.
func (c *coordinator) finish(ctx context.Context, cause error) error {
	if c.run.Broken() || errors.As(cause, new(*ingest.KindError)) {
		return cause
	}
	defer c.report()
	if err := c.flush(ctx, true); err != nil {
		return err
	}
	if c.candidates.add(c.candidates.takeEchoes()...); cause == nil {
		if err := c.releaseEchoes(ctx); err != nil {
			return err
		}
	}
	if err := c.flush(ctx, true); err != nil {
		return err
	}
	failed, unread := c.failures.release(c.run, c.ledger.removals.pages)
	if len(failed) > 0 {
		if err := c.ledger.settleAll(context.WithoutCancel(ctx), failed); err != nil {
			return err
		}
	}
	if err := c.ledger.evictListings(ctx); err != nil {
		return err
	}
	if cause != nil { // a run that was cut short leaves the decision on removals to the next
		return cmp.Or(c.ledger.logWithdrawals(ctx), cause)
	}
	created, err := c.run.Items.ReleaseAll(ctx, c.run.Epoch, c.run.Clock.Now())
	if c.run.Counts.ItemsNew += created; err != nil {
		return err
	}
	if err := c.ledger.finishRemovals(ctx); err != nil || c.run.Partial() {
		return cmp.Or(err, c.ledger.unknownPage)
	}
	if c.ledger.unknownPage != nil {
		c.run.Warnings.Add("", c.ledger.unknownPage)
	}
	if err := c.ledger.forgetUnlinked(ctx); err != nil {
		return err
	}
	c.hints.remember(func(key string) bool { return c.ledger.news.pages[key] > 0 })
	if c.run.Memory.Pages = c.ledger.limit.stored; c.ledger.limit.stored > 0 {
		c.run.CloseBaseline(c.ledger.limit.rejected > 0)
	}
	return cmp.Or(c.checkSawContent(), unread)
}

func (c *coordinator) report() {
	for _, warning := range c.worker.report() {
		c.run.Warnings.Add("", warning)
	}
	if limit := c.ledger.limit; limit.rejected > 0 {
		c.run.Warnings.Add("", errAtPageLimit.With(limit.maxPages, limit.rejected))
	}
	counts := c.run.Counts
	c.run.Reading.New = min(counts.Changed+counts.ItemsNew+counts.ItemsChanged, 1)
}
