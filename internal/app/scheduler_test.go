package app_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
	"github.com/freshet/freshet/internal/worker"
)

// served is a world with a worker.
type served struct {
	*world
	worker  *app.SteppedWorker
	options worker.Options
}

func serve(w *world, options worker.Options) *served {
	s := &served{world: w, options: options}
	s.startWorker()
	w.t.Cleanup(func() { s.check(s.worker.Stop()) })
	return s
}

func (s *served) startWorker() {
	var err error
	s.worker, err = s.app.StartStepped(s.t.Context(), s.options)
	s.check(err)
}

// downFor stops the server, and starts it again later.
func (s *served) downFor(d time.Duration) {
	s.check(s.worker.Stop())
	s.restart(func() { s.clock.Advance(d) })
	s.startWorker()
}

func (s *served) settle() { s.t.Helper(); s.check(s.worker.Settle(s.t.Context(), 0)) }

// pass lets time go by in steps, and the worker do what is due after each.
func (s *served) pass(total, step time.Duration) {
	s.t.Helper()
	for end := s.clock.Now().Add(total); s.clock.Now().Before(end); {
		now := s.clock.Now()
		s.clock.Advance(now.Truncate(step).Add(step).Sub(now))
		s.settle()
	}
}

func (w *world) add(name, address string, choices source.Choices) {
	w.t.Helper()
	choices.Name = &name
	_, err := w.app.Sources.Add(w.t.Context(), sources.NewSource{Address: address, Choices: choices})
	w.check(err)
}

// starts returns when a source's runs started, oldest first.
func (w *world) starts(name, layout string) []string {
	w.t.Helper()
	runs, err := w.app.Runs.Latest(w.t.Context(), name, 200)
	w.check(err)
	var starts []string
	for _, run := range slices.Backward(runs) {
		starts = append(starts, run.Started.In(w.clock.Now().Location()).Format(layout))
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
			fmt.Fprint(w, article("Home"))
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
			w := newWorld(t, town("/a"))
			w.clock = clock.NewVirtual(first)
			w.restart(func() { w.config.Clock = w.clock })
			s := serve(w, worker.Options{})
			w.add("one", w.start, source.Choices{})
			w.add("two", testsite.New(t, town("/b")).URL("/"), source.Choices{})
			s.settle()
			s.pass(5*day, time.Hour)
			s.downFor(time.Hour)
			s.pass(4*day+11*time.Hour, time.Hour)
			s.downFor(5 * time.Hour) // over 02:00
			s.settle()
			s.pass(20*day+7*time.Hour, time.Hour)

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
			w.wantSame("runs of one", want, w.starts("one", "01-02 15"))
			w.wantSame("runs of two", want, w.starts("two", "01-02 15"))
		})
	}
}

func TestWhatIsNotScheduledWaitsToBeAsked(t *testing.T) {
	s := serve(newWorld(t, town("/a")), worker.Options{})
	s.add(name, s.start, source.Choices{Schedule: new("off")})
	s.add("paused", testsite.New(t, town()).URL("/"), source.Choices{})
	_, err := s.app.Sources.SetPaused(t.Context(), service.Selection{Refs: []string{"paused"}}, true)
	s.check(err)
	s.pass(2*day, 12*time.Hour)
	s.wantSame("runs", nil, s.starts("", time.Kitchen))

	asked, err := s.app.Runs.Start(t.Context(), name, source.RunOptions{})
	s.check(err)
	if _, err := s.app.Runs.Start(t.Context(), name, source.RunOptions{}); !errors.Is(err, source.ErrRunning) {
		t.Errorf("asking twice: %v", err)
	}
	for _, want := range []source.RunStatus{source.Queued, source.Completed} {
		if run, err := s.app.Runs.Get(t.Context(), asked.ID); err != nil || run.Status != want {
			t.Errorf("the run is %s (%v), want %s", run.Status, err, want)
		}
		s.settle()
	}
	_, err = s.app.Runs.Start(t.Context(), name, source.RunOptions{})
	s.check(err)
	if stopped, err := s.app.Runs.Stop(t.Context(), name); !stopped {
		t.Errorf("a queued run was not stopped: %v", err)
	}
	_, err = s.app.Sources.SetPaused(t.Context(), service.Selection{Refs: []string{"paused"}}, false)
	s.check(err)
	s.settle()
	if got := len(s.starts(name, time.Kitchen)) + len(s.starts("paused", time.Kitchen)); got != 2 {
		t.Errorf("%d runs, want one of each source", got)
	}
}

