package items

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/noise"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// record is an item's record while views are applied to it.
type record struct {
	source.ItemRecord
	// before is the record as the archive has it; nil for a new one.
	before *source.ItemRecord
	events []event.Event
	dirty  bool
	cached *identity
}

func (r *record) identity() *identity {
	if r.cached == nil {
		r.cached = identityOf(&r.Item)
	}
	return r.cached
}

// reconciler applies views to the records that they concern, and collects the writes.
type reconciler struct {
	*Tracker
	floor   int
	records []*record
	byAlias map[source.Alias]*record
	// byOwner may still list a record under a page that has lost it.
	byOwner map[string][]*record
	written []*record
	outcome Outcome
}

func newReconciler(t *Tracker, known source.KnownItems) *reconciler {
	l := &reconciler{Tracker: t, floor: known.Floor, byAlias: map[source.Alias]*record{}, byOwner: map[string][]*record{}}
	for i := range known.Records {
		r := &record{ItemRecord: known.Records[i], before: &known.Records[i]}
		l.records, l.byOwner[r.Owner] = append(l.records, r), append(l.byOwner[r.Owner], r)
		for _, a := range r.Aliases {
			l.byAlias[a] = r
		}
	}
	return l
}

func (l *reconciler) close() Outcome {
	for _, r := range l.written {
		l.outcome.Writes = append(l.outcome.Writes, source.ItemWrite{Record: r.ItemRecord, Before: r.before, Events: r.events})
	}
	return l.outcome
}

func (l *reconciler) markDirty(r *record) {
	if !r.dirty {
		r.dirty, l.written = true, append(l.written, r)
	}
}

func (l *reconciler) apply(view *View, seen []*occurrence) {
	listed := slices.DeleteFunc(slices.Clone(l.byOwner[view.Owner]), func(r *record) bool { return r.Owner != view.Owner || !r.LeftAt.IsZero() })
	candidates := slices.Clone(listed)
	for _, s := range seen {
		for _, a := range append(slices.Clone(s.aliases), s.lastAlias()) {
			if r := l.byAlias[a]; r != nil {
				candidates = append(candidates, r)
			}
		}
	}
	pair(view, seen, candidates)
	if view.Inherited {
		l.inherit(view, seen)
		return
	}
	if view.Owner == "" {
		seen = oldestFirst(seen)
	}
	shown := make(map[*record]bool, len(seen))
	for _, s := range seen {
		if s.record == nil {
			l.create(view, s)
		} else {
			l.update(view, s)
		}
		shown[s.record] = true
	}
	for _, id := range view.Deleted {
		if r := l.byAlias[idAlias(id)]; r != nil && !r.Removed && !shown[r] {
			l.remove(r, "deleted", view.At)
		}
	}
	for _, r := range listed {
		if !view.Partial && !shown[r] && r.LeftAt.IsZero() {
			l.leave(r, view)
		}
	}
}

// oldestFirst puts a feed's entries in the order in which they should be told. Without dates, that
// is from the bottom up.
func oldestFirst(seen []*occurrence) []*occurrence {
	seen = slices.Clone(seen)
	slices.Reverse(seen)
	if !slices.ContainsFunc(seen, func(s *occurrence) bool { return s.date == "" }) {
		slices.SortStableFunc(seen, func(a, b *occurrence) int { return cmp.Compare(a.date, b.date) })
	}
	return seen
}

func (l *reconciler) create(view *View, s *occurrence) {
	aliases := l.freeAliases(s, nil)
	if len(aliases) == 0 {
		if aliases = []source.Alias{s.lastAlias()}; l.byAlias[aliases[0]] != nil {
			return // it was this very item once, and has changed since
		}
	}
	r := &record{cached: s.identity, ItemRecord: source.ItemRecord{
		ID:       weburl.ID(l.Source.URL.Key() + "\n" + strconv.FormatInt(int64(aliases[0]), 16)),
		Revision: l.floor, Item: *s.item, Owner: view.Owner, Hold: source.HeldNews,
	}}
	if view.wasThere(s.item) || view.Reread {
		r.Hold = source.HeldBaseline
	}
	s.record, l.byOwner[r.Owner] = r, append(l.byOwner[r.Owner], r)
	l.setAliases(r, aliases)
	if !l.awaitsOwnPage(view, s.item) {
		l.announceCreation(r, view.At)
	}
}

func (l *reconciler) awaitsOwnPage(view *View, item *source.Item) bool {
	if l.WillRead == nil || item.Main {
		return false
	}
	address, err := weburl.Parse(item.Attributes.First(event.ObjectURL))
	return err == nil && address.Key() != view.Owner && l.WillRead(address)
}

// freeAliases returns the occurrence's aliases that no record but own has.
func (l *reconciler) freeAliases(s *occurrence, own *record) []source.Alias {
	return slices.DeleteFunc(slices.Clone(s.aliases), func(a source.Alias) bool { return l.byAlias[a] != nil && l.byAlias[a] != own })
}

func (l *reconciler) setAliases(r *record, aliases []source.Alias) {
	for _, a := range r.Aliases {
		delete(l.byAlias, a)
	}
	for _, a := range aliases {
		l.byAlias[a] = r
	}
	r.Aliases = aliases
	l.markDirty(r)
}

