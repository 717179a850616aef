package app_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestPeopleHearOfAnItemWhenItEntersOrANamedAttributeChanges(t *testing.T) {
	w, program := newSubscribers(t, testsite.Pages{"/": detailPage("Shop", ware("Kettle", "90"))}), newHook(t)
	w.baseline()
	w.subscribe("cheap", "kettle offersprice < 100", terms{}, "telegram:7", program.url)
	w.subscribe("steel", "kind = Product steel", terms{}, "telegram:8")
	for _, step := range []struct {
		ware     string
		messages int
	}{
		{ware("Kettle", "90", `"color":"red"`), 0},
		{ware("Kettle", "80", `"color":"red"`), 1},
		{ware("Kettle", "120", `"color":"red"`), 0},
		{ware("Kettle", "80", `"color":"red"`), 1},
		{ware("Kettle", "120", `"description":"Made of steel."`), 1},
		{ware("Kettle", "130", `"description":"Made of steel."`), 0},
	} {
		w.revise("/", detailPage("Shop", step.ware))
		w.told(step.messages)
	}
	program.want("Kettle", "Kettle", "Kettle")

	w.change("steel", terms{Notify: new(subscription.Every)})
	w.revise("/", detailPage("Shop", ware("Kettle", "140", `"description":"Made of steel."`)))
	w.told(1)
}

func TestPeopleHearOfOtherTypesOnlyIfTheQueryNamesType(t *testing.T) {
	w := newSubscribers(t, town("/a"))
	w.baseline()
	w.subscribe("all", "*", terms{}, "telegram:7")
	w.subscribe("gone", "type = freshet.page.removed", terms{}, "telegram:8")
	w.check(w.app.Sources.Remove(t.Context(), name))
	for _, m := range w.told(2) {
		if m.Chat != 8 {
			t.Errorf("%+v", m)
		}
	}
}

func TestPeopleWhoFollowASourceHearThatItFails(t *testing.T) {
	w := newSubscribers(t, town("/a"))
	w.baseline()
	w.subscribe("town", "source = "+name, terms{}, "telegram:7")
	w.site.Serve("/", testsite.Reply{Status: http.StatusForbidden})
	w.site.Serve("/a", testsite.Reply{Status: http.StatusForbidden})
	for range 2 {
		w.try(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
	}
	if text := w.told(1)[0].Text; !strings.Contains(text, "403") {
		t.Error(text)
	}
}

func TestOneStoryIsOneMessage(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		program := newHook(t)
		poll := func(entries ...entry) {
			w.site.Serve("/feed", testsite.Reply{Body: rss(entries...)})
			w.run(runs.CrawlRequest{Refs: []string{w.site.URL("/feed")}, Choices: source.Choices{Kind: new(source.Feed)}, RunOptions: source.RunOptions{Full: true}})
		}
		w.site.Set("/", article("Home"))
		w.baseline()
		poll(posts(1, 1)...)
		w.subscribe("ferry", "title:ferry", terms{}, "telegram:7", program.url)

		story := entry{guid: "ferry", link: "/ferry?utm_source=rss", title: "New ferry"}
		poll(story)
		w.told(1)
		w.clock.Advance(10 * time.Hour)
		w.site.Set("/", article("Home", "/ferry"))
		w.site.Set("/ferry", withHead(article("New ferry"), jsonLD(`{"@type":"Event","name":"New ferry","startDate":"2027-05-01"}`)))
		w.full()
		w.told(0)
		program.want("New ferry", "New ferry", "New ferry")

		// One reporter's entries are stories of their own, though they share a link.
		poll(entry{guid: "late", link: "/status", title: "Ferry late"}, entry{guid: "full", link: "/status", title: "Ferry full"}, story)
		w.told(2)
		secrets, err := w.app.Subscriptions.Secrets(t.Context(), "ferry", subscriptions.Rotation{})
		w.check(err)
		if _, matches, err := w.app.Subscriptions.AtomMatches(t.Context(), secrets.AtomToken, 0); err != nil || len(matches) != 3 {
			t.Errorf("the Atom feed: %+v, %v", matches, err)
		}
	})
}

func TestABurstBecomesASummaryHoweverItArrives(t *testing.T) {
	w := newSubscribers(t, nil)
	w.subscribe("all", "*", terms{}, "telegram:7")
	w.post(numbered("few%d", 3)...)
	w.told(3)
	w.clock.Advance(time.Hour)
	w.post(numbered("many%d", 500)...)
	if text := w.told(1)[0].Text; !strings.Contains(text, "500 matches") || !strings.Contains(text, "many0") {
		t.Error(text)
	}

	w.clock.Advance(time.Hour)
	for _, id := range numbered("trickle%d", 60) {
		w.post(id)
		w.deliver()
	}
	w.told(10)
	w.clock.Advance(time.Minute)
	if text := w.told(1)[0].Text; !strings.Contains(text, "50 matches") {
		t.Error(text)
	}
}

func TestADigestGathersItsPeriod(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		program := newHook(t)
		w.subscribe("daily", "*", terms{Digest: new(source.Day)}, "telegram:7", program.url)
		for _, id := range []string{"a", "b", "c"} {
			w.post(id)
			w.told(0)
			program.want(id)
			w.clock.Advance(8 * time.Hour)
		}
		if text := w.told(1)[0].Text; !strings.Contains(text, "3 matches") {
			t.Error(text)
		}
		w.post("d")
		w.told(0)
		w.change("daily", terms{Digest: new(source.Duration(0))})
		w.told(1)
	})
}

func TestBackfillSendsTheCurrentStateAndLaterBaselines(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *subscribers) {
		plain, filled := newHook(t), newHook(t)
		w.site.Set("/", detailPage("Shop", ware("Kettle", "120")))
		w.baseline()
		w.revise("/", detailPage("Shop", ware("Kettle", "80")))
		w.subscribe("plain", "offersprice < 200 OR title:shop", terms{}, plain.url)
		w.subscribe("filled", "offersprice < 200 OR title:shop", terms{Backfill: new(true)}, filled.url)
		w.deliver()
		if got := filled.want("Kettle", "Shop"); got[0].Data.Attributes.First("offersprice") != "80" || !got[0].Baseline || got[1].Data.Text == "" {
			t.Errorf("%+v", got)
		}
		w.run(runs.CrawlRequest{Refs: []string{testsite.New(t, testsite.Pages{"/": article("Other shop")}).URL("/")}})
		w.deliver()
		filled.want("Other shop")
		plain.want()
	})
}

func TestAGroupIsFollowedToItsNewID(t *testing.T) {
	w := newSubscribers(t, nil)
	w.subscribe("all", "*", terms{}, "telegram:-7")
	w.bot.Migrate(-7, -1007)
	w.post("a")
	if m := w.told(1)[0]; m.Chat != -1007 || w.destination().To != "telegram:-1007" {
		t.Errorf("%+v, %+v", m, w.destination())
	}
}

func TestWhoeverFollowsASourceHearsOfItsPrices(t *testing.T) {
	w := newSubscribers(t, testsite.Pages{"/": detailPage("Shop", ware("Kettle", "90"))})
	w.baseline()
	w.subscribe("shop", "source = "+name, terms{}, "telegram:7")
	w.subscribe("all", "*", terms{}, "telegram:8")
	w.revise("/", detailPage("Shop", ware("Kettle", "90", `"color":"red"`)))
	w.told(0)
	w.revise("/", detailPage("Shop", ware("Kettle", "80", `"color":"red"`)))
	w.told(2)
}
