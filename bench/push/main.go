// Command push times a running `freshet serve` from a hub's push to a webhook's receipt.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/bench/internal/steal"
	"github.com/freshet/freshet/internal/ingest/websub/hubtest"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

const patience = 10 * time.Second

func main() {
	program := flag.String("freshet", "", "the binary to measure; built if not given")
	pushes := flag.Int("pushes", 30, "pushes of each kind")
	flag.Parse()
	if err := run(context.Background(), *program, *pushes); err != nil {
		log.Fatal(err)
	}
}

func feed(hub string, n int, text string) string {
	return fmt.Sprintf(`<feed xmlns="http://www.w3.org/2005/Atom"><link rel="hub" href=%q/>
		<entry><id>tag:%d</id><title>Entry %[2]d</title><link href="/%[2]d"/><content>%s</content></entry></feed>`, hub, n, text)
}

func run(ctx context.Context, program string, pushes int) (err error) {
	dir, err := os.MkdirTemp("", "freshet-push")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	const text = "The ferry sails again."
	var latest atomic.Int64
	hub, received := hubtest.New(hubtest.Quirks{WordPress: true}), make(chan time.Time, 4*pushes)
	defer hub.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, feed(hub.URL, int(latest.Load()), text)) }))
	defer site.Close()
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received <- time.Now() }))
	defer webhook.Close()

	server, err := serve(ctx, program, dir, site.URL, webhook.URL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	for started := time.Now(); hub.Last() == nil; time.Sleep(10 * time.Millisecond) {
		if time.Since(started) > patience {
			return errors.New("the server did not subscribe")
		}
	}
	defer steal.Watch()()
	for _, kind := range []struct{ name, text string }{{"whole entry", text}, {"stub", ""}} {
		delays := make([]time.Duration, pushes)
		for i := range delays {
			time.Sleep(200*time.Millisecond + rand.N(time.Second)) // at any point of the server's own cycles
			published := time.Now()
			hub.Push(feed(hub.URL, int(latest.Add(1)), kind.text))
			select {
			case at := <-received:
				delays[i] = at.Sub(published).Round(time.Millisecond)
			case <-time.After(patience):
				return fmt.Errorf("entry %d was not delivered", latest.Load())
			}
		}
		slices.Sort(delays)
		fmt.Printf("%-12s median %s, slowest %s\n", kind.name, delays[pushes/2], delays[pushes-1])
	}
	if time.Sleep(time.Second); len(received) > 0 {
		return fmt.Errorf("%d events too many were delivered", len(received))
	}
	return nil
}

// serve starts a server that watches a feed and sends everything to a webhook.
func serve(ctx context.Context, program, dir, feedURL, webhookURL string) (*binary.Server, error) {
	for _, args := range [][]string{{"source", "add", feedURL}, {"sub", "add", "all", "*", "--to", webhookURL}} {
		if out, err := exec.CommandContext(ctx, program, append(args, "--data", dir)...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, out)
		}
	}
	// The port has to be known first, as it is part of the public address.
	address, err := testserver.FreeAddress()
	if err != nil {
		return nil, err
	}
	return binary.Serve(ctx, program, dir, "--listen", address, "--public-url", "http://"+address)
}
