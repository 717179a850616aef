package crawl

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/trap"
	"github.com/freshet/freshet/internal/weburl"
)

// seed reads the source's history, and queues the pages that are due.
func (r *run) seed(ctx context.Context) error {
	var (
		keys  []string
		leads []source.Lead
	)
	queue := func() error {
		if _, err := r.Frontier.Claim(ctx, keys); err != nil {
			return err
		}
		err := r.Frontier.Push(ctx, leads...)
		keys, leads = keys[:0], leads[:0]
		return err
	}
	for rec, err := range r.records(ctx) {
		if err != nil {
			return err
		}
		address, err := weburl.ParsePage(rec.address())
		if err != nil {
			continue
		}
		r.remember(rec, address)
		standing := r.standing(rec, address)
		r.known[xxh3.HashString(rec.key())] = entry{
			listed: unixSeconds(rec.page.SitemapLatest), visited: unixSeconds(rec.page.LastVisited), standing: standing,
			wasStored: rec.copy.Stored(),
		}
		r.countResting(standing, 1)
		if standing != unclaimed {
			keys = append(keys, rec.key())
		}
		if standing == queued || standing == queuedOffline {
			lead := source.Lead{Address: address.String()}
			if rec.copy.Withheld == source.Duplicate || rec.copy.Held == source.Duplicate {
				lead.Tier = source.Spare
			}
			if rec.page.State == source.Failing && rec.page.Failures == 0 && !r.partial() {
				r.throttlers = append(r.throttlers, lead)
			} else {
				leads = append(leads, lead)
			}
		}
		if len(keys) == paging.PartSize {
			if err := queue(); err != nil {
				return err
			}
		}
	}
	return queue()
}

// remember takes from a record what the run needs to know of the site as a whole.
func (r *run) remember(rec *record, address weburl.URL) {
	isEntrance := r.scope.IsEntrance(rec.key())
	r.duplicates.remember(&rec.copy, isEntrance)
	r.removals.remember(&rec.copy, r.memory.HeldRuns)
	r.classes.remember(&rec.copy, r.started)
	if rec.page.Reason == source.Trap && !r.companions.Recall(address, rec.page.FoundOn, rec.page.Detail) {
		r.traps.Recall(address)
	}
	if !rec.copy.Stored() {
		return
	}
	r.companions.Observe(address, rec.page.FoundOn, false)
	r.stored++
	r.siblings.Add(&rec.page)
	if rec.copy.FileType == filetype.HTML && !rec.copy.Missing && rec.copy.Held == "" && !isEntrance && r.scope.Contains(address) {
		r.panel.consider(r.section(address), address)
	}
}

// standing decides what the run does about a page that it knows.
func (r *run) standing(rec *record, address weburl.URL) standing {
	page, c := &rec.page, &rec.copy
	_, forced := r.forced[rec.key()]
	// A page that the settings take in again needs no link to be found.
	backInScope := c.HasHistory() && r.Source.Kind != source.Feed && r.reaches(address)
	switch {
	case c.Forgotten && page.Key == "" && !backInScope, page.Reason == source.Trap && r.reaches(address):
		return unclaimed
	case r.partial():
		if r.named(address) {
			return queued
		}
		return restingRedirect // a partial run does not count what it leaves alone
	case r.Full, c.Held != "", r.scope.IsEntrance(rec.key()), !rec.inStep(), page.DecidedUnread(), r.due(page, address):
		return queued
	case !forced && (!r.reaches(address) || r.robots.knownRefusal(address) != ""):
		return queued
	case page.State == source.Paused:
		return paused
	case page.State == source.Redirect:
		return restingRedirect
	case forced != c.Forced, forced && !c.Stored(), r.settingsDisagree(page), r.classOutdated(c, address):
		return queued
	case c.FileType == filetype.HTML && c.Rules != r.rulesID && c.Stored():
		return queuedOffline
	case c.FileType == filetype.HTML && c.Rules != r.rulesID && c.Withheld == source.Duplicate:
		return queued
	case page.State == source.Excluded:
		return restingExcluded
	}
	return restingFresh
}

