package worker_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/worker"
)

// served is a world with a worker.
type served struct {
	*testapp.World
	worker  *testapp.SteppedWorker
	options worker.Options
}

func serve(w *testapp.World, options worker.Options) *served {
	s := &served{World: w, options: options}
	s.startWorker()
	w.T.Cleanup(func() { s.Check(s.worker.Stop()) })
	return s
}

func (s *served) startWorker() {
	var err error
	s.worker, err = testapp.StartStepped(s.T.Context(), s.App, s.options)
	s.Check(err)
}

// downFor stops the server, and starts it again later.
func (s *served) downFor(d time.Duration) {
	s.Check(s.worker.Stop())
	s.Restart(func() { s.Clock.Advance(d) })
	s.startWorker()
}

func (s *served) settle() { s.T.Helper(); s.Check(s.worker.Settle(s.T.Context(), 0)) }

// pass lets time go by in steps, and the worker do what is due after each.
func (s *served) pass(total, step time.Duration) {
	s.T.Helper()
	for end := s.Clock.Now().Add(total); s.Clock.Now().Before(end); {
		now := s.Clock.Now()
		s.Clock.Advance(now.Truncate(step).Add(step).Sub(now))
		s.settle()
	}
}

func add(w *testapp.World, name, address string, choices source.Choices) {
	w.T.Helper()
	choices.Name = &name
	_, err := w.App.Sources.Add(w.T.Context(), sources.NewSource{Address: address, Choices: choices})
	w.Check(err)
}

// starts returns when a source's runs started, oldest first.
func starts(w *testapp.World, name, layout string) []string {
	w.T.Helper()
	runs, err := w.App.Runs.Latest(w.T.Context(), name, 200)
	w.Check(err)
	var starts []string
	for _, run := range slices.Backward(runs) {
		starts = append(starts, run.Started.In(w.Clock.Now().Location()).Format(layout))
	}
	return starts
}

// gated makes a site's home page wait until release is called. entered tells of each request that does.
func gated(t *testing.T, site *testsite.Site) (entered chan struct{}, release func()) {
	entered, gate := make(chan struct{}, 100), make(chan struct{})
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		entered <- struct{}{}
		select {
		case <-gate:
			fmt.Fprint(w, testapp.Article("Home"))
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	})
	return entered, func() { close(gate) }
}

func TestAMonthRunsEachSiteOnceANight(t *testing.T) {
	rome, err := time.LoadLocation("Europe/Rome")
	if err != nil {
		t.Fatal(err)
	}
	// 02:00 does not exist on 28 March, and comes twice on 31 October.
	for _, first := range []time.Time{time.Date(2027, 3, 10, 12, 0, 0, 0, rome), time.Date(2027, 10, 15, 12, 0, 0, 0, rome)} {
		t.Run(first.Month().String(), func(t *testing.T) {
			w := testapp.New(t, testapp.Town("/a"))
			w.Clock = clock.NewVirtual(first)
			w.Restart(func() { w.Config.Clock = w.Clock })
			s := serve(w, worker.Options{})
			add(w, "one", w.Start, source.Choices{})
			add(w, "two", testsite.New(t, testapp.Town("/b")).URL("/"), source.Choices{})
			s.settle()
			s.pass(5*testapp.Day, time.Hour)
			s.downFor(time.Hour)
			s.pass(4*testapp.Day+11*time.Hour, time.Hour)
			s.downFor(5 * time.Hour) // over 02:00
			s.settle()
			s.pass(20*testapp.Day+7*time.Hour, time.Hour)

			want := []string{first.Format("01-02 15")}
			for n := 1; n <= 30; n++ {
				night, hour := first.AddDate(0, 0, n), " 02"
				if n == 10 {
					hour = " 05"
				} else if night.Month() == time.March && night.Day() == 28 {
					hour = " 03"
				}
				want = append(want, night.Format("01-02")+hour)
			}
			w.WantSame("runs of one", want, starts(w, "one", "01-02 15"))
			w.WantSame("runs of two", want, starts(w, "two", "01-02 15"))
		})
	}
}

