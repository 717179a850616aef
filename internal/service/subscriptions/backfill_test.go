package subscriptions_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func TestABackfillThatWasCutShortIsFinishedOnce(t *testing.T) {
	const entries = 1100
	w := &testapp.Subscribers{World: testapp.NewFeed(t, testapp.Posts(entries, 1)...)}
	// The store goes silent during the second part, and so is left as a killed process leaves it.
	silence, revive := `CREATE TRIGGER killed BEFORE INSERT ON matches WHEN NEW.id > 600 BEGIN SELECT RAISE(ABORT, 'killed'); END;
		CREATE TRIGGER still_killed BEFORE DELETE ON subscriptions BEGIN SELECT RAISE(ABORT, 'killed'); END`,
		`DROP TRIGGER killed; DROP TRIGGER still_killed`
	if w.Config.Archive != "" {
		silence, revive = `CREATE FUNCTION killed() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''killed''; END';
			CREATE TRIGGER killed BEFORE INSERT ON matches FOR EACH ROW WHEN (NEW.id > 600) EXECUTE FUNCTION killed();
			CREATE TRIGGER still_killed BEFORE DELETE ON subscriptions EXECUTE FUNCTION killed()`,
			`DROP FUNCTION killed CASCADE`
	}
	w.ExecArchive(silence)
	if _, err := w.App.Subscriptions.Add(t.Context(), subscriptions.Settings{Name: new("all"), Query: new("*"), Backfill: new(true)}); err == nil {
		t.Fatal("the backfill was not cut short")
	}
	w.Restart(func() { w.ExecArchive(revive) })
	w.Poll(testapp.Posts(entries+20, 1)...)

	var processes sync.WaitGroup
	for _, process := range []*app.App{w.App, peer(w)} {
		processes.Go(func() {
			if _, err := process.Subscriptions.Deliver(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	processes.Wait()
	var titles []string
	for cursor, more := "", true; more; more = cursor != "" {
		list, err := w.App.Subscriptions.Matches(t.Context(), "all", cursor, 1000)
		w.Check(err)
		for _, m := range list.Items {
			titles = append(titles, m.Title)
		}
		cursor = list.Next
	}
	slices.Sort(titles)
	if all, distinct := len(titles), len(slices.Compact(titles)); all != entries+20 || distinct != all {
		t.Errorf("%d matches of %d entries, want each of %d once", all, distinct, entries+20)
	}
}

func TestAPreviewGivesALargeSourceWhatTheOthersLeave(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		w.Publish(testapp.Posts(700, 1)...)
		w.Site.Set("/page", testapp.Article("Post office"))
		w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL("/feed")}, Choices: source.Choices{Name: new("0")}})
		w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL("/page")}, Choices: source.Choices{Kind: new(source.SinglePage)}})
		for _, path := range testapp.Numbered("/empty/%d", 40) {
			_, err := w.App.Sources.Add(t.Context(), sources.NewSource{Address: w.Site.URL(path), Choices: source.Choices{Kind: new(source.Feed)}})
			w.Check(err)
		}
		if p, err := w.App.Events.Preview(t.Context(), "post", ""); err != nil || p.Now != 701 || p.Partial {
			t.Errorf("%d match, partial: %t, %v", p.Now, p.Partial, err)
		}
	})
}
