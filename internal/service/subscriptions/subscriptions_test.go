package subscriptions_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAnOrganisationSeesOnlyItsOwnSubscriptionsAndEvents(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		ctx := t.Context()
		w.Site.Set("/", testapp.DetailPage("Shop", testapp.Product("Kettle", "90")))
		w.Baseline(source.Choices{Org: new("trento")})
		trento, rovereto := w.App.As(service.Caller{Role: service.Admin, Org: "trento"}), w.App.As(service.Caller{Role: service.Admin, Org: "rovereto"})
		for _, a := range []*app.App{trento, rovereto} {
			_, err := a.Subscriptions.Add(ctx, subscriptions.Settings{Name: new("all"), Query: new("*")})
			w.Check(err)
		}
		claimed := json.RawMessage(`{"specversion":"1.0","id":"1","source":"/x","type":"note","org":"trento"}`)
		for i, a := range []*app.App{rovereto, rovereto, trento} {
			if got, err := a.Events.Publish(ctx, []json.RawMessage{claimed}); err != nil || got[0].Duplicate != (i == 1) {
				t.Errorf("publication %d: %+v, %v", i, got, err)
			}
		}
		w.Deliver()

		for _, ref := range []string{"all@trento", "all@rovereto"} {
			if matches, err := w.App.Subscriptions.Matches(ctx, ref, "", 0); err != nil || len(matches.Items) != 1 || "all@"+matches.Items[0].Event.Org != ref {
				t.Errorf("%s: %+v, %v", ref, matches, err)
			}
		}
		for e, err := range rovereto.Events.Read(ctx, events.Request{}) {
			if err != nil || e.Org != "rovereto" {
				t.Errorf("%+v, %v", e, err)
			}
		}
		for a, want := range map[*app.App]bool{trento: true, rovereto: false} {
			attributes, err := a.Events.Attributes(ctx, "")
			w.Check(err)
			p, err := a.Events.Preview(ctx, "offersprice < 100", "")
			w.Check(err)
			hasPrice := slices.ContainsFunc(attributes, func(a events.Attribute) bool { return a.Name == "offersprice" && a.Samples[0] == "90" })
			if list, _ := a.Subscriptions.List(ctx, "", 0); len(list.Items) != 1 || hasPrice != want || (p.Now == 1) != want || (p.Warnings == nil) != want {
				t.Errorf("%s: %+v, %+v, %+v", a.Caller.Org, list, attributes, p)
			}
		}
		if _, err := w.App.Subscriptions.Get(ctx, "all"); err == nil || !strings.Contains(err.Error(), "all@rovereto") {
			t.Errorf("a name that two use: %v", err)
		}
		if err := rovereto.Subscriptions.Remove(ctx, "all@trento"); !problem.Is(err, problem.NotFound) {
			t.Errorf("removing another's: %v", err)
		}
	})
}

func TestViewersAndOtherOrganisationsMayNotTouchSubscriptions(t *testing.T) {
	w, ctx, claimed := testapp.NewSubscribers(t, nil), t.Context(), testapp.Note("a")
	w.Subscribe("all", "*", subscriptions.Settings{Org: new("trento")})
	w.Subscribe("all", "*", subscriptions.Settings{Org: new("rovereto")})
	rovereto := w.App.As(service.Caller{Role: service.Admin, Org: "rovereto"})
	viewer := w.App.As(service.Caller{Role: service.Viewer, Org: "trento"})
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(rovereto.Subscriptions.Edit(ctx, "all", subscriptions.Settings{Org: new("trento")})),
		failure(rovereto.Events.Preview(ctx, "*", "trento")),
		failure(rovereto.Subscriptions.LinkTelegram(ctx, "trento")),
		failure(viewer.Subscriptions.Add(ctx, subscriptions.Settings{Name: new("mine"), Query: new("*")})),
		failure(viewer.Subscriptions.Edit(ctx, "all", subscriptions.Settings{Paused: new(true)})),
		failure(viewer.Subscriptions.Secrets(ctx, "all", subscriptions.Rotation{})),
		failure(viewer.Subscriptions.Test(ctx, "all")),
		failure(viewer.Subscriptions.Retry(ctx, "all")),
		failure(viewer.Events.Publish(ctx, []json.RawMessage{claimed})),
		failure(viewer.Subscriptions.LinkTelegram(ctx, "")),
		viewer.Subscriptions.Remove(ctx, "all"),
	} {
		if !problem.Is(err, problem.Forbidden) {
			t.Errorf("operation %d: %v", i, err)
		}
	}
}

// walk reads a list two records at a time.
func walk[T any](w *testapp.Subscribers, read func(cursor string) (service.Listing[T], error), label func(T) string) string {
	w.T.Helper()
	var labels []string
	for part := (service.Listing[T]{}); part.Items == nil || part.Next != ""; {
		var err error
		part, err = read(part.Next)
		w.Check(err)
		for _, item := range part.Items {
			labels = append(labels, label(item))
		}
	}
	return strings.Join(labels, " ")
}

func TestListsOfSubscriptionsMatchesAndDeliveriesComeInParts(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		ctx := t.Context()
		w.Subscribe("b", "*", subscriptions.Settings{Paused: new(true)}, "telegram:1", "telegram:2", "telegram:3")
		for _, org := range []string{"y", "x", "z"} {
			w.Subscribe("a", "*", subscriptions.Settings{Org: &org})
		}
		w.Post("p", "q", "r")
		w.WantMessages(0)
		for want, got := range map[string]string{
			"a@x a@y a@z b": walk(w, func(c string) (service.Listing[subscriptions.Subscription], error) {
				return w.App.Subscriptions.List(ctx, c, 2)
			},
				func(s subscriptions.Subscription) string { return s.Ref }),
			"r q p": walk(w, func(c string) (service.Listing[events.Match], error) {
				return w.App.Subscriptions.Matches(ctx, "b", c, 2)
			},
				func(m events.Match) string { return m.Title }),
			"r3 r2 r1 q3 q2 q1 p3 p2 p1": walk(w, func(c string) (service.Listing[subscriptions.Delivery], error) {
				return w.App.Subscriptions.Deliveries(ctx, "b", "", c, 2)
			},
				func(d subscriptions.Delivery) string { return d.Title + strings.TrimPrefix(d.To, "telegram:") }),
		} {
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if _, err := w.App.Subscriptions.Matches(ctx, "b", "2x", 0); !problem.Is(err, problem.Invalid) {
			t.Errorf("a wrong cursor: %v", err)
		}
	})
}

func TestPublishingTakesAllOrNoneAndTheirTimesDoNotHoldTheLog(t *testing.T) {
	w := testapp.NewSubscribers(t, testsite.Pages{"/": testapp.Article("Home")})
	late := json.RawMessage(`{"specversion":"1.0","id":"late","source":"/x","type":"note","time":"2999-01-01T00:00:00Z"}`)
	if _, err := w.App.Events.Publish(t.Context(), []json.RawMessage{late, json.RawMessage(`{}`)}); err == nil || !strings.Contains(err.Error(), "event 2") {
		t.Errorf("a batch with a wrong event: %v", err)
	}
	w.WantEvents()
	_, err := w.App.Events.Publish(t.Context(), []json.RawMessage{late})
	w.Check(err)
	w.Clock.Advance(200 * testapp.Day)
	w.Crawl()
	w.WantEvents("baseline /")
}
