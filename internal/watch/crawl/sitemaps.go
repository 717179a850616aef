package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/sitemap"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/revisit"
	"github.com/freshet/freshet/internal/weburl"
)

// maxSitemaps bounds the sitemap files that one run reads.
const maxSitemaps = 5000

// listing is what one sitemap says of the source's pages.
type listing struct {
	from    sitemapFile
	entries []listed
}

type listed struct {
	address weburl.URL
	date    time.Time
}

type sitemapFile struct {
	address weburl.URL
	// guessed files were named by nobody, so their absence is no news.
	guessed bool
	// given files are the user's, and added ones were given since the last complete run.
	given, added bool
}

// readSitemaps reads each sitemap once, and sends on the pages that it lists.
func (r *run) readSitemaps(ctx context.Context, listings chan<- listing) {
	var queue []sitemapFile
	seen := map[string]bool{}
	add := func(base weburl.URL, ref string, file sitemapFile) {
		var err error
		if file.address, err = base.Resolve(ref); err != nil || seen[file.address.Key()] {
			return
		}
		if len(seen) == maxSitemaps {
			r.warnings.add(fmt.Sprintf("only the first %d sitemap files were read", maxSitemaps))
			return
		}
		seen[file.address.Key()], queue = true, append(queue, file)
	}
	for _, ref := range r.Source.Sitemaps {
		add(r.home, ref, sitemapFile{given: true, added: r.baseline != nil && !slices.Contains(r.baseline.Sitemaps, ref)})
	}
	for _, ref := range slices.Concat(r.robots.own.Sitemaps(), r.robots.siteRules(r.home).Sitemaps()) {
		add(r.home, ref, sitemapFile{})
	}
	add(r.home, "/sitemap.xml", sitemapFile{guessed: true})

	for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		file := queue[0]
		parsed, err := r.readSitemap(ctx, file)
		if err != nil && !file.guessed && ctx.Err() == nil {
			r.warnings.addFor(file.address.Key(), "the sitemap was not read: "+err.Error())
		}
		for _, warning := range parsed.Warnings {
			r.warnings.addFor(file.address.Key(), warning)
		}
		if parsed.Index {
			for _, entry := range parsed.Entries {
				add(file.address, entry.Loc, sitemapFile{added: file.added})
			}
			continue
		}
		select {
		case listings <- r.listingOf(file, parsed.Entries):
		case <-ctx.Done():
		}
	}
}

func (r *run) readSitemap(ctx context.Context, file sitemapFile) (sitemap.File, error) {
	permit := func(address weburl.URL) error {
		if file.given {
			return nil
		}
		why, err := r.robots.refusal(ctx, address)
		if why != "" {
			return errors.New(why)
		}
		return err
	}
	if err := permit(file.address); err != nil {
		return sitemap.File{}, err
	}
	response, err := r.session.Get(ctx, fetch.Request{
		URL:      file.address,
		MaxBytes: sitemap.MaxBytes,
		Follow:   func(hop fetch.Hop) bool { return permit(hop.To) == nil },
	})
	if err != nil {
		return sitemap.File{}, err
	}
	if response.Status != http.StatusOK {
		return sitemap.File{}, errors.New("the server answered " + statusText(response.Status))
	}
	return sitemap.Parse(response.Body)
}

func (r *run) listingOf(file sitemapFile, entries []sitemap.Entry) listing {
	l := listing{from: file}
	dates := make([]time.Time, len(entries))
	for i, entry := range entries {
		dates[i] = entry.LastMod
	}
	dates = revisit.CredibleDates(dates, r.Clock.Now())
	for i, entry := range entries {
		if address, err := file.address.Resolve(entry.Loc); err == nil && r.reaches(address) {
			l.entries = append(l.entries, listed{address, dates[i]})
		}
	}
	return l
}

// takeListing queues the pages of a sitemap that are new, or that it says have changed.
func (r *run) takeListing(ctx context.Context, l listing) error {
	keys := make([]string, len(l.entries))
	for i, entry := range l.entries {
		keys[i] = entry.address.Key()
	}
	claimed, err := r.Frontier.Claim(ctx, keys)
	if err != nil {
		return err
	}
	leadFor := func(i int) source.Lead {
		return source.Lead{Address: l.entries[i].address.String(), From: l.from.address.Key(), Exposed: l.from.added}
	}
	for _, i := range claimed {
		if err := r.Frontier.Push(ctx, leadFor(i)); err != nil {
			return err
		}
	}
	var update source.PageUpdate
	for i, key := range keys {
		hash, date := xxh3.HashString(key), unixSeconds(l.entries[i].date)
		r.listed[hash] = max(r.listed[hash], date)
		e, known := r.known[hash]
		if !known || date <= e.listed {
			continue
		}
		// A first date is news only if it is later than the last visit.
		due := e.standing.resting() && (e.listed > 0 || date > e.visited)
		update.Listings = append(update.Listings, source.Listing{Key: key, Date: l.entries[i].date, Due: due})
		e.listed = date
		r.known[hash] = e
		if due {
			if err := r.summon(ctx, leadFor(i), key); err != nil {
				return err
			}
		}
	}
	r.catalog.update(ctx, update)
	return nil
}
