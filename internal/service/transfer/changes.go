package transfer

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

// maxPendingChanges bounds the memory of an export of changes. Beyond it, a page may be written twice.
const maxPendingChanges = 100_000

// documentEvents yields the events of the export that are about records.
func (x *Export) documentEvents(ctx context.Context) iter.Seq2[*source.DocumentEvent, error] {
	read := func(after event.Sequence, limit int) ([]source.DocumentEvent, error) {
		documentEvents, err := x.directory.Archive.Log.DocumentEventsAfter(ctx, after, limit)
		if err != nil {
			return nil, err
		}
		span, err := x.directory.Archive.Log.LogSpan(ctx) // second, so that a pruning in between is noticed
		return documentEvents, cmp.Or(err, checkKept(span, after))
	}
	return func(yield func(*source.DocumentEvent, error) bool) {
		for t, err := range paging.All(x.After, read, func(t *source.DocumentEvent) event.Sequence { return t.Sequence }) {
			if err != nil {
				yield(nil, err)
				return
			}
			if t.Sequence > x.Through || t.Type == event.SourceReindexed && !yield(t, nil) {
				return
			}
			for _, e := range t.Each() {
				if !e.OnPage && !yield(&e, nil) {
					return
				}
			}
		}
	}
}

// wasWithin reports whether the export covered an event's source at the time.
func (x *Export) wasWithin(t *source.DocumentEvent) bool {
	return x.svc.Caller.Sees(t.Org) && (x.Org == "" || t.Org == x.Org) && (x.only == 0 || t.Source == x.only)
}

// changeWalk writes each record that has changed once, in the order of its last event, so that a reader who is
// cut off can go on from the last record that it got.
type changeWalk struct {
	*exportWalk
	byID map[source.ID]*source.Source
	// pending has the last event of each record. For a whole source, which has no key, it has the first.
	pending map[source.Ref]source.DocumentEvent
	// names are those under which a reader may have a source's records.
	names map[source.ID][]label
	// renamed has the second of the two events of a source's first renaming.
	renamed map[source.ID]event.Sequence
}

type label struct{ name, org string }

func (w *exportWalk) changes(ctx context.Context) error {
	c := changeWalk{w, map[source.ID]*source.Source{}, map[source.Ref]source.DocumentEvent{}, map[source.ID][]label{}, map[source.ID]event.Sequence{}}
	for i := range w.sources {
		c.byID[w.sources[i].ID] = &w.sources[i]
	}
	// The names come first, as a record may be written before the event that renames its source is read.
	for t, err := range w.documentEvents(ctx) {
		if err != nil {
			return err
		}
		if w.wasWithin(t) && !slices.ContainsFunc(c.names[t.Source], func(l label) bool { return l.name == t.SourceName }) {
			c.names[t.Source] = append(c.names[t.Source], label{t.SourceName, t.Org})
		}
	}
	for t, err := range w.documentEvents(ctx) {
		if err == nil && (c.byID[t.Source] != nil || c.names[t.Source] != nil) {
			if !w.wasWithin(t) {
				t.URL = "" // it is another organisation's
			}
			if c.note(t); len(c.pending) == maxPendingChanges {
				err = c.flush(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
	return c.flush(ctx)
}

// note records an event as pending. A rename keeps the position of its first event, because a client that resumed
// after a later one would never learn the old name.
func (c *changeWalk) note(t *source.DocumentEvent) {
	if first, found := c.pending[t.Ref]; !found || t.Key != "" {
		c.pending[t.Ref] = *t
	} else if t.Sequence == first.Sequence+1 {
		c.renamed[t.Source] = t.Sequence
	}
}

func (c *changeWalk) flush(ctx context.Context) error {
	defer clear(c.pending)
	// For the same reason, records that changed after a rename are written before it.
	for ref, t := range c.pending {
		if renaming, found := c.pending[source.Ref{Source: ref.Source}]; found && renaming.Sequence < t.Sequence {
			t.Sequence = renaming.Sequence - 1
			c.pending[ref] = t
		}
	}
	inOrder := slices.SortedFunc(maps.Values(c.pending), func(a, b source.DocumentEvent) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Key, b.Key))
	})
	for i, t := range inOrder {
		change := c.change
		if t.Key == "" {
			change = c.changeAll
		}
		if err := change(ctx, &t); err != nil {
			return err
		}
		if i+1 < len(inOrder) && inOrder[i+1].Sequence == t.Sequence {
			continue
		}
		if err := c.endEvent(); err != nil {
			return err
		}
	}
	return nil
}

// changeAll is for a source that was renamed, or has changed its organisation.
func (c *changeWalk) changeAll(ctx context.Context, t *source.DocumentEvent) error {
	for ref, err := range c.refs(ctx, t.Source) {
		if err != nil {
			return err
		}
		if _, isPending := c.pending[*ref]; !isPending {
			if err := c.change(ctx, &source.DocumentEvent{Ref: *ref, Sequence: t.Sequence}); err != nil {
				return err
			}
		}
	}
	if c.held != nil {
		c.held.Sequence = max(c.held.Sequence, c.renamed[t.Source])
	}
	return nil
}

// change writes a record's current state, after a deletion under each former name of its source.
func (c *changeWalk) change(ctx context.Context, t *source.DocumentEvent) error {
	s, url := c.byID[t.Source], t.URL
	if url == "" && s != nil && !t.Item {
		if url = source.Redact(s, t.Key); t.Key == source.SiteKey {
			url = s.URL.Redacted()
		}
	}
	gone := func(under label) error {
		r := &export.Record{ID: t.ID(), Source: under.name, Org: under.org, URL: url, Sequence: t.Sequence, Deleted: true}
		if c.folder != nil {
			if err := c.folder.Remove(r); err != nil {
				return err
			}
		}
		return c.emit(r)
	}
	for _, former := range c.names[t.Source] {
		if s != nil && former.name == s.Name {
			continue
		}
		if err := gone(former); err != nil {
			return err
		}
		// Another watch of the same address may have taken the name, and has a record with the same id.
		if other := c.directory.ByName(former.name); other != nil && c.byID[other.ID] != nil {
			ref := t.Ref
			ref.Source = other.ID
			if _, err := c.current(ctx, other, ref, t.Sequence); err != nil {
				return err
			}
		}
	}
	if s == nil {
		return nil
	}
	if exists, err := c.current(ctx, s, t.Ref, t.Sequence); exists || err != nil {
		return err
	}
	return gone(label{s.Name, s.Org})
}

// emit writes a record. If one event yields several, only the last carries its sequence and the others carry the
// previous one, so a client that is cut off in between gets them all again.
func (w *exportWalk) emit(r *export.Record) error {
	if w.Records++; w.After == 0 {
		return w.write(r)
	}
	earlier := w.held
	if w.held = r; earlier == nil {
		return nil
	}
	earlier.Sequence--
	return w.write(earlier)
}

func (w *exportWalk) endEvent() error {
	last := w.held
	if w.held = nil; last == nil {
		return nil
	}
	return w.write(last)
}
