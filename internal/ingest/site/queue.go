package site

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// queue decides which pages a run visits, and hands them out as tasks.
type queue struct {
	run     *ingest.Run
	bounds  *visit.Bounds
	planner planner
	spare   *spareChecks
	// known holds a small entry for every page, by the hash of its key. Full records are loaded only for a visit.
	known map[uint64]entry
	// listed holds the sitemaps' entries and their dates.
	listed map[uint64]int64
	// unlinked holds the keys of the pages that began the run in that state.
	unlinked []string
	// These pages made an earlier run be postponed, so this one reads them last.
	throttled []source.Lead
	// resumes is true if earlier runs have left pages in the stores.
	resumes, storedLinksFollowed bool
}

type entry struct {
	// listed is the newest date that a sitemap has given, and visited the last visit, in Unix seconds.
	listed, visited int64
	state           pageState
	// wasStored is true if the page was in the index when the run began.
	wasStored bool
	isFile    bool
	// hinted is true once a feed, an API or another page has said that it has changed.
	hinted bool
	// elapsedPercent is the percentage of its window that a page which is not due has behind it.
	elapsedPercent uint8
	// spareRank is above 0 for a page that may have a spare check.
	spareRank float32
}

func newQueue(run *ingest.Run, visitor *visit.Visitor) *queue {
	q := &queue{
		run: run, bounds: visitor.Bounds, planner: planner{run, visitor, revisit.For(&run.Source)},
		known: map[uint64]entry{}, listed: map[uint64]int64{},
	}
	q.spare = newSpareChecks(q)
	return q
}

func (q *queue) entry(key string) entry { return q.known[xxh3.HashString(key)] }

// set changes a page's state, and updates the counts of the pages that are not due.
func (q *queue) set(key string, s pageState) {
	hash := xxh3.HashString(key)
	e := q.known[hash]
	q.count(e.state, -1)
	q.count(s, 1)
	e.state = s
	q.known[hash] = e
}

func (q *queue) count(s pageState, n int) {
	switch s {
	case notDue, paused:
		q.run.Counts.Fresh += n
	case notDueExcluded:
		q.run.Counts.Excluded += n
	default:
	}
}

func (q *queue) isListed(key string) bool {
	_, listed := q.listed[xxh3.HashString(key)]
	return listed
}

