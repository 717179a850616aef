//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/bench/internal/generated"
)

// grow crawls a generated site of each size once, and times the commands that read its stores.
func (b *bench) grow(ctx context.Context) error {
	var sizes []int
	for text := range strings.SplitSeq(b.scale, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 {
			return fmt.Errorf("-scale takes numbers of pages, such as 50000,500000, and not %q", text)
		}
		sizes = append(sizes, size)
	}
	fmt.Print("| Pages | CPU a page | Wall time | Peak memory | Stores | Run with nothing due | `pages`, first line | `pages`, all | `why` | `show` |\n",
		"|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, size := range sizes {
		if err := b.crawlGenerated(ctx, size); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) crawlGenerated(ctx context.Context, size int) error {
	server := httptest.NewServer(generated.Site(size))
	defer server.Close()
	data, home, page := filepath.Join(b.dir, "data"), server.URL+"/", server.URL+generated.Path(size-1)
	defer os.RemoveAll(data)
	first, err := b.crawl(ctx, data, home, true)
	if err != nil {
		return err
	}
	if first.pages != size {
		return fmt.Errorf("%d of %d pages were stored", first.pages, size)
	}
	_, stores, err := folderSize(data)
	if err != nil {
		return err
	}
	again, err := b.crawl(ctx, data, home, false)
	if err != nil {
		return err
	}
	fmt.Printf("| %d | %.0f µs | %.0f s | %d MB | %d MB | %.1f s, %d MB, %d requests |", size, 1e6/first.speed(), first.wall.Seconds(),
		first.memory/megabyte, stores/megabyte, again.wall.Seconds(), again.memory/megabyte, again.requests)
	for _, args := range [][]string{{"pages", home}, {"why", page}, {"show", page}} {
		cmd, output := b.command(ctx, data, args...), &firstWrite{Writer: io.Discard, since: time.Now()}
		cmd.Stdout = output
		c, err := measure(cmd)
		if err != nil {
			return err
		}
		if args[0] == "pages" {
			fmt.Printf(" %d ms |", output.after.Milliseconds())
		}
		fmt.Printf(" %d ms |", c.wall.Milliseconds())
	}
	fmt.Println()
	return nil
}

// firstWrite notes how long the first output took.
type firstWrite struct {
	io.Writer
	since time.Time
	after time.Duration
}

func (w *firstWrite) Write(p []byte) (int, error) {
	if w.after == 0 {
		w.after = time.Since(w.since)
	}
	return w.Writer.Write(p)
}
