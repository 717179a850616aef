package app_test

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
)

type terms = subscriptions.SubscriptionSettings

func TestAFailingDestinationBacksOffThenPausesWithItsBacklog(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		h := newHook(t)
		w.subscribe("all", "*", terms{}, h.url)
		h.answerWith(func(_ event.Event, w http.ResponseWriter, _ *http.Request) int {
			w.Header().Set("Retry-After", "120")
			return http.StatusTooManyRequests
		})
		w.post("a", "b")
		for _, step := range []struct {
			wait  time.Duration
			tries int
		}{{0, 1}, {119 * time.Second, 1}, {time.Second, 2}} {
			w.clock.Advance(step.wait)
			if w.deliver(); h.tried() != step.tries {
				t.Fatalf("%d tries, want %d", h.tried(), step.tries)
			}
		}
		h.status(http.StatusInternalServerError)
		start := w.clock.Now()
		for d := w.destination(); d.Status == "failing"; d = w.destination() {
			w.clock.Advance(d.NextAttempt.Sub(w.clock.Now()))
			w.deliver()
		}
		d, failing := w.destination(), w.clock.Now().Sub(start)
		if d.Status != "paused" || d.Backlog != 2 || !strings.Contains(d.Cause, "500") || (failing-3*day).Abs() > time.Hour || h.tried() > 100 {
			t.Fatalf("after %s and %d tries: %+v", failing, h.tried(), d)
		}
		h.status(http.StatusOK)
		w.post("c")
		w.clock.Advance(day)
		w.deliver()
		h.want()
		w.change("all", terms{Paused: new(false)})
		w.deliver()
		h.want("a", "b", "c")
	})
}

func TestARejectedEventIsSetAsideAndOutlivesTheLog(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		w.site.Set("/", article("Home"))
		picky, gone := newHook(t), newHook(t)
		picky.answerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
			if e.Type == event.PageChanged {
				return http.StatusUnprocessableEntity
			}
			return http.StatusOK
		})
		gone.status(http.StatusGone)
		w.baseline()
		w.subscribe("all", "*", terms{}, picky.url, gone.url)
		w.revise("/", edited("Home", "The ferry now leaves at noon."))
		w.post("a")
		w.deliver()
		picky.want("a")
		aside, err := w.app.Subscriptions.Deliveries(t.Context(), "all", subscription.SetAside, "", 0)
		if w.check(err); len(aside.Items) != 1 || aside.Items[0].Title != "Home" || !strings.Contains(aside.Items[0].Cause, "422") || gone.tried() != 1 {
			t.Fatalf("%+v, and %d tries of a destination that is gone", aside, gone.tried())
		}

		// The page goes, and the log is pruned twice over.
		w.check(w.app.Sources.Remove(t.Context(), name))
		w.clock.Advance(200 * day)
		w.post("b")
		w.deliver()
		picky.want("Home", "b")
		w.crawl()
		if w.seen = 0; w.events()[0].ID != "b" {
			t.Fatal("an undelivered event holds up the pruning of the log")
		}

		picky.status(http.StatusOK)
		gone.status(http.StatusOK)
		_, err = w.app.Subscriptions.Retry(t.Context(), "all")
		w.check(err)
		for _, e := range []event.Event{picky.want("Home")[0], gone.want("Home", "a", "Home", "b")[0]} {
			if !strings.Contains(e.Data.Text, "ferry") || !strings.Contains(e.Data.Added, "ferry") || e.Sequence != 2 {
				t.Errorf("the event is not whole: %+v", e)
			}
		}
		w.crawl()
		if left, _ := w.app.Subscriptions.Matches(t.Context(), "all", "", 0); len(left.Items) != 2 {
			t.Errorf("%d matches are left, want the 2 that were made today", len(left.Items))
		}
	})
}

func TestTheLogIsNotPrunedAheadOfTheMatcher(t *testing.T) {
	w, h := newSubscribers(t, town()), newHook(t)
	w.subscribe("all", "*", terms{}, h.url)
	w.post("a", "b")
	w.clock.Advance(200 * day)
	w.crawl()
	w.deliver()
	h.want("a", "b")
}

