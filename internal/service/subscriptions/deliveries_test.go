package subscriptions_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/testkit/testapp"
)

func TestAFailingDestinationBacksOffThenPausesWithItsBacklog(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		h := testapp.NewWebhook(t)
		w.Subscribe("all", "*", subscriptions.Settings{}, h.URL)
		h.AnswerWith(func(_ event.Event, w http.ResponseWriter, _ *http.Request) int {
			w.Header().Set("Retry-After", "120")
			return http.StatusTooManyRequests
		})
		w.Post("a", "b")
		for _, step := range []struct {
			wait  time.Duration
			tries int
		}{{0, 1}, {119 * time.Second, 1}, {time.Second, 2}} {
			w.Clock.Advance(step.wait)
			if w.Deliver(); h.Tried() != step.tries {
				t.Fatalf("%d tries, want %d", h.Tried(), step.tries)
			}
		}
		h.Status(http.StatusInternalServerError)
		start := w.Clock.Now()
		for d := destination(w); d.Status == "failing"; d = destination(w) {
			w.Clock.Advance(d.NextAttempt.Sub(w.Clock.Now()))
			w.Deliver()
		}
		d, failing := destination(w), w.Clock.Now().Sub(start)
		if d.Status != "paused" || d.Backlog != 2 || !strings.Contains(d.Cause, "500") || (failing-3*testapp.Day).Abs() > time.Hour || h.Tried() > 100 {
			t.Fatalf("after %s and %d tries: %+v", failing, h.Tried(), d)
		}
		h.Status(http.StatusOK)
		w.Post("c")
		w.Clock.Advance(testapp.Day)
		w.Deliver()
		h.Want()
		change(w, "all", subscriptions.Settings{Paused: new(false)})
		w.Deliver()
		h.Want("a", "b", "c")
	})
}

func TestARejectedEventIsSetAsideAndOutlivesTheLog(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		w.Site.Set("/", testapp.Article("Home"))
		picky, gone := testapp.NewWebhook(t), testapp.NewWebhook(t)
		picky.AnswerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
			if e.Type == event.PageChanged {
				return http.StatusUnprocessableEntity
			}
			return http.StatusOK
		})
		gone.Status(http.StatusGone)
		w.Baseline()
		w.Subscribe("all", "*", subscriptions.Settings{}, picky.URL, gone.URL)
		w.Revise("/", testapp.Edited("Home", "The ferry now leaves at noon."))
		w.Post("a")
		w.Deliver()
		picky.Want("a")
		aside, err := w.App.Subscriptions.Deliveries(t.Context(), "all", subscription.SetAside, "", 0)
		if w.Check(err); len(aside.Items) != 1 || aside.Items[0].Title != "Home" || !strings.Contains(aside.Items[0].Cause, "422") || gone.Tried() != 1 {
			t.Fatalf("%+v, and %d tries of a destination that is gone", aside, gone.Tried())
		}

		// The page goes, and the log is pruned twice over.
		w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
		w.Clock.Advance(200 * testapp.Day)
		w.Post("b")
		w.Deliver()
		picky.Want("Home", "b")
		w.Crawl()
		if w.Seen = 0; w.Events()[0].ID != "b" {
			t.Fatal("an undelivered event holds up the pruning of the log")
		}

		picky.Status(http.StatusOK)
		gone.Status(http.StatusOK)
		_, err = w.App.Subscriptions.Retry(t.Context(), "all")
		w.Check(err)
		for _, e := range []event.Event{picky.Want("Home")[0], gone.Want("Home", "a", "Home", "b")[0]} {
			if !strings.Contains(e.Data.Text, "ferry") || !strings.Contains(e.Data.Added, "ferry") || e.Sequence != 2 {
				t.Errorf("the event is not whole: %+v", e)
			}
		}
		w.Crawl()
		if left, _ := w.App.Subscriptions.Matches(t.Context(), "all", "", 0); len(left.Items) != 2 {
			t.Errorf("%d matches are left, want the 2 that were made today", len(left.Items))
		}
	})
}

func TestTheLogIsNotPrunedAheadOfTheMatcher(t *testing.T) {
	w, h := testapp.NewSubscribers(t, testapp.Town()), testapp.NewWebhook(t)
	w.Subscribe("all", "*", subscriptions.Settings{}, h.URL)
	w.Post("a", "b")
	w.Clock.Advance(200 * testapp.Day)
	w.Crawl()
	w.Deliver()
	h.Want("a", "b")
}

