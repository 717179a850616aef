package binary

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// Server is a running `freshet serve`, and an admin's token for it.
type Server struct {
	URL, Token string
	cmd        *exec.Cmd
}

// Serve starts a server on a free port, unless flags name one. Its warnings go to standard error.
func Serve(ctx context.Context, program, dir string, flags ...string) (*Server, error) {
	token, err := exec.CommandContext(ctx, program, "--data", dir, "token", "create", "bench-"+strings.ToLower(rand.Text())).Output()
	if err != nil {
		return nil, fmt.Errorf("creating a token: %w", err)
	}
	s := &Server{Token: strings.TrimSpace(string(token))}
	s.cmd = exec.CommandContext(ctx, program, append([]string{"--data", dir, "--json", "serve"}, flags...)...)
	s.cmd.Env = append(os.Environ(), "FRESHET_LISTEN=127.0.0.1:0")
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
	if s.URL = <-started; s.URL == "" {
		return nil, fmt.Errorf("the server did not start: %w", s.cmd.Wait())
	}
	return s, nil
}

// PID returns the id of the server's process.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Stop ends the server in order.
func (s *Server) Stop() error {
	if err := s.cmd.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	return s.cmd.Wait()
}

// PeakMB returns the most memory that the server has held.
func (s *Server) PeakMB() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	var kilobytes int
	if found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); found != nil {
		kilobytes, _ = strconv.Atoi(string(found[1]))
	}
	return kilobytes / 1024
}
