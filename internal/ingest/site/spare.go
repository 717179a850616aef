package site

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// How many times likelier a page counts if a subscription has matched it, and if a page that links it has just changed.
	matchedWeight = 20
	linkedWeight  = 100
	// A kind of page that goes first takes at most one part in firstShare of the allowance.
	firstShare = 10
	// cheapBytes is the size up to which a document without validators costs about as much as a page.
	cheapBytes = 256 << 10
	// minRound is the fewest checks that are worth a round of their own.
	minRound = 50
)

// spareChecks uses the daily --spare-checks budget to visit pages that are not due, starting with the likeliest to
// have changed.
type spareChecks struct {
	queue *queue
	// left is what remains of the allowance, and eligible counts the pages that could use it.
	left, eligible int
	// likeliest holds enough of those to use it all, by their keys.
	likeliest map[string]spareCheck
	// weighed is true once matches, documents and sitemaps have had their say.
	weighed bool
}

type spareCheck struct {
	key, address string
	rank         float32
}

func newSpareChecks(q *queue) *spareChecks {
	s, run := &spareChecks{queue: q, likeliest: map[string]spareCheck{}}, q.run
	if !run.Partial() && !run.Interim && !q.bounds.Scope.Single() {
		s.left = max(run.Source.SpareChecks-run.Memory.Spare.On(run.Started).Used, 0)
	}
	return s
}

// consider takes in a page that is not due, and returns its rank: 0 if it may have no spare check.
func (s *spareChecks) consider(page *source.Page, address weburl.URL) float32 {
	if s.left == 0 {
		return 0
	}
	rank := float32(s.queue.planner.policy.ExpectedChanges(page, s.queue.run.Started))
	if rank == 0 {
		return 0
	}
	s.eligible++
	s.likeliest[page.Key] = spareCheck{page.Key, address.String(), rank}
	// Twice the allowance is kept, as some of these will be visited for other reasons.
	if len(s.likeliest)/4 > s.left {
		for _, check := range s.ranked()[2*s.left:] {
			delete(s.likeliest, check.key)
		}
	}
	return rank
}

func (s *spareChecks) ranked() []spareCheck {
	return slices.SortedFunc(maps.Values(s.likeliest), func(a, b spareCheck) int {
		return cmp.Or(cmp.Compare(b.rank, a.rank), source.CompareAddresses(a.key, b.key))
	})
}

func (s *spareChecks) weigh(address weburl.URL, weight float32) {
	key := address.Key()
	if rank := weight * s.queue.entry(key).spareRank; rank > s.likeliest[key].rank {
		s.likeliest[key] = spareCheck{key, cmp.Or(s.likeliest[key].address, address.String()), rank}
	}
}

// weighDocuments raises the documents that a changed page links.
func (s *spareChecks) weighDocuments(v *candidate) {
	if v.Change == nil || s.eligible == 0 {
		return
	}
	for _, link := range v.links {
		if address, err := weburl.ParsePage(link); err == nil && s.queue.entry(address.Key()).isFile {
			s.weigh(address, linkedWeight)
		}
	}
}

func (s *spareChecks) weighMatches(ctx context.Context) error {
	subjects, err := s.queue.run.Archive.MatchedSubjects(ctx, s.queue.run.Source.ID)
	for _, subject := range subjects {
		if address, err := weburl.ParsePage(subject); err == nil {
			s.weigh(address, matchedWeight)
		}
	}
	return err
}

// putFirst gives a share of the allowance to each of two kinds of page whose changes no hint names: documents that
// are cheap to check, and content that the sitemaps leave out, which may have been deleted. Each kind takes
// turns by its last visit, so a page that has just left a sitemap goes before those that were never in one.
func (s *spareChecks) putFirst(ctx context.Context) error {
	type turn struct {
		visited int64
		spareCheck
	}
	q, share := s.queue, (s.left+firstShare/2)/firstShare
	longestAgo := func(turns []turn) []turn {
		slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.visited, b.visited) })
		return turns[:min(len(turns), share)]
	}
	var documents, unlisted []turn
	for c, err := range ingest.AllCopies(ctx, q.run.Archive, q.run.Source.ID) {
		if err != nil {
			return err
		}
		e, kind := q.entry(c.Key), &unlisted
		switch {
		case e.state != notDue || e.spareRank == 0:
			continue
		case e.isFile && (c.ETag+c.LastModified != "" || c.Size <= cheapBytes):
			kind = &documents
		case c.PageType != source.ContentPage || len(q.listed) == 0 || q.isListed(c.Key):
			continue
		}
		if *kind = append(*kind, turn{e.visited, spareCheck{c.Key, c.Address, math.MaxFloat32}}); len(*kind)/4 > share {
			*kind = longestAgo(*kind)
		}
	}
	for _, t := range slices.Concat(longestAgo(documents), longestAgo(unlisted)) {
		s.likeliest[t.key] = t.spareCheck
	}
	return nil
}

// spend queues a round of checks. It keeps some of the allowance for the next, as what these find may change the ranks.
func (s *spareChecks) spend(ctx context.Context) error {
	if s.left == 0 || len(s.likeliest) == 0 {
		return nil
	}
	if !s.weighed && s.eligible > s.left {
		s.weighed = true
		if err := cmp.Or(s.weighMatches(ctx), s.putFirst(ctx)); err != nil {
			return err
		}
	}
	q, round := s.queue, max(s.left-s.left/5, min(s.left, minRound))
	allowance := q.run.Memory.Spare.On(q.run.Started)
	for _, check := range s.ranked() {
		if round == 0 {
			break
		}
		delete(s.likeliest, check.key)
		if q.entry(check.key).state != notDue {
			continue
		}
		if err := q.forceVisit(ctx, check.key, source.Lead{Address: check.address}); err != nil {
			return err
		}
		round, s.left, allowance.Used = round-1, s.left-1, allowance.Used+1
	}
	q.run.Memory.Spare = allowance
	return nil
}

// followSurge visits pages before their windows end, if many of the run's others have changed unexpectedly.
func (l *ledger) followSurge(ctx context.Context) error {
	threshold := l.surge.Threshold()
	if l.surgeFollowed || threshold == 100 || l.run.Partial() || l.run.Interim {
		return nil
	}
	l.surgeFollowed = true
	return l.forceWhere(ctx, func(_ *source.Copy, e entry) bool { return e.state == notDue && e.elapsedPercent >= threshold })
}
