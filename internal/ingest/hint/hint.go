// Package hint reads the lists that a site keeps of its own changes: its feeds, WordPress's REST API and MediaWiki's recent changes.
package hint

import (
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

	digest uint32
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
	entries = entries[:min(len(entries), maxEntries)]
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
