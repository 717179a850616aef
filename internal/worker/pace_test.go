package worker_test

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
	"github.com/freshet/freshet/internal/testkit/testapp"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

func pace(w *testapp.World, ref string) *sources.Pace {
	w.T.Helper()
	s, err := w.App.Sources.Get(w.T.Context(), ref)
	w.Check(err)
	if s.Pace == nil {
		w.T.Fatalf("%s has no pace", ref)
	}
	return s.Pace
}

func TestThrottledPageIsRetriedAndItsPaceKeptUntilAProbe(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": `<p>The town's news.</p><a href="/busy">Bins</a>`})
	var tries atomic.Int64
	w.Site.Handle("/busy", func(out http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			out.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(out, "<html><p>Bins are emptied on Monday.</p>")
	})
	if run := w.Crawl(); run.Failed > 0 || run.New != 2 {
		t.Errorf("got %+v", run.Counts)
	}
	learned := pace(w, testapp.Name).Rate
	if learned == 0 {
		t.Fatal("a refusal left no rate")
	}

	w.Restart(w.Site.Forget)
	began := w.Clock.Now()
	run := w.Full()
	if took, least := w.Clock.Now().Sub(began).Seconds(), 0.8*float64(run.Requests-1)/learned; took < least {
		t.Errorf("after a restart, %d requests took %.1f s at a pace of %g a second", run.Requests, took, learned)
	}

	w.Restart(w.Site.Forget)
	w.Run(runs.CrawlRequest{RunOptions: source.RunOptions{Probe: true}})
	if rate := pace(w, testapp.Name).Rate; rate != 0 {
		t.Errorf("after a probe with no refusal, the rate is %g", rate)
	}
}

func TestHostsOnOneAddressAreAClusterUnlessAlone(t *testing.T) {
	w := testapp.New(t, testsite.Pages{"/": "<p>The town's news.</p>"})
	other := strings.Replace(testsite.New(t, testsite.Pages{"/": "<p>The library's.</p>"}).URL("/"), "127.0.0.1", "example.org", 1)
	w.Crawl()
	if cluster := pace(w, testapp.Name).Cluster; cluster != nil {
		t.Errorf("one host is in %+v", cluster)
	}
	w.Restart(w.Site.Forget)
	w.Run(runs.CrawlRequest{Refs: []string{other}})
	if cluster := pace(w, testapp.Name).Cluster; cluster == nil || len(cluster.Hosts) != 2 {
		t.Errorf("two hosts on one address are in %+v", cluster)
	}
	w.Run(runs.CrawlRequest{Refs: []string{other}, Choices: source.Choices{Cluster: new(source.ClusterAlone)}})
	if ours, theirs := pace(w, testapp.Name).Cluster, pace(w, other).Cluster; ours != nil || theirs != nil {
		t.Errorf("with one alone, the clusters are %+v and %+v", ours, theirs)
	}
}

func TestAnOrganisationSeesOnlyItsOwnHostsInACluster(t *testing.T) {
	w := testapp.New(t, testapp.Town())
	for org, host := range map[string]string{"north": "example.org", "south": "www.example.org"} {
		w.Run(runs.CrawlRequest{Refs: []string{strings.Replace(w.Start, "127.0.0.1", host, 1)}, Choices: source.Choices{Name: &org, Org: &org}})
	}
	if cluster := pace(w, "north").Cluster; cluster == nil || len(cluster.Hosts) != 2 {
		t.Fatalf("the operator sees %+v", cluster)
	}
	s, err := w.App.As(service.Caller{Org: "north"}).Sources.Get(t.Context(), "north")
	if w.Check(err); s.Pace.Cluster != nil {
		t.Errorf("the organisation sees %+v", s.Pace.Cluster)
	}
}
