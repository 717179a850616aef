package subscriptions_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func TestPeopleHearOfAnItemWhenItEntersOrANamedAttributeChanges(t *testing.T) {
	w, program := testapp.NewSubscribers(t, testsite.Pages{"/": testapp.DetailPage("Shop", testapp.Product("Kettle", "90"))}), testapp.NewWebhook(t)
	w.Baseline()
	w.Subscribe("cheap", "kettle offersprice < 100", subscriptions.Settings{}, "telegram:7", program.URL)
	w.Subscribe("steel", "kind = Product steel", subscriptions.Settings{}, "telegram:8")
	for _, step := range []struct {
		ware     string
		messages int
	}{
		{testapp.Product("Kettle", "90", `"color":"red"`), 0},
		{testapp.Product("Kettle", "80", `"color":"red"`), 1},
		{testapp.Product("Kettle", "120", `"color":"red"`), 0},
		{testapp.Product("Kettle", "80", `"color":"red"`), 1},
		{testapp.Product("Kettle", "120", `"description":"Made of steel."`), 1},
		{testapp.Product("Kettle", "130", `"description":"Made of steel."`), 0},
	} {
		w.Revise("/", testapp.DetailPage("Shop", step.ware))
		w.WantMessages(step.messages)
	}
	program.Want("Kettle", "Kettle", "Kettle")

	change(w, "steel", subscriptions.Settings{Notify: new(subscription.Every)})
	w.Revise("/", testapp.DetailPage("Shop", testapp.Product("Kettle", "140", `"description":"Made of steel."`)))
	w.WantMessages(1)
}

func TestPeopleHearOfOtherTypesOnlyIfTheQueryNamesType(t *testing.T) {
	w := testapp.NewSubscribers(t, testapp.Town("/a"))
	w.Baseline()
	w.Subscribe("all", "*", subscriptions.Settings{}, "telegram:7")
	w.Subscribe("gone", "type = freshet.page.removed", subscriptions.Settings{}, "telegram:8")
	w.Check(w.App.Sources.Remove(t.Context(), testapp.Name))
	for _, m := range w.WantMessages(2) {
		if m.Chat != 8 {
			t.Errorf("%+v", m)
		}
	}
}

func TestPeopleWhoFollowASourceHearThatItFails(t *testing.T) {
	w := testapp.NewSubscribers(t, testapp.Town("/a"))
	w.Baseline()
	w.Subscribe("town", "source = "+testapp.Name, subscriptions.Settings{}, "telegram:7")
	w.Site.Serve("/", testsite.Reply{Status: http.StatusForbidden})
	w.Site.Serve("/a", testsite.Reply{Status: http.StatusForbidden})
	for range 2 {
		w.Try(runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}})
	}
	if text := w.WantMessages(1)[0].Text; !strings.Contains(text, "403") {
		t.Error(text)
	}
}

func TestOneStoryIsOneMessage(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		program := testapp.NewWebhook(t)
		poll := func(entries ...testapp.Entry) {
			w.Site.Serve("/feed", testsite.Reply{Body: testapp.RSS(entries...)})
			w.Run(runs.CrawlRequest{Refs: []string{w.Site.URL("/feed")}, Choices: source.Choices{Kind: new(source.Feed)}, RunOptions: source.RunOptions{Full: true}})
		}
		w.Site.Set("/", testapp.Article("Home"))
		w.Baseline()
		poll(testapp.Posts(1, 1)...)
		w.Subscribe("ferry", "title:ferry", subscriptions.Settings{}, "telegram:7", program.URL)

		story := testapp.Entry{GUID: "ferry", Link: "/ferry?utm_source=rss", Title: "New ferry"}
		poll(story)
		w.WantMessages(1)
		w.Clock.Advance(10 * time.Hour)
		w.Site.Set("/", testapp.Article("Home", "/ferry"))
		w.Site.Set("/ferry", testapp.WithHead(testapp.Article("New ferry"), testapp.JSONLD(`{"@type":"Event","name":"New ferry","startDate":"2027-05-01"}`)))
		w.Full()
		w.WantMessages(0)
		program.Want("New ferry", "New ferry", "New ferry")

		// One reporter's entries are stories of their own, though they share a link.
		poll(testapp.Entry{GUID: "late", Link: "/status", Title: "Ferry late"}, testapp.Entry{GUID: "full", Link: "/status", Title: "Ferry full"}, story)
		w.WantMessages(2)
		secrets, err := w.App.Subscriptions.Secrets(t.Context(), "ferry", subscriptions.Rotation{})
		w.Check(err)
		if _, matches, err := w.App.Subscriptions.AtomMatches(t.Context(), secrets.AtomToken, 0); err != nil || len(matches) != 3 {
			t.Errorf("the Atom feed: %+v, %v", matches, err)
		}
	})
}

