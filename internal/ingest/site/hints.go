package site

import (
	"context"
	"errors"
	"slices"

	"github.com/freshet/freshet/internal/ingest/hint"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// falseAlarm is how many pages a hint must name for nothing to be blamed. Editors do save a page unchanged.
const falseAlarm = 3

var errOffHost = errors.New("it is on another host")

// hints makes due the pages that the site itself says have changed.
type hints struct {
	queue *queue
	// readings has one for each of the source's hints, once they have been read.
	readings []hintReading
	done     bool
}

type hintReading struct {
	hint             source.Hint
	skipped, useless bool
	// named holds the keys of the pages that were queued on its word.
	named []string
}

// read reads the hints, once in a run.
func (h *hints) read(ctx context.Context, home *candidate) error {
	run, scope := h.queue.run, &h.queue.bounds.Scope
	if h.done || home == nil || scope.Single() {
		return nil
	}
	if h.done = true; home.Document != nil {
		run.Memory.Hints = hint.Discover(home.Document, scope.OnHost, run.Memory.Hints)
	}
	if run.Full || run.Interim {
		return nil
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
			entries = slices.DeleteFunc(entries, func(e hint.Entry) bool { return !h.queue.bounds.Reaches(e.Address) })
			reading.hint, reading.useless = next, err != nil || listed > 0 && len(entries) == 0
			if reading.named, err = h.follow(ctx, known.Address, entries); err != nil {
				return err
			}
		}
		h.readings = append(h.readings, reading)
	}
	return ctx.Err()
}

// follow queues the entries that are news, and returns their keys.
func (h *hints) follow(ctx context.Context, from weburl.URL, entries []hint.Entry) (named []string, err error) {
	for _, e := range entries {
		key := e.Address.Key()
		known, lead := h.queue.entry(key), source.Lead{Address: e.Address.String(), From: from.Key()}
		switch {
		case known.standing.resting() && (e.Fresh || unixSeconds(e.Date) > known.visited):
			named, err = append(named, key), h.queue.summonHinted(ctx, key, lead)
		case e.Fresh:
			err = h.queue.add(ctx, key, lead)
		}
		if err != nil {
			return nil, err
		}
	}
	return named, nil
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
		} else if r.useless || len(r.named) >= falseAlarm {
			verdict = hint.Useless
		}
		if run.Memory.Hints[i] = r.hint; !r.skipped {
			run.Memory.Hints[i] = hint.Judged(r.hint, verdict, run.Started)
		}
	}
}
