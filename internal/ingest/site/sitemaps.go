package site

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/sitemap"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/schedule/revisit"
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

// sitemapReader reads each of a site's sitemaps once, beside the workers.
type sitemapReader struct {
	bounds   *visit.Bounds
	session  *fetch.Session
	robots   *ingest.Robots
	warnings *ingest.Warnings
	clock    clock.Clock
	parse    func([]byte) (sitemap.File, error)

	queue []sitemapFile
	seen  map[string]bool
}

func newSitemapReader(run *ingest.Run, bounds *visit.Bounds) *sitemapReader {
	r := &sitemapReader{
		bounds: bounds, session: run.Session, robots: run.Robots, warnings: run.Warnings, clock: run.Clock, parse: sitemap.Parse, seen: map[string]bool{},
	}
	for _, ref := range run.Source.Sitemaps {
		r.add(bounds.Home, ref, sitemapFile{given: true, added: bounds.Baseline != nil && !slices.Contains(bounds.Baseline.Sitemaps, ref)})
	}
	for _, ref := range run.Robots.Sitemaps(bounds.Home) {
		r.add(bounds.Home, ref, sitemapFile{})
	}
	r.add(bounds.Home, "/sitemap.xml", sitemapFile{guessed: true})
	return r
}

func (r *sitemapReader) add(base weburl.URL, ref string, file sitemapFile) {
	var err error
	switch file.address, err = base.Resolve(ref); {
	case err != nil || r.seen[file.address.Key()]:
	case len(r.seen) == maxSitemaps:
		r.warnings.Add("", errManySitemaps.With(maxSitemaps))
	default:
		r.seen[file.address.Key()], r.queue = true, append(r.queue, file)
	}
}

// readAll sends on the pages that each sitemap lists, and then closes the channel.
func (r *sitemapReader) readAll(ctx context.Context, listings chan<- listing) {
	defer close(listings)
	for ; len(r.queue) > 0 && ctx.Err() == nil; r.queue = r.queue[1:] {
		file := r.queue[0]
		l, err := r.read(ctx, file)
		if err != nil && ctx.Err() == nil && (!file.guessed || errors.Is(err, ingest.ErrFault)) {
			r.warnings.Add(file.address.Key(), errSitemapUnread.With(err))
		}
		select {
		case listings <- l:
		case <-ctx.Done():
		}
	}
}

// read keeps a panic to its file, as it would otherwise end the process.
func (r *sitemapReader) read(ctx context.Context, file sitemapFile) (l listing, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			l, err = listing{}, ingest.ErrFault.With(fault)
		}
	}()
	body, err := r.download(ctx, file)
	if err != nil {
		return l, err
	}
	parsed, err := r.parse(body)
	for _, warning := range parsed.Warnings {
		r.warnings.Add(file.address.Key(), warning)
	}
	dates := make([]time.Time, len(parsed.Entries))
	for i, entry := range parsed.Entries {
		dates[i] = entry.LastMod
	}
	l.from, dates = file, revisit.CredibleDates(dates, r.clock.Now())
	for i, entry := range parsed.Entries {
		if parsed.Index {
			r.add(file.address, entry.Loc, sitemapFile{added: file.added})
		} else if address, err := file.address.Resolve(entry.Loc); err == nil && r.bounds.Reaches(address) {
			l.entries = append(l.entries, listed{address, dates[i]})
		}
	}
	return l, err
}

func (r *sitemapReader) download(ctx context.Context, file sitemapFile) ([]byte, error) {
	if !file.given {
		if err := r.robots.Permit(ctx, file.address); err != nil {
			return nil, err
		}
	}
	response, err := r.session.Get(ctx, fetch.Request{
		URL: file.address, MaxBytes: sitemap.MaxBytes,
		Follow: func(hop fetch.Hop) bool { return file.given || r.robots.Permit(ctx, hop.To) == nil },
	})
	if err != nil {
		return nil, err
	}
	if response.Status != http.StatusOK {
		return nil, ingest.ResponseFailure(response).Detail
	}
	return response.Body, nil
}
