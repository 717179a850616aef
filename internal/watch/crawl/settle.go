package crawl

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/revisit"
)

// settlement is one page's future in the making.
type settlement struct {
	*run
	v     *visit
	write source.Write
	page  source.Page
	// deleted is true for a page that leaves the catalog too.
	deleted bool
}

// settle decides what becomes of a page, and adds that to the batch. Every outcome comes through here.
func (r *run) settle(ctx context.Context, v *visit) error {
	if v.reserved {
		r.reserved--
	}
	r.duplicates.catchUp(v)
	if v.outcome == read {
		if deferred, err := r.deferBehindKeeper(ctx, v); deferred || err != nil {
			return err
		}
		if err := r.displaceKeeper(ctx, v); err != nil {
			return err
		}
		if err := r.traceMove(ctx, v); err != nil {
			return err
		}
	}
	if v.copy.Stored() && !v.offline && v.reason != source.Robots {
		r.removals.checked++
	}
	s := r.open(v)
	switch v.outcome {
	case read:
		s.store()
	case unchanged:
		s.confirm()
	case excluded:
		s.exclude(v.reason, v.detail)
	case redirected:
		s.redirect()
	case failed:
		s.fail()
	case outOfScope:
		s.delete(source.OutOfScope)
	}
	s.close()
	return nil
}

// open starts from what the stores know. Where the catalog lags, the archive is right.
func (r *run) open(v *visit) *settlement {
	s := &settlement{run: r, v: v, write: source.Write{Copy: v.copy}, page: v.page}
	c, page := &s.write.Copy, &s.page
	c.Key, c.Address = v.key, cmp.Or(v.address(), v.url.String())
	if v.copy.Forgotten {
		c.Address = v.url.String()
	}
	page.Key, page.FoundOn = v.key, v.foundOn()
	if !v.offline {
		page.Reason, page.Detail, page.Target, page.Status = "", "", "", v.status
	}
	if listed := r.listed[xxh3.HashString(v.key)]; listed > unixSeconds(page.SitemapLatest) {
		page.SitemapLatest = time.Unix(listed, 0).UTC()
		page.SitemapDate = cmp.Or(page.SitemapDate, page.SitemapLatest)
	}
	return s
}

// close adds to the batch whatever differs from what the stores have.
func (s *settlement) close() {
	v, w, b := s.v, &s.write, &s.batch
	isBlank := v.copy.Key == "" && w.Copy.Withheld == "" && !w.Copy.Stored()
	if !isBlank && (w.Copy != v.copy || w.SetLinks || w.Action != source.KeepContent) {
		b.writes = append(b.writes, *w)
	}
	if e, _ := s.known.get(v.key); e.standing != entered {
		s.known.set(v.key, settled)
	}
	if s.deleted {
		b.pages.Delete = append(b.pages.Delete, v.key)
		return
	}
	s.page.Mirror(&w.Copy)
	if f := &v.fetched; !w.Copy.Stored() && v.outcome == excluded {
		s.page.FileType, s.page.ContentType, s.page.Size = f.FileType, f.ContentType, f.Size
		s.page.Title = cmp.Or(f.Title, v.page.Title, v.lead.Text) // a file's title, should it be wanted later
	}
	if s.page != v.page {
		b.pages.Save = append(b.pages.Save, s.page)
	}
}

// visited records that the server answered for the page.
func (s *settlement) visited(state source.State, changed bool) {
	v, page := s.v, &s.page
	page.State = state
	if v.offline {
		page.State = cmp.Or(v.page.State, state)
		return
	}
	s.policy.Visited(page, changed, &s.siblings, v.at)
	page.HeaderDate = cmp.Or(page.HeaderDate, v.headerDate)
	if v.downloaded {
		page.LastDownloaded = v.at
	}
}

// takeFetched describes the page by the body just read, keeping its history.
func (s *settlement) takeFetched() {
	old, c := s.write.Copy, &s.write.Copy
	*c = s.v.fetched
	c.Key, c.Address, c.Revision = old.Key, old.Address, old.Revision
	keepHistory(c, &old)
	c.Withheld, c.Held, c.Forgotten, c.Missing, c.Forced = "", "", false, false, s.v.forced
	s.write.Links, s.write.SetLinks = s.v.links, s.v.setLinks
}

