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

// leaveIndex takes a stored page out of the index, and returns the event that says so. The page keeps
// its versions. A feed's document has neither history nor events, so its event is not logged.
func leaveIndex(s *source.Source, w *source.Write, reason source.Reason, at time.Time) *event.Event {
	w.Copy.LeftAt, w.Copy.Held, w.Copy.Missing = at.UTC().Truncate(time.Second), "", false
	if w.Copy.FileType == source.FeedType {
		dropVersions(w)
		return &event.Event{}
	}
	removed := announce(s, w, event.PageRemoved, at)
	removed.Data.Reason = string(reason)
	return removed
}

// dropVersions deletes the history of a page that has left the index.
func dropVersions(w *source.Write) {
	if c := &w.Copy; c.HasHistory() {
		w.Action = source.DropContent
		c.Version, c.Versions, c.LeftAt, c.ChangedAt = 0, 0, time.Time{}, time.Time{}
	}
}

// forgetCopy leaves nothing of a page but its revision, and its history if it has one.
func forgetCopy(w *source.Write) {
	old, c := w.Copy, &w.Copy
	*c = source.Copy{Key: old.Key, Address: old.Key, Revision: old.Revision, Forgotten: true}
	if old.HasHistory() {
		c.Address = old.Address
		keepHistory(c, &old)
		describeLastVersion(c, &old)
	}
	w.Links, w.SetLinks = nil, true
}

func keepHistory(c, old *source.Copy) {
	c.Version, c.Versions, c.ChangedAt, c.LeftAt = old.Version, old.Versions, old.ChangedAt, old.LeftAt
}

// describeLastVersion keeps, of a page that has left, what it will be compared by when it returns.
func describeLastVersion(c, old *source.Copy) {
	c.BodyHash, c.Size = old.BodyHash, old.Size
	if c.Withheld != source.Duplicate { // a duplicate is filed under its present content
		c.FileType, c.Fingerprint, c.Rendering = old.FileType, old.Fingerprint, old.Rendering
	}
}

// erase deletes a page with its history, and logs its removal if it is in the index.
func erase(s *source.Source, c *source.Copy, reason source.Reason, at time.Time) source.Write {
	w := source.Write{Copy: *c}
	if c.Stored() {
		leaveIndex(s, &w, reason, at)
	}
	dropVersions(&w)
	forgetCopy(&w)
	return w
}

// Forget deletes one page with its history. Its caller holds the source's lock, and has raised its epoch.
func Forget(ctx context.Context, archive Archive, s *source.Source, epoch int64, key string, now time.Time) error {
	copies, err := archive.Copies(ctx, s.ID, []string{key})
	if len(copies) == 0 {
		return err
	}
	return archive.Commit(ctx, source.Commit{Source: s.ID, Epoch: epoch, Writes: []source.Write{erase(s, &copies[0], source.Forgotten, now)}})
}

// Empty removes every page of a source from the archive, and logs that. Its caller holds the
// source's lock, and has raised its epoch.
func Empty(ctx context.Context, archive Archive, s *source.Source, epoch int64, now time.Time) error {
	commit := source.Commit{Source: s.ID, Epoch: epoch}
	for c, err := range allCopies(ctx, archive, s.ID) {
		if err != nil {
			return err
		}
		if commit.Writes = append(commit.Writes, erase(s, c, source.SourceRemoved, now)); len(commit.Writes) == paging.PartSize {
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
