package client_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/freshet/freshet/client"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

func status(err error) int {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Status
	}
	return 0
}

func TestEachOperationAgainstAServer(t *testing.T) {
	t.Parallel()
	in := installWithAChange(func(c *client.Client) {
		must(c.AddSubscription(t.Context(), client.SubscriptionSettings{Name: "all", Query: "*", Backfill: true}))
	})
	defer in.stop()
	c, ctx := client.New(in.server.URL+"/api/v1/", in.token), t.Context()
	want := func(got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	want(must(c.EditSource(ctx, "library", client.Settings{MaxSize: "1MB", Exclude: []string{"/x"}})).MaxSize, "1MB")
	want(must(c.Source(ctx, "library")).Pages["indexed"], 1)
	want([]int{len(all(c.Sources(ctx, ""))), len(all(c.Sources(ctx, "north"))), len(all(c.Sources(ctx, "south")))}, []int{1, 1, 0})
	want([]int{all(c.Runs(ctx, ""))[0].Changed, all(c.Runs(ctx, "library"))[1].New}, []int{1, 1})

	page := must(c.Page(ctx, in.site.URL))
	want(all(c.Pages(ctx, "library", "indexed")), []client.Page{page})
	want(strings.Contains(must(c.Text(ctx, page.ID, client.ContentOptions{Version: 1, Markdown: true})), "Monday"), true)
	want(strings.Contains(all(c.Versions(ctx, page.ID))[0].Added, "Friday"), true)

	want(*must(c.EditSubscription(ctx, "all", client.SubscriptionSettings{Paused: new(true)})).Paused, true)
	want(all(c.Subscriptions(ctx)), []client.Subscription{must(c.Subscription(ctx, "all"))})
	want(all(c.Matches(ctx, "all"))[0].Event.PageID, page.ID)

	want(must(c.AddMirror(ctx, client.MirrorSettings{Name: "m", URL: "meilisearch+" + in.site.URL + "/pages"})).Status, "failing")
	want(all(c.Mirrors(ctx))[0].Name, must(c.Mirror(ctx, "m")).Name)

	viewer := client.New(in.server.URL, must(c.CreateToken(ctx, client.Token{Name: "viewer", Role: "viewer"})))
	want(len(all(c.Tokens(ctx))), 2)
	want(status(viewer.RemoveSource(ctx, "library")), 403)
	want(errors.Join(c.RevokeToken(ctx, "viewer"), c.RemoveMirror(ctx, "m"), c.RemoveSubscription(ctx, "all")), nil)
	for _, err := range viewer.Follow(ctx, client.EventFilter{}) {
		want(status(err), 401)
	}
	want(status(c.StopRun(ctx, "absent")), 404)
	want(errors.Join(c.ForgetPage(ctx, page.URL), c.RemoveSource(ctx, "library")), nil)
}

func TestFollowingSkipsAndRepeatsNothingAcrossReconnections(t *testing.T) {
	t.Parallel()
	in := install()
	defer in.stop()
	c, ctx := client.New(in.server.URL, in.token), t.Context()
	publish := func(first, end int) {
		var batch []client.OwnEvent
		for n := first; n < end; n++ {
			batch = append(batch, client.OwnEvent{ID: strconv.Itoa(n), Source: "/till", Type: "shop.sale", Data: map[string]int{"amount": n}})
		}
		// Not through c, whose connections are cut.
		publisher := client.New(in.server.URL, in.token)
		publisher.HTTPClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		must(0, publisher.Publish(ctx, batch...))
	}
	publish(0, 150)
	if listed := all(c.Events(ctx, client.EventFilter{After: 10})); len(listed) != 140 || listed[139].Data.Attributes.First("amount") != "149" {
		t.Fatalf("%d events are listed", len(listed))
	}
	seen, reconnections := 0, 0
	for e, err := range c.Follow(ctx, client.EventFilter{Reconnecting: func(error) { reconnections++ }}) {
		if must(e, err).ID != strconv.Itoa(seen) {
			t.Fatalf("got the event %s after %d", e.ID, seen)
		}
		if seen++; seen == 300 {
			break
		} else if seen >= 150 && seen%50 == 0 {
			in.server.CloseClientConnections()
			publish(seen, seen+50)
		}
	}
	if reconnections < 3 {
		t.Errorf("%d reconnections", reconnections)
	}
}

func TestWebhooksThatAnotherLibrarySigns(t *testing.T) {
	secret, body := "whsec_"+base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1}, 32)), []byte(`{"id":"1"}`)
	signed := func(at time.Time) http.Header {
		return http.Header{
			"Webhook-Id": {"1"}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
			"Webhook-Signature": {"v1,b2xk " + must(must(standardwebhooks.NewWebhook(secret)).Sign("1", at, body))},
		}
	}
	if err := client.VerifySignature(signed(time.Now()), body, secret); err != nil {
		t.Error(err)
	}
	for name, err := range map[string]error{
		"old":          client.VerifySignature(signed(time.Now().Add(-time.Hour)), body, secret),
		"edited":       client.VerifySignature(signed(time.Now()), []byte(`{"id":"2"}`), secret),
		"other secret": client.VerifySignature(signed(time.Now()), body, "b3RoZXI="),
		"unsigned":     client.VerifySignature(http.Header{}, body, secret),
	} {
		if !errors.Is(err, client.ErrSignature) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func fieldNames(t reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

// A field that is misspelt here would stay empty without an error.
func TestEveryFieldIsOneOfTheServers(t *testing.T) {
	for _, pair := range [][2]any{
		{client.Event{}, event.Event{}}, {client.Data{}, event.Data{}}, {client.Record{}, export.Record{}}, {client.Source{}, sources.Source{}},
		{client.Run{}, source.Run{}}, {client.RunOptions{}, source.RunOptions{}}, {client.Page{}, pages.Page{}}, {client.Hit{}, pages.Hit{}},
		{client.Version{}, pages.Diff{}}, {client.Subscription{}, subscriptions.Subscription{}}, {client.Destination{}, subscriptions.Destination{}},
		{client.Mirror{}, mirrors.Mirror{}},
	} {
		theirs := fieldNames(reflect.TypeOf(pair[1]))
		for _, name := range fieldNames(reflect.TypeOf(pair[0])) {
			if !slices.Contains(theirs, name) {
				t.Errorf("%T has no %s", pair[1], name)
			}
		}
	}
}
