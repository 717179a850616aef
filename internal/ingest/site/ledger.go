package site

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
)

// ledger makes the decisions that depend on the site's other pages (duplicates, moves, removals and the page limit),
// and commits them.
type ledger struct {
	run     *ingest.Run
	visitor *visit.Visitor
	bounds  *visit.Bounds
	queue   *queue

	// batch is what has been settled and is not yet committed.
	batch    ingest.Batch
	policy   revisit.Policy
	siblings revisit.Siblings
	surge    revisit.Surge
	// surgeFollowed is true once the run has visited the pages that a surge brings forward.
	surgeFollowed bool
	limit         pageLimit
	duplicates    duplicates
	removals      removals
	returns       returns
	moves         moves
	news          news
	// unknownPage is the failure of an unknown page that the user named.
	unknownPage error
}

func newLedger(run *ingest.Run, visitor *visit.Visitor, q *queue) *ledger {
	return &ledger{
		run: run, visitor: visitor, bounds: visitor.Bounds, queue: q, policy: revisit.For(&run.Source), limit: newPageLimit(run.Source.MaxPages),
		duplicates: newDuplicates(), removals: removals{held: map[string]heldPage{}}, moves: newMoves(), news: news{pages: map[string]int{}, came: map[uint64]bool{}},
	}
}

// remember takes in a page of an earlier run.
func (l *ledger) remember(record *ingest.Record) {
	l.duplicates.remember(&record.Copy, l.bounds.Scope.IsEntrance(record.Key()))
	l.removals.remember(&record.Copy, l.run.Memory.HeldRuns)
	if record.Copy.Stored() {
		l.limit.stored++
		l.limit.note(&record.Copy, l.bounds.Scope.IsEntrance(record.Key()))
		l.siblings.Add(&record.Page)
	}
}

// settleAll settles candidates, and commits them.
func (l *ledger) settleAll(ctx context.Context, visits []*candidate) error {
	// Pages that leave go first, to make room. Among the rest, the one to keep precedes its duplicates.
	order := func(v *candidate) int {
		switch {
		case v.Ending.Outcome != visit.Read && v.Ending.Outcome != visit.Unchanged:
			return 0
		case v.Copy.HasHistory():
			return 1
		}
		return 2
	}
	slices.SortFunc(visits, func(a, b *candidate) int { return cmp.Or(order(a)-order(b), claimOf(a).compare(claimOf(b))) })
	l.batch.Pages.Save = slices.Grow(l.batch.Pages.Save, len(visits))
	for _, v := range visits {
		if err := l.settle(ctx, v); err != nil {
			l.run.Abandon()
			return err
		}
	}
	return l.commit(ctx)
}

// settle decides what becomes of a page, and adds that to the batch. Every outcome comes through here.
func (l *ledger) settle(ctx context.Context, v *candidate) error {
	if v.reserved {
		l.limit.reserved--
	}
	v = l.duplicates.applyDisplacement(v)
	ending := v.Ending
	if ending.Outcome == visit.Read {
		if deferred, err := l.deferBehindKeeper(ctx, v); deferred || err != nil {
			return err
		}
		if err := l.displaceKeeper(ctx, v); err != nil {
			return err
		}
	}
	if v.Copy.Stored() && !v.Offline && ending.Reason != source.Robots {
		l.removals.checked++
	}
	l.returns.note(v)
	s := l.open(v)
	switch ending.Outcome {
	case visit.Read:
		if err := s.store(ctx); err != nil {
			return err
		}
	case visit.Unchanged:
		s.confirm()
	case visit.Unsettled:
		s.keepOld()
	case visit.Excluded:
		s.exclude(ending.Reason, ending.Detail)
	case visit.Redirected:
		s.redirect()
	case visit.Failed:
		s.fail()
	default:
		s.delete(source.OutOfScope)
	}
	s.close()
	return nil
}

// settleStored settles pages from their records, without a request, and commits them.
func (l *ledger) settleStored(ctx context.Context, keys []string, settle func(*settlement)) error {
	for part := range slices.Chunk(keys, paging.PartSize) {
		visits, err := l.unvisited(ctx, part...)
		if err != nil {
			return err
		}
		for _, v := range visits {
			s := l.open(v)
			settle(s)
			s.close()
		}
		if err := l.commit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// keepDue has the next run ask again for the stored pages of an outage. It could otherwise succeed without reading any of them.
func (l *ledger) keepDue(ctx context.Context, failed []*candidate) error {
	var keys []string
	for _, v := range failed {
		if v.Copy.Stored() && v.Page.NextVisit.After(v.At) {
			keys = append(keys, v.Key)
		}
	}
	return l.settleStored(ctx, keys, func(s *settlement) { s.page.NextVisit = time.Time{} })
}

// unvisited returns pages as the stores have them, in the form in which they are settled.
func (l *ledger) unvisited(ctx context.Context, addresses ...string) ([]*candidate, error) {
	leads := make([]source.Lead, len(addresses))
	for i, address := range addresses {
		leads[i].Address = address
	}
	tasks, err := l.queue.tasks(ctx, leads...)
	visits := make([]*candidate, len(tasks))
	for i, t := range tasks {
		t.Offline = true
		visits[i] = &candidate{Result: visit.Result{Task: *t, Response: visit.Response{At: l.run.Clock.Now()}, Content: visit.Content{Fetched: t.Copy}}}
	}
	return visits, err
}

// forceWhere queues the known pages that are wanted, although they are not due.
func (l *ledger) forceWhere(ctx context.Context, wanted func(*source.Copy, entry) bool) error {
	for c, err := range ingest.AllCopies(ctx, l.run.Archive, l.run.Source.ID) {
		if err != nil {
			return err
		}
		if wanted(c, l.queue.entry(c.Key)) {
			if err := l.queue.forceVisit(ctx, c.Key, source.Lead{Address: c.Address}); err != nil {
				return err
			}
		}
	}
	return nil
}

// forgetUnlinked deletes the records without content that nothing leads to any more. Otherwise a link
// that differs at every visit would leave one behind each time, to be fetched again for ever.
func (l *ledger) forgetUnlinked(ctx context.Context) error {
	keys := slices.DeleteFunc(l.queue.unlinked, func(key string) bool { return l.queue.entry(key).state != unlinked })
	return l.settleStored(ctx, keys, func(s *settlement) { s.delete(source.OutOfScope) })
}

func (l *ledger) commit(ctx context.Context) error {
	if hashes := l.visitor.Evidence.Template().Hashes(); !slices.Equal(hashes, l.run.Memory.Template) {
		l.run.Memory.Template = hashes
	}
	stale, err := l.run.Commit(ctx, l.batch)
	l.batch = ingest.Batch{}
	for _, key := range stale {
		if l.queue.entry(key).state == notDue && !l.run.Partial() {
			err = cmp.Or(err, l.queue.forceVisit(ctx, key, source.Lead{Address: key}))
		}
	}
	return err
}

// storedItems returns what a page in the index shows in its stored body.
func (l *ledger) storedItems(ctx context.Context, key string) ([]source.Item, error) {
	visits, err := l.unvisited(ctx, key)
	if err != nil || !visits[0].Copy.Stored() || visits[0].Copy.Missing {
		return nil, err
	}
	page, err := l.visitor.Stored(ctx, visits[0].URL)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}