func TestWhatIsNotScheduledWaitsToBeAsked(t *testing.T) {
	s := serve(testapp.New(t, testapp.Town("/a")), worker.Options{})
	add(s.World, testapp.Name, s.Start, source.Choices{Schedule: new("off")})
	add(s.World, "paused", testsite.New(t, testapp.Town()).URL("/"), source.Choices{})
	_, err := s.App.Sources.SetPaused(t.Context(), service.Selection{Refs: []string{"paused"}}, true)
	s.Check(err)
	s.pass(2*testapp.Day, 12*time.Hour)
	s.WantSame("runs", nil, starts(s.World, "", time.Kitchen))

	asked, err := s.App.Runs.Start(t.Context(), testapp.Name, source.RunOptions{})
	s.Check(err)
	if _, err := s.App.Runs.Start(t.Context(), testapp.Name, source.RunOptions{}); !errors.Is(err, source.ErrRunning) {
		t.Errorf("asking twice: %v", err)
	}
	for _, want := range []source.RunStatus{source.Queued, source.Completed} {
		if run, err := s.App.Runs.Get(t.Context(), asked.ID); err != nil || run.Status != want {
			t.Errorf("the run is %s (%v), want %s", run.Status, err, want)
		}
		s.settle()
	}
	_, err = s.App.Runs.Start(t.Context(), testapp.Name, source.RunOptions{})
	s.Check(err)
	if stopped, err := s.App.Runs.Stop(t.Context(), testapp.Name); !stopped {
		t.Errorf("a queued run was not stopped: %v", err)
	}
	_, err = s.App.Sources.SetPaused(t.Context(), service.Selection{Refs: []string{"paused"}}, false)
	s.Check(err)
	s.settle()
	if got := len(starts(s.World, testapp.Name, time.Kitchen)) + len(starts(s.World, "paused", time.Kitchen)); got != 2 {
		t.Errorf("%d runs, want one of each source", got)
	}
}

func TestASourceThatIsRunningIsSkipped(t *testing.T) {
	s := serve(testapp.New(t, testapp.Town()), worker.Options{})
	s.Baseline()
	s.pass(23*time.Hour, time.Hour)
	entered, release := gated(t, s.Site)
	byHand := make(chan source.Run)
	go func() { byHand <- s.Try(runs.CrawlRequest{}) }()
	<-entered
	s.pass(2*time.Hour, time.Hour)
	release()
	<-byHand
	s.pass(23*time.Hour, time.Hour)
	s.WantSame("runs", []string{"04 02", "05 01", "06 02"}, starts(s.World, testapp.Name, "02 15"))
}

func TestCrawlsWaitTheirTurnAndStarveNoPoll(t *testing.T) {
	s := serve(testapp.New(t, nil), worker.Options{Crawls: 1})
	entered, release := gated(t, s.Site)
	add(s.World, "slow", s.Start, source.Choices{Kind: new(source.Site)})
	s.Check(s.worker.Schedule(t.Context()))
	<-entered
	for _, name := range []string{"second", "third"} {
		add(s.World, name, testsite.New(t, testapp.Town()).URL("/"), source.Choices{})
		s.Check(s.worker.Schedule(t.Context()))
		s.Clock.Advance(time.Second)
	}
	add(s.World, "feed", testsite.New(t, testsite.Pages{"/feed": testapp.RSS(testapp.Posts(3, 1)...)}).URL("/feed"), source.Choices{})
	s.Check(s.worker.Settle(t.Context(), 1))
	release()
	s.settle()
	runs, err := s.App.Runs.Latest(t.Context(), "", 10)
	s.Check(err)
	var order []string
	for _, run := range slices.Backward(runs) {
		order = append(order, run.Source)
	}
	if want := []string{"slow", "feed", "second", "third"}; !slices.Equal(order, want) {
		t.Errorf("the runs started in the order %v, want %v", order, want)
	}
}

