// Package hint reads the lists that a site keeps of its own changes: its feeds, WordPress's REST API and MediaWiki's recent changes.
package hint

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxBytes = 10 << 20
	// maxEntries bounds what is taken from one answer, and maxParts the answers to a list that comes in parts.
	maxEntries = 500
	maxParts   = 10
	// maxTemplates is the most pages that MediaWiki takes in one question. templateLag is how long it may take to renew their uses.
	maxTemplates = 50
	templateLag  = 7 * 24 * time.Hour
	// A hint with maxMisses is left alone for dropFor.
	maxMisses = 5
	dropFor   = 30 * 24 * time.Hour
)

// Entry is a page that a hint names.
type Entry struct {
	Address weburl.URL
	// Date is when the page changed, by the site's clock, or zero.
	Date time.Time
	// Fresh is true if the hint has been read before, and did not have this entry in these words.
	Fresh bool
	// Incidental is true if the entry is no reason to take in a page that nothing links, as with a wiki's templates.
	Incidental bool

	digest uint32
	// template is the id of a wiki's page that is made to be shown within others.
	template int64
}

func newEntry(address weburl.URL, date time.Time, words string) Entry {
	return Entry{Address: address, Date: date, digest: uint32(xxh3.HashString(address.Key() + "\x00" + words))}
}

// Reader reads hints during one run.
type Reader struct {
	Session *fetch.Session
	// Permit refuses an address that may not be requested.
	Permit func(context.Context, weburl.URL) error
	Now    time.Time
}

// Read returns a hint's entries, and what to remember of it. One that has not changed may have none.
func (r Reader) Read(ctx context.Context, h source.Hint) ([]Entry, source.Hint, error) {
	request := fetch.Request{URL: h.Address, ETag: h.ETag, LastModified: h.LastModified}
	response, err := r.get(ctx, request)
	if err != nil || response.Status == http.StatusNotModified {
		return nil, h, err
	}
	entries, err := parse(h.Kind, response, r.Now)
	if err != nil {
		return nil, h, err
	}
	if entries = entries[:min(len(entries), maxEntries)]; h.Kind == source.MediaWikiHint {
		if entries, err = r.withUsesOfTemplates(ctx, h, entries); err != nil {
			return nil, h, err
		}
	}
	next := h
	next.Read, next.Seen = r.Now.UTC(), make([]uint32, len(entries))
	for i := range entries {
		next.Seen[i] = entries[i].digest
		entries[i].Fresh = !h.Read.IsZero() && !slices.Contains(h.Seen, entries[i].digest)
	}
	if h.Kind == source.FeedHint { // an API's validators may describe something else than the list
		next.ETag, next.LastModified, _ = ingest.Validators(response.Header, r.Now)
	}
	if h.Kind == source.WordPressHint {
		entries = r.laterParts(ctx, h, entries)
	}
	return entries, next, nil
}

// laterParts follows WordPress's list for as long as all of it is news.
func (r Reader) laterParts(ctx context.Context, h source.Hint, entries []Entry) []Entry {
	for part := 2; part <= maxParts && len(entries) == (part-1)*wordPressPart; part++ {
		if h.Read.IsZero() || !entries[len(entries)-1].Date.After(h.Read) {
			break
		}
		response, err := r.get(ctx, fetch.Request{URL: wordPressPartOf(h.Address, part)})
		if err != nil { // as it is past the list's end
			break
		}
		more, _ := parse(h.Kind, response, r.Now)
		entries = append(entries, more...)
	}
	return entries
}

// withUsesOfTemplates adds the pages that show a template which was edited lately. Recent changes leave them out, and
// a wiki renews them in the background, so they are asked for on later days too.
func (r Reader) withUsesOfTemplates(ctx context.Context, h source.Hint, entries []Entry) ([]Entry, error) {
	since := cmp.Or(h.Read, r.Now).Add(-templateLag)
	edited := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.template == 0 || e.Date.Before(since) })
	if len(edited) == 0 {
		return entries, nil
	}
	slices.SortFunc(edited, func(a, b Entry) int { return b.Date.Compare(a.Date) })
	response, err := r.get(ctx, fetch.Request{URL: usesOf(h.Address, edited[:min(len(edited), maxTemplates)])})
	if err != nil {
		return nil, err
	}
	uses, err := parseMediaWiki(response)
	for _, use := range uses[:min(len(uses), maxEntries)] {
		e := newEntry(use.Address, use.Date, use.Date.String())
		e.Incidental = true
		entries = append(entries, e)
	}
	return entries, err
}

func (r Reader) get(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	if err := r.Permit(ctx, request.URL); err != nil {
		return nil, err
	}
	request.MaxBytes, request.Follow = maxBytes, func(hop fetch.Hop) bool { return r.Permit(ctx, hop.To) == nil }
	response, err := r.Session.Get(ctx, request)
	if err == nil && response.Status != http.StatusOK && response.Status != http.StatusNotModified {
		err = errors.New(ingest.StatusText(response.Status))
	}
	return response, err
}

// Verdict is what a hint was worth in one run.
type Verdict int

// The verdicts.
const (
	// Quiet is for a hint that was read and had little or nothing to say.
	Quiet Verdict = iota
	// Useful is for one that led to news.
	Useful
	// Useless is for one that could not be read, named no page of the site, or named several for nothing.
	Useless
)

// Judged returns a hint after a verdict, which may drop it for a time.
func Judged(h source.Hint, verdict Verdict, now time.Time) source.Hint {
	switch verdict {
	case Quiet:
		h.Misses = max(h.Misses-1, 0)
	case Useful:
		h.Misses = 0
	case Useless:
		if h.Misses++; h.Misses >= maxMisses {
			// When it is tried again, one more miss drops it.
			return source.Hint{Kind: h.Kind, Address: h.Address, Misses: maxMisses - 1, DroppedUntil: now.Add(dropFor).UTC()}
		}
	}
	return h
}
