package app_test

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
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestAnOrganisationSeesOnlyItsOwnSubscriptionsAndEvents(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		ctx := t.Context()
		w.site.Set("/", detailPage("Shop", ware("Kettle", "90")))
		w.baseline(source.Choices{Org: new("trento")})
		trento, rovereto := w.app.As(service.Caller{Role: service.Admin, Org: "trento"}), w.app.As(service.Caller{Role: service.Admin, Org: "rovereto"})
		for _, a := range []*app.App{trento, rovereto} {
			_, err := a.Subscriptions.Add(ctx, terms{Name: new("all"), Query: new("*")})
			w.check(err)
		}
		claimed := json.RawMessage(`{"specversion":"1.0","id":"1","source":"/x","type":"note","org":"trento"}`)
		for i, a := range []*app.App{rovereto, rovereto, trento} {
			if got, err := a.Events.Publish(ctx, []json.RawMessage{claimed}); err != nil || got[0].Duplicate != (i == 1) {
				t.Errorf("publication %d: %+v, %v", i, got, err)
			}
		}
		w.deliver()

		for _, ref := range []string{"all@trento", "all@rovereto"} {
			if matches, err := w.app.Subscriptions.Matches(ctx, ref, "", 0); err != nil || len(matches.Items) != 1 || "all@"+matches.Items[0].Event.Org != ref {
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
			w.check(err)
			p, err := a.Events.Preview(ctx, "offersprice < 100", "")
			w.check(err)
			hasPrice := slices.ContainsFunc(attributes, func(a events.Attribute) bool { return a.Name == "offersprice" && a.Samples[0] == "90" })
			if list, _ := a.Subscriptions.List(ctx, "", 0); len(list.Items) != 1 || hasPrice != want || (p.Now == 1) != want || (p.Warnings == nil) != want {
				t.Errorf("%s: %+v, %+v, %+v", a.Caller.Org, list, attributes, p)
			}
		}
		if _, err := w.app.Subscriptions.Get(ctx, "all"); err == nil || !strings.Contains(err.Error(), "all@rovereto") {
			t.Errorf("a name that two use: %v", err)
		}
		if err := rovereto.Subscriptions.Remove(ctx, "all@trento"); !problem.Is(err, problem.NotFound) {
			t.Errorf("removing another's: %v", err)
		}
	})
}

func TestViewersAndOtherOrganisationsMayNotTouchSubscriptions(t *testing.T) {
	w, ctx, claimed := newSubscribers(t, nil), t.Context(), note("a")
	w.subscribe("all", "*", terms{Org: new("trento")})
	w.subscribe("all", "*", terms{Org: new("rovereto")})
	rovereto := w.app.As(service.Caller{Role: service.Admin, Org: "rovereto"})
	viewer := w.app.As(service.Caller{Role: service.Viewer, Org: "trento"})
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(rovereto.Subscriptions.Edit(ctx, "all", terms{Org: new("trento")})),
		failure(rovereto.Events.Preview(ctx, "*", "trento")),
		failure(rovereto.Subscriptions.LinkTelegram(ctx, "trento")),
		failure(viewer.Subscriptions.Add(ctx, terms{Name: new("mine"), Query: new("*")})),
		failure(viewer.Subscriptions.Edit(ctx, "all", terms{Paused: new(true)})),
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
func walk[T any](w *subscribers, read func(cursor string) (service.Listing[T], error), label func(T) string) string {
	w.t.Helper()
	var labels []string
	for part := (service.Listing[T]{}); part.Items == nil || part.Next != ""; {
		var err error
		part, err = read(part.Next)
		w.check(err)
		for _, item := range part.Items {
			labels = append(labels, label(item))
		}
	}
	return strings.Join(labels, " ")
}

func TestListsOfSubscriptionsMatchesAndDeliveriesComeInParts(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		ctx := t.Context()
		w.subscribe("b", "*", terms{Paused: new(true)}, "telegram:1", "telegram:2", "telegram:3")
		for _, org := range []string{"y", "x", "z"} {
			w.subscribe("a", "*", terms{Org: &org})
		}
		w.post("p", "q", "r")
		w.told(0)
		for want, got := range map[string]string{
			"a@x a@y a@z b": walk(w, func(c string) (service.Listing[subscriptions.Subscription], error) {
				return w.app.Subscriptions.List(ctx, c, 2)
			},
				func(s subscriptions.Subscription) string { return s.Ref }),
			"r q p": walk(w, func(c string) (service.Listing[events.Match], error) {
				return w.app.Subscriptions.Matches(ctx, "b", c, 2)
			},
				func(m events.Match) string { return m.Title }),
			"r3 r2 r1 q3 q2 q1 p3 p2 p1": walk(w, func(c string) (service.Listing[subscriptions.Delivery], error) {
				return w.app.Subscriptions.Deliveries(ctx, "b", "", c, 2)
			},
				func(d subscriptions.Delivery) string { return d.Title + strings.TrimPrefix(d.To, "telegram:") }),
		} {
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if _, err := w.app.Subscriptions.Matches(ctx, "b", "2x", 0); !problem.Is(err, problem.Invalid) {
			t.Errorf("a wrong cursor: %v", err)
		}
	})
}

func TestPublishingTakesAllOrNoneAndTheirTimesDoNotHoldTheLog(t *testing.T) {
	w := newSubscribers(t, testsite.Pages{"/": article("Home")})
	late := json.RawMessage(`{"specversion":"1.0","id":"late","source":"/x","type":"note","time":"2999-01-01T00:00:00Z"}`)
	if _, err := w.app.Events.Publish(t.Context(), []json.RawMessage{late, json.RawMessage(`{}`)}); err == nil || !strings.Contains(err.Error(), "event 2") {
		t.Errorf("a batch with a wrong event: %v", err)
	}
	w.wantEvents()
	_, err := w.app.Events.Publish(t.Context(), []json.RawMessage{late})
	w.check(err)
	w.clock.Advance(200 * day)
	w.crawl()
	w.wantEvents("baseline /")
}