// seed shows each page of earlier runs to remember, and queues those that are due.
func (q *queue) seed(ctx context.Context, remember func(*ingest.Record, weburl.URL)) error {
	var (
		keys  []string
		leads []source.Lead
	)
	flush := func() error {
		_, err := q.run.Frontier.Claim(ctx, keys)
		if err == nil {
			err = q.run.Frontier.Push(ctx, leads...)
		}
		keys, leads = keys[:0], leads[:0]
		return err
	}
	for record, err := range q.run.Records(ctx) {
		if err != nil {
			return err
		}
		address, err := weburl.ParsePage(record.Address())
		if err != nil {
			continue
		}
		remember(record, address)
		key, page, c, s := record.Key(), &record.Page, &record.Copy, q.planner.stateOf(record, address)
		e := entry{
			listed: unixSeconds(page.SitemapLatest), visited: unixSeconds(page.LastVisited), state: s, wasStored: c.Stored(),
			isFile: c.FileType != source.HTMLType,
		}
		if s == notDue || s == queuedOffline {
			e.spareRank, e.elapsedPercent = q.spare.consider(page, address), q.planner.policy.ElapsedPercent(page, q.run.Started)
		}
		q.known[xxh3.HashString(key)] = e
		q.count(s, 1)
		if q.resumes = true; s == unlinked {
			q.unlinked = append(q.unlinked, key)
		} else if s != unclaimed {
			keys = append(keys, key)
		}
		lead := source.Lead{Address: address.String()}
		if c.Withheld == source.Duplicate || c.Held == source.Duplicate {
			lead.Tier = source.Spare
		}
		switch {
		case s != queued && s != queuedOffline:
		case page.State == source.Failing && page.Failures == 0 && !q.run.Partial():
			q.throttled = append(q.throttled, lead)
		default:
			leads = append(leads, lead)
		}
		if len(keys) == paging.PartSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// seedNamed queues the pages that the user has named and that history does not know.
func (q *queue) seedNamed(ctx context.Context) error {
	pages := slices.Clone(q.run.Pages)
	for _, page := range q.bounds.Forced {
		if !q.run.Partial() || q.run.Names(page) {
			pages = append(pages, page)
		}
	}
	if q.run.Names(q.bounds.Home) {
		pages = append(pages, q.bounds.Home)
	}
	for _, page := range pages {
		if err := q.add(ctx, page.Key(), source.Lead{Address: page.String()}); err != nil {
			return err
		}
	}
	if q.run.Partial() && q.run.Frontier.Len() == 0 {
		q.run.Warnings.Add("", errNoneNamed)
	}
	return nil
}

// add queues a page unless the run has seen it.
func (q *queue) add(ctx context.Context, key string, lead source.Lead) error {
	if claimed, err := q.run.Frontier.Claim(ctx, []string{key}); err != nil || len(claimed) == 0 {
		return err
	}
	return q.run.Frontier.Push(ctx, lead)
}

// forceVisit queues a known page although it is not due.
func (q *queue) forceVisit(ctx context.Context, key string, lead source.Lead) error {
	was := q.entry(key).state
	switch q.set(key, queued); was {
	case queued, queuedOffline: // it is in the queue already, and is now fetched
		return nil
	case unlinked:
		return q.add(ctx, key, lead)
	default:
		return q.run.Frontier.Push(ctx, lead)
	}
}

// forceHinted is forceVisit for a page that the site has given reason to visit.
func (q *queue) forceHinted(ctx context.Context, key string, lead source.Lead) error {
	q.markHinted(key)
	return q.forceVisit(ctx, key, lead)
}

func (q *queue) markHinted(key string) {
	hash := xxh3.HashString(key)
	if e, known := q.known[hash]; known {
		e.hinted = true
		q.known[hash] = e
	}
}

func (q *queue) queueThrottled(ctx context.Context) error {
	leads := q.throttled
	q.throttled = nil
	return q.run.Frontier.Push(ctx, leads...)
}

// pop returns the next tasks.
func (q *queue) pop(ctx context.Context, wanted int) ([]*visit.Task, error) {
	// A first run takes few at a time, so that the pages just found keep their place in the order.
	if q.resumes {
		wanted = popSize
	}
	leads, err := q.run.Frontier.Pop(ctx, wanted)
	if err != nil {
		return nil, err
	}
	tasks, err := q.tasks(ctx, leads...)
	return slices.DeleteFunc(tasks, func(t *visit.Task) bool { return q.entry(t.Key).state == entered }), err
}

// tasks completes leads with what the stores know of their pages.
func (q *queue) tasks(ctx context.Context, leads ...source.Lead) ([]*visit.Task, error) {
	tasks, records := make([]*visit.Task, len(leads)), map[string]*ingest.Record{}
	for i, lead := range leads {
		address, err := weburl.ParsePage(lead.Address)
		if err != nil {
			return nil, fmt.Errorf("the queue holds an address that cannot be read: %w", err)
		}
		t := &visit.Task{Lead: lead, URL: address, Key: address.Key()}
		s := q.entry(t.Key).state
		if _, t.Forced = q.bounds.Forced[t.Key]; s != 0 {
			records[t.Key] = &t.Record
		}
		t.Offline, tasks[i] = s == queuedOffline, t
	}
	return tasks, q.run.Load(ctx, records)
}

// enter returns the task for an address on the way to the home page, which does not go through the queue.
func (q *queue) enter(ctx context.Context, lead source.Lead) (*visit.Task, error) {
	tasks, err := q.tasks(ctx, lead)
	if err != nil {
		return nil, err
	}
	t := tasks[0]
	q.bounds.SetHome(t.URL)
	_, t.Forced = q.bounds.Forced[t.Key]
	t.Home, t.Offline = true, false
	q.set(t.Key, entered)
	_, err = q.run.Frontier.Claim(ctx, []string{t.Key})
	return t, err
}

// followStoredLinks queues, once in a run, what the stored pages link to and the run has not reached:
// a page without content, or one that an interrupted run or narrower settings left out.
func (q *queue) followStoredLinks(ctx context.Context) error {
	if q.storedLinksFollowed || !q.resumes || q.run.Partial() {
		return nil
	}
	q.storedLinksFollowed = true
	read := func(after string, limit int) ([]source.Outlinks, error) {
		return q.run.Archive.LinksAfter(ctx, q.run.Source.ID, after, limit)
	}
	for page, err := range paging.All("", read, func(page *source.Outlinks) string { return page.Key }) {
		if err == nil {
			err = q.followLinksOf(ctx, page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) followLinksOf(ctx context.Context, page *source.Outlinks) error {
	// Nearly every address is its own key, and was seen, so it need not be parsed.
	links := slices.DeleteFunc(page.Links, func(link string) bool { return link == page.Key })
	unseen, err := q.run.Frontier.Claim(ctx, links)
	for _, i := range unseen {
		address, wrong := weburl.ParsePage(links[i])
		switch {
		case err != nil || wrong != nil || !q.bounds.Reaches(address):
		case address.Key() == links[i]:
			err = q.run.Frontier.Push(ctx, leadTo(address, page.Key, page.Barren))
		default:
			err = q.add(ctx, address.Key(), leadTo(address, page.Key, page.Barren))
		}
	}
	return err
}

// takeListing queues the pages of a sitemap that are new, or that it says have changed.
func (q *queue) takeListing(ctx context.Context, l listing) error {
	keys := make([]string, len(l.entries))
	for i, listed := range l.entries {
		keys[i] = listed.address.Key()
	}
	leadFor := func(i int) source.Lead {
		return source.Lead{Address: l.entries[i].address.String(), From: l.from.address.Key(), Exposed: l.from.added}
	}
	claimed, err := q.run.Frontier.Claim(ctx, keys)
	for _, i := range claimed {
		err = cmp.Or(err, q.run.Frontier.Push(ctx, leadFor(i)))
	}
	var batch ingest.Batch
	for i, key := range keys {
		hash, date := xxh3.HashString(key), unixSeconds(l.entries[i].date)
		q.listed[hash] = max(q.listed[hash], date)
		e, known := q.known[hash]
		if !known || date <= e.listed {
			continue
		}
		// A first date is news only if it is later than the last visit.
		due := e.state.isNotDue() && (e.listed > 0 || date > e.visited)
		batch.Pages.SitemapDates = append(batch.Pages.SitemapDates, source.SitemapDate{Key: key, Date: l.entries[i].date, Due: due})
		e.listed = date
		if q.known[hash] = e; due {
			err = cmp.Or(err, q.forceVisit(ctx, key, leadFor(i)))
		}
	}
	if err == nil {
		_, err = q.run.Commit(ctx, batch)
	}
	return err
}

func unixSeconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}
