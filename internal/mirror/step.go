package mirror

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

// step is one batch in the making. Its Mirror is saved only if all of it has reached the index.
type step struct {
	source.Mirror
	syncer Syncer
	store  Store
	index  Index

	batch Batch
	bytes int
	read  map[source.Ref]bool
	// sources has nil for one that is not the mirror's, or is no more.
	sources map[source.ID]*source.Source
	// sent is true once the index may have been written to.
	sent bool
}

func newStep(k Syncer, m source.Mirror) *step {
	m.Fills = slices.Clone(m.Fills)
	return &step{Mirror: m, syncer: k, store: k.Store, batch: Batch{Stamp: m.Stamp}, read: map[source.Ref]bool{}, sources: map[source.ID]*source.Source{}}
}

// connect begins a whole fill for an index that is new, was replaced, or has fallen behind the log.
func (s *step) connect(ctx context.Context) error {
	span, err := s.store.LogSpan(ctx)
	if err != nil {
		return err
	}
	if s.index, err = s.syncer.Open(&s.Mirror); err != nil {
		return err
	}
	identity, err := s.index.Identity(ctx)
	if err != nil || identity != "" && identity == s.Index && span.Pruned <= s.Through && s.Through <= span.Last {
		return err
	}
	if err := s.index.Prepare(ctx, identity != ""); err != nil {
		return err
	}
	s.MirrorState = source.MirrorState{Through: span.Last, Fills: []source.MirrorFill{{Since: s.Stamp}}}
	if s.Index, err = s.index.Identity(ctx); err == nil && s.Index == "" {
		err = errNotAServer
	}
	return err
}

// advance sends the latest changes, and with the room that is left goes on with a fill.
func (s *step) advance(ctx context.Context) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	if err := s.follow(ctx); err != nil {
		return err
	}
	filled, err := s.fill(ctx)
	if err != nil {
		return err
	}
	if len(s.batch.Put)+len(s.batch.Delete) > 0 {
		if now, _, err := s.store.Mirror(ctx, s.ID); err != nil || now.Stamp != s.Stamp {
			return err // another process has taken over, so nothing of this step is saved
		}
		s.sent, s.Written = true, s.Written+int64(len(s.batch.Put))
		if err := s.index.Write(ctx, &s.batch); err != nil {
			return err
		}
	}
	if !filled {
		return nil
	}
	done := s.Fills[0]
	s.Fills = s.Fills[1:]
	return s.index.Sweep(ctx, marksOf(&s.Mirror, done.Only, done.Since))
}

func (s *step) full() bool {
	return len(s.batch.Put)+len(s.batch.Delete) >= batchRecords || s.bytes >= batchBytes
}

// follow reads again each record that the next events name.
func (s *step) follow(ctx context.Context) error {
	events, err := s.store.DocumentEventsAfter(ctx, s.Through, batchRecords)
	if err != nil {
		return err
	}
	// Read second, so that a pruning in between is noticed. The next step then starts again.
	if span, err := s.store.LogSpan(ctx); err != nil || span.Pruned > s.Through {
		return err
	}
	for _, e := range events {
		if e.Type == event.SourceReindexed && s.Holds(e.Source, e.Org) {
			s.Fills = slices.DeleteFunc(s.Fills, func(f source.MirrorFill) bool { return f.Only == e.Source })
			s.Fills = append(s.Fills, source.MirrorFill{Only: e.Source, Since: s.Stamp, After: source.Ref{Source: e.Source}})
		}
		for _, e := range e.Each() {
			if err := s.change(ctx, &e); err != nil {
				return err
			}
		}
		if s.Through = e.Sequence; s.full() {
			break
		}
	}
	return nil
}

func (s *step) change(ctx context.Context, e *source.DocumentEvent) error {
	if e.OnPage {
		return nil
	}
	owner, err := s.source(ctx, e.Source)
	// A run goes on logging under the organisation that its source had when it began.
	if err != nil || owner == nil && !s.Holds(e.Source, e.Org) {
		return err
	}
	return s.add(ctx, owner, e.Ref)
}

// fill goes on with the first fill, and reports whether it has come to its end.
func (s *step) fill(ctx context.Context) (done bool, err error) {
	for len(s.Fills) > 0 && !s.full() {
		f := &s.Fills[0]
		if ended, err := s.fillFromSource(ctx, &f.After); err != nil {
			return false, err
		} else if !ended {
			continue
		}
		if f.Only != 0 {
			return true, nil
		}
		next, err := s.store.SourceAfter(ctx, f.After.Source)
		if f.After = (source.Ref{Source: next}); next == 0 || err != nil {
			return true, err
		}
	}
	return false, nil
}

// fillFromSource adds some of the records that follow after, and moves that on. It reports whether its source has no more.
func (s *step) fillFromSource(ctx context.Context, after *source.Ref) (ended bool, err error) {
	owner, err := s.source(ctx, after.Source)
	if owner == nil {
		return true, err
	}

	refs, err := s.store.RecordsAfter(ctx, *after, paging.PartSize)
	for _, ref := range refs {
		if err := s.add(ctx, owner, ref); err != nil {
			return false, err
		}
		if *after = ref; s.full() {
			return false, nil
		}
	}
	return len(refs) < paging.PartSize, err
}

func (s *step) source(ctx context.Context, id source.ID) (*source.Source, error) {
	if known, ok := s.sources[id]; ok || s.Source != 0 && s.Source != id {
		return known, nil
	}
	found, exists, err := s.store.Snapshot(ctx, id)
	if s.sources[id] = nil; exists && s.Holds(id, found.Org) {
		s.sources[id] = &found
	}
	return s.sources[id], err
}

// add puts a record into the batch as it is now, or its deletion.
func (s *step) add(ctx context.Context, owner *source.Source, ref source.Ref) (err error) {
	if s.read[ref] {
		return nil
	}
	s.read[ref] = true
	var (
		d      source.Document
		exists bool
		key    = keyOf(ref)
	)
	if owner != nil {
		d, exists, err = s.store.Document(ctx, ref)
	}
	if !exists {
		s.batch.Delete = append(s.batch.Delete, key)
		return err
	}
	encoded, err := json.Marshal(struct {
		Key string `json:"freshet_key"`
		Marks
		*export.Record
	}{key, marksOf(&s.Mirror, ref.Source, s.Stamp), export.RecordOf(owner, &d, s.Through)})
	s.batch.Put, s.bytes = append(s.batch.Put, Document{key, encoded}), s.bytes+len(encoded)
	return err
}
