//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

// unreliableReceiver fails at random, before or after it has taken an event, and kills its sender at random.
type unreliableReceiver struct {
	t      *testing.T
	mu     sync.Mutex
	random *rand.Rand
	sender *exec.Cmd
	// ids and last are those of the events taken, without repeats.
	ids            []string
	last           string
	repeats, kills int
}

func (r *unreliableReceiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var e struct{ ID, Sequence string }
	if json.NewDecoder(request.Body).Decode(&e) != nil {
		return // the sender died in the middle
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	fate := r.random.IntN(1000)
	if fate < 30 {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	switch {
	case e.Sequence > r.last:
		r.ids, r.last = append(r.ids, e.ID), e.Sequence
	case e.Sequence == r.last && e.ID == r.ids[len(r.ids)-1] && e.ID == request.Header.Get("Webhook-Id"):
		r.repeats++
	default:
		r.t.Errorf("%+v came after %s", e, r.last)
	}
	switch {
	case fate < 40:
		w.WriteHeader(http.StatusInternalServerError)
	case fate < 45:
		panic(http.ErrAbortHandler)
	case fate < 47:
		r.kills++
		_ = r.sender.Process.Kill()
	}
}

// buildProgram builds the binary as it is released. Under the race detector SQLite is too slow for so many commits.
func buildProgram(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "freshet")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", path, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func TestTenThousandMatchesSurviveFailuresAndKills(t *testing.T) {
	t.Parallel()
	const matches, feeds = 10_000, 10
	program, data, site := buildProgram(t), t.TempDir(), testsite.New(t, nil)
	receiver := &unreliableReceiver{t: t, random: rand.New(rand.NewPCG(6, 6))}
	server := httptest.NewServer(receiver)
	defer server.Close()
	publish := func(entries int) (addresses []string) {
		for feed := range feeds {
			var items strings.Builder
			for n := range entries {
				fmt.Fprintf(&items, "<item><guid>urn:%d:%d</guid><title>Notice %[2]d</title></item>", feed, n)
			}
			path := fmt.Sprint("/feed", feed)
			site.Set(path, `<rss version="2.0"><channel><title>Notices</title>`+items.String()+`</channel></rss>`)
			addresses = append(addresses, site.URL(path))
		}
		return addresses
	}
	fields(t, data, "status", append([]string{"crawl", "--kind", "feed"}, publish(1)...)...)
	fields(t, data, "name", "sub", "add", "notices", "notice", "--to", server.URL)
	publish(1 + matches/feeds)

	// The first crawls are killed at a random time, which finds them reading or matching. The others die at
	// the receiver's whim, and the next must not have to wait for their leases.
	moments := rand.New(rand.NewPCG(7, 7))
	for round, allLogged, done := 0, false, false; !done; round++ {
		if round == 200 {
			t.Fatalf("only %d matches have arrived", len(receiver.ids))
		}
		crawl := freshet(t, data, "crawl", "--full")
		crawl.Path = program
		receiver.mu.Lock()
		if receiver.sender = crawl; crawl.Start() != nil {
			t.Fatal("the crawl does not start")
		}
		receiver.mu.Unlock()
		if round < 8 {
			time.AfterFunc(time.Duration(moments.IntN(800))*time.Millisecond, func() { _ = crawl.Process.Kill() })
		}
		if err := crawl.Wait(); crawl.ProcessState.Exited() && err != nil {
			t.Fatalf("%v: %s", err, crawl.Stderr)
		} else if err == nil {
			done = strings.Contains(fields(t, data, "destinations", "sub", "resume", "notices")[0], "backlog:0")
		}
		if !allLogged {
			if allLogged = len(fields(t, data, "id", "events", "baseline = false")) == matches; allLogged {
				publish(1) // so that later crawls need not read it all again
			}
		}
	}

	receiver.mu.Lock()
	defer receiver.mu.Unlock()
	logged := fields(t, data, "sequence id", "events", "baseline = false")
	if len(logged) != matches || len(receiver.ids) != matches || receiver.kills < 5 || receiver.repeats < receiver.kills {
		t.Fatalf("of %d events %d arrived, with %d repeats and %d kills", len(logged), len(receiver.ids), receiver.repeats, receiver.kills)
	}
	for i, line := range logged {
		if !strings.HasSuffix(line, " "+receiver.ids[i]) {
			t.Fatalf("delivery %d is %s, want %s", i, receiver.ids[i], line)
		}
	}
	t.Logf("%d repeats and %d kills by the receiver", receiver.repeats, receiver.kills)
}
