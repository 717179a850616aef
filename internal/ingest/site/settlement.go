package site

import (
	"cmp"
	"context"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
)

// settlement builds one page's new records, and the events that they cause.
type settlement struct {
	*ledger
	v     *candidate
	write source.Write
	page  source.Page
	// deleted is true for a page that leaves the catalog too.
	deleted bool
	// stillNotDue is true for a page that was only extracted again, and so may yet be visited.
	stillNotDue bool
}

// open starts from what the stores know. Where the catalog lags, the archive is right.
func (l *ledger) open(v *candidate) *settlement {
	s := &settlement{ledger: l, v: v, write: source.Write{Copy: v.Copy}, page: v.Page}
	c, page := &s.write.Copy, &s.page
	if c.Key, c.Address = v.Key, v.Address(); c.Address == "" || v.Copy.Forgotten {
		c.Address = v.URL.String()
	}
	if page.Key, page.FoundOn = v.Key, v.FoundOn(); !v.Offline {
		page.Reason, page.Detail, page.Target, page.Status = "", nil, "", v.Status
	}
	if listed := l.queue.listed[xxh3.HashString(v.Key)]; listed > unixSeconds(page.SitemapLatest) {
		page.SitemapLatest = time.Unix(listed, 0).UTC()
		page.SitemapDate = cmp.Or(page.SitemapDate, page.SitemapLatest)
	}
	return s
}

// close adds to the batch whatever differs from what the stores have.
func (s *settlement) close() {
	v, w, b := s.v, &s.write, &s.batch
	if c := &w.Copy; len(w.Events) > 0 && c.Stored() { // without an event, copies of the record would not learn of it
		c.FoundOn, c.StatedAt = cmp.Or(c.FoundOn, s.page.FoundOn), cmp.Or(c.StatedAt, s.page.SitemapDate, s.page.HeaderDate)
	}
	isBlank := v.Copy.Key == "" && w.Copy.Withheld == "" && !w.Copy.Stored()
	if !isBlank && (w.Copy != v.Copy || w.SetLinks || w.Action != source.KeepContent) {
		b.Writes = append(b.Writes, *w)
	}
	if s.stillNotDue {
		s.queue.set(v.Key, notDue)
	} else if s.queue.entry(v.Key).state != entered {
		s.queue.set(v.Key, settled)
	}
	if s.deleted {
		b.Pages.Delete = append(b.Pages.Delete, v.Key)
		return
	}
	s.page.CopyFrom(&w.Copy)
	if f := &v.Fetched; !w.Copy.Stored() && v.Ending.Outcome == visit.Excluded {
		s.page.FileType, s.page.ContentType, s.page.Size = f.FileType, f.ContentType, f.Size
		s.page.Title = cmp.Or(f.Title, v.Page.Title, v.Lead.Text) // a file's title, should it be wanted later
	}
	if s.page != v.Page {
		b.Pages.Save = append(b.Pages.Save, s.page)
	}
}

// visited records that the server answered for the page.
func (s *settlement) visited(state source.State, changed bool) {
	v, page := s.v, &s.page
	if page.State = state; v.Offline {
		page.State = cmp.Or(v.Page.State, state)
		return
	}
	// A change that the site has pointed out, or a new post that shifts all its listings, says nothing of the other pages.
	if e := s.queue.entry(v.Key); v.Copy.Stored() && v.Copy.PageType != source.ListingPage && !e.hinted && e.listed <= e.visited {
		s.surge.Add(page, changed, v.At)
	}
	if s.policy.Visited(page, changed, &s.siblings, v.At); v.covered && v.Page.LastVisited.IsZero() {
		s.policy.StartCalm(page)
	}
	if !v.Fetched.Rendering.Browser { // a shell's date says nothing of what fills it
		page.HeaderDate = cmp.Or(page.HeaderDate, v.HeaderDate)
	}
	if v.Downloaded {
		page.LastDownloaded = v.At
	}
}

// withhold keeps the links and validators of a page that was read and is not stored.
func (s *settlement) withhold(reason source.Reason) {
	s.write.Withhold(s.v.Fetched, reason)
	s.write.Copy.Forced, s.write.Links, s.write.SetLinks = s.v.Forced, s.v.links, s.v.hasLinks
	s.duplicates.addAlternate(&s.write.Copy)
}

// keepsRecord reports whether pages that are left out for a reason are withheld, rather than forgotten.
func keepsRecord(reason source.Reason) bool {
	return reason == source.NoIndex || reason == source.Duplicate || reason == source.Redirected
}

func (s *settlement) announce(kind event.Type) *event.Event {
	e := s.write.Announce(&s.run.Source, kind, s.v.At)
	if kind != event.PageReindexed {
		s.news.pages[s.v.Key] = e.Revision
	}
	return e
}

