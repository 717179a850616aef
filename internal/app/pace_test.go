package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/runs"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func (w *world) pace(ref string) *sources.Pace {
	w.t.Helper()
	s, err := w.app.Sources.Get(w.t.Context(), ref)
	w.check(err)
	if s.Pace == nil {
		w.t.Fatalf("%s has no pace", ref)
	}
	return s.Pace
}

func TestThrottledPageIsRetriedAndItsPaceKeptUntilAProbe(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": `<p>The town's news.</p><a href="/busy">Bins</a>`})
	var tries atomic.Int64
	w.site.Handle("/busy", func(out http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			out.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(out, "<html><p>Bins are emptied on Monday.</p>")
	})
	if run := w.crawl(); run.Failed > 0 || run.New != 2 {
		t.Errorf("got %+v", run.Counts)
	}
	learned := w.pace(name).Rate
	if learned == 0 {
		t.Fatal("a refusal left no rate")
	}

	w.restart(w.site.Forget)
	began := w.clock.Now()
	run := w.full()
	if took, least := w.clock.Now().Sub(began).Seconds(), 0.8*float64(run.Requests-1)/learned; took < least {
		t.Errorf("after a restart, %d requests took %.1f s at a pace of %g a second", run.Requests, took, learned)
	}

	w.restart(w.site.Forget)
	w.run(runs.CrawlRequest{RunOptions: source.RunOptions{Probe: true}})
	if rate := w.pace(name).Rate; rate != 0 {
		t.Errorf("after a probe with no refusal, the rate is %g", rate)
	}
}

func TestHostsOnOneAddressAreAClusterUnlessAlone(t *testing.T) {
	w := newWorld(t, testsite.Pages{"/": "<p>The town's news.</p>"})
	other := strings.Replace(testsite.New(t, testsite.Pages{"/": "<p>The library's.</p>"}).URL("/"), "127.0.0.1", "example.org", 1)
	w.crawl()
	if cluster := w.pace(name).Cluster; cluster != nil {
		t.Errorf("one host is in %+v", cluster)
	}
	w.restart(w.site.Forget)
	w.run(runs.CrawlRequest{Refs: []string{other}})
	if cluster := w.pace(name).Cluster; cluster == nil || len(cluster.Hosts) != 2 {
		t.Errorf("two hosts on one address are in %+v", cluster)
	}
	w.run(runs.CrawlRequest{Refs: []string{other}, Choices: source.Choices{Cluster: new(source.ClusterAlone)}})
	if ours, theirs := w.pace(name).Cluster, w.pace(other).Cluster; ours != nil || theirs != nil {
		t.Errorf("with one alone, the clusters are %+v and %+v", ours, theirs)
	}
}

func TestAnOrganisationSeesOnlyItsOwnHostsInACluster(t *testing.T) {
	w := newWorld(t, town())
	for org, host := range map[string]string{"north": "example.org", "south": "www.example.org"} {
		w.run(runs.CrawlRequest{Refs: []string{strings.Replace(w.start, "127.0.0.1", host, 1)}, Choices: source.Choices{Name: &org, Org: &org}})
	}
	if cluster := w.pace("north").Cluster; cluster == nil || len(cluster.Hosts) != 2 {
		t.Fatalf("the operator sees %+v", cluster)
	}
	s, err := w.app.As(service.Caller{Org: "north"}).Sources.Get(t.Context(), "north")
	if w.check(err); s.Pace.Cluster != nil {
		t.Errorf("the organisation sees %+v", s.Pace.Cluster)
	}
}
