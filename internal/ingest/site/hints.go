package site

import (
	"context"
	"errors"
	"slices"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/ingest/hint"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// minFalseHints is how many pages a hint must name for nothing to be blamed. Editors do save a page unchanged.
const minFalseHints = 3

var errOffHost = errors.New("it is on another host")

// hints makes due the pages that the site itself says have changed.
type hints struct {
	queue *queue
	// readings has one for each of the source's hints, once they have been read.
	readings []hintReading
	// complete holds the hints that work, and list all edits.
	complete []source.Hint
	// others holds, by key, the leads that wait for followNew.
	others map[string]source.Lead
}

type hintReading struct {
	hint             source.Hint
	skipped, useless bool
	entries          []hint.Entry
	// named holds the keys of the pages that were queued on its word.
	named []string
}

// read reads the hints. It comes before the site's pages, whose first windows depend on it.
func (h *hints) read(ctx context.Context, home *candidate) {
	run, scope := h.queue.run, &h.queue.bounds.Scope
	if scope.Single() {
		return
	}
	if home.Document != nil {
		run.Memory.Hints = hint.Discover(home.Document, scope.OnHost, run.Memory.Hints)
	}
	if run.Full || run.Interim {
		return
	}
	reader := hint.Reader{Session: run.Session, Now: run.Clock.Now(), Permit: func(ctx context.Context, address weburl.URL) error {
		if !scope.OnHost(address) {
			return errOffHost
		}
		return run.Robots.Permit(ctx, address)
	}}
	for _, known := range run.Memory.Hints {
		reading := hintReading{hint: known, skipped: known.DroppedUntil.After(reader.Now)}
		if !reading.skipped {
			entries, next, err := reader.Read(ctx, known)
			listed := len(entries)
			reading.entries = slices.DeleteFunc(entries, func(e hint.Entry) bool { return !h.queue.bounds.Reaches(e.Address) })
			reading.hint, reading.useless = next, err != nil || listed > 0 && len(reading.entries) == 0
		}
		for i := range reading.entries {
			e := &reading.entries[i]
			// Those that are due anyway are visited before the hints are followed.
			if e.Address = h.asKnown(e.Address); e.Fresh {
				h.queue.markHinted(e.Address.Key())
			}
		}
		if h.readings = append(h.readings, reading); known.Kind != source.FeedHint && len(reading.entries) > 0 {
			h.complete = append(h.complete, known)
		}
	}
}

// asKnown gives an address the home page's scheme, if the page is known under that. A site that went over to HTTPS, or
// is behind a proxy, often still lists the other.
func (h *hints) asKnown(address weburl.URL) weburl.URL {
	twin, err := weburl.Parse(h.queue.bounds.Home.Scheme() + "://" + address.Host() + address.RequestURI())
	if err != nil || twin.Scheme() == address.Scheme() {
		return address
	} else if state := h.queue.entry(twin.Key()).state; state == 0 || state == notDueRedirect {
		return address
	}
	return twin
}

// cover reports whether a page's changes need not be looked for: a hint that works names them, or the page is
// a listing's later one, which only repeats what that names. It is safe for concurrent use.
func (h *hints) cover(key string, page *extract.Document) bool {
	return slices.ContainsFunc(h.complete, func(list source.Hint) bool {
		return hint.Covers(list, page) || page.IsListing && nextPage.MatchString(key)
	})
}

// followKnown queues the known pages that are named as news. It does so once in a run.
func (h *hints) followKnown(ctx context.Context) error {
	for i := range h.readings {
		r := &h.readings[i]
		for _, e := range r.entries {
			key := e.Address.Key()
			known, lead := h.queue.entry(key), source.Lead{Address: e.Address.String(), From: r.hint.Address.Key()}
			switch {
			case known.state.isNotDue() && (e.Fresh || unixSeconds(e.Date) > known.visited), known.state == paused && e.Fresh:
				r.named = append(r.named, key)
				if err := h.queue.forceHinted(ctx, key, lead); err != nil {
					return err
				}
			case e.Fresh && !e.Incidental:
				h.others[key] = lead
			}
		}
		r.entries = nil
	}
	return nil
}

// followNew queues the other pages that are named as news. They come second, as a known page may turn out to have moved to one.
func (h *hints) followNew(ctx context.Context) error {
	defer clear(h.others)
	for key, lead := range h.others {
		if err := h.queue.add(ctx, key, lead); err != nil {
			return err
		}
	}
	return nil
}

// remember saves what the hints said. It waits for the end of the run, so that one which is cut short hears it all again.
func (h *hints) remember(hadNews func(key string) bool) {
	if len(h.readings) == 0 {
		return
	}
	run := h.queue.run
	run.Memory.Hints = make([]source.Hint, len(h.readings))
	for i, r := range h.readings {
		verdict := hint.Quiet
		if slices.ContainsFunc(r.named, hadNews) {
			verdict = hint.Useful
		} else if r.useless || len(r.named) >= minFalseHints {
			verdict = hint.Useless
		}
		if run.Memory.Hints[i] = r.hint; !r.skipped {
			run.Memory.Hints[i] = hint.Judged(r.hint, verdict, run.Started)
		}
	}
}
