// Command deliver measures the way from a feed to webhooks on loopback, through the program itself: one
// entry that many subscriptions match, and many entries for one subscription.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
)

func main() {
	program := flag.String("freshet", "", "the program to measure; by default it is built")
	repeats := flag.Int("repeats", 3, "how often each case is measured")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *program, max(*repeats, 1)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, program string, repeats int) error {
	dir, err := os.MkdirTemp("", "freshet-deliver")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r := &rig{data: filepath.Join(dir, "data")}
	if r.program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	feed, receiver := httptest.NewServer(http.HandlerFunc(r.serveFeed)), httptest.NewServer(http.HandlerFunc(r.receive))
	defer feed.Close()
	defer receiver.Close()
	r.feed = feed.URL + "/feed"
	r.publish("Welcome", 1)
	err = errors.Join(r.freshet(ctx, "crawl", r.feed, "--kind", "feed"), r.freshet(ctx, "sub", "add", "one", "teapot", "--to", receiver.URL))
	const subscriptions = 1000
	for n := 0; n < subscriptions && err == nil; n++ {
		err = r.freshet(ctx, "sub", "add", fmt.Sprint("s", n), fmt.Sprint("kettle OR model", n), "--to", fmt.Sprint(receiver.URL, "/", n))
	}
	if err != nil {
		return err
	}

	fmt.Println("subscriptions  entries  receiver  median s  least s  most s")
	for _, c := range []struct {
		title                  string
		subscriptions, entries int
		delay                  time.Duration
	}{{"Kettle", subscriptions, 1, 0}, {"Kettle", subscriptions, 1, 50 * time.Millisecond}, {"Teapot", 1, 1000, 0}} {
		r.delay.Store(int64(c.delay))
		seconds := make([]float64, repeats)
		for i := range seconds {
			r.publish(c.title, c.entries)
			r.received.Store(0)
			start := time.Now()
			if err := r.freshet(ctx, "crawl", "--full"); err != nil {
				return err
			}
			seconds[i] = time.Since(start).Seconds()
			if want := c.subscriptions * c.entries; r.received.Load() != int64(want) {
				return fmt.Errorf("%d of %d deliveries arrived", r.received.Load(), want)
			}
		}
		slices.Sort(seconds)
		fmt.Printf("%13d  %7d  %8s  %8.2f  %7.2f  %6.2f\n", c.subscriptions, c.entries, c.delay, seconds[repeats/2], seconds[0], seconds[repeats-1])
	}
	return nil
}

// rig is a Freshet between a feed and a receiver.
type rig struct {
	program, data, feed string
	published           int
	body                atomic.Pointer[string]
	// delay is how long the receiver takes to answer, in nanoseconds.
	delay, received atomic.Int64
}

func (r *rig) freshet(ctx context.Context, args ...string) error {
	if out, err := exec.CommandContext(ctx, r.program, append(args, "--data", r.data)...).CombinedOutput(); err != nil {
		return fmt.Errorf("freshet %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

// publish replaces the feed's entries with new ones.
func (r *rig) publish(title string, entries int) {
	var items strings.Builder
	for range entries {
		r.published++
		fmt.Fprintf(&items, "<item><link>https://shop.example/p/%d</link><title>%s %[1]d</title><description>%[3]s</description></item>",
			r.published, title, strings.Repeat("It holds a litre of water. ", 20))
	}
	r.body.Store(new(`<rss version="2.0"><channel><title>Shop</title>` + items.String() + `</channel></rss>`))
}

func (r *rig) serveFeed(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path != "/feed" {
		http.NotFound(w, request)
		return
	}
	fmt.Fprint(w, *r.body.Load())
}

func (r *rig) receive(_ http.ResponseWriter, request *http.Request) {
	if _, err := io.Copy(io.Discard, request.Body); err == nil && request.Header.Get("Webhook-Signature") != "" {
		r.received.Add(1)
	}
	time.Sleep(time.Duration(r.delay.Load()))
}