func TestASourceThatIsRunningIsSkipped(t *testing.T) {
	s := serve(newWorld(t, town()), worker.Options{})
	s.baseline()
	s.pass(23*time.Hour, time.Hour)
	entered, release := gated(t, s.site)
	byHand := make(chan source.Run)
	go func() { byHand <- s.try(runs.CrawlRequest{}) }()
	<-entered
	s.pass(2*time.Hour, time.Hour)
	release()
	<-byHand
	s.pass(23*time.Hour, time.Hour)
	s.wantSame("runs", []string{"04 02", "05 01", "06 02"}, s.starts(name, "02 15"))
}

func TestCrawlsWaitTheirTurnAndStarveNoPoll(t *testing.T) {
	s := serve(newWorld(t, nil), worker.Options{Crawls: 1})
	entered, release := gated(t, s.site)
	s.add("slow", s.start, source.Choices{Kind: new(source.Site)})
	s.check(s.worker.Step(t.Context()))
	<-entered
	for _, name := range []string{"second", "third"} {
		s.add(name, testsite.New(t, town()).URL("/"), source.Choices{})
		s.check(s.worker.Step(t.Context()))
		s.clock.Advance(time.Second)
	}
	s.add("feed", testsite.New(t, testsite.Pages{"/feed": rss(posts(3, 1)...)}).URL("/feed"), source.Choices{})
	s.check(s.worker.Settle(t.Context(), 1))
	release()
	s.settle()
	runs, err := s.app.Runs.Latest(t.Context(), "", 10)
	s.check(err)
	var order []string
	for _, run := range slices.Backward(runs) {
		order = append(order, run.Source)
	}
	if want := []string{"slow", "feed", "second", "third"}; !slices.Equal(order, want) {
		t.Errorf("the runs started in the order %v, want %v", order, want)
	}
}

// hangingPages adds pages of one host, whose requests get no answer until release is called.
func hangingPages(w *world, count int) (entered chan struct{}, release func()) {
	site := testsite.New(w.t, nil)
	entered, release = gated(w.t, site)
	site.Serve("/robots.txt", testsite.Reply{Status: http.StatusFound, Header: http.Header{"Location": {"/"}}})
	for n := range count {
		w.add(fmt.Sprint("page-", n), site.URL(fmt.Sprint("/", n)), source.Choices{Kind: new(source.SinglePage), Cluster: new(source.ClusterAlone)})
	}
	return entered, release
}

func TestAHostThatHangsHoldsUpNoOther(t *testing.T) {
	s := serve(newWorld(t, testsite.Pages{"/feed": rss(posts(3, 1)...)}), worker.Options{Polls: 2})
	entered, release := hangingPages(s.world, 20)
	defer release()
	s.check(s.worker.Step(t.Context()))
	<-entered
	s.clock.Advance(time.Second)
	s.add(name, s.site.URL("/feed"), source.Choices{Kind: new(source.Feed)})
	for began := time.Now(); len(s.starts(name, time.Kitchen)) == 0; s.clock.Advance(10 * time.Millisecond) {
		if s.check(s.worker.Step(t.Context())); time.Since(began) > 20*time.Second {
			t.Fatal("the feed is not polled")
		}
	}
	if started := len(s.starts("", time.Kitchen)) - 1; started > 8 {
		t.Errorf("%d runs wait for one host", started)
	}
}

func TestACrawlOfManySourcesPassesAHostThatHangs(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/feed": rss(posts(3, 1)...)})
	_, release := hangingPages(w, 70)
	w.add("the-feed", w.site.URL("/feed"), source.Choices{Kind: new(source.Feed)})
	ctx, cancel := context.WithCancel(t.Context())
	defer release()
	var first source.Run
	_, err := w.app.Runs.Crawl(ctx, runs.CrawlRequest{Finished: func(run source.Run) {
		if first.Source == "" {
			first = run
		}
		cancel()
	}})
	if w.check(err); first.Source != "the-feed" || first.Status != source.Completed {
		t.Errorf("the first to end is %s, as %s", first.Source, first.Status)
	}
}

