// Command dashboard times the dashboard's screens over a site of a million pages among many other sources.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/weburl"
)

func main() {
	dir := flag.String("data", "", "a folder that keeps the generated catalog between runs")
	pages, sources := flag.Int("pages", 1_000_000, "pages of the large site"), flag.Int("sources", 10_000, "sources")
	program := flag.String("freshet", "", "the program to measure; by default it is built")
	flag.Parse()
	if err := run(context.Background(), *program, *dir, *pages, *sources); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, program, dir string, pages, sources int) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "freshet-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	file := filepath.Join(dir, "catalog.db")
	if _, err := os.Stat(file); err != nil {
		if err := cmp.Or(os.MkdirAll(dir, 0o700), generate(ctx, file, pages, sources)); err != nil {
			return err
		}
	}
	if program, err = binary.Freshet(ctx, program, dir); err != nil {
		return err
	}
	server, err := binary.Serve(ctx, program, dir, "--role", "web")
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, server.Stop()) }()
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	if err := read(browser.PostForm(server.URL+"/sign-in", url.Values{"token": {server.Token}})); err != nil {
		return err
	}
	const list = "/sources/site-0/pages"
	for _, path := range []string{
		"/", "/sources", "/sources/site-0", "/sources/site-0/settings", list, list + "?state=failing", list + "?reason=trap",
		list + "?sort=-visited", list + "?sort=-modified", list + "?sort=-size", list + "?q=77", list + "?q=absent",
	} {
		var times []time.Duration
		for range 5 {
			started := time.Now()
			if err := read(browser.Get(server.URL + path)); err != nil {
				return err
			}
			times = append(times, time.Since(started))
		}
		slices.Sort(times)
		fmt.Printf("%6d ms  %s\n", times[len(times)/2].Milliseconds(), path)
	}
	return nil
}

func read(response *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/sign-in" {
		return fmt.Errorf("%s answered %s", response.Request.URL, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// generate gives each source one run, and the first of them all the pages, of which 2% are excluded.
func generate(ctx context.Context, file string, pages, sources int) error {
	cat, err := catalog.OpenSQLite(ctx, file)
	if err != nil {
		return err
	}
	defer cat.Close()
	// A catalog is refused beside an archive that knows none of its sources.
	arc, err := archive.OpenSQLite(ctx, filepath.Join(filepath.Dir(file), "archive.db"))
	if err != nil {
		return err
	}
	defer arc.Close()
	now, chance := time.Now(), rand.New(rand.NewPCG(1, 2))
	var large source.ID
	for i := range sources {
		address, _ := weburl.Parse(fmt.Sprintf("https://site-%d.example/", i))
		s, err := source.New(address, source.Choices{Name: new(fmt.Sprint("site-", i)), Org: new(fmt.Sprint("org-", i%100))})
		if err == nil {
			_, err = cat.AddSource(ctx, s)
		}
		if err = cmp.Or(err, arc.Content.SaveSnapshot(ctx, s), cat.SaveRun(ctx, s.ID, source.Run{ID: s.Name, Status: source.Completed, Started: now, Finished: now})); err != nil {
			return err
		}
		large = cmp.Or(large, s.ID)
	}
	var batch []source.Page
	for i := range pages {
		key := fmt.Sprintf("https://site-0.example/section-%04d/notice-%07d.html", i/1000, i)
		earlier := func() time.Time { return now.Add(-time.Duration(chance.Int64N(int64(14 * source.Day)))) }
		p := source.Page{
			Key: key, Address: key, FoundOn: "https://site-0.example/", State: source.Indexed, Status: http.StatusOK, FileType: "html", ContentType: "text/html",
			Title: fmt.Sprintf("Notice %d of the council's department of works", i), Size: chance.Int64N(200_000), Versions: 1, LastVisited: earlier(), ChangedAt: earlier(),
		}
		if i%50 == 0 {
			p.State, p.Reason, p.Versions = source.Excluded, source.Duplicate, 0
		}
		if batch = append(batch, p); len(batch) == 10_000 || i == pages-1 {
			if err := cat.UpdatePages(ctx, large, source.PageUpdate{Save: batch}); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return nil
}