// withhold keeps the links and validators of a page that was read and is not stored.
func (s *settlement) withhold(reason source.Reason) {
	old, c := s.write.Copy, &s.write.Copy
	s.takeFetched()
	if c.Withheld = reason; c.HasHistory() {
		describeLastVersion(c, &old)
	}
	s.duplicates.addSpare(c)
}

// keepsRecord reports whether pages that are left out for a reason are withheld, rather than forgotten.
func keepsRecord(reason source.Reason) bool {
	return reason == source.NoIndex || reason == source.Duplicate || reason == source.Redirected
}

func (s *settlement) announce(kind event.Type) *event.Event {
	return announce(&s.Source, &s.write, kind, s.v.at)
}

// store keeps a body that was read, unless it is a duplicate or there is no room.
func (s *settlement) store() {
	v, w := s.v, &s.write
	if v.fetched.FileType == source.FeedType {
		s.storeFeed()
		return
	}
	if keeper, duplicate := s.duplicates.keeperFor(v); duplicate {
		s.exclude(source.Duplicate, "")
		s.page.Target = keeper
		return
	}
	if !v.copy.Stored() && !v.forced && !v.home && s.full() {
		s.exclude(source.PageLimit, "")
		s.page.Status = 0 // so that each run decides anew
		return
	}
	if v.blocks != nil {
		s.writeText(v)
	}
	knownContent := s.duplicates.keep(v)
	s.takeFetched()
	delete(s.removals.held, v.key)
	w.Content = source.Version{Seen: v.at, Body: v.body, Text: v.text}
	s.showItems(s.baseline == nil || !v.copy.HasHistory() && (v.exposed || knownContent))
	if v.copy.Missing {
		s.announce(event.PageRestored)
	}
	switch {
	case !v.copy.Stored():
		s.enterIndex(knownContent)
	case v.change != nil:
		s.addVersion()
		s.batch.counts.Changed++
	case v.reextracted, v.copy.Withdrawn():
		w.Action = source.ReplaceContent
		s.announce(event.PageReindexed)
		s.countUnchanged()
	default:
		w.Action, w.Content.Text = source.ReplaceBody, ""
		s.countUnchanged()
	}
	s.visited(source.Indexed, v.change != nil)
}

// enterIndex stores a page that is new, has moved here or is back.
func (s *settlement) enterIndex(knownContent bool) {
	v, w := s.v, &s.write
	w.Copy.LeftAt = time.Time{}
	created := s.announce(event.PageCreated)
	created.Returned, created.MovedFrom = v.copy.HasHistory(), v.movedFrom
	created.Baseline = s.baseline == nil || !created.Reappeared() && (v.exposed || knownContent)
	if v.change == nil && created.Returned {
		w.Action = source.ReplaceContent
	} else {
		s.addVersion()
	}
	s.stored++
	s.batch.counts.New++
}

// addVersion makes the body that was read a new version, and announces its change if it has one.
func (s *settlement) addVersion() {
	v, w := s.v, &s.write
	c := &w.Copy
	w.Action, c.Version, c.Versions = source.AddVersion, c.Version+1, min(c.Versions+1, s.Source.KeepVersions)
	if v.change != nil {
		w.Content.Change, c.ChangedAt = *v.change, v.at
		s.announce(event.PageChanged).Data.Change = *v.change
	}
}

func (s *settlement) countUnchanged() {
	if s.v.offline {
		s.batch.counts.Fresh++
	} else {
		s.batch.counts.Unchanged++
	}
}

// confirm settles a page whose body is the one that was read before.
func (s *settlement) confirm() {
	c := &s.write.Copy
	c.ETag, c.LastModified = s.v.fetched.ETag, s.v.fetched.LastModified
	if c.Stored() {
		s.countUnchanged()
		s.visited(source.Indexed, false)
		return
	}
	s.page.Reason, s.page.Target = source.Duplicate, s.duplicates.keepers[c.Fingerprint].key
	s.batch.counts.Excluded++
	s.visited(source.Excluded, false)
}

