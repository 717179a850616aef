package crawl

import (
	"context"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/weburl"
)

// batch is what has been settled and is not yet committed.
type batch struct {
	writes        []source.Write
	events        []event.Event
	views         []items.View
	memoryChanged bool
	pages         source.PageUpdate
	// counts are added to the run's once they are true of the archive.
	counts source.Counts
	// failed is true once a commit has failed: the run's state is then ahead of the archive's.
	failed bool
}

// commit writes the archive and then the catalog, so that the catalog never leads.
func (r *run) commit(ctx context.Context) error {
	b := r.batch
	if hashes := r.template.Hashes(); !slices.Equal(hashes, r.memory.Template) {
		r.memory.Template, b.memoryChanged = hashes, true
	}
	commit := source.Commit{Source: r.Source.ID, Epoch: r.Epoch, Writes: b.writes, Events: b.events}
	if b.memoryChanged {
		commit.Memory = &r.memory
	}
	if len(b.writes)+len(b.views) > 0 || b.memoryChanged {
		if err := r.commitWithItems(ctx, commit, b.views); err != nil {
			r.batch.failed = true
			return err
		}
	}
	r.catalog.update(ctx, b.pages)
	r.counts.Add(b.counts)
	r.batch = batch{}
	return nil
}

// announce adds an event to a write, and raises the page's revision for it.
func announce(s *source.Source, w *source.Write, kind event.Type, at time.Time) *event.Event {
	w.Copy.Revision++
	w.Events = append(w.Events, Event(s, &w.Copy, kind, at))
	return &w.Events[len(w.Events)-1]
}

// Event describes a page as its record has it, without its text.
func Event(s *source.Source, c *source.Copy, kind event.Type, at time.Time) event.Event {
	e := s.Origin().New(kind, c.Key, c.Revision, at)
	e.Subject, e.PageID, e.Kind = c.Key, weburl.ID(c.Key), event.KindPage
	if c.FileType != filetype.HTML {
		e.Kind = event.KindFile
	}
	e.Data.Attributes = event.Attributes{}
	e.Data.Attributes.Add(event.Title, c.Title)
	e.Data.Attributes.Add(event.Language, c.Language)
	e.Data.Attributes.Add(event.ObjectURL, c.Key)
	return e
}

// dropContent takes a stored page out of the archive.
func dropContent(s *source.Source, w *source.Write, reason source.Reason, at time.Time) {
	if w.Copy.FileType != source.FeedType {
		announce(s, w, event.PageRemoved, at).Data.Reason = string(reason)
	}
	w.Action = source.DropContent
	w.Copy.Version, w.Copy.Versions, w.Copy.Missing, w.Copy.ChangedAt = 0, 0, false, time.Time{}
}

// forgetCopy leaves nothing of a page but its revision.
func forgetCopy(w *source.Write) {
	w.Copy = source.Copy{Key: w.Copy.Key, Address: w.Copy.Key, Revision: w.Copy.Revision, Forgotten: true}
	w.Links, w.SetLinks = nil, true
}

// Empty removes every page of a source from the archive, and logs that. Its caller holds the
// source's lock, and has raised its epoch.
func Empty(ctx context.Context, archive Archive, s *source.Source, epoch int64, now time.Time) error {
	commit := source.Commit{Source: s.ID, Epoch: epoch}
	for c, err := range allCopies(ctx, archive, s.ID) {
		if err != nil {
			return err
		}
		w := source.Write{Copy: *c}
		if c.Stored() {
			dropContent(s, &w, source.SourceRemoved, now)
		}
		forgetCopy(&w)
		if commit.Writes = append(commit.Writes, w); len(commit.Writes) == paging.PartSize {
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
	return archive.Commit(ctx, commit)
}