func (r *run) due(page *source.Page, address weburl.URL) bool {
	if r.Interim {
		if _, overridden := r.Source.Overrides.Revisit(address); !overridden {
			return false
		}
	}
	return r.policy.Due(page, r.started)
}

// settingsDisagree reports whether the limits on files now say something else about a page than
// they did at its last visit.
func (r *run) settingsDisagree(page *source.Page) bool {
	_, forced := r.forced[page.Key]
	switch page.Reason {
	case source.FormatDisabled:
		return r.wants(page.FileType)
	case source.TooLarge:
		return page.Size <= int64(r.Source.MaxSize)
	default:
		return page.Stored() && !forced && (!r.wants(page.FileType) || page.Size > int64(r.Source.MaxSize))
	}
}

func (r *run) countResting(s standing, n int) {
	switch s {
	case restingFresh, paused:
		r.counts.Fresh += n
	case restingExcluded:
		r.counts.Excluded += n
	default:
	}
}

// summon queues a known page although it is not due.
func (r *run) summon(ctx context.Context, lead source.Lead, key string) error {
	e, _ := r.known.get(key)
	if e.standing == queued {
		return nil
	}
	r.countResting(e.standing, -1)
	r.known.set(key, queued)
	if e.standing == queuedOffline {
		return nil // it is in the queue already, and is now fetched
	}
	return r.Frontier.Push(ctx, lead)
}

// seedNamed queues the pages that the user has named and that history does not know.
func (r *run) seedNamed(ctx context.Context) error {
	pages := slices.Clone(r.Pages)
	for _, page := range r.forced {
		if !r.partial() || r.named(page) {
			pages = append(pages, page)
		}
	}
	if r.partial() && r.named(r.home) {
		pages = append(pages, r.home)
	}
	claimed, err := r.Frontier.Claim(ctx, keysOf(pages))
	if err != nil {
		return err
	}
	for _, i := range claimed {
		if err := r.Frontier.Push(ctx, source.Lead{Address: pages[i].String()}); err != nil {
			return err
		}
	}
	if r.partial() && r.Frontier.Len() == 0 {
		r.warnings.add("no known page matches --only; to read a page that is new, give its address to `freshet crawl`")
	}
	return nil
}

// followStoredLinks queues what the stored pages link to and no run has reached: a run was
// interrupted, or the settings are wider now.
func (r *run) followStoredLinks(ctx context.Context) error {
	read := func(after string, limit int) ([]source.Outlinks, error) {
		return r.Archive.LinksAfter(ctx, r.Source.ID, after, limit)
	}
	for page, err := range paging.All("", read, func(page *source.Outlinks) string { return page.Key }) {
		if err != nil {
			return err
		}
		// Nearly every address is its own key, and was seen, so it need not be parsed.
		unseen, err := r.Frontier.Claim(ctx, page.Links)
		if err != nil {
			return err
		}
		for _, i := range unseen {
			if err := r.followStoredLink(ctx, page, page.Links[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) followStoredLink(ctx context.Context, from *source.Outlinks, link string) error {
	address, err := weburl.ParsePage(link)
	if err != nil || !r.reaches(address) {
		return nil
	}
	if address.Key() != link {
		if claimed, err := r.Frontier.Claim(ctx, []string{address.Key()}); err != nil || len(claimed) == 0 {
			return err
		}
	}
	return r.Frontier.Push(ctx, leadTo(address, from.Key, from.Barren))
}

func leadTo(address weburl.URL, from string, barren int) source.Lead {
	lead := source.Lead{Address: address.String(), From: from, Barren: barren}
	if barren > trap.BarrenStep {
		lead.Tier = source.Doubtful
	}
	return lead
}

func keysOf(addresses []weburl.URL) []string {
	keys := make([]string, len(addresses))
	for i, address := range addresses {
		keys[i] = address.Key()
	}
	return keys
}
