package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/clock"
)

const megabyte = 1 << 20

// server is a running Freshet.
type server struct {
	cmd        *exec.Cmd
	url, token string
}

func start(ctx context.Context, program, dir string) (*server, error) {
	token, err := exec.CommandContext(ctx, program, "--data", dir, "token", "create", "bench").Output()
	if err != nil {
		return nil, err
	}
	s := &server{token: strings.TrimSpace(string(token))}
	s.cmd = exec.CommandContext(ctx, program, "--data", dir, "--json", "serve", "--listen", "127.0.0.1:0", "--allow-private")
	log, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	started := make(chan string, 1)
	go func() {
		defer close(started)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			var line struct{ Level, Msg, URL string }
			if _ = json.Unmarshal(lines.Bytes(), &line); line.Msg == "started" {
				started <- line.URL
			} else if line.Level != "INFO" {
				fmt.Fprintln(os.Stderr, lines.Text())
			}
		}
	}()
	if s.url = <-started; s.url == "" {
		return nil, fmt.Errorf("the server did not start: %w", s.cmd.Wait())
	}
	return s, nil
}

func (s *server) stop() error {
	if err := s.cmd.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	return s.cmd.Wait()
}

// call makes a request such as "GET /api/v1/sources".
func (s *server) call(ctx context.Context, line, body string) ([]byte, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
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

// peakMB returns the most memory that the server has held.
func (s *server) peakMB() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	var kilobytes int
	if found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); found != nil {
		kilobytes, _ = strconv.Atoi(string(found[1]))
	}
	return kilobytes / 1024
}