// leave takes the page out of the index, and returns the event that says so. If the page is not
// in the index, that event is not logged.
func (s *settlement) leave(reason source.Reason) *event.Event {
	if !s.write.Copy.Stored() {
		return &event.Event{}
	}
	delete(s.removals.held, s.v.key)
	s.duplicates.release(&s.write.Copy)
	s.withdrawItems()
	s.stored--
	s.batch.counts.Removed++
	return leaveIndex(&s.Source, &s.write, reason, s.v.at)
}

func (s *settlement) exclude(reason source.Reason, detail string) {
	v := s.v
	switch {
	case s.mustHold(reason):
		s.hold(reason)
	case keepsRecord(reason):
		s.leave(reason)
		s.withhold(reason)
	case v.copy.Key != "" && !v.copy.Forgotten:
		s.leave(reason)
		forgetCopy(&s.write)
	}
	if reason == source.PageLimit {
		s.turnedAway++
	}
	s.batch.counts.Excluded++
	if v.status != 0 {
		s.visited(source.Excluded, false)
	} else if !v.offline {
		s.page.NextVisit, s.page.Failures, s.page.Blocks = time.Time{}, 0, 0
	}
	s.page.State, s.page.Reason, s.page.Detail = source.Excluded, reason, detail
}

// redirect lets a page's content go at once only if it has moved within the site. Any other
// redirect may be a passing one, to a login or a notice, and has to be seen again and again.
func (s *settlement) redirect() {
	v, c := s.v, &s.write.Copy
	s.page.Target, s.page.Detail = v.target.Key(), v.detail
	moved := v.moved && (v.home || s.reaches(v.target) && !s.scope.IsEntrance(v.target.Key()))
	if c.Stored() && c.Held == "" && !moved && s.page.Failures+1 < revisit.FailuresToPause {
		s.page.State, s.page.LastVisited, s.page.NextVisit = source.Redirect, v.at, time.Time{}
		s.page.Failures++
		return
	}
	if isMove := moved && s.noteMove(v); !isMove && !v.home && s.mustHold(source.Redirected) {
		s.hold(source.Redirected)
	} else {
		if removed := s.leave(source.Redirected); v.moved {
			removed.MovedTo = s.page.Target
		}
		s.withhold(source.Redirected)
	}
	s.visited(source.Redirect, false)
}

// fail never touches the page's content, until the page is given up.
func (s *settlement) fail() {
	v, c := s.v, &s.write.Copy
	s.batch.counts.Failed++
	s.page.Reason, s.page.Detail = v.reason, v.detail
	if v.page.Key == "" && v.copy.Key == "" && v.reason == source.NotFound && v.lead.From == "" && len(s.Pages) > 0 {
		s.typo, s.deleted = fmt.Errorf("%w; check the address", v.failure()), true
		return
	}
	if s.partial() {
		s.warnings.add(v.failure().Error())
	}
	if v.gone() && c.Stored() && !c.Missing {
		s.duplicates.release(c)
		s.withdrawItems()
		c.Missing = true
		s.announce(event.PageMissing)
	}
	switch blameless := v.throttled || v.faulted; {
	case blameless && s.page.State == source.Paused:
	case blameless:
		s.page.State, s.page.NextVisit = source.Failing, time.Time{}
	case s.scope.IsEntrance(v.key): // it is read on every run, and never given up
		s.page.State, s.page.LastVisited, s.page.NextVisit = source.Failing, v.at, time.Time{}
		s.page.Failures++
	case s.policy.Failed(&s.page, v.at):
		s.giveUp()
	}
}

// giveUp deletes a page that has kept failing, with its history.
func (s *settlement) giveUp() {
	s.leave(s.v.reason)
	dropVersions(&s.write)
	s.delete(s.v.reason)
}

// delete takes a page out of the index and the catalog.
func (s *settlement) delete(reason source.Reason) {
	s.leave(reason)
	forgetCopy(&s.write)
	s.deleted = true
}
