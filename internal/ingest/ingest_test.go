package ingest_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
)

// readerFunc is a Reader that is not tried.
type readerFunc func(context.Context, *ingest.Run) error

func (f readerFunc) Read(ctx context.Context, run *ingest.Run) error { return f(ctx, run) }
func (readerFunc) Try(context.Context, *ingest.Run) (ingest.Finding, error) {
	return ingest.Finding{}, nil
}

func TestASourceFailsAndRecoversOnceEach(t *testing.T) {
	ctx := t.Context()
	arc, err := archive.OpenSQLite(ctx, filepath.Join(t.TempDir(), "archive.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer arc.Close()
	fetcher := fetch.New(fetch.Config{})
	defer fetcher.Close()
	job := ingest.Job{Source: source.Source{ID: 1, Settings: source.Settings{Kind: source.Feed}}, Fetcher: fetcher, Archive: arc.Content, Clock: clock.System{}}
	ending := func(err error) readerFunc { return func(context.Context, *ingest.Run) error { return err } }
	later := ending(&ingest.PostponedError{Cause: errors.New("later")})
	var seen event.Sequence
	for i, step := range []struct {
		reader readerFunc
		want   event.Type
	}{
		{ending(nil), ""},
		{func(context.Context, *ingest.Run) error { panic("odd feed") }, event.SourceFailing},
		{ending(ingest.Failure{Reason: source.NotFound}.Problem("/", 404)), ""},
		{ending(context.Canceled), ""},
		{ending(nil), event.SourceRecovered},
		{later, ""}, {later, ""}, {later, event.SourceFailing}, {later, ""},
		{ending(nil), event.SourceRecovered},
		{later, ""},
	} {
		if job.Epoch, err = arc.Content.RaiseEpoch(ctx, 1); err != nil {
			t.Fatal(err)
		}
		_, _ = ingest.Readers{source.Feed: step.reader}.Read(ctx, job)
		logged, err := arc.Log.EventsAfter(ctx, seen, 10)
		var got event.Type
		for _, e := range logged {
			got, seen = got+e.Type, e.Sequence
		}
		if err != nil || got != step.want {
			t.Errorf("run %d logged %q, want %q: %v", i, got, step.want, err)
		}
	}
}

func TestLargeBodiesShareOneBudgetAndSmallOnesNeverWait(t *testing.T) {
	budget, large := ingest.NewBudget(), &fetch.Response{Body: make([]byte, 6<<20)}
	release, err := budget.Load(t.Context(), large)
	if err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := budget.Load(impatient, large); err == nil {
		t.Error("a second large body did not wait")
	}
	if _, err := budget.Load(impatient, &fetch.Response{Body: make([]byte, 100<<10)}); err != nil {
		t.Errorf("a small body waited: %v", err)
	}
	release()
	if _, err := budget.Load(t.Context(), large); err != nil {
		t.Error(err)
	}
}
