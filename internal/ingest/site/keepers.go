package site

import (
	"context"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
)

// deferBehindKeeper puts off a page that joins or leaves a set of duplicates until the keeper of
// that set has been read in this run. The keeper may have changed in the same way, or be gone.
func (l *ledger) deferBehindKeeper(ctx context.Context, v *candidate) (bool, error) {
	d := &l.duplicates
	if l.run.Partial() || v.Home || v.Forced || d.wasDeferred[v.Key] || v.Fetched.Fingerprint == v.Copy.Fingerprint {
		return false, nil
	}
	contents := []source.Fingerprint{v.Fetched.Fingerprint}
	if v.Copy.Withheld == source.Duplicate {
		contents = append(contents, v.Copy.Fingerprint)
	}
	for _, content := range contents {
		keeper, taken := d.keepers[content]
		if s := l.queue.entry(keeper.key).state; taken && s != settled && s != entered && s != paused {
			d.wasDeferred[v.Key], d.deferred = true, append(d.deferred, v.Lead)
			return true, l.queue.forceVisit(ctx, keeper.key, source.Lead{Address: keeper.key})
		}
	}
	return false, nil
}

func (l *ledger) retryDeferred(ctx context.Context) error {
	leads := l.duplicates.deferred
	l.duplicates.deferred = nil
	return l.run.Frontier.Push(ctx, leads...)
}

// displaceKeeper makes a keeper give way to a page with a better claim. A better address alone
// counts only until the first run is complete: that makes the choice independent of the order of
// the crawl, and after it the choice is stable.
func (l *ledger) displaceKeeper(ctx context.Context, v *candidate) error {
	keeper, taken := l.duplicates.keepers[v.Fetched.Fingerprint]
	challenger, first := claimOf(v), l.bounds.Baseline == nil
	if !taken || v.Forced || challenger.compare(keeper) >= 0 || keeper.key == v.Key || challenger.rank == keeper.rank && !first && !v.Copy.Missing {
		return nil
	}
	if err := l.commit(ctx); err != nil { // the keeper may be in the batch
		return err
	}
	losers, err := l.unvisited(ctx, keeper.key)
	if err != nil {
		return err
	}
	was, s := l.queue.entry(keeper.key).state, l.open(losers[0])
	if removed := s.leave(source.Duplicate); first { // it undoes a creation that was no news either
		removed.Baseline = true
		s.write.DropVersions()
	} else {
		removed.MovedTo = v.Key
	}
	s.exclude(source.Duplicate, nil)
	if s.page.Target = v.Key; !l.queue.resumes {
		l.batch.Counts.New--
		l.batch.Counts.Removed--
	}
	if s.close(); was == queued || was == queuedOffline {
		l.queue.set(keeper.key, queued)
		l.batch.Counts.Excluded-- // its own visit counts it
	}
	l.duplicates.displaced[keeper.key] = ingest.Record{Page: s.page, Copy: s.write.Copy}
	return nil
}

// replaceKeepers reads the duplicates whose keeper has gone or diverged, so that one takes its place.
func (l *ledger) replaceKeepers(ctx context.Context) error {
	d := &l.duplicates
	if l.run.Partial() {
		return nil
	}
	for _, content := range slices.Collect(maps.Keys(d.alternates)) {
		if _, kept := d.keepers[content]; kept && !d.handedOver[content] {
			continue
		}
		addresses := slices.Compact(slices.Sorted(slices.Values(d.alternates[content])))
		delete(d.alternates, content)
		for _, address := range addresses {
			if err := l.rereadAlternate(ctx, content, address); err != nil {
				return err
			}
		}
	}
	clear(d.handedOver)
	return l.commit(ctx)
}

func (l *ledger) rereadAlternate(ctx context.Context, content source.Fingerprint, address string) error {
	tasks, err := l.queue.tasks(ctx, source.Lead{Address: address, Download: true})
	if err != nil {
		return err
	}
	t, d := tasks[0], &l.duplicates
	switch keeper, kept := d.keepers[content]; {
	case t.Copy.Withheld != source.Duplicate || t.Copy.Fingerprint != content: // it has moved on since
	case kept:
		if t.Page.Reason == source.Duplicate && t.Page.Target != keeper.key {
			t.Page.Target = keeper.key
			l.batch.Pages.Save = append(l.batch.Pages.Save, t.Page)
		}
		d.addAlternate(&t.Copy)
	case !d.reread[t.Key] && t.Page.State != source.Failing && t.Page.State != source.Paused:
		if d.reread[t.Key] = true; l.queue.entry(t.Key).state == settled {
			l.run.Counts.Excluded--
		}
		return l.queue.forceVisit(ctx, t.Key, t.Lead)
	}
	return nil
}