// store keeps a body that was read, unless it is a duplicate or there is no room.
func (s *settlement) store(ctx context.Context) error {
	v, w := s.v, &s.write
	if keeper, duplicate := s.duplicates.keeperFor(v); duplicate {
		s.exclude(source.Duplicate, nil)
		s.page.Target = keeper
		return nil
	}
	if !s.limit.admits(v) {
		s.exclude(source.PageLimit, nil)
		s.page.Status = 0 // so that each run decides anew
		return nil
	}
	if w.Content = (source.Version{Seen: v.At, Body: v.Body, Text: v.text, Links: v.contentLinks, Observed: v.Observed}); v.Document != nil {
		w.Content.Text = s.visitor.Text(v.Document)
	}
	w.Content.Observed.Recorded = [32]byte{}
	movedFrom, change, err := s.traceMove(ctx, v, w.Content.Text)
	if err != nil {
		return err
	}
	wasThere := s.duplicates.keep(v) || v.Exposed
	w.Describe(v.Fetched)
	w.Copy.Forced, w.Copy.TextHash, w.Links, w.SetLinks = v.Forced, xxh3.HashString(w.Content.Text), v.links, v.hasLinks
	w.Copy.Restless = len(v.Streaks) > 0 || v.Reread && v.Copy.Restless
	s.limit.note(&w.Copy, v.Home)
	delete(s.removals.held, v.Key)
	if s.showItems(s.bounds.Baseline == nil || !v.Copy.HasHistory() && wasThere); v.Copy.Missing {
		s.announce(event.PageRestored)
	}
	switch {
	case !v.Copy.Stored():
		s.enterIndex(movedFrom, wasThere, change)
	case change != nil:
		s.addVersion(change)
		s.batch.Counts.Changed++
	case v.Reextracted, v.Copy.Withdrawn(), !w.Copy.SameRecord(&v.Copy), v.Reread && v.Copy.FoundOn == "" && s.page.FoundOn != "":
		w.Action = source.ReplaceContent
		s.announce(event.PageReindexed)
		s.countUnchanged()
	default:
		w.Action, w.Content.Text = source.ReplaceBody, ""
		w.Content.Observed.Recorded = cmp.Or(v.Observed.Recorded, v.Copy.BodyHash) // no event tells the record's copies of another
		s.countUnchanged()
	}
	s.visited(source.Indexed, change != nil && !hasShifted(s.v))
	return s.markEcho(ctx)
}

// enterIndex stores a page that is new, has moved here or is back.
func (s *settlement) enterIndex(movedFrom string, wasThere bool, change *event.Change) {
	s.write.Copy.LeftAt = time.Time{}
	created := s.announce(event.PageCreated)
	created.Returned, created.MovedFrom = s.v.Copy.HasHistory(), movedFrom
	created.Baseline = s.bounds.Baseline == nil || !created.Reappeared() && wasThere
	if change == nil && created.Returned {
		s.write.Action = source.ReplaceContent
	} else {
		s.addVersion(change)
	}
	s.limit.stored++
	s.batch.Counts.New++
}

// addVersion makes the body that was read a new version, and announces its change if it has one.
func (s *settlement) addVersion(change *event.Change) {
	w, c := &s.write, &s.write.Copy
	w.Action, c.Version, c.Versions = source.AddVersion, c.Version+1, min(c.Versions+1, s.run.Source.KeepVersions)
	if change != nil {
		w.Content.Change, c.ChangedAt = *change, s.v.At
		changed := s.announce(event.PageChanged)
		changed.Data.Change, changed.Data.Previous = *change, s.v.Previous
	}
}

func (s *settlement) countUnchanged() {
	switch {
	case !s.v.Offline:
		s.batch.Counts.Unchanged++
	case s.queue.entry(s.v.Key).state == queuedOffline:
		s.stillNotDue = true
	default:
		s.batch.Counts.Fresh++
	}
}

// showItems adds to the batch the views of a page that is stored.
func (s *settlement) showItems(baseline bool) {
	for _, view := range s.v.Views {
		if len(view.Items) > 0 || s.v.Copy.Stored() {
			view.Owner, view.Baseline, view.At = s.v.Key, baseline, s.v.At
			s.batch.Views = append(s.batch.Views, view)
		}
	}
}

// release lets other pages take over the content and the items of one that is going.
func (s *settlement) release() {
	s.duplicates.release(&s.write.Copy)
	s.batch.Views = append(s.batch.Views, items.View{Owner: s.v.Key, At: s.v.At})
}

// confirm settles a page whose body is the one that was read before.
func (s *settlement) confirm() {
	c := &s.write.Copy
	c.Restless = c.Restless && s.v.Offline
	if c.ETag, c.LastModified = s.v.Fetched.ETag, s.v.Fetched.LastModified; c.Stored() {
		s.countUnchanged()
		s.visited(source.Indexed, false)
		return
	}
	s.page.Reason, s.page.Target = source.Duplicate, s.duplicates.keepers[c.Fingerprint].key
	s.batch.Counts.Excluded++
	s.visited(source.Excluded, false)
}

