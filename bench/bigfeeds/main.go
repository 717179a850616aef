// Bigfeeds measures the peak memory of one `freshet crawl` of many large feeds, each on a host of its
// own. It needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
)

const (
	// paragraphs make an entry about 4 KB long.
	paragraphs = 40
	allowedMB  = 500
)

func main() {
	var (
		given   = flag.String("freshet", "", "the program to measure; by default it is built")
		feeds   = flag.Int("feeds", 60, "feeds to read, up to 250")
		entries = flag.Int("entries", 1000, "entries of 4 KB in each")
	)
	flag.Parse()
	if err := measure(context.Background(), *given, *feeds, *entries); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// feed writes its entries as it goes, since a child's peak memory starts from that of its parent.
func feed(n, entries int) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /feed.xml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<?xml version="1.0"?><rss version="2.0"><channel><title>Office %d</title>`, n)
		for entry := range entries {
			fmt.Fprintf(w, `<item><title>Notice %d of office %d</title><link>/notice/%[1]d</link><description><![CDATA[`, entry, n)
			for p := range paragraphs {
				fmt.Fprintf(w, "<p>Section %d of notice %d says that road %d by the river is closed for repairs until further word.</p>", p, entry, n)
			}
			fmt.Fprint(w, `]]></description></item>`)
		}
		fmt.Fprint(w, `</channel></rss>`)
	})
	return mux
}

func measure(ctx context.Context, given string, feeds, entries int) error {
	dir, err := os.MkdirTemp("", "freshet-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := binary.Freshet(ctx, given, dir)
	if err != nil {
		return err
	}
	args := []string{"--data", dir, "crawl", "--kind", "feed"}
	for n := range feeds {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.1.%d:0", 1+n))
		if err != nil {
			return err
		}
		server := &http.Server{Handler: feed(n, entries), ReadHeaderTimeout: time.Minute}
		defer server.Close()
		go func() { _ = server.Serve(listener) }()
		args = append(args, fmt.Sprintf("http://%s/feed.xml", listener.Addr()))
	}
	// The first crawl stores every entry. The second, being full, compares each with the stored one.
	for _, pass := range []struct {
		name string
		args []string
	}{{"first crawl", args}, {"full crawl", []string{"--data", dir, "crawl", "--full"}}} {
		began, crawl := time.Now(), exec.CommandContext(ctx, program, pass.args...)
		if out, err := crawl.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", pass.name, err, out)
		}
		peak := crawl.ProcessState.SysUsage().(*syscall.Rusage).Maxrss / 1024
		fmt.Printf("%s of %d feeds of %d entries: %.0f s, peak %d MB\n", pass.name, feeds, entries, time.Since(began).Seconds(), peak)
		if peak >= allowedMB {
			return fmt.Errorf("the peak is not under %d MB", allowedMB)
		}
	}
	return nil
}
