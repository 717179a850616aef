// Command deliver measures the way from the event log to webhooks on loopback: one event that many
// subscriptions match, and many events for one subscription.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/internal/app"
)

// trial is a number of subscriptions that all match a number of events.
type trial struct {
	subscriptions, events int
	// delay is how long the receiver takes to answer.
	delay time.Duration
}

func main() {
	repeats := flag.Int("repeats", 3, "how often each case is measured")
	flag.Parse()
	log.SetFlags(0)
	fmt.Println("subscriptions  events  receiver  median s  least s  most s")
	for _, t := range []trial{{1000, 1, 0}, {1000, 1, 50 * time.Millisecond}, {1, 10_000, 0}} {
		seconds := make([]float64, max(*repeats, 1))
		for i := range seconds {
			elapsed, err := t.measure(context.Background())
			if err != nil {
				log.Fatal(err)
			}
			seconds[i] = elapsed.Seconds()
		}
		slices.Sort(seconds)
		fmt.Printf("%13d  %6d  %8s  %8.2f  %7.2f  %6.2f\n", t.subscriptions, t.events, t.delay, seconds[len(seconds)/2], seconds[0], seconds[len(seconds)-1])
	}
}

// measure times from the logged events until every delivery is recorded, the reading of the subscriptions included.
func (t trial) measure(ctx context.Context) (elapsed time.Duration, err error) {
	var received atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err == nil && r.Header.Get("Webhook-Signature") != "" {
			received.Add(1)
		}
		time.Sleep(t.delay)
	}))
	defer receiver.Close()
	dir, err := os.MkdirTemp("", "freshet-deliver")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	freshet, err := app.New(app.Config{DataDir: dir})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, freshet.Close()) }()
	if err := t.prepare(ctx, freshet, receiver.URL); err != nil {
		return 0, err
	}

	start := time.Now()
	_, err = freshet.Deliver(ctx)
	if want := t.subscriptions * t.events; err == nil && received.Load() != int64(want) {
		err = fmt.Errorf("%d of %d deliveries arrived", received.Load(), want)
	}
	return time.Since(start), err
}

func (t trial) prepare(ctx context.Context, freshet *app.App, receiver string) error {
	for n := range t.subscriptions {
		if _, err := freshet.AddSubscription(ctx, app.SubscriptionSettings{
			Name: new(fmt.Sprint("s", n)), Query: new(fmt.Sprint("kettle offersprice < ", 100+n)), To: &[]string{fmt.Sprint(receiver, "/", n)},
		}); err != nil {
			return err
		}
	}
	events := make([]json.RawMessage, t.events)
	for n := range events {
		events[n] = fmt.Appendf(nil, `{"specversion":"1.0","id":"%d","source":"https://shop.example/","subject":"https://shop.example/p/%[1]d",
			"type":"freshet.item.created","title":"Kettle","offersprice":"19.99","data":%q}`, n, strings.Repeat("It boils a litre in a minute. ", 20))
	}
	for batch := range slices.Chunk(events, app.MaxPublished) {
		if _, err := freshet.Publish(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}