// keepOld settles a page whose change has not held. It is due again at once.
func (s *settlement) keepOld() {
	s.write.Action, s.write.Content.Observed = source.Observe, s.v.Observed
	s.write.Copy.ETag, s.write.Copy.LastModified, s.write.Copy.Restless = "", "", false
	s.countUnchanged()
	s.visited(source.Indexed, false)
	s.page.NextVisit = time.Time{}
}

// leave takes the page out of the index, and returns the event that says so. If the page is not
// in the index, that event is not logged.
func (s *settlement) leave(reason source.Reason) *event.Event {
	if !s.write.Copy.Stored() {
		return &event.Event{}
	}
	delete(s.removals.held, s.v.Key)
	s.release()
	s.limit.stored--
	delete(s.limit.listings, s.v.Key)
	s.batch.Counts.Removed++
	return s.write.Leave(&s.run.Source, reason, s.v.At)
}

func (s *settlement) exclude(reason source.Reason, detail *problem.Problem) {
	v := s.v
	switch {
	case s.mustHold(reason):
		s.hold(reason)
	case keepsRecord(reason):
		s.leave(reason)
		s.withhold(reason)
	case v.Copy.Key != "" && !v.Copy.Forgotten:
		s.leave(reason)
		s.write.Forget()
	}
	if s.batch.Counts.Excluded++; reason == source.PageLimit {
		s.limit.rejected++
	}
	if v.Status != 0 {
		s.visited(source.Excluded, false)
	} else if !v.Offline {
		s.page.NextVisit, s.page.Failures, s.page.Blocks = time.Time{}, 0, 0
	}
	s.page.State, s.page.Reason, s.page.Detail = source.Excluded, reason, detail
}

// redirect lets a page's content go at once only if it has moved within the site. Any other
// redirect may be a passing one, to a login or a notice, and has to be seen again and again.
func (s *settlement) redirect() {
	v, c, to := s.v, &s.write.Copy, &s.v.Ending
	s.page.Target, s.page.Detail = to.Target.Key(), to.Detail
	moved := to.Permanent && (v.Home || s.bounds.Reaches(to.Target) && !s.bounds.Scope.IsEntrance(s.page.Target))
	if c.Stored() && c.Held == "" && !moved && s.page.Failures+1 < revisit.FailuresToPause {
		s.page.State, s.page.LastVisited, s.page.NextVisit = source.Redirect, v.At, time.Time{}
		if s.page.Failures++; !v.Home && s.mustHold(source.Redirected) {
			s.removals.diverted, s.removals.found = append(s.removals.diverted, v.Key), s.removals.found+1
		}
		return
	}
	isMove := moved && !s.queue.entry(s.page.Target).wasStored && s.moves.note(&v.Copy, v.Key, s.page.Target)
	if !isMove && !v.Home && s.mustHold(source.Redirected) {
		s.hold(source.Redirected)
	} else {
		if removed := s.leave(source.Redirected); to.Permanent {
			removed.MovedTo = s.page.Target
		}
		s.withhold(source.Redirected)
	}
	s.visited(source.Redirect, false)
}

// fail never touches the page's content, until the page is given up.
func (s *settlement) fail() {
	v, c, failure := s.v, &s.write.Copy, &s.v.Ending
	s.batch.Counts.Failed++
	s.page.Reason, s.page.Detail = failure.Reason, failure.Detail
	asked := s.run.SinglesOut(v.URL)
	if asked && v.Record.Key() == "" && failure.Reason == source.NotFound && v.Lead.From == "" && len(s.run.Pages) > 0 {
		s.unknownPage, s.deleted = errNoSuchPage.With(v.Problem()), true // the source itself is well
		return
	}
	if asked {
		s.run.Warnings.Add("", v.Problem())
	}
	if v.Gone() && c.Stored() && !c.Missing {
		s.release()
		c.Missing = true
		s.announce(event.PageMissing)
	}
	switch blameless := v.massFailure || failure.Throttled || failure.Faulted; {
	case v.massFailure && s.run.AcceptRemovals:
		s.delete(failure.Reason)
	case blameless && s.page.State == source.Paused:
	case blameless:
		s.page.State, s.page.NextVisit = source.Failing, time.Time{}
	case s.bounds.Scope.IsEntrance(v.Key): // it is read on every run, and never given up
		s.page.State, s.page.LastVisited, s.page.NextVisit = source.Failing, v.At, time.Time{}
		s.page.Failures++
	case s.policy.Failed(&s.page, v.At):
		s.leave(failure.Reason)
		s.write.DropVersions()
		s.delete(failure.Reason)
	}
}

// delete takes a page out of the index and the catalog.
func (s *settlement) delete(reason source.Reason) {
	s.leave(reason)
	s.write.Forget()
	s.deleted = true
}