func TestABurstBecomesASummaryHoweverItArrives(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.Subscribe("all", "*", subscriptions.Settings{}, "telegram:7")
	w.Post(testapp.Numbered("few%d", 3)...)
	w.WantMessages(3)
	w.Clock.Advance(time.Hour)
	w.Post(testapp.Numbered("many%d", 500)...)
	if text := w.WantMessages(1)[0].Text; !strings.Contains(text, "500 matches") || !strings.Contains(text, "many0") {
		t.Error(text)
	}

	w.Clock.Advance(time.Hour)
	for _, id := range testapp.Numbered("trickle%d", 60) {
		w.Post(id)
		w.Deliver()
	}
	w.WantMessages(10)
	w.Clock.Advance(time.Minute)
	if text := w.WantMessages(1)[0].Text; !strings.Contains(text, "50 matches") {
		t.Error(text)
	}
}

func TestADigestGathersItsPeriod(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		program := testapp.NewWebhook(t)
		w.Subscribe("daily", "*", subscriptions.Settings{Digest: new(source.Day)}, "telegram:7", program.URL)
		for _, id := range []string{"a", "b", "c"} {
			w.Post(id)
			w.WantMessages(0)
			program.Want(id)
			w.Clock.Advance(8 * time.Hour)
		}
		if text := w.WantMessages(1)[0].Text; !strings.Contains(text, "3 matches") {
			t.Error(text)
		}
		w.Post("d")
		w.WantMessages(0)
		change(w, "daily", subscriptions.Settings{Digest: new(source.Duration(0))})
		w.WantMessages(1)
	})
}

func TestBackfillSendsTheCurrentStateAndLaterBaselines(t *testing.T) {
	onEachArchive(t, func(t *testing.T, w *testapp.Subscribers) {
		plain, filled := testapp.NewWebhook(t), testapp.NewWebhook(t)
		w.Site.Set("/", testapp.DetailPage("Shop", testapp.Product("Kettle", "120")))
		w.Baseline()
		w.Revise("/", testapp.DetailPage("Shop", testapp.Product("Kettle", "80")))
		w.Subscribe("plain", "offersprice < 200 OR title:shop", subscriptions.Settings{}, plain.URL)
		w.Subscribe("filled", "offersprice < 200 OR title:shop", subscriptions.Settings{Backfill: new(true)}, filled.URL)
		w.Deliver()
		if got := filled.Want("Kettle", "Shop"); got[0].Data.Attributes.First("offersprice") != "80" || !got[0].Baseline || got[1].Data.Text == "" {
			t.Errorf("%+v", got)
		}
		w.Run(runs.CrawlRequest{Refs: []string{testsite.New(t, testsite.Pages{"/": testapp.Article("Other shop")}).URL("/")}})
		w.Deliver()
		filled.Want("Other shop")
		plain.Want()
	})
}

func TestAGroupIsFollowedToItsNewID(t *testing.T) {
	w := testapp.NewSubscribers(t, nil)
	w.Subscribe("all", "*", subscriptions.Settings{}, "telegram:-7")
	w.Bot.Migrate(-7, -1007)
	w.Post("a")
	if m := w.WantMessages(1)[0]; m.Chat != -1007 || destination(w).To != "telegram:-1007" {
		t.Errorf("%+v, %+v", m, destination(w))
	}
}

func TestWhoeverFollowsASourceHearsOfItsPrices(t *testing.T) {
	w := testapp.NewSubscribers(t, testsite.Pages{"/": testapp.DetailPage("Shop", testapp.Product("Kettle", "90"))})
	w.Baseline()
	w.Subscribe("shop", "source = "+testapp.Name, subscriptions.Settings{}, "telegram:7")
	w.Subscribe("all", "*", subscriptions.Settings{}, "telegram:8")
	w.Revise("/", testapp.DetailPage("Shop", testapp.Product("Kettle", "90", `"color":"red"`)))
	w.WantMessages(0)
	w.Revise("/", testapp.DetailPage("Shop", testapp.Product("Kettle", "80", `"color":"red"`)))
	w.WantMessages(2)
}
