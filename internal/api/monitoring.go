package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/mirrors"
	"github.com/freshet/freshet/internal/source"
)

// probeTimeout is how long a store may take to show that it is up.
const probeTimeout = 3 * time.Second

func healthz(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte(`{"status":"ok"}` + "\n"))
}

// readiness names no cause, as anyone may ask for it.
type readiness struct {
	Status   string `json:"status"`
	Catalog  string `json:"catalog"`
	Archive  string `json:"archive"`
	Frontier string `json:"frontier"`
}

func (s *server) readyz(w http.ResponseWriter, r *http.Request) {
	state := func(err error) string {
		if err != nil {
			return "down"
		}
		return "ok"
	}
	health := s.app.Status.Health(r.Context(), probeTimeout)
	ready := readiness{"ok", state(health.Catalog), state(health.Archive), state(health.Frontier)}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case health.Archive != nil || health.Frontier != nil:
		ready.Status = "down"
		w.WriteHeader(http.StatusServiceUnavailable)
	case health.Catalog != nil:
		ready.Status = "degraded"
	}
	_ = json.NewEncoder(w).Encode(ready) // the client has gone
}

type metrics struct {
	handler  http.Handler
	requests *prometheus.HistogramVec
}

func newMetrics(a *app.App, version string) *metrics {
	registry := prometheus.NewRegistry()
	m := &metrics{
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "freshet_http_request_seconds", Help: "Time taken to answer a request.", Buckets: []float64{0.01, 0.1, 1, 10},
		}, []string{"code"}),
	}
	registry.MustRegister(m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), workload{a, version})
	return m
}

func (m *metrics) requested(status int, took time.Duration) {
	m.requests.WithLabelValues(strconv.Itoa(status)).Observe(took.Seconds())
}

func (s *server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if visitorOf(r.Context()).app.Caller.Org != "" {
		writeProblem(w, newProblem(http.StatusForbidden, "the metrics concern every organisation: use a token without --org"))
		return
	}
	s.metrics.handler.ServeHTTP(w, r)
}

// workload reads app's figures at each scrape.
type workload struct {
	app     *app.App
	version string
}

// Describe names nothing, which tells the registry that the metrics may vary.
func (workload) Describe(chan<- *prometheus.Desc) {}

func (c workload) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64, label ...string) {
		desc := prometheus.NewDesc("freshet_"+name, help, label[:len(label)/2], nil)
		out <- prometheus.MustNewConstMetric(desc, kind, value, label[len(label)/2:]...)
	}
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	ctx, cancel := context.WithTimeout(context.Background(), 2*probeTimeout)
	defer cancel()
	emit(gauge, "build_info", "The version that runs.", 1, "version", c.version)
	health := c.app.Status.Health(ctx, probeTimeout)
	for store, err := range map[string]error{"catalog": health.Catalog, "archive": health.Archive, "frontier": health.Frontier} {
		up := 1.0
		if err != nil {
			up = 0
		}
		emit(gauge, "store_up", "Whether a store answers.", up, "store", store)
	}
	load, err := c.app.Status.Load(ctx)
	for _, status := range []source.RunStatus{source.Completed, source.Interrupted, source.Failed, source.Postponed, source.AlreadyRunning} {
		emit(counter, "runs_total", "Runs that this process has ended.", float64(load.Runs[status]), "status", string(status))
	}
	for outcome, n := range map[string]int{
		"new": load.New, "changed": load.Changed, "unchanged": load.Unchanged, "fresh": load.Fresh,
		"excluded": load.Excluded, "failed": load.Failed, "removed": load.Removed,
	} {
		emit(counter, "pages_total", "What became of the pages of those runs.", float64(n), "outcome", outcome)
	}
	for outcome, n := range map[string]int{"new": load.ItemsNew, "changed": load.ItemsChanged} {
		emit(counter, "items_total", "The items of those runs.", float64(n), "outcome", outcome)
	}
	emit(counter, "fetches_total", "The requests of those runs.", float64(load.Requests))
	emit(counter, "fetched_bytes_total", "The bytes that those runs received.", float64(load.Bytes))
	emit(counter, "run_seconds_total", "The time that those runs took.", load.Seconds)
	emit(gauge, "runs_in_progress", "Runs that this process is carrying out.", float64(load.Running))
	if err != nil {
		return
	}
	for lane, n := range load.Due {
		emit(gauge, "sources_waiting", "Sources that are due and wait for a worker.", float64(n), "lane", lane.String())
	}
	emit(gauge, "runs_queued", "Runs that are on their way to a worker.", float64(load.Queued))
	emit(gauge, "event_sequence", "The sequence of the newest event.", float64(load.Sequence))
	emit(gauge, "delivery_backlog", "Deliveries that have yet to be made.", float64(load.Backlog))

	all, _ := c.app.Mirrors.All(ctx) // store_up says why there are none
	for _, m := range all {
		up := 1.0
		if m.Status == mirrors.Failing {
			up = 0
		}
		emit(gauge, "mirror_up", "Whether a mirror's last step succeeded.", up, "mirror", m.Name)
		emit(gauge, "mirror_failures", "The steps in a row that a mirror has failed.", float64(m.Failures), "mirror", m.Name)
		emit(gauge, "mirror_lag_events", "The events that a mirror has yet to follow.", float64(m.Behind), "mirror", m.Name)
		emit(gauge, "mirror_lag_seconds", "The age of the first of those events.", float64(m.LagSeconds), "mirror", m.Name)
	}
}
