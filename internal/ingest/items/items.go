// Package items decides which of the items on a page, in a feed or in a push are new or changed.
// Whatever way an item arrives, it meets the same record in the archive, so it is reported once.
package items

import (
	"context"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Memory is the least time for which an item is remembered after it was last listed.
const Memory = 90 * 24 * time.Hour

// Store is the archive, as a Tracker needs it.
type Store interface {
	Items(ctx context.Context, id source.ID, query source.ItemQuery) (source.KnownItems, error)
	HeldItems(ctx context.Context, id source.ID, limit int) ([]source.ItemRecord, error)
	Commit(ctx context.Context, commit source.Commit) error
}

// View is what one page, feed or push shows at one moment.
type View struct {
	// Owner is the page's key; "" for a source whose items come without pages.
	Owner string
	Items []source.Item
	// Deleted holds the ids of the items that the source says are deleted.
	Deleted []string
	// Partial is true if an item that is not shown may still be listed, as with a push.
	Partial bool
	// Baseline is true if unknown items were there all along.
	Baseline bool
	// NewlyMarked holds the titles of the items that the page showed before it had markup for them.
	NewlyMarked map[string]bool
	// Reread is true for stored content read under new rules: nothing in it is news.
	Reread bool
	// Inherited is true for a page named in Outcome.Fallbacks. Only the items that were left to it count.
	Inherited bool
	At        time.Time
}

// wasThere reports whether an item is no news, though it may be unknown.
func (v *View) wasThere(item *source.Item) bool {
	return v.Baseline || v.NewlyMarked[item.Attributes.First(event.Title)]
}

// Outcome is what is to be committed for some views.
type Outcome struct {
	Writes       []source.ItemWrite
	New, Changed int
	// Stale names pages that should be read now, as another shows their item at a different price.
	Stale []string
	// Fallbacks names pages that may show an item which its owner has dropped. The views should be
	// reconciled again, followed by an Inherited one of each.
	Fallbacks []string
}

// Tracker follows one source's items through a run. It is not safe for concurrent use.
type Tracker struct {
	Source *source.Source
	Store  Store
	// WillRead, if set, reports whether the run reads the page at an address. An item that links such a page is not
	// announced until that page is read or Release is called.
	WillRead func(weburl.URL) bool
	// StoredItems, if set, returns the items in a page's stored body.
	StoredItems func(ctx context.Context, key string) ([]source.Item, error)
}

// Reconcile compares views, in order, with the archive. If committing the outcome ends in
// source.ErrItemConflict, it can be called again.
func (t *Tracker) Reconcile(ctx context.Context, views ...View) (Outcome, error) {
	if len(views) == 0 {
		return Outcome{}, nil
	}
	var query source.ItemQuery
	seen := make([][]*occurrence, len(views))
	for i := range views {
		view := &views[i]
		seen[i] = occurrencesIn(view)
		query.Owners = append(query.Owners, view.Owner)
		for _, s := range seen[i] {
			query.Aliases = append(append(query.Aliases, s.aliases...), s.lastAlias())
		}
		for _, id := range view.Deleted {
			query.Aliases = append(query.Aliases, idAlias(id))
		}
	}
	known, err := t.Store.Items(ctx, t.Source.ID, query)
	if err != nil {
		return Outcome{}, err
	}
	l := newReconciler(t, known)
	for i := range views {
		l.apply(&views[i], seen[i])
	}
	return l.close(), nil
}

// Release announces some of the items that are held. It has no writes once there are none left.
func (t *Tracker) Release(ctx context.Context, now time.Time) (Outcome, error) {
	const batch = 500
	held, err := t.Store.HeldItems(ctx, t.Source.ID, batch)
	if err != nil {
		return Outcome{}, err
	}
	l := newReconciler(t, source.KnownItems{Records: held})
	for _, r := range l.records {
		l.announceCreation(r, now)
	}
	return l.close(), nil
}
