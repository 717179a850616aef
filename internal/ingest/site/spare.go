package site

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// How many times likelier a page counts if a subscription has matched it, and if a page that links it has just changed or a sitemap has dropped it.
	matchedWeight = 20
	linkedWeight  = 100
	// The pages that sitemaps leave out are few if they take at most one part in unlistedShare of the allowance.
	unlistedShare = 10
	// minRound is the fewest checks that are worth a round of their own.
	minRound = 50
)

// spareChecks spends the day's allowance on the pages that are not due, the likeliest to have changed first.
type spareChecks struct {
	queue *queue
	// left is what remains of the allowance, and eligible counts the pages that could use it.
	left, eligible int
	// likeliest holds enough of those to use it all, by their keys.
	likeliest map[string]spareCheck
	// weighed is true once matches and sitemaps have had their say.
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

// weighUnlisted raises the pages that the sitemaps leave out, if those are few: they may have been deleted.
func (s *spareChecks) weighUnlisted(ctx context.Context) error {
	q, unlisted := s.queue, 0
	for hash, e := range q.known {
		if _, listed := q.listed[hash]; !listed && e.isContent && e.standing == restingFresh {
			unlisted++
		}
	}
	if unlisted == 0 || unlisted > s.left/unlistedShare || len(q.listed) == 0 {
		return nil
	}
	for c, err := range ingest.AllCopies(ctx, q.run.Archive, q.run.Source.ID) {
		if err != nil {
			return err
		}
		if c.PageType != source.ContentPage || q.isListed(c.Key) {
			continue
		}
		if address, err := weburl.ParsePage(c.Address); err == nil {
			s.weigh(address, linkedWeight)
		}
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
		if err := cmp.Or(s.weighMatches(ctx), s.weighUnlisted(ctx)); err != nil {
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
		if standing := q.entry(check.key).standing; standing != restingFresh {
			continue
		}
		if err := q.summon(ctx, check.key, source.Lead{Address: check.address}); err != nil {
			return err
		}
		round, s.left, allowance.Used = round-1, s.left-1, allowance.Used+1
	}
	q.run.Memory.Spare = allowance
	return nil
}

// followStir visits pages before their windows end, if many of the run's others have changed unexpectedly.
func (l *ledger) followStir(ctx context.Context) error {
	ripe := l.stir.Ripe()
	if l.stirred || ripe == 100 || l.run.Partial() || l.run.Interim {
		return nil
	}
	l.stirred = true
	return l.summonWhere(ctx, func(_ *source.Copy, e entry) bool { return e.standing == restingFresh && e.ripeness >= ripe })
}
