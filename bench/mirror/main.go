// Mirror measures the memory that `freshet serve` takes to fill an outside index, and how soon a change can then be
// found there. The index is a Meilisearch, or an OpenSearch if FRESHET_TEST_OPENSEARCH says where that is installed.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/bench/internal/prose"
	"github.com/freshet/freshet/client"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

const index = "pages"

func main() {
	count := flag.Int("pages", 100_000, "the number of pages")
	changes := flag.Int("changes", 10, "the number of changes to time")
	program := flag.String("freshet", "", "the program to run. Default: built from this tree")
	data := flag.String("data", "", "a data folder to fill and keep, which spares the next run the filling")
	flag.Parse()
	if err := run(context.Background(), *program, *data, *count, *changes); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, program, data string, count, changes int) (err error) {
	dir, err := os.MkdirTemp("", "freshet-mirror-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	data = cmp.Or(data, dir)
	if program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	if err := store(ctx, data, count); err != nil {
		return err
	}
	engine, err := testserver.StartSearch()
	if err != nil {
		return err
	}
	defer engine.Close()
	server, err := binary.Serve(ctx, program, data, "--allow-private")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	c, start := client.New(server.URL, server.Token), time.Now()
	m, err := c.AddMirror(ctx, client.MirrorSettings{Name: index, URL: engine.Address(index)})
	defer func() { err = errors.Join(err, c.RemoveMirror(ctx, index)) }()
	for ; err == nil && m.Status != "ok"; time.Sleep(200 * time.Millisecond) {
		if m, err = c.Mirror(ctx, index); m.Cause != "" {
			fmt.Println(m.Cause)
		}
	}
	if err != nil {
		return err
	}
	held, err := engine.Count(index)
	if err != nil {
		return err
	}
	fmt.Printf("The index holds %d documents after %.0f s. Freshet took at most %d MB.\n", held, time.Since(start).Seconds(), server.PeakMB())
	return timeChanges(ctx, c, engine, changes)
}

func store(ctx context.Context, data string, count int) error {
	text, err := prose.Read()
	if err != nil {
		return err
	}
	config := app.Config{DataDir: data}
	return prose.Fill(ctx, config, text, count)
}

// timeChanges edits a page, asks for a run, and searches the index until it has the new word.
func timeChanges(ctx context.Context, c *client.Client, engine testserver.SearchServer, changes int) (err error) {
	var word atomic.Value
	word.Store("Monday")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, testsite.Page("Hours", fmt.Sprintf("<p>The reading room of the town library is open on %s.</p>", word.Load())))
	}))
	defer site.Close()
	if _, err := c.AddSource(ctx, site.URL, client.Settings{Name: "library", Kind: "page", Paused: new(true)}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.RemoveSource(ctx, "library")) }()
	var seconds []float64
	for n := range changes + 1 { // the first run only stores the page
		sought := strings.Repeat(string(rune('a'+n%26)), 6+n/26) + "day"
		word.Store(sought)
		start := time.Now()
		run, err := c.StartRun(ctx, "library", client.RunOptions{Full: true})
		for found := []json.RawMessage(nil); err == nil && len(found) == 0; time.Sleep(50 * time.Millisecond) {
			if found, err = engine.Find(index, sought); time.Since(start) > time.Minute {
				err = errors.New("a change was not found within a minute")
			}
		}
		if seconds = append(seconds, time.Since(start).Seconds()); err == nil {
			_, err = c.WaitForRun(ctx, run.ID)
		}
		if err != nil {
			return err
		}
	}
	seconds = slices.Sorted(slices.Values(seconds[1:]))
	fmt.Printf("From asking for a run until a search finds its change: median %.1f s, slowest of %d %.1f s.\n", seconds[changes/2], changes, seconds[changes-1])
	return nil
}