func TestASilentDestinationDelaysNoOtherAndItsLeaseLapses(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		silent, quick := testapp.NewWebhook(t), testapp.NewWebhook(t)
		reached, served, release := make(chan struct{}), make(chan struct{}), make(chan struct{})
		serve := sync.OnceFunc(func() { close(served) })
		silent.AnswerWith(func(event.Event, http.ResponseWriter, *http.Request) int {
			close(reached)
			<-release
			return http.StatusInternalServerError
		})
		quick.AnswerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
			if e.ID == "b" {
				serve()
			}
			return http.StatusOK
		})
		w.Subscribe("all", "*", subscriptions.Settings{}, silent.URL, quick.URL)
		w.Post("a", "b")
		var stuck sync.WaitGroup
		stuck.Go(func() {
			if err := testapp.ServeDeliveries(t.Context(), w.App); err != nil {
				t.Error(err)
			}
		})
		<-reached
		<-served

		silent.Status(http.StatusOK)
		other := peer(w)
		w.Check(testapp.ServeDeliveries(t.Context(), other))
		silent.Want()
		w.Clock.Advance(30 * time.Second)
		w.Check(testapp.ServeDeliveries(t.Context(), other))
		silent.Want("a", "b")

		close(release)
		stuck.Wait()
		if d := destination(w); d.Status != "ok" || d.Backlog != 0 || d.Delivered != 2 {
			t.Errorf("the holder that lost its lease still wrote: %+v", d)
		}
	})
}

func TestProcessesShareTheWorkWithoutRepeatsOrDisorder(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		hooks := []*testapp.Webhook{testapp.NewWebhook(t), testapp.NewWebhook(t)}
		w.Subscribe("all", "*", subscriptions.Settings{}, hooks[0].URL, hooks[1].URL)
		ids, peers := testapp.Numbered("n%d", 60), []*app.App{w.App, peer(w), peer(w)}
		for i := 0; i < len(ids); i += 10 {
			var group sync.WaitGroup
			w.Post(ids[i : i+5]...)
			for _, a := range peers {
				group.Go(func() {
					if err := testapp.ServeDeliveries(t.Context(), a); err != nil {
						t.Error(err)
					}
				})
			}
			w.Post(ids[i+5 : i+10]...)
			group.Wait()
		}
		w.Deliver()
		hooks[0].Want(ids...)
		hooks[1].Want(ids...)
	})
}

func TestEditsByAnotherProcessReachTheMatcher(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		h, heir := testapp.NewWebhook(t), testapp.NewWebhook(t)
		w.Subscribe("other", "nothing", subscriptions.Settings{})
		w.Post("apple")
		w.Subscribe("fruit", "apple", subscriptions.Settings{}, h.URL)
		w.Post("apples", "pear")
		w.Deliver()
		h.Want("apples")

		change(w, "fruit", subscriptions.Settings{Query: new("pear"), Paused: new(true)})
		w.Post("pears", "an apple")
		w.Deliver()
		change(w, "fruit", subscriptions.Settings{To: &[]string{heir.URL}, Paused: new(false)})
		w.Deliver()
		h.Want()
		heir.Want("pears")

		w.Check(peer(w).Subscriptions.Remove(t.Context(), "fruit"))
		w.Subscribe("fruit", "plum", subscriptions.Settings{}, h.URL)
		w.Post("a pear", "a plum")
		w.Deliver()
		h.Want("a plum")
		heir.Want()
	})
}

func TestARotatedSecretAlsoSignsForADay(t *testing.T) {
	w, h := testapp.NewSubscribers(t, nil), testapp.NewWebhook(t)
	signatures := make(chan int, 3)
	h.AnswerWith(func(_ event.Event, _ http.ResponseWriter, r *http.Request) int {
		signatures <- len(strings.Fields(r.Header.Get("Webhook-Signature")))
		return http.StatusOK
	})
	w.Subscribe("all", "*", subscriptions.Settings{}, h.URL)
	for i, want := range []int{1, 2, 1} {
		w.Post(testapp.Numbered("n%d", 3)[i])
		if w.Deliver(); <-signatures != want {
			t.Errorf("delivery %d has not %d signatures", i, want)
		}
		_, err := w.App.Subscriptions.Secrets(t.Context(), "all", subscriptions.Rotation{Secret: i == 0})
		w.Check(err)
		w.Clock.Advance(13 * time.Hour)
	}
}

func TestARemoteCallersDestinationStaysGuarded(t *testing.T) {
	w, h := testapp.NewSubscribers(t, nil), testapp.NewWebhook(t)
	remote := w.App.As(service.Caller{Role: service.Admin, Remote: true})
	_, err := remote.Subscriptions.Add(t.Context(), subscriptions.Settings{Name: new("all"), Query: new("*"), To: &[]string{h.URL}})
	if !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), "--allow-private") {
		t.Errorf("a loopback destination: %v", err)
	}
	// The world resolves this name to the hook's address.
	s, err := remote.Subscriptions.Add(t.Context(), subscriptions.Settings{Name: new("all"), Query: new("*"), To: &[]string{strings.Replace(h.URL, "127.0.0.1", "example.org", 1)}})
	w.Check(err)
	change(w, "all", subscriptions.Settings{To: &s.To})
	w.Post("a")
	w.Deliver()
	if d := destination(w); h.Tried() > 0 || d.Backlog != 1 || !strings.Contains(d.Cause, "private address") {
		t.Errorf("%d requests: %+v", h.Tried(), d)
	}
}
