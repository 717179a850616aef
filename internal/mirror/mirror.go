// Package mirror keeps outside search indexes equal to a whole export. It fills one, and then follows the
// event log. An event only says which record to read again, so any step can be repeated.
package mirror

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

const (
	// One request takes this many records, or fewer if they are long.
	batchRecords, batchBytes = 2000, 5 << 20
	// checkEvery is how often an idle index is checked.
	checkEvery = time.Minute
	// The wait after a failure doubles from firstRetry up to longestRetry.
	firstRetry, longestRetry = time.Second, 30 * time.Second
)

// Store holds the mirrors, and the records that they get.
type Store interface {
	Mirror(ctx context.Context, id source.ID) (source.Mirror, bool, error)
	StampMirror(ctx context.Context, m *source.Mirror, stamp int64) (bool, error)
	SaveMirror(ctx context.Context, m *source.Mirror) (bool, error)
	ResetMirror(ctx context.Context, id source.ID) error

	LogSpan(ctx context.Context) (source.LogSpan, error)
	DocumentEventsAfter(ctx context.Context, after event.Sequence, limit int) ([]source.DocumentEvent, error)
	Snapshot(ctx context.Context, id source.ID) (source.Source, bool, error)
	SourceAfter(ctx context.Context, id source.ID) (source.ID, error)
	RecordsAfter(ctx context.Context, after source.Ref, limit int) ([]source.Ref, error)
	Document(ctx context.Context, ref source.Ref) (source.Document, bool, error)
}

// Index is an index on a search server. A call returns once its work can be seen in searches.
type Index interface {
	// Identity tells the index from an earlier one of its name. It is "" if there is none.
	Identity(ctx context.Context) (string, error)
	// Prepare makes an index ready for records, creating it if it does not exist.
	Prepare(ctx context.Context, exists bool) error
	Write(ctx context.Context, batch *Batch) error
	// Sweep deletes the documents of a mirror, and of a source unless that is 0, with a lower stamp.
	Sweep(ctx context.Context, before Marks) error
}

// Marks are the bookkeeping fields that are added to each document. They are integers that fit a double, so every
// server can filter on them whatever the index's mapping.
type Marks struct {
	// Mirror is the same for mirrors that hold the same sources, so that others can share the index.
	Mirror int64 `json:"freshet_mirror"`
	Source int64 `json:"freshet_source"`
	Stamp  int64 `json:"freshet_stamp"`
}

func marksOf(m *source.Mirror, id source.ID, stamp int64) Marks {
	const dropped = 11
	return Marks{int64(xxh3.HashString(fmt.Sprint(m.Source, " ", m.Org)) >> dropped), int64(id) >> dropped, stamp}
}

// Batch is one write to an index.
type Batch struct {
	Stamp  int64
	Put    []Document
	Delete []string
}

// Document is a record as JSON, with its key in the index.
type Document struct {
	Key  string
	JSON []byte
}

// keyOf stays the same when a source is renamed, and differs for a page that two sources have.
func keyOf(ref source.Ref) string { return fmt.Sprintf("%016x-%s", int64(ref.Source), ref.ID()) }

// Due reports whether a server should work on a mirror, given the end of the log.
func Due(m *source.Mirror, last event.Sequence, now time.Time) bool {
	if m.Failure != nil {
		return !now.Before(m.NextAttempt)
	}
	return m.Filling() || m.Through != last || now.Sub(m.Checked).Abs() >= checkEvery
}

// Syncer sends changes to mirrors. The caller must hold the mirror's lock.
type Syncer struct {
	Store Store
	Open  func(*source.Mirror) (Index, error)
	Clock clock.Clock
}

// Sync brings a mirror to the end of the log. The index's failure is not an error: it is saved with the mirror.
func (k Syncer) Sync(ctx context.Context, id source.ID) error {
	for {
		if more, err := k.step(ctx, id, (*step).advance); !more || err != nil {
			return err
		}
	}
}

// Prepare only makes a mirror's index ready, which shows whether it can be reached.
func (k Syncer) Prepare(ctx context.Context, id source.ID) error {
	_, err := k.step(ctx, id, (*step).connect)
	return err
}

// step does some work under a new stamp, and saves how it went. It reports whether more is to be done.
func (k Syncer) step(ctx context.Context, id source.ID, work func(*step, context.Context) error) (more bool, err error) {
	m, exists, err := k.Store.Mirror(ctx, id)
	if !exists {
		return false, err
	}
	// The time keeps stamps growing across a restore, and for a mirror that is removed and added again.
	stamp := max(m.Stamp+1, k.Clock.Now().UnixMicro())
	if began, err := k.Store.StampMirror(ctx, &m, stamp); !began {
		return false, err
	}
	m.Stamp = stamp
	s := newStep(k, m)
	failure := work(s, ctx)
	switch now := k.Clock.Now(); {
	case failure == nil:
		m = s.Mirror
		m.Checked, m.Failure, m.Failures, m.FailingSince, m.NextAttempt = clock.WholeSeconds(now), nil, 0, time.Time{}, time.Time{}
	case ctx.Err() != nil || problem.Is(failure, problem.Internal):
		err = failure
	default:
		m.Failure, m.FailingSince = problem.From(failure), cmp.Or(m.FailingSince, clock.WholeSeconds(now))
		m.NextAttempt = now.UTC().Add(clock.Backoff(firstRetry, longestRetry, m.Failures))
		m.Failures++
	}
	ctx = context.WithoutCancel(ctx)
	saved, saveErr := k.Store.SaveMirror(ctx, &m)
	if !saved && saveErr == nil && s.sent {
		// This process was held up for so long that another took over. Not every server can refuse a late write.
		saveErr = k.Store.ResetMirror(ctx, id)
	}
	if err = cmp.Or(err, saveErr); err != nil || !saved || failure != nil {
		return false, err
	}
	span, err := k.Store.LogSpan(ctx)
	return m.Filling() || m.Through < span.Last, err
}
