package items

import (
	"context"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
)

// EntryStore is the archive, as RemoveEntries needs it.
type EntryStore interface {
	EntriesAfter(ctx context.Context, id source.ID, after string, limit int) ([]source.ItemRecord, error)
	Commit(ctx context.Context, commit source.Commit) error
}

// RemoveEntries logs the removal of each entry of a source, so that a reader
// of the log can drop it too. An item on a page needs no event, as its page has one.
func RemoveEntries(ctx context.Context, store EntryStore, s *source.Source, epoch int64, reason source.Reason, now time.Time) error {
	for after := ""; ; {
		entries, err := store.EntriesAfter(ctx, s.ID, after, paging.PartSize)
		if len(entries) == 0 {
			return err
		}
		l := newReconciler(&Tracker{Source: s}, source.KnownItems{Records: entries})
		for _, r := range l.records {
			l.remove(r, string(reason), now)
		}
		switch err := store.Commit(ctx, source.Commit{Source: s.ID, Epoch: epoch, Items: l.close().Writes}); {
		case err == nil:
			after = entries[len(entries)-1].ID
		case !errors.Is(err, source.ErrItemConflict): // after a push got in first, they are read again
			return err
		}
	}
}

func (l *reconciler) remove(r *record, reason string, at time.Time) {
	r.Removed, r.LeftAt = true, at
	l.announce(r, event.ItemRemoved, at).Data.Reason = reason
}