// update changes an item only from the page that owns it, or from its own detail page. So an item never flips between
// two pages' versions of it.
func (l *reconciler) update(view *View, s *occurrence) {
	r := s.record
	switch updated := s.item.Attributes.First("updated"); {
	case r.Removed && (view.Partial || r.Item.Format == source.ActivityPub):
		return // a push, or a cached outbox, that was overtaken by the deletion
	case s.item.Provisional && !r.Item.Provisional:
		return // only a poll can tell an edit from other words
	case view.Owner == "" && updated != "" && updated < r.Item.Attributes.First("updated") && r.LeftAt.IsZero():
		return // a cached feed that lags a push
	case r.Owner != view.Owner && r.LeftAt.IsZero() && (r.Item.Main || !s.item.Main):
		l.noteFallback(view, s)
		return
	}
	aliases := []source.Alias{r.Aliases[0]}
	for _, a := range l.freeAliases(s, r) {
		if a != aliases[0] {
			aliases = append(aliases, a)
		}
	}
	if !slices.Equal(aliases, r.Aliases) {
		l.setAliases(r, aliases)
		r.Item.ID, r.cached = s.item.ID, nil
	}
	l.take(r, view.Owner, s.item, view)
}

// noteFallback notes a page that can take over if the owner drops the item, as when a listing pushes it on to its next page.
func (l *reconciler) noteFallback(view *View, s *occurrence) {
	r := s.record
	fallback := source.Fallback{Page: view.Owner, Ahead: !view.Baseline && !view.Reread && len(previousPriceAndStock(s.item, &r.Item)) > 0}
	if fallback.Ahead {
		l.outcome.Stale = append(l.outcome.Stale, r.Owner)
	}
	if r.Fallback != fallback {
		r.Fallback = fallback
		l.markDirty(r)
	}
}

func (l *reconciler) leave(r *record, view *View) {
	if r.Fallback.Page != "" {
		l.outcome.Fallbacks = append(l.outcome.Fallbacks, r.Fallback.Page)
	}
	r.LeftAt = view.At
	l.markDirty(r)
}

// inherit gives a page the items that were left to it, unless it was read before their price moved.
func (l *reconciler) inherit(view *View, seen []*occurrence) {
	for _, s := range seen {
		switch r := s.record; {
		case r == nil || r.LeftAt.IsZero() || r.Fallback.Page != view.Owner:
		case r.Fallback.Ahead || len(previousPriceAndStock(&r.Item, s.item)) == 0:
			l.update(view, s)
		default:
			l.outcome.Stale = append(l.outcome.Stale, view.Owner)
		}
	}
}

// take makes item, as owner shows it, the record's state, and announces the difference.
func (l *reconciler) take(r *record, owner string, item *source.Item, view *View) {
	was, moved, revived := r.Item, r.Owner != owner, r.Removed
	if moved {
		l.byOwner[owner] = append(l.byOwner[owner], r)
		if r.LeftAt.IsZero() {
			r.Fallback = source.Fallback{Page: r.Owner}
		} else if r.Fallback.Page == owner {
			r.Fallback = source.Fallback{}
		}
	}
	if moved || revived || !r.LeftAt.IsZero() {
		r.Owner, r.LeftAt, r.Removed = owner, time.Time{}, false
		l.markDirty(r)
	}
	// Another page, or new markup, describes the same item in other words.
	reworded := moved || was.Format != item.Format || was.Provisional && !item.Provisional
	former, text := difference(&was, item, reworded)
	changed := len(former) > 0 || !text.Empty()
	if changed || reworded || view.Reread || was.Main != item.Main {
		r.Item, r.cached, r.Fallback.Ahead = *item, nil, false
		l.markDirty(r)
	}
	if r.Hold == source.HeldNews && item.Main && view.wasThere(item) {
		r.Hold = source.HeldBaseline // a listing took it for new, but its own page knows better
	}
	switch {
	case revived, r.Hold != source.Announced && item.Main:
		l.announceCreation(r, view.At)
	case changed && r.Hold == source.Announced && !view.Reread:
		e := l.announce(r, event.ItemChanged, view.At)
		e.Data.Previous = former
		if !text.Empty() {
			e.Data.Change = event.Change(text.Summary())
		}
		l.outcome.Changed++
	}
}

func difference(before, after *source.Item, reworded bool) (former event.Attributes, text change.Delta) {
	if reworded {
		return previousPriceAndStock(before, after), text
	}
	if before.Text != after.Text {
		text = noise.Without(change.CompareText(before.Text, after.Text))
	}
	return previous(before, after, func(name string) bool {
		// A summary is often the start of the text, cut in the middle of a clock or a counter, and
		// ended with whatever the site's theme likes.
		derived := name == event.Summary && text.Empty() && (before.Text != after.Text || isExcerpt(before) && isExcerpt(after))
		return !derived && significant(after.Kind, name) && editedByAuthor(after.Format, name)
	}), text
}

func (l *reconciler) announceCreation(r *record, at time.Time) {
	l.announce(r, event.ItemCreated, at).Baseline = r.Hold == source.HeldBaseline
	r.Hold = source.Announced
	l.outcome.New++
}

func (l *reconciler) announce(r *record, kind event.Type, at time.Time) *event.Event {
	r.Revision++
	r.events = append(r.events, Event(l.Source, &r.ItemRecord, kind, at))
	l.markDirty(r)
	return &r.events[len(r.events)-1]
}

// Event describes an item as its record has it.
func Event(s *source.Source, r *source.ItemRecord, kind event.Type, at time.Time) event.Event {
	e := s.Origin().New(kind, r.ID, r.Revision, at)
	e.ItemID, e.Kind, e.Format = r.ID, r.Item.Kind, string(r.Item.Format)
	e.Subject = cmp.Or(r.Item.Attributes.First(event.ObjectURL), r.Owner)
	if r.Owner != "" {
		e.PageID = weburl.ID(r.Owner)
	}
	e.Data.Text, e.Data.Attributes = r.Item.Text, maps.Clone(r.Item.Attributes)
	return e
}
