package app_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testsite"
)

func TestAnOrganisationSeesOnlyItsOwnSubscriptionsAndEvents(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		ctx := t.Context()
		w.site.Set("/", detailPage("Shop", ware("Kettle", "90")))
		w.baseline(source.Choices{Org: new("trento")})
		trento, rovereto := w.app.As(app.Caller{Role: app.Admin, Org: "trento"}), w.app.As(app.Caller{Role: app.Admin, Org: "rovereto"})
		for _, a := range []*app.App{trento, rovereto} {
			_, err := a.AddSubscription(ctx, terms{Name: new("all"), Query: new("*")})
			w.check(err)
		}
		claimed := json.RawMessage(`{"specversion":"1.0","id":"1","source":"/x","type":"note","org":"trento"}`)
		for i, a := range []*app.App{rovereto, rovereto, trento} {
			if got, err := a.Publish(ctx, []json.RawMessage{claimed}); err != nil || got[0].Duplicate != (i == 1) {
				t.Errorf("publication %d: %+v, %v", i, got, err)
			}
		}
		w.deliver()

		for _, ref := range []string{"all@trento", "all@rovereto"} {
			if matches, err := w.app.Matches(ctx, ref, "", 0); err != nil || len(matches.Items) != 1 || "all@"+matches.Items[0].Event.Org != ref {
				t.Errorf("%s: %+v, %v", ref, matches, err)
			}
		}
		for e, err := range rovereto.Events(ctx, app.EventsRequest{}) {
			if err != nil || e.Org != "rovereto" {
				t.Errorf("%+v, %v", e, err)
			}
		}
		for a, want := range map[*app.App]bool{trento: true, rovereto: false} {
			attributes, err := a.Attributes(ctx, "")
			w.check(err)
			p, err := a.PreviewQuery(ctx, "offersprice < 100", "")
			w.check(err)
			hasPrice := slices.ContainsFunc(attributes, func(a app.Attribute) bool { return a.Name == "offersprice" && a.Samples[0] == "90" })
			if list, _ := a.Subscriptions(ctx, "", 0); len(list.Items) != 1 || hasPrice != want || (p.Now == 1) != want || (p.Warnings == nil) != want {
				t.Errorf("%s: %+v, %+v, %+v", a.Caller().Org, list, attributes, p)
			}
		}
		if _, err := w.app.Subscription(ctx, "all"); err == nil || !strings.Contains(err.Error(), "all@rovereto") {
			t.Errorf("a name that two use: %v", err)
		}
		if err := rovereto.RemoveSubscription(ctx, "all@trento"); !problem.Is(err, problem.NotFound) {
			t.Errorf("removing another's: %v", err)
		}
	})
}

func TestViewersAndOtherOrganisationsMayNotTouchSubscriptions(t *testing.T) {
	w, ctx, claimed := newSubscribers(t, nil), t.Context(), note("a")
	w.subscribe("all", "*", terms{Org: new("trento")})
	w.subscribe("all", "*", terms{Org: new("rovereto")})
	rovereto := w.app.As(app.Caller{Role: app.Admin, Org: "rovereto"})
	viewer := w.app.As(app.Caller{Role: app.Viewer, Org: "trento"})
	failure := func(_ any, err error) error { return err }
	for i, err := range []error{
		failure(rovereto.EditSubscription(ctx, "all", terms{Org: new("trento")})),
		failure(rovereto.PreviewQuery(ctx, "*", "trento")),
		failure(rovereto.LinkTelegram(ctx, "trento")),
		failure(viewer.AddSubscription(ctx, terms{Name: new("mine"), Query: new("*")})),
		failure(viewer.EditSubscription(ctx, "all", terms{Paused: new(true)})),
		failure(viewer.SubscriptionSecrets(ctx, "all", app.Rotation{})),
		failure(viewer.TestSubscription(ctx, "all")),
		failure(viewer.RetrySubscription(ctx, "all")),
		failure(viewer.Publish(ctx, []json.RawMessage{claimed})),
		failure(viewer.LinkTelegram(ctx, "")),
		viewer.RemoveSubscription(ctx, "all"),
	} {
		if !problem.Is(err, problem.Forbidden) {
			t.Errorf("operation %d: %v", i, err)
		}
	}
}

// walk reads a list two records at a time.
func walk[T any](w *subscribers, read func(cursor string) (app.Listing[T], error), label func(T) string) string {
	w.t.Helper()
	var labels []string
	for part := (app.Listing[T]{}); part.Items == nil || part.Next != ""; {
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
			"a@x a@y a@z b": walk(w, func(c string) (app.Listing[app.Subscription], error) { return w.app.Subscriptions(ctx, c, 2) },
				func(s app.Subscription) string { return s.Ref }),
			"r q p": walk(w, func(c string) (app.Listing[app.Match], error) { return w.app.Matches(ctx, "b", c, 2) },
				func(m app.Match) string { return m.Title }),
			"r3 r2 r1 q3 q2 q1 p3 p2 p1": walk(w, func(c string) (app.Listing[app.Delivery], error) { return w.app.Deliveries(ctx, "b", "", c, 2) },
				func(d app.Delivery) string { return d.Title + strings.TrimPrefix(d.To, "telegram:") }),
		} {
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if _, err := w.app.Matches(ctx, "b", "2x", 0); !problem.Is(err, problem.Invalid) {
			t.Errorf("a wrong cursor: %v", err)
		}
	})
}

func TestPublishingTakesAllOrNoneAndTheirTimesDoNotHoldTheLog(t *testing.T) {
	w := newSubscribers(t, testsite.Pages{"/": article("Home")})
	late := json.RawMessage(`{"specversion":"1.0","id":"late","source":"/x","type":"note","time":"2999-01-01T00:00:00Z"}`)
	if _, err := w.app.Publish(t.Context(), []json.RawMessage{late, json.RawMessage(`{}`)}); err == nil || !strings.Contains(err.Error(), "event 2") {
		t.Errorf("a batch with a wrong event: %v", err)
	}
	w.wantEvents()
	_, err := w.app.Publish(t.Context(), []json.RawMessage{late})
	w.check(err)
	w.clock.Advance(200 * day)
	w.crawl()
	w.wantEvents("baseline /")
}
