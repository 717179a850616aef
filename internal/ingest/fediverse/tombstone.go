package fediverse

import (
	"context"
	"errors"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/activity"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/source"
)

// tombstone returns the write that records an id as removed, with no event. It is nil if the source has
// a record of the id already.
func (f *Follower) tombstone(ctx context.Context, s *source.Source, id string) (*source.ItemWrite, error) {
	item, now := source.Item{Kind: event.KindEntry, Format: source.ActivityPub, ID: id}, f.Clock.Now()
	trial, err := (&items.Tracker{Source: s, Store: f.Store}).Reconcile(ctx, items.View{Items: []source.Item{item}, Partial: true, At: now})
	if len(trial.Writes) == 0 || trial.Writes[0].Before != nil {
		return nil, err
	}
	r := trial.Writes[0].Record
	r.Removed, r.LeftAt, r.Aliases = true, now, r.Aliases[:1] // its id, and not its empty content
	return &source.ItemWrite{Record: r}, nil
}

// saveTombstone records the deletion of a post or a share that has not arrived yet. Servers deliver out of order, and
// retry for days.
func (f *Follower) saveTombstone(ctx context.Context, s *source.Source, id string) error {
	if id == "" || len(id) > maxIDBytes {
		return nil
	}
	write, err := f.tombstone(ctx, s, id)
	if write == nil {
		return err
	}
	err = f.Store.Commit(ctx, source.Commit{Source: s.ID, Epoch: source.AnyEpoch, Items: []source.ItemWrite{*write}})
	if errors.Is(err, source.ErrItemConflict) || errors.Is(err, source.ErrSuperseded) {
		return nil // it has arrived this moment and is removed as usual, or the source is gone
	}
	return err
}

// undone reports whether the Undo of a share has come before it.
func (f *Follower) undone(ctx context.Context, s *source.Source, share *activity.Object) (bool, error) {
	if share.ID == "" {
		return false, nil
	}
	write, err := f.tombstone(ctx, s, share.ID)
	return write == nil, err
}
