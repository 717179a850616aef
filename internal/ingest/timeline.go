package ingest

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Get makes a request with a source's fetch settings.
type Get = func(context.Context, fetch.Request) (*fetch.Response, error)

// Timeline is the Reader of a source that has posts and no pages.
type Timeline struct {
	// Posts reads from the newest post back to a bookmark. That is nil the first time, when the newest page is enough.
	Posts func(ctx context.Context, address weburl.URL, get Get, since *source.Bookmark) (Posts, error)
	// ObeysRobots is true for posts that are read from web pages. An account says in its own way whether it wants to be read.
	ObeysRobots bool
}

// Posts are what a Timeline has read, the newest first.
type Posts struct {
	// Fresh are those after the bookmark. Of the Older ones only the edits are news.
	Fresh, Older []source.Item
	Bookmark     source.Bookmark
	Warnings     []error
	// Offer and Withdrawn count even beside an error. Withdrawn is true if the author has asked not to be read.
	Offer     *source.PushOffer
	Withdrawn bool
}

// Read commits nothing unless the bookmark is reached, so a poll that fails halfway leaves no gap.
func (t Timeline) Read(ctx context.Context, run *Run) error {
	posts, err := t.Posts(ctx, run.Source.URL, t.getter(run), run.Memory.Bookmark)
	now := run.Clock.Now()
	if run.Reading.Offer = posts.Offer; posts.Withdrawn {
		if err := items.RemoveEntries(ctx, run.Archive, &run.Source, run.Epoch, source.NoIndex, now); err != nil {
			return err
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case Postponement(err) != nil, problem.Is(err, problem.Unreachable):
		return err
	case err != nil:
		run.Counts.Failed++
		return run.unreachable(err)
	}
	for _, warning := range posts.Warnings {
		run.Warnings.Add("", warning)
	}
	all := slices.Concat(posts.Fresh, posts.Older)
	views := []items.View{
		{Items: posts.Older, Baseline: true, Partial: true, At: now},
		{Items: all, Baseline: run.Memory.Bookmark == nil, At: now},
	}
	run.Memory.Bookmark, run.Memory.Public = &posts.Bookmark, run.Memory.Public || run.Session.Public()
	run.CloseBaseline(false)
	if _, err := run.Commit(context.WithoutCancel(ctx), Batch{Views: views}); err != nil {
		return err
	}
	// Entries stays 0, as a timeline is paged back and so cannot overflow between polls.
	run.Reading.Contents, run.Reading.New = &source.FeedStats{Dates: source.DatesOf(all)}, run.Counts.ItemsNew
	return run.DropPages(ctx, "")
}

// Try reads the newest posts.
func (t Timeline) Try(ctx context.Context, run *Run) (Finding, error) {
	_, err := t.Posts(ctx, run.Source.URL, t.getter(run), nil)
	return Finding{}, err
}

func (t Timeline) getter(run *Run) Get {
	return func(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
		if t.ObeysRobots {
			if err := cmp.Or(run.OpenRobots(ctx), ctx.Err()); err != nil {
				return nil, err
			}
			if why, err := run.Robots.Refusal(ctx, request.URL); err != nil || why != nil {
				return nil, cmp.Or[error](err, errBarred.With(request.URL.Key(), why))
			}
		}
		request.MaxBytes = min(request.MaxBytes, int64(run.Source.MaxSize))
		response, err := run.Session.Get(ctx, request)
		if err == nil && response.Status == http.StatusTooManyRequests {
			return nil, run.EntranceError(response.URL.Key(), response.Status, ResponseFailure(response))
		}
		return response, err
	}
}
