package crawl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/weburl"
)

// rereadItems notes what the stored body shows under today's rules, if it was read under others,
// so that old and new items are compared under the same ones.
func (r *run) rereadItems(ctx context.Context, v *visit) error {
	if !v.copy.Stored() || !r.underOldRules(&v.copy) {
		return nil
	}
	_, old, err := r.extractStored(ctx, v.url)
	if err == nil {
		v.views = append(v.views, items.View{Items: old.Items, Reread: true})
	}
	return err
}

// newlyMarked returns the titles that a page already showed, of the items that a new design or the
// page's first markup has brought. Without a new frame, a price that appears is news.
func newlyMarked(old, page *extract.Page) map[string]bool {
	if len(page.Items) == 0 {
		return nil
	}
	if len(old.Items) > 0 && !change.Redesigned(old.Blocks, page.Blocks) {
		return nil
	}
	newFrame, titles := change.FrameReplaced(old.Blocks, page.Blocks), map[string]bool{}
	for i := range page.Items {
		if attributes := page.Items[i].Attributes; newFrame || attributes.First("offersprice") == "" {
			titles[attributes.First(event.Title)] = false
		}
	}
	for i := range old.Blocks {
		if _, isTitle := titles[old.Blocks[i].Text]; isTitle && old.Blocks[i].Main {
			titles[strings.Clone(old.Blocks[i].Text)] = true
		}
	}
	return titles
}

// showItems adds to the batch the views of a page that is stored.
func (s *settlement) showItems(baseline bool) {
	for _, view := range s.v.views {
		if len(view.Items)+len(view.Deleted) > 0 || s.v.copy.Stored() {
			view.Owner, view.Baseline, view.At = s.itemOwner(), baseline, s.v.at
			s.batch.views = append(s.batch.views, view)
		}
	}
}

// withdrawItems lets other pages speak for the items of one that is gone.
func (s *settlement) withdrawItems() {
	if owner := s.itemOwner(); owner != "" {
		s.batch.views = append(s.batch.views, items.View{Owner: owner, At: s.v.at})
	}
}

// itemOwner is "" for a feed, whose entries stay the same wherever it is found.
func (s *settlement) itemOwner() string {
	if s.write.Copy.FileType == source.FeedType {
		return ""
	}
	return s.v.key
}

// commitWithItems commits, deciding on the items again if a push has changed them meanwhile.
func (r *run) commitWithItems(ctx context.Context, commit source.Commit, views []items.View) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		outcome, err := r.reconcile(ctx, views)
		if err == nil {
			err = r.commitItems(ctx, commit, outcome)
		}
		if !errors.Is(err, source.ErrItemConflict) || attempt == attempts {
			return err
		}
	}
}

func (r *run) commitItems(ctx context.Context, commit source.Commit, outcome items.Outcome) error {
	commit.Items = outcome.Writes
	if err := r.Archive.Commit(ctx, commit); err != nil {
		return err
	}
	r.counts.ItemsNew += outcome.New
	r.counts.ItemsChanged += outcome.Changed
	for _, key := range outcome.Stale {
		if e, _ := r.known.get(key); e.standing == restingFresh && !r.partial() {
			if err := r.summon(ctx, source.Lead{Address: key}, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// reconcile lets other pages take over the items that the views have dropped. Those pages may never
// change again, and the items would be forgotten while they list them.
func (r *run) reconcile(ctx context.Context, views []items.View) (items.Outcome, error) {
	outcome, err := r.items.Reconcile(ctx, views...)
	if err != nil || len(outcome.Heirs) == 0 {
		return outcome, err
	}
	all := slices.Clone(views)
	for _, key := range slices.Compact(slices.Sorted(slices.Values(outcome.Heirs))) {
		shown, err := r.itemsOn(ctx, key, views)
		if err != nil {
			return items.Outcome{}, err
		}
		all = append(all, items.View{Owner: key, Items: shown, Inherited: true, At: r.Clock.Now()})
	}
	return r.items.Reconcile(ctx, all...)
}

// itemsOn returns what a page shows: in the views about to be committed, or else in its stored body.
func (r *run) itemsOn(ctx context.Context, key string, views []items.View) ([]source.Item, error) {
	for _, view := range slices.Backward(views) {
		if view.Owner == key {
			return view.Items, nil
		}
	}
	copies, err := r.Archive.Copies(ctx, r.Source.ID, []string{key})
	if err != nil || len(copies) == 0 || !copies[0].Stored() || copies[0].Missing {
		return nil, err
	}
	address, err := weburl.ParsePage(copies[0].Address)
	if err != nil {
		return nil, err
	}
	_, page, err := r.extractStored(ctx, address)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

// releaseItems announces the items whose own pages have not spoken for them.
func (r *run) releaseItems(ctx context.Context) error {
	for {
		outcome, err := r.items.Release(ctx, r.Clock.Now())
		if err != nil || len(outcome.Writes) == 0 {
			return err
		}
		if err := r.commitItems(ctx, source.Commit{Source: r.Source.ID, Epoch: r.Epoch}, outcome); err != nil {
			return err
		}
	}
}
