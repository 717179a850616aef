package worker

import (
	"context"
	"errors"
	"testing"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/frontier"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/weburl"
)

// thawedQueue is a lock whose process was frozen: it can tell that it is lost, but no timer has ended its context yet.
type thawedQueue struct {
	frontier.Queue
	lost error
}

func (q *thawedQueue) Lost() error { return q.lost }

func (*thawedQueue) Guard(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}

type emptyArchive struct{ ingest.Archive }

func (emptyArchive) Memory(context.Context, source.ID) (source.Memory, error) {
	return source.Memory{}, nil
}

func (emptyArchive) StopRequested(context.Context, source.ID, int64) (bool, error) { return false, nil }

type scriptedReader struct {
	ingest.Reader
	read func(context.Context, *ingest.Run) error
}

func (r scriptedReader) Read(ctx context.Context, run *ingest.Run) error { return r.read(ctx, run) }

func TestARunThatHasLostItsLockSendsNothingMore(t *testing.T) {
	site := testsite.New(t, testsite.Pages{"/": "<p>Notices"})
	home, err := weburl.Parse(site.URL("/"))
	if err != nil {
		t.Fatal(err)
	}
	fetcher := fetch.New(fetch.Config{Clock: clock.System{}})
	defer fetcher.Close()
	queue, errLost := new(thawedQueue), errors.New("the lock is lost")
	readers := ingest.Readers{source.Site: scriptedReader{read: func(ctx context.Context, run *ingest.Run) error {
		if _, err := run.Session.Get(ctx, fetch.Request{URL: home}); err != nil {
			return err
		}
		queue.lost = errLost
		_, err := run.Session.Get(ctx, fetch.Request{URL: home})
		return err
	}}}

	var s source.Source
	s.Kind = source.Site
	_, err = readLocked(t.Context(), readers, queue, ingest.Job{
		Source: s, Profile: fetch.Profile{Home: home, AllowPrivate: true},
		Fetcher: fetcher, Archive: emptyArchive{}, Clock: clock.System{},
	})
	if !errors.Is(err, errLost) || site.Count("/") != 1 {
		t.Errorf("the run sent %d requests, want 1, and ended with: %v", site.Count("/"), err)
	}
}
