package items

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// Commit adds what the views say of items to a commit, and makes it. If a push has changed those
// items meanwhile, it decides again.
func (t *Tracker) Commit(ctx context.Context, commit source.Commit, views ...View) (Outcome, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		outcome, err := t.reconcileWithFallbacks(ctx, views)
		if commit.Items = outcome.Writes; err == nil && len(commit.Items)+len(commit.Writes) > 0 || err == nil && commit.Memory != nil {
			err = t.Store.Commit(ctx, commit)
		}
		if !errors.Is(err, source.ErrItemConflict) || attempt == attempts {
			return outcome, err
		}
	}
}

// reconcileWithFallbacks lets other pages take over the items that the views have dropped. Those pages
// may never change again, and the items would be forgotten while they list them.
func (t *Tracker) reconcileWithFallbacks(ctx context.Context, views []View) (Outcome, error) {
	outcome, err := t.Reconcile(ctx, views...)
	if err != nil || len(outcome.Fallbacks) == 0 || t.StoredItems == nil {
		return outcome, err
	}
	all, at := slices.Clone(views), views[len(views)-1].At
	for _, key := range slices.Compact(slices.Sorted(slices.Values(outcome.Fallbacks))) {
		shown, err := t.itemsOn(ctx, key, views)
		if err != nil {
			return Outcome{}, err
		}
		all = append(all, View{Owner: key, Items: shown, Inherited: true, At: at})
	}
	return t.Reconcile(ctx, all...)
}

// itemsOn returns what a page shows: in the views about to be committed, or else in its stored body.
func (t *Tracker) itemsOn(ctx context.Context, key string, views []View) ([]source.Item, error) {
	for _, view := range slices.Backward(views) {
		if view.Owner == key {
			return view.Items, nil
		}
	}
	return t.StoredItems(ctx, key)
}

// ReleaseAll announces the held items whose own pages were not read, and returns their number.
func (t *Tracker) ReleaseAll(ctx context.Context, epoch int64, now time.Time) (created int, err error) {
	for {
		outcome, err := t.Release(ctx, now)
		if err != nil || len(outcome.Writes) == 0 {
			return created, err
		}
		if err := t.Store.Commit(ctx, source.Commit{Source: t.Source.ID, Epoch: epoch, Items: outcome.Writes}); err != nil {
			return created, err
		}
		created += outcome.New
	}
}
