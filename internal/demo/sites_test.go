package demo_test

import (
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/demo"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/source"
)

func TestEachStepIsOneChangeThatFreshetSees(t *testing.T) {
	now := clock.NewVirtual(time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC))
	sites := demo.New(now.Now())
	server := httptest.NewServer(sites)
	defer server.Close()
	address, _ := url.Parse(server.URL)
	config, request := app.Config{DataDir: t.TempDir(), Clock: now}, runs.CrawlRequest{RunOptions: source.RunOptions{Full: true}}
	for host, path := range map[string]string{demo.TownHost: "/", demo.ShopHost: "/", demo.NewsHost: demo.FeedPath} {
		config.Resolve = append(config.Resolve, host+"=127.0.0.1")
		request.Refs = append(request.Refs, "http://"+host+":"+address.Port()+path)
	}
	a, err := app.New(config)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	for step := range 10 {
		runs, err := a.Runs.Crawl(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		var sum source.Counts
		for _, run := range runs {
			if sum.Add(run.Counts); run.Status != source.Completed || run.Failed > 0 {
				t.Fatalf("step %d: %+v", step, run)
			}
		}
		want := [][3]int{{0, 0, 1}, {1, 1, 0}, {1, 0, 0}}[step%3]
		if got := [3]int{sum.Changed, sum.ItemsChanged, sum.ItemsNew}; step > 0 && got != want {
			t.Errorf("step %d: pages changed, items changed and items new are %v, want %v", step, got, want)
		}
		now.Advance(2 * time.Second)
		sites.Step(now.Now())
	}
	// The feed stays whole once it drops its oldest entries.
	for range 300 {
		sites.Step(now.Now())
	}
	feed, err := a.Pages.ExtractURL(t.Context(), "http://"+demo.NewsHost+":"+address.Port()+demo.FeedPath, pages.ExtractOptions{})
	if err != nil || len(feed.Items) != 40 {
		t.Errorf("the feed has %d entries: %v", len(feed.Items), err)
	}
}
