package ingest

import (
	"context"
	"reflect"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
)

// Batch is what one commit writes.
type Batch struct {
	Writes []source.Write
	// Views show the items of the pages written, or of a feed.
	Views []items.View
	// Events concern the source as a whole.
	Events []event.Event
	Pages  source.PageUpdate
	// Counts are added to the run's totals once the batch is committed.
	Counts source.Counts
}

// Commit writes a batch and the run's Memory to the archive in one transaction, and then updates the catalog. It
// returns the keys of pages that should be fetched now, because another page shows their item at a different price.
func (r *Run) Commit(ctx context.Context, b Batch) (stale []string, err error) {
	commit := source.Commit{Source: r.Source.ID, Epoch: r.Epoch, Writes: b.Writes, Events: b.Events}
	if !reflect.DeepEqual(r.Memory, r.saved) {
		commit.Memory = &r.Memory
	}
	if len(b.Writes)+len(b.Views) > 0 || commit.Memory != nil {
		outcome, err := r.Items.Commit(ctx, commit, b.Views...)
		if err != nil {
			r.broken = true
			return nil, err
		}
		r.saved, stale = r.Memory, outcome.Stale
		b.Counts.ItemsNew, b.Counts.ItemsChanged = outcome.New, outcome.Changed
	}
	r.catalog.update(ctx, b.Pages)
	r.Counts.Add(b.Counts)
	return stale, nil
}

// Abandon makes the run commit nothing more, as a batch was left half made.
func (r *Run) Abandon() { r.broken = true }

// Broken reports whether the run has failed to commit, or was abandoned.
func (r *Run) Broken() bool { return r.broken }

// DropPages takes all pages but one out of the index. They are left from when the source was of another kind.
func (r *Run) DropPages(ctx context.Context, except string) error {
	var b Batch
	now := r.Clock.Now()
	for record, err := range r.Records(ctx) {
		if err != nil {
			return err
		}
		if record.Key() == except {
			continue
		}
		if record.Page.Key != "" {
			b.Pages.Delete = append(b.Pages.Delete, record.Key())
		}
		if w := (source.Write{Copy: record.Copy}); w.Copy.Key != "" && !w.Copy.Forgotten {
			if w.Copy.Stored() {
				w.Leave(&r.Source, source.OutOfScope, now)
				b.Views = append(b.Views, items.View{Owner: w.Copy.Key, At: now})
				b.Counts.Removed++
			}
			w.Forget()
			b.Writes = append(b.Writes, w)
		}
		if len(b.Writes) == paging.PartSize {
			if _, err := r.Commit(ctx, b); err != nil {
				return err
			}
			b = Batch{}
		}
	}
	_, err := r.Commit(ctx, b)
	return err
}

// Empty deletes every page and entry of a source, and logs that. Its caller holds the source's lock,
// and has raised its epoch.
func Empty(ctx context.Context, archive Archive, s *source.Source, epoch int64, now time.Time) error {
	commit := source.Commit{Source: s.ID, Epoch: epoch}
	for c, err := range AllCopies(ctx, archive, s.ID) {
		if err != nil {
			return err
		}
		if commit.Writes = append(commit.Writes, c.Erased(s, source.SourceRemoved, now)); len(commit.Writes) == paging.PartSize {
			if err := archive.Commit(ctx, commit); err != nil {
				return err
			}
			commit.Writes = nil
		}
	}
	memory, err := archive.Memory(ctx, s.ID)
	if err != nil {
		return err
	}
	commit.Memory = &source.Memory{Revision: memory.Revision}
	if err := archive.Commit(ctx, commit); err != nil {
		return err
	}
	return items.RemoveEntries(ctx, archive, s, epoch, source.SourceRemoved, now)
}