func TestARunThatIsCutOffIsTakenUpAgain(t *testing.T) {
	s := serve(newWorld(t, town()), worker.Options{})
	s.add(name, s.start, source.Choices{})
	lease, err := s.worker.Abandon(t.Context(), source.CrawlLane)
	s.check(err)
	s.settle()
	s.wantSame("runs while a dead worker's lease lasts", nil, s.starts(name, time.Kitchen))

	entered, release := gated(t, s.site)
	s.clock.Advance(lease)
	s.check(s.worker.Step(t.Context()))
	<-entered
	s.downFor(0)
	release()
	s.settle()
	runs, err := s.app.Runs.Latest(t.Context(), name, 10)
	if err != nil || len(runs) != 2 || runs[0].Status != source.Completed || runs[1].Status != source.Interrupted {
		t.Errorf("after a shutdown in the middle of a run: %+v, %v", runs, err)
	}
}

func TestAStoppedRunStaysStopped(t *testing.T) {
	s := serve(newWorld(t, town()), worker.Options{})
	s.add(name, s.start, source.Choices{})
	entered, _ := gated(t, s.site)
	s.check(s.worker.Step(t.Context()))
	<-entered
	_, err := s.app.Runs.Stop(t.Context(), name)
	s.check(err)
	s.pass(time.Hour, 10*time.Minute)
	s.wantSame("runs", []string{"02:00"}, s.starts(name, "15:04"))
}

func TestAShortOverrideStartsRunsOfItsOwn(t *testing.T) {
	s := serve(newWorld(t, town("/notices", "/about")), worker.Options{})
	s.baseline(always())
	s.override("/notices", source.Override{Revisit: new(source.Duration(6 * time.Hour))})
	s.site.Set("/notices", edited("/notices", "A call is open.", "/call"))
	s.site.Set("/call", article("/call"))
	s.pass(23*time.Hour, time.Hour)
	s.wantRequests("/notices", 3+1) // the change is confirmed by a second fetch
	s.wantEvents("changed /notices", "created /call")
	s.site.Forget()
	s.pass(time.Hour, time.Hour)
	s.wantRequests("/about", 1)
	s.wantSame("runs", []string{"02", "08", "14", "20", "02"}, s.starts(name, "15"))
}

func TestPollsFollowWhatTheServerSays(t *testing.T) {
	for test, c := range map[string]struct {
		reply testsite.Reply
		polls int
	}{
		"nothing":       {testsite.Reply{Body: rss(posts(5, 1)...)}, 13},
		"ttl":           {testsite.Reply{Body: `<rss><channel><ttl>240</ttl><item><title>A</title></item></channel></rss>`}, 3},
		"Cache-Control": {testsite.Reply{Body: rss(posts(5, 1)...), Header: http.Header{"Cache-Control": {"public, max-age=21600"}}}, 2},
		"Retry-After":   {testsite.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"28000"}}}, 1},
		"an error":      {testsite.Reply{Status: http.StatusForbidden}, 6},
	} {
		t.Run(test, func(t *testing.T) {
			s := serve(newWorld(t, nil), worker.Options{})
			s.site.Serve("/feed", c.reply)
			s.add(name, s.site.URL("/feed"), source.Choices{Kind: new(source.Feed)})
			s.settle()
			s.pass(12*time.Hour+30*time.Minute, 5*time.Minute)
			if starts := s.starts(name, "15:04"); len(starts)-1 != c.polls {
				t.Errorf("polled at %v, want %d times after the first", starts, c.polls)
			}
		})
	}
}

func TestActivityStartsFromTheEntriesDates(t *testing.T) {
	s := serve(newWorld(t, nil), worker.Options{})
	tuesday := func(weeksAgo int) entry {
		date := time.Date(2026, 12, 29, 10, 30, 0, 0, time.UTC).AddDate(0, 0, -7*weeksAgo)
		return entry{guid: date.String(), title: "Bulletin of " + date.String(), date: date.Format(time.RFC1123Z)}
	}
	entries := []entry{tuesday(0), tuesday(1), tuesday(2), tuesday(3), tuesday(4), tuesday(5)}
	s.publish(entries...)
	s.add(name, s.site.URL("/feed"), source.Choices{})
	s.settle()
	s.events()
	s.pass(day+8*time.Hour+30*time.Minute, 30*time.Minute)
	s.publish(append(entries, tuesday(-1))...)
	quiet := len(s.starts(name, time.Kitchen))
	s.pass(15*time.Minute, time.Minute)
	if events := s.events(); len(events) != 1 || quiet > 6 {
		t.Errorf("%d events a quarter of an hour after the usual time, and %d polls in the 32 hours before", len(events), quiet)
	}
	activity, err := s.app.Sources.Activity(t.Context(), name)
	if s.check(err); activity.Minutes[24*60+10*60+30] < 6 {
		t.Errorf("Tuesday 10:30 counts %d items", activity.Minutes[24*60+10*60+30])
	}
}
