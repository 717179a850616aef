package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/internal/clock"
)

const megabyte = 1 << 20

// server is a running Freshet.
type server struct{ *binary.Server }

// call makes a request such as "GET /api/v1/sources".
func (s *server) call(ctx context.Context, line, body string) ([]byte, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s", line, answer)
	}
	return answer, err
}

// metrics are the samples of /metrics, each under its name and labels.
type metrics map[string]float64

func (s *server) metrics(ctx context.Context) (metrics, error) {
	text, err := s.call(ctx, "GET /metrics", "")
	samples := metrics{}
	for line := range strings.Lines(string(text)) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), " "); found {
			samples[name], _ = strconv.ParseFloat(value, 64)
		}
	}
	return samples, err
}

func (m metrics) runs() int           { return int(m[`freshet_runs_total{status="completed"}`]) }
func (m metrics) cpu() float64        { return m["process_cpu_seconds_total"] }
func (m metrics) residentMB() float64 { return m["process_resident_memory_bytes"] / megabyte }

// await returns the metrics once they are as wanted.
func (s *server) await(ctx context.Context, wanted func(metrics) bool) (metrics, error) {
	for {
		m, err := s.metrics(ctx)
		if err != nil || wanted(m) {
			return m, err
		}
		if err := (clock.System{}).Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}