// hangingPages adds pages of one host, whose requests get no answer until release is called.
func hangingPages(w *testapp.World, count int) (entered chan struct{}, release func()) {
	site := testsite.New(w.T, nil)
	entered, release = gated(w.T, site)
	site.Serve("/robots.txt", testsite.Reply{Status: http.StatusFound, Header: http.Header{"Location": {"/"}}})
	for n := range count {
		add(w, fmt.Sprint("page-", n), site.URL(fmt.Sprint("/", n)), source.Choices{Kind: new(source.SinglePage), Cluster: new(source.ClusterAlone)})
	}
	return entered, release
}

func TestAHostThatHangsHoldsUpNoOther(t *testing.T) {
	s := serve(testapp.New(t, testsite.Pages{"/feed": testapp.RSS(testapp.Posts(3, 1)...)}), worker.Options{Polls: 2})
	entered, release := hangingPages(s.World, 20)
	defer release()
	s.Check(s.worker.Schedule(t.Context()))
	<-entered
	s.Clock.Advance(time.Second)
	add(s.World, testapp.Name, s.Site.URL("/feed"), source.Choices{Kind: new(source.Feed)})
	for began := time.Now(); len(starts(s.World, testapp.Name, time.Kitchen)) == 0; s.Clock.Advance(10 * time.Millisecond) {
		if s.Check(s.worker.Schedule(t.Context())); time.Since(began) > 20*time.Second {
			t.Fatal("the feed is not polled")
		}
	}
	if started := len(starts(s.World, "", time.Kitchen)) - 1; started > 8 {
		t.Errorf("%d runs wait for one host", started)
	}
}

func TestACrawlOfManySourcesPassesAHostThatHangs(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/feed": testapp.RSS(testapp.Posts(3, 1)...)})
	_, release := hangingPages(w, 70)
	add(w, "the-feed", w.Site.URL("/feed"), source.Choices{Kind: new(source.Feed)})
	ctx, cancel := context.WithCancel(t.Context())
	defer release()
	var first source.Run
	_, err := w.App.Runs.Crawl(ctx, runs.CrawlRequest{Finished: func(run source.Run) {
		if first.Source == "" {
			first = run
		}
		cancel()
	}})
	if w.Check(err); first.Source != "the-feed" || first.Status != source.Completed {
		t.Errorf("the first to end is %s, as %s", first.Source, first.Status)
	}
}

func TestARunThatIsCutOffIsTakenUpAgain(t *testing.T) {
	s := serve(testapp.New(t, testapp.Town()), worker.Options{})
	add(s.World, testapp.Name, s.Start, source.Choices{})
	lease, err := s.worker.Abandon(t.Context(), source.CrawlLane)
	s.Check(err)
	s.settle()
	s.WantSame("runs while a dead worker's lease lasts", nil, starts(s.World, testapp.Name, time.Kitchen))

	entered, release := gated(t, s.Site)
	s.Clock.Advance(lease)
	s.Check(s.worker.Schedule(t.Context()))
	<-entered
	s.downFor(0)
	release()
	s.settle()
	runs, err := s.App.Runs.Latest(t.Context(), testapp.Name, 10)
	if err != nil || len(runs) != 2 || runs[0].Status != source.Completed || runs[1].Status != source.Interrupted {
		t.Errorf("after a shutdown in the middle of a run: %+v, %v", runs, err)
	}
}

func TestAStoppedRunStaysStopped(t *testing.T) {
	s := serve(testapp.New(t, testapp.Town()), worker.Options{})
	add(s.World, testapp.Name, s.Start, source.Choices{})
	entered, _ := gated(t, s.Site)
	s.Check(s.worker.Schedule(t.Context()))
	<-entered
	_, err := s.App.Runs.Stop(t.Context(), testapp.Name)
	s.Check(err)
	s.pass(time.Hour, 10*time.Minute)
	s.WantSame("runs", []string{"02:00"}, starts(s.World, testapp.Name, "15:04"))
}

