package crawl

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
)

// Get fetches on the terms of a source.
type Get = func(context.Context, fetch.Request) (*fetch.Response, error)

// Timeline reads a source that has posts and no pages, from the newest back to a bookmark. That is
// nil the first time, when the newest page is enough.
type Timeline func(ctx context.Context, get Get, since *source.Bookmark) (Posts, error)

// Posts are what a Timeline has read, the newest first.
type Posts struct {
	// Fresh are those after the bookmark. Of the Older ones only the edits are news.
	Fresh, Older []source.Item
	Bookmark     source.Bookmark
	// Offer counts even beside an error.
	Offer    *source.Offer
	Warnings []string
}

// readTimeline is the whole run of a source that has a Timeline. Nothing is committed unless the
// bookmark is reached, so a poll that fails halfway leaves no gap.
func (r *run) readTimeline(ctx context.Context) error {
	posts, err := r.Timeline(ctx, r.getForTimeline, r.memory.Bookmark)
	r.reading.Offer = posts.Offer
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case postponement(err) != nil:
		return postponement(err)
	case errors.As(err, new(*PostponedError)), errors.As(err, new(*outageError)):
		return err
	case err != nil:
		r.counts.Failed++
		return r.unreachable(err)
	}
	for _, warning := range posts.Warnings {
		r.warnings.add(warning)
	}
	all, now := slices.Concat(posts.Fresh, posts.Older), r.Clock.Now()
	r.batch.views = []items.View{
		{Items: posts.Older, Baseline: true, Partial: true, At: now},
		{Items: all, Baseline: r.memory.Bookmark == nil, At: now},
	}
	// No number of entries is given: a timeline pages back, and so cannot overflow.
	r.reading.Contents = &source.Contents{Dates: datesOf(all)}
	r.memory.Bookmark, r.batch.memoryChanged, r.health.answered = &posts.Bookmark, true, true
	r.memory.Public = r.memory.Public || r.session.Public()
	r.closeBaseline()
	return nil
}

// TryTimeline reads the newest posts of a source that is about to be added, and keeps nothing.
func TryTimeline(ctx context.Context, fetcher *fetch.Fetcher, s *source.Source, timeline Timeline) error {
	session := fetcher.Session(Profile(s))
	defer session.Close()
	r := &run{Job: Job{Source: *s}, session: session, robots: newRobotsFiles(session, s.RobotsTxt, false), home: s.URL}
	_, err := timeline(ctx, r.getForTimeline, nil)
	if errors.As(err, new(*PostponedError)) || postponement(err) != nil {
		return nil // the host is there, and asks not to be read now
	}
	return err
}

// getForTimeline asks robots.txt about a preview, which is a web page. An account says in its own
// way whether it wants to be read.
func (r *run) getForTimeline(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	if r.Source.Kind == source.Telegram {
		if err := r.openRobots(ctx); err != nil {
			return nil, err
		}
		if why, err := r.robots.refusal(ctx, request.URL); err != nil {
			return nil, err
		} else if why != "" {
			return nil, fmt.Errorf("%s: %s; if you may read it, allow it with --robots-file", request.URL.Key(), why)
		}
	}
	request.MaxBytes = min(request.MaxBytes, int64(r.Source.MaxSize))
	response, err := r.session.Get(ctx, request)
	if err == nil && response.Status == http.StatusTooManyRequests {
		return nil, &PostponedError{error: fmt.Errorf("%s answered %s; try again later", response.URL.Key(), statusText(response.Status))}
	}
	return response, err
}
