// Package dispatch follows the event log, finds the subscriptions that each event matches, and
// queues it for the destinations that should get it.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/match"
	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/subscription"
)

const (
	eventsAtOnce = 500
	editsAtOnce  = 5000
	// matchesAtOnce ends a batch early, which keeps its transaction short.
	matchesAtOnce = 5000
)

// Store holds the log, the subscriptions and their matches.
type Store interface {
	MatchProgress(ctx context.Context) (subscription.Progress, error)
	EventsAfter(ctx context.Context, after event.Sequence, limit int) ([]event.Event, error)
	SubscriptionEdits(ctx context.Context, after int64, limit int) ([]subscription.Edit, error)
	SubscriptionsByID(ctx context.Context, ids []int64) ([]subscription.Subscription, error)
	Reports(ctx context.Context, stories []int64) (map[subscription.Report]int, error)
	CommitMatches(ctx context.Context, batch subscription.Batch) error
}

// Dispatcher matches one store's log. Several may do so at once, in any processes: each stretch of
// the log is committed by only one.
type Dispatcher struct {
	store Store
	clock clock.Clock
	log   *slog.Logger

	mu    sync.Mutex
	index *match.Index
	// edit is the last that the index has taken in.
	edit int64
}

// New returns a dispatcher. It reads the subscriptions once there is an event to match.
func New(store Store, c clock.Clock, log *slog.Logger) *Dispatcher {
	return &Dispatcher{store: store, clock: c, log: log, index: match.NewIndex()}
}

// hit is an event that a subscription's query accepts.
type hit struct {
	event        *event.Event
	document     *query.Document
	query        *query.Query
	subscription *subscription.Subscription
	news         bool
}

// MatchNew matches the events that were logged before the call. With none, it costs one read.
func (d *Dispatcher) MatchNew(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var end event.Sequence
	for {
		p, err := d.store.MatchProgress(ctx)
		if end == 0 {
			end = p.Newest
		}
		if err != nil || p.Subscriptions == 0 || p.Matched >= end {
			return err
		}
		events, err := d.store.EventsAfter(ctx, p.Matched, eventsAtOnce)
		if err != nil || len(events) == 0 {
			return err
		}
		// Edits are read second, so that every subscription older than these events is known.
		if err := d.takeEdits(ctx); err != nil {
			return err
		}
		if err := d.matchBatch(ctx, p.Matched, wholeMoments(events)); err != nil && !errors.Is(err, subscription.ErrOvertaken) {
			return err
		}
	}
}

// wholeMoments leaves the last moment of a full batch to the next, which keeps a page with its items.
func wholeMoments(events []event.Event) []event.Event {
	last := events[len(events)-1].Time
	if first := slices.IndexFunc(events, func(e event.Event) bool { return e.Time.Equal(last) }); len(events) == eventsAtOnce && first > 0 {
		return events[:first]
	}
	return events
}

func (d *Dispatcher) takeEdits(ctx context.Context) error {
	for {
		edits, err := d.store.SubscriptionEdits(ctx, d.edit, editsAtOnce)
		for _, edit := range edits {
			if d.edit = edit.Number; edit.Query == "" {
				d.index.Remove(edit.Subscription)
			} else if q, err := query.Parse(edit.Query); err == nil {
				d.index.Set(edit.Subscription, q)
			} else {
				d.index.Remove(edit.Subscription)
				d.log.Error("a subscription's query cannot be read: set it again", "query", edit.Query, "error", err)
			}
		}
		if err != nil || len(edits) < editsAtOnce {
			return err
		}
	}
}

func (d *Dispatcher) matchBatch(ctx context.Context, after event.Sequence, events []event.Event) error {
	var (
		hits    []hit
		taken   int
		through event.Sequence
		wanted  = map[int64]*subscription.Subscription{}
	)
	for ; taken < len(events) && len(hits) < matchesAtOnce; taken++ {
		e := &events[taken]
		if through = e.Sequence; e.Type.Silent() {
			continue
		}
		document := query.NewDocument(e)
		for _, id := range d.index.Match(document) {
			if wanted[id] == nil {
				wanted[id] = new(subscription.Subscription)
			}
			hits = append(hits, hit{event: e, document: document, query: d.index.Query(id), subscription: wanted[id]})
		}
	}
	found, err := d.store.SubscriptionsByID(ctx, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return err
	}
	for _, s := range found {
		*wanted[s.ID] = s
	}
	hits = slices.DeleteFunc(hits, func(h hit) bool {
		s, e := h.subscription, h.event
		return s.ID == 0 || e.Sequence <= s.Since || s.Org != "" && s.Org != e.Org || e.Baseline && !s.Backfill
	})
	return d.commit(ctx, subscription.Batch{After: after, Through: through, MaxPaused: subscription.MaxPausedBacklog}, events[:taken], hits)
}

// Backfill takes a step of a backfill: of events that tell the current state of pages and items, it queues
// those that the subscription matches. Its error is ErrOvertaken if the step has been taken already.
func (d *Dispatcher) Backfill(ctx context.Context, step subscription.BackfillStep, states []event.Event) error {
	found, err := d.store.SubscriptionsByID(ctx, []int64{step.Subscription})
	if len(found) == 0 {
		return cmp.Or(err, subscription.ErrOvertaken)
	}
	s := &found[0]
	q, err := query.Parse(s.Query)
	if err != nil {
		return err
	}
	var hits []hit
	for i := range states {
		e := &states[i]
		e.Baseline, e.Sequence = true, s.Since
		if document := query.NewDocument(e); (s.Org == "" || s.Org == e.Org) && q.Match(document) {
			hits = append(hits, hit{event: e, document: document, query: q, subscription: s})
		}
	}
	return d.commit(ctx, subscription.Batch{Backfill: &step}, nil, hits)
}

func (d *Dispatcher) commit(ctx context.Context, batch subscription.Batch, events []event.Event, hits []hit) error {
	for i, h := range hits {
		hits[i].news = h.subscription.Notify == subscription.Every || enters(h.query, h.event)
	}
	entering := slices.Clone(hits)
	for i, h := range hits {
		hits[i].news = h.news && !h.event.Reappeared()
	}
	echoed, err := d.foldEchoes(ctx, hits)
	if err != nil {
		return err
	}
	foldPages(hits)
	items, err := d.foldItems(ctx, events, hits)
	if err != nil {
		return err
	}
	stories, err := d.foldStories(ctx, hits)
	if err != nil {
		return err
	}
	batch.Reports, batch.Time = merged(echoed, items, stories), d.clock.Now()
	for i, h := range hits {
		s := h.subscription
		f := subscription.Finding{Match: subscription.Match{
			Subscription: s.ID, Event: subscription.EventKey(h.event.Sequence), Why: h.query.Explain(h.document), News: h.news,
		}}
		if batch.Backfill != nil {
			f.State = h.event
		}
		f.Due = dueTimes(s, entering[i].news, h.news, batch.Time)
		batch.Findings = append(batch.Findings, f)
	}
	return d.store.CommitMatches(ctx, batch)
}