func TestAShortOverrideStartsRunsOfItsOwn(t *testing.T) {
	s := serve(testapp.New(t, testapp.Town("/notices", "/about")), worker.Options{})
	s.Baseline(testapp.Always())
	s.Override("/notices", source.Override{Revisit: new(source.Duration(6 * time.Hour))})
	s.Site.Set("/notices", testapp.Edited("/notices", "A call is open.", "/call"))
	s.Site.Set("/call", testapp.Article("/call"))
	s.pass(23*time.Hour, time.Hour)
	s.WantRequests("/notices", 3+1) // the change is confirmed by a second fetch
	s.WantEvents("changed /notices", "created /call")
	s.Site.Forget()
	s.pass(time.Hour, time.Hour)
	s.WantRequests("/about", 1)
	s.WantSame("runs", []string{"02", "08", "14", "20", "02"}, starts(s.World, testapp.Name, "15"))
}

func TestPollsFollowWhatTheServerSays(t *testing.T) {
	for test, c := range map[string]struct {
		reply testsite.Reply
		polls int
	}{
		"nothing":       {testsite.Reply{Body: testapp.RSS(testapp.Posts(5, 1)...)}, 13},
		"ttl":           {testsite.Reply{Body: `<rss><channel><ttl>240</ttl><item><title>A</title></item></channel></rss>`}, 3},
		"Cache-Control": {testsite.Reply{Body: testapp.RSS(testapp.Posts(5, 1)...), Header: http.Header{"Cache-Control": {"public, max-age=21600"}}}, 2},
		"Retry-After":   {testsite.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"28000"}}}, 1},
		"an error":      {testsite.Reply{Status: http.StatusForbidden}, 6},
	} {
		t.Run(test, func(t *testing.T) {
			s := serve(testapp.New(t, nil), worker.Options{})
			s.Site.Serve("/feed", c.reply)
			add(s.World, testapp.Name, s.Site.URL("/feed"), source.Choices{Kind: new(source.Feed)})
			s.settle()
			s.pass(12*time.Hour+30*time.Minute, 5*time.Minute)
			if starts := starts(s.World, testapp.Name, "15:04"); len(starts)-1 != c.polls {
				t.Errorf("polled at %v, want %d times after the first", starts, c.polls)
			}
		})
	}
}

func TestActivityStartsFromTheEntriesDates(t *testing.T) {
	s := serve(testapp.New(t, nil), worker.Options{})
	tuesday := func(weeksAgo int) testapp.Entry {
		date := time.Date(2026, 12, 29, 10, 30, 0, 0, time.UTC).AddDate(0, 0, -7*weeksAgo)
		return testapp.Entry{GUID: date.String(), Title: "Bulletin of " + date.String(), Date: date.Format(time.RFC1123Z)}
	}
	entries := []testapp.Entry{tuesday(0), tuesday(1), tuesday(2), tuesday(3), tuesday(4), tuesday(5)}
	s.Publish(entries...)
	add(s.World, testapp.Name, s.Site.URL("/feed"), source.Choices{})
	s.settle()
	s.Events()
	s.pass(testapp.Day+8*time.Hour+30*time.Minute, 30*time.Minute)
	s.Publish(append(entries, tuesday(-1))...)
	quiet := len(starts(s.World, testapp.Name, time.Kitchen))
	s.pass(15*time.Minute, time.Minute)
	if events := s.Events(); len(events) != 1 || quiet > 6 {
		t.Errorf("%d events a quarter of an hour after the usual time, and %d polls in the 32 hours before", len(events), quiet)
	}
	activity, err := s.App.Sources.Activity(t.Context(), testapp.Name)
	if s.Check(err); activity.Minutes[24*60+10*60+30] < 6 {
		t.Errorf("Tuesday 10:30 counts %d items", activity.Minutes[24*60+10*60+30])
	}
}
