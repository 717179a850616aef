// Package site reads a site, or a single page, which is a site whose scope is one address.
//
// One goroutine, the coordinator, owns the run's state. It takes leads from the queue and hands them to
// workers, which visit the pages. What comes back is settled in batches, and each batch is one commit.
package site

import (
	"context"
	"net/http"

	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Reader reads sites and single pages.
type Reader struct{ Engine render.Engine }

// Read crawls the pages that are due, and those that they lead to.
func (r Reader) Read(ctx context.Context, run *ingest.Run) error {
	if err := run.OpenRobots(ctx); err != nil {
		return err
	}
	visitor, err := visit.New(run, r.Engine)
	if err != nil {
		return err
	}
	defer visitor.Renderer.Close()
	c := newCoordinator(run, visitor)
	return c.finish(context.WithoutCancel(ctx), c.crawl(ctx))
}

// Try finds where a source's address leads, whether it is a feed's or a file's, and whether robots.txt bars it.
func (Reader) Try(ctx context.Context, run *ingest.Run) (found ingest.Finding, err error) {
	address := run.Source.URL
	why, err := run.Robots.Refusal(ctx, address)
	if err != nil {
		return found, err
	}
	if why != nil {
		if kindIsOpen(&run.Source) && barredFeed(ctx, run) {
			return ingest.Finding{Kind: source.Feed}, nil
		}
		return ingest.Finding{Obstacle: visit.Exclusion(source.Robots, why).Problem(address.Key(), 0)}, nil
	}
	response, answer, err := sniff(ctx, run, func(hop fetch.Hop) bool {
		why, err = run.Robots.Refusal(ctx, hop.To)
		return err == nil && why == nil
	})
	switch {
	case err != nil:
		return found, err
	case response.Status == http.StatusNotFound || response.Status == http.StatusGone:
		return found, ingest.ResponseFailure(response).Problem(response.URL.Key(), response.Status)
	case why != nil:
		found.Obstacle = visit.Exclusion(source.Robots, why).Problem(response.Location.Key(), 0)
	case answer.Kind != source.Site && kindIsOpen(&run.Source):
		return answer, nil
	case response.URL.Key() != address.Key():
		found.Landings = []weburl.URL{response.URL}
	}
	found.FileType = answer.FileType
	return found, nil
}

func kindIsOpen(s *source.Source) bool { return s.Chosen.Kind == nil }

// barredFeed reports whether an address that robots.txt bars is a feed's. Only one that looks like it is asked.
func barredFeed(ctx context.Context, run *ingest.Run) bool {
	if source.GuessKind(run.Source.URL) != source.Feed || run.Robots.OwnRefusal(run.Source.URL) != nil {
		return false
	}
	_, answer, _ := sniff(ctx, run, nil) // one that cannot be read stays barred
	return answer.Kind == source.Feed
}

// sniff reads the first bytes at the source's address.
func sniff(ctx context.Context, run *ingest.Run, follow func(fetch.Hop) bool) (response *fetch.Response, answer ingest.Finding, err error) {
	answer.Kind = source.Site
	response, err = run.Session.Get(ctx, fetch.Request{URL: run.Source.URL, Follow: follow, Accept: func(response *fetch.Response, head []byte) bool {
		answer.FileType = filetype.Of(response.Header, head, response.URL.Path())
		answer.Kind = visit.KindOf(&run.Source, answer.FileType, head)
		return false
	}})
	return response, answer, err
}
