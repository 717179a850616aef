// Package feed reads a source that is a feed: the one at its address, or the one that the page there advertises.
package feed

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/freshet/freshet/internal/event"
	syndication "github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Reader reads feeds. Like other feed readers it fetches what the user has named, whatever the site
// says to search engines in robots.txt or with noindex. It does keep to a Crawl-delay.
type Reader struct{}

// Try does nothing: a source is only taken for a feed when the user says so, or the site reader has seen it.
func (Reader) Try(context.Context, *ingest.Run) (ingest.Finding, error) { return ingest.Finding{}, nil }

// Read polls the feed, and keeps its latest document alone. Its entries have events; it has none.
func (Reader) Read(ctx context.Context, run *ingest.Run) error {
	if err := run.OpenRobots(ctx); err != nil && !errors.Is(err, ingest.ErrRobotsUnavailable) {
		return err
	}
	a, err := find(ctx, run)
	defer a.release()
	if err != nil {
		return err
	}
	if a.failure != nil {
		return fail(ctx, run, a)
	}
	batch, err := store(ctx, run, a)
	if err != nil {
		return err
	}
	run.CloseBaseline(false)
	if _, err := run.Commit(context.WithoutCancel(ctx), batch); err != nil {
		return err
	}
	run.Reading.New = run.Counts.ItemsNew
	return run.DropPages(ctx, a.address.Key())
}

// find asks the address at which the feed was last found. The page that advertised it is asked again
// only when the feed is gone.
func find(ctx context.Context, run *ingest.Run) (*fetched, error) {
	address := run.Home()
	if run.Full {
		address = run.Source.URL
	}
	a, err := fetchFeed(ctx, run, address, false)
	if gone := a.status == http.StatusNotFound || a.status == http.StatusGone; err == nil && gone && address != run.Source.URL {
		page, err := fetchFeed(ctx, run, run.Source.URL, false)
		if page.release(); err != nil || !page.advertised.IsZero() {
			a = page
		}
	}
	if err != nil || a.advertised.IsZero() {
		return a, cmp.Or(err, ctx.Err())
	}
	a.release()
	if a, err = fetchFeed(ctx, run, a.advertised, true); err == nil && a.failure == nil {
		run.SetLandings([]weburl.URL{a.address})
	}
	return a, err
}

func fail(ctx context.Context, run *ingest.Run, a *fetched) error {
	batch := ingest.Batch{Counts: source.Counts{Failed: 1}}
	if page := a.Page; !a.Copy.Stored() {
		page.Key, page.Address, page.Status, page.LastVisited = a.address.Key(), a.address.String(), a.status, run.Clock.Now()
		page.State, page.Reason, page.Detail, page.Failures = source.Failing, a.failure.Reason, a.failure.Detail, page.Failures+1
		batch.Pages.Save = []source.Page{page}
	}
	_, err := run.Commit(ctx, batch)
	return cmp.Or(err, run.EntranceError(a.address.Key(), a.status, *a.failure))
}

func store(ctx context.Context, run *ingest.Run, a *fetched) (batch ingest.Batch, err error) {
	now, w := run.Clock.Now(), source.Write{Copy: a.Copy}
	w.Copy.Key, w.Copy.Address = a.address.Key(), a.address.String()
	if a.feed == nil {
		w.Copy.ETag, w.Copy.LastModified = a.described.ETag, a.described.LastModified
	} else {
		if batch.Views, err = views(ctx, run, a, now); err != nil {
			return batch, err
		}
		if a.Copy.Stored() && !a.wasFeed() { // it was a page, under another kind
			w.Announce(&run.Source, event.PageRemoved, now).Data.Reason = string(source.OutOfScope)
		}
		w.Describe(a.described)
		w.Content, w.Action = source.Version{Seen: now, Body: a.body}, source.ReplaceBody
		if c := &w.Copy; !a.Copy.Stored() {
			w.Action, c.Version, c.Versions, c.LeftAt = source.AddVersion, c.Version+1, 1, time.Time{}
		}
	}
	if w.Copy != a.Copy || w.Action != source.KeepContent {
		batch.Writes = []source.Write{w}
	}
	page := a.Page
	page.CopyFrom(&w.Copy)
	page.State, page.Reason, page.Detail, page.Status, page.HeaderDate = source.Indexed, "", nil, http.StatusOK, cmp.Or(page.HeaderDate, a.headerDate)
	if revisit.For(&run.Source).Visited(&page, false, new(revisit.Siblings), now); a.status != http.StatusNotModified {
		page.LastDownloaded = now
	}
	batch.Pages.Save, batch.Counts.Unchanged = []source.Page{page}, 1
	return batch, nil
}

// isFirstFeed reports whether the source has had no feed until now. It may have had pages, under another kind.
func isFirstFeed(ctx context.Context, run *ingest.Run, a *fetched) (bool, error) {
	if run.Memory.Baseline == nil || a.Copy.Stored() {
		return run.Memory.Baseline == nil || !a.wasFeed(), nil
	}
	hadPages := false
	for c, err := range ingest.AllCopies(ctx, run.Archive, run.Source.ID) {
		if err != nil || c.Stored() && c.FileType == source.FeedType { // the feed has moved
			return false, err
		}
		hadPages = hadPages || c.Stored()
	}
	return hadPages, nil
}

// views shows the entries, after those of the stored document if that was read under other rules.
func views(ctx context.Context, run *ingest.Run, a *fetched, now time.Time) (all []items.View, err error) {
	baseline, err := isFirstFeed(ctx, run, a)
	if err != nil {
		return nil, err
	}
	if a.wasFeed() && a.Copy.Rules != a.described.Rules {
		stored, _, err := run.Archive.Version(ctx, run.Source.ID, a.Copy.Key, 0)
		if err != nil {
			return nil, err
		}
		if old, err := syndication.Parse(stored.Body, stored.ContentType, a.base); err == nil {
			all = append(all, items.View{Items: old.Items, Reread: true, Partial: true, Baseline: baseline, At: now})
		}
	}
	return append(all, items.View{Items: a.feed.Items, Deleted: a.feed.Deleted, Partial: a.feed.Truncated, Baseline: baseline, At: now}), nil
}