func TestASilentDestinationDelaysNoOtherAndItsLeaseLapses(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		silent, quick := newHook(t), newHook(t)
		reached, served, release := make(chan struct{}), make(chan struct{}), make(chan struct{})
		serve := sync.OnceFunc(func() { close(served) })
		silent.answerWith(func(event.Event, http.ResponseWriter, *http.Request) int {
			close(reached)
			<-release
			return http.StatusInternalServerError
		})
		quick.answerWith(func(e event.Event, _ http.ResponseWriter, _ *http.Request) int {
			if e.ID == "b" {
				serve()
			}
			return http.StatusOK
		})
		w.subscribe("all", "*", terms{}, silent.url, quick.url)
		w.post("a", "b")
		var stuck sync.WaitGroup
		stuck.Go(func() {
			if err := w.app.ServeDeliveries(t.Context()); err != nil {
				t.Error(err)
			}
		})
		<-reached
		<-served

		silent.status(http.StatusOK)
		other := w.peer()
		w.check(other.ServeDeliveries(t.Context()))
		silent.want()
		w.clock.Advance(30 * time.Second)
		w.check(other.ServeDeliveries(t.Context()))
		silent.want("a", "b")

		close(release)
		stuck.Wait()
		if d := w.destination(); d.Status != "ok" || d.Backlog != 0 || d.Delivered != 2 {
			t.Errorf("the holder that lost its lease still wrote: %+v", d)
		}
	})
}

func TestProcessesShareTheWorkWithoutRepeatsOrDisorder(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		hooks := []*hook{newHook(t), newHook(t)}
		w.subscribe("all", "*", terms{}, hooks[0].url, hooks[1].url)
		ids, peers := numbered("n%d", 60), []*app.App{w.app, w.peer(), w.peer()}
		for i := 0; i < len(ids); i += 10 {
			var group sync.WaitGroup
			w.post(ids[i : i+5]...)
			for _, a := range peers {
				group.Go(func() {
					if err := a.ServeDeliveries(t.Context()); err != nil {
						t.Error(err)
					}
				})
			}
			w.post(ids[i+5 : i+10]...)
			group.Wait()
		}
		w.deliver()
		hooks[0].want(ids...)
		hooks[1].want(ids...)
	})
}

func TestEditsByAnotherProcessReachTheMatcher(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		h, heir := newHook(t), newHook(t)
		w.subscribe("other", "nothing", terms{})
		w.post("apple")
		w.subscribe("fruit", "apple", terms{}, h.url)
		w.post("apples", "pear")
		w.deliver()
		h.want("apples")

		w.change("fruit", terms{Query: new("pear"), Paused: new(true)})
		w.post("pears", "an apple")
		w.deliver()
		w.change("fruit", terms{To: &[]string{heir.url}, Paused: new(false)})
		w.deliver()
		h.want()
		heir.want("pears")

		w.check(w.peer().Subscriptions.Remove(t.Context(), "fruit"))
		w.subscribe("fruit", "plum", terms{}, h.url)
		w.post("a pear", "a plum")
		w.deliver()
		h.want("a plum")
		heir.want()
	})
}

func TestARotatedSecretAlsoSignsForADay(t *testing.T) {
	w, h := newSubscribers(t, nil), newHook(t)
	signatures := make(chan int, 3)
	h.answerWith(func(_ event.Event, _ http.ResponseWriter, r *http.Request) int {
		signatures <- len(strings.Fields(r.Header.Get("Webhook-Signature")))
		return http.StatusOK
	})
	w.subscribe("all", "*", terms{}, h.url)
	for i, want := range []int{1, 2, 1} {
		w.post(numbered("n%d", 3)[i])
		if w.deliver(); <-signatures != want {
			t.Errorf("delivery %d has not %d signatures", i, want)
		}
		_, err := w.app.Subscriptions.Secrets(t.Context(), "all", subscriptions.Rotation{Secret: i == 0})
		w.check(err)
		w.clock.Advance(13 * time.Hour)
	}
}

func TestARemoteCallersDestinationStaysGuarded(t *testing.T) {
	w, h := newSubscribers(t, nil), newHook(t)
	remote := w.app.As(service.Caller{Role: service.Admin, Remote: true})
	_, err := remote.Subscriptions.Add(t.Context(), terms{Name: new("all"), Query: new("*"), To: &[]string{h.url}})
	if !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), "--allow-private") {
		t.Errorf("a loopback destination: %v", err)
	}
	// The world resolves this name to the hook's address.
	s, err := remote.Subscriptions.Add(t.Context(), terms{Name: new("all"), Query: new("*"), To: &[]string{strings.Replace(h.url, "127.0.0.1", "example.org", 1)}})
	w.check(err)
	w.change("all", terms{To: &s.To})
	w.post("a")
	w.deliver()
	if d := w.destination(); h.tried() > 0 || d.Backlog != 1 || !strings.Contains(d.Cause, "private address") {
		t.Errorf("%d requests: %+v", h.tried(), d)
	}
}
