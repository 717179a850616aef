package search

import (
	"context"
	"encoding/json"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

const (
	// One transaction on the index takes this many documents, or fewer if their text is long.
	batchSize, batchBytes = 500, 2 << 20
	// Old items are forgotten without an event, so the index looks for those that have gone.
	sweepInterval = 24 * time.Hour
)

// Archive is what the index is made from.
type Archive interface {
	LogSpan(ctx context.Context) (source.LogSpan, error)
	Mark(ctx context.Context, at event.Sequence) (string, error)
	DocumentEventsAfter(ctx context.Context, after event.Sequence, limit int) ([]source.DocumentEvent, error)
	Document(ctx context.Context, ref source.Ref) (source.Document, bool, error)
	RefsAfter(ctx context.Context, after source.Ref, limit int) ([]source.Ref, error)
	SourceAfter(ctx context.Context, id source.ID) (source.ID, error)
	HasItem(ctx context.Context, ref source.Ref) (bool, error)
	Removals(ctx context.Context) (int64, error)
}

// Index is the store of the index.
type Index interface {
	Bookmark(ctx context.Context) (string, error)
	Update(ctx context.Context, update source.IndexUpdate) error
	ItemsAfter(ctx context.Context, after source.Ref, limit int) ([]source.Found, error)
}

// Indexer brings an index up to date, a short step at a time. All its state is the index's bookmark,
// so any number of processes may take steps, and any may be cut off.
type Indexer struct {
	Archive Archive
	Index   Index
}

type bookmark struct {
	// Through is the last event that the index has followed, and Mark is that event's.
	Through event.Sequence `json:"through"`
	Mark    string         `json:"mark,omitempty"`
	// Building is the last document read from the archive, while the index is being built.
	Building *source.Ref `json:"building,omitempty"`
	// Sweeping is the last item checked, during a sweep. Swept and Removals are from when that began.
	Sweeping *source.Ref `json:"sweeping,omitempty"`
	Swept    time.Time   `json:"swept"`
	Removals int64       `json:"removals"`
}

// step is an update in the making.
type step struct {
	Indexer
	bookmark
	update source.IndexUpdate
	bytes  int
}

// Step does some of what is needed to reach an event. It reports true, and writes nothing, once the index is there.
func (x Indexer) Step(ctx context.Context, goal event.Sequence, now time.Time) (done bool, err error) {
	s, err := x.begin(ctx)
	if err != nil {
		return false, err
	}
	follows, err := s.followsLog(ctx)
	if err != nil {
		return false, err
	}
	removals, err := x.Archive.Removals(ctx)
	switch {
	case err != nil:
	case !follows:
		err = s.restart(ctx, now)
	case s.Building != nil:
		err = s.build(ctx)
	case s.Through < goal:
		err = s.follow(ctx)
	case s.Sweeping != nil:
		err = s.sweep(ctx)
	case removals != s.Removals || now.Sub(s.Swept) > sweepInterval:
		s.Sweeping, s.Swept, s.Removals = &source.Ref{}, now, removals
	default:
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return false, s.commit(ctx)
}

// Reset has the next steps build the index again.
func (x Indexer) Reset(ctx context.Context) error {
	for {
		stored, err := x.Index.Bookmark(ctx)
		if err != nil || stored == "" {
			return err
		}
		if err := x.Index.Update(ctx, source.IndexUpdate{From: stored}); err != nil {
			return err
		}
		// Another process may have got in first; or it may have begun to build already.
		s, err := x.begin(ctx)
		if err != nil || s.Building != nil {
			return err
		}
	}
}

func (x Indexer) begin(ctx context.Context) (s *step, err error) {
	s = &step{Indexer: x}
	if s.update.From, err = x.Index.Bookmark(ctx); err == nil && s.update.From != "" {
		err = json.Unmarshal([]byte(s.update.From), &s.bookmark)
	}
	return s, err
}

func (s *step) commit(ctx context.Context) error {
	to, err := json.Marshal(s.bookmark)
	if err != nil {
		return err
	}
	s.update.To = string(to)
	return s.Index.Update(ctx, s.update)
}

// followsLog is false for a new index, one that the log was pruned past, and one made from another archive.
func (s *step) followsLog(ctx context.Context) (bool, error) {
	mark, err := s.Archive.Mark(ctx, s.Through)
	if err != nil || s.update.From == "" {
		return false, err
	}
	if mark != "" {
		return mark == s.Mark, nil
	}
	span, err := s.Archive.LogSpan(ctx)
	return span.Pruned == s.Through, err
}

// restart empties the index. What changes while it is built is in the log after the bookmark.
func (s *step) restart(ctx context.Context, now time.Time) error {
	span, err := s.Archive.LogSpan(ctx)
	if err != nil {
		return err
	}
	s.update.Clear, s.bookmark = true, bookmark{Through: span.Last, Building: &source.Ref{}, Swept: now}
	if s.Mark, err = s.Archive.Mark(ctx, span.Last); err != nil {
		return err
	}
	s.Removals, err = s.Archive.Removals(ctx)
	return err
}

// build reads the archive: of each source its pages, then its items.
func (s *step) build(ctx context.Context) error {
	for range batchSize {
		refs, err := s.Archive.RefsAfter(ctx, *s.Building, batchSize)
		if err != nil {
			return err
		}
		for _, ref := range refs {
			if err := s.read(ctx, ref); err != nil {
				return err
			}
			if *s.Building = ref; s.full() {
				return nil
			}
		}
		switch {
		case len(refs) == batchSize:
		case !s.Building.Item:
			*s.Building = source.Ref{Source: s.Building.Source, Item: true}
		default:
			next, err := s.Archive.SourceAfter(ctx, s.Building.Source)
			if *s.Building = (source.Ref{Source: next}); next == 0 {
				s.Building = nil
				return err
			}
		}
	}
	return nil
}

// follow reads again each document that the next events name.
func (s *step) follow(ctx context.Context) error {
	events, err := s.Archive.DocumentEventsAfter(ctx, s.Through, batchSize)
	if err != nil {
		return err
	}
	// Read second, so that a pruning in between is noticed. The next step then starts again.
	if span, err := s.Archive.LogSpan(ctx); err != nil || span.Pruned > s.Through {
		return err
	}
	seen := map[source.Ref]bool{}
	for _, t := range events {
		for _, e := range t.Each() {
			if !seen[e.Ref] {
				if err := s.read(ctx, e.Ref); err != nil {
					return err
				}
			}
			seen[e.Ref] = true
		}
		if s.Through, s.Mark = t.Sequence, t.Mark; s.full() {
			break
		}
	}
	return nil
}

func (s *step) sweep(ctx context.Context) error {
	items, err := s.Index.ItemsAfter(ctx, *s.Sweeping, batchSize)
	if err != nil {
		return err
	}
	for _, item := range items {
		exists, err := s.Archive.HasItem(ctx, item.Ref)
		if err != nil {
			return err
		}
		if *s.Sweeping = item.Ref; !exists {
			s.update.Delete = append(s.update.Delete, item.Ref)
		}
	}
	if len(items) < batchSize {
		s.Sweeping = nil
	}
	return nil
}

func (s *step) read(ctx context.Context, ref source.Ref) error {
	d, exists, err := s.Archive.Document(ctx, ref)
	if exists {
		s.update.Put, s.bytes = append(s.update.Put, entryOf(&d)), s.bytes+len(d.Text)
	} else {
		s.update.Delete = append(s.update.Delete, ref)
	}
	return err
}

func (s *step) full() bool { return len(s.update.Put) >= batchSize || s.bytes >= batchBytes }
