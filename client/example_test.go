package client_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/freshet/freshet/client"
)

func ExampleClient_Search() {
	in := installWithAChange()
	defer in.stop()

	c := client.New(in.server.URL, in.token)
	for hit, err := range c.Search(context.Background(), "reading room", client.Scope{Org: "north"}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(hit.Source, hit.Title)
	}
	// Output: library Library
}

func ExampleClient_Follow() {
	in := installWithAChange()
	defer in.stop()

	c := client.New(in.server.URL, in.token)
	// A program that stores e.Sequence passes it as After when it starts again.
	for e, err := range c.Follow(context.Background(), client.EventFilter{After: 0}) {
		if err != nil {
			log.Panic(err)
		}
		if e.Type == client.PageChanged {
			fmt.Println(e.Data.Attributes.First("title"), strings.Contains(e.Data.Added, "Friday"))
			break
		}
	}
	// Output: Library true
}

func ExampleClient_Export() {
	in := installWithAChange()
	defer in.stop()

	c, texts := client.New(in.server.URL, in.token), map[[2]string]string{}
	// Pass next as After, to get only what has changed since.
	next, err := c.Export(context.Background(), client.ExportOptions{}, func(r client.Record) error {
		if key := [2]string{r.Source, r.ID}; r.Deleted {
			delete(texts, key)
		} else {
			texts[key] = r.Text
		}
		return nil
	})
	fmt.Println(slices.Collect(maps.Values(texts)), next > 0, err)
	// Output: [The reading room of the town library is open on Friday.] true <nil>
}

func ExampleVerifyWebhook() {
	var secret atomic.Value
	received := make(chan client.Event, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, err := client.VerifyWebhook(r, secret.Load().(string))
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		received <- e
	}))
	defer receiver.Close()

	in := installWithAChange(func(c *client.Client) {
		ctx := context.Background()
		must(c.AddSubscription(ctx, client.SubscriptionSettings{Name: "hours", Query: "added:friday", To: []string{receiver.URL}}))
		secret.Store(must(c.WebhookSecret(ctx, "hours")))
	})
	defer in.stop()
	e := <-received
	fmt.Println(e.Subscription, e.Type)
	// Output: hours freshet.page.changed
}
