// Package testserver runs throwaway databases and search servers on loopback, for tests and
// benchmarks. A server and its files go when the program that started it ends, however it ends.
package testserver

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// ErrNotInstalled says that a server's program is not on this machine.
var ErrNotInstalled = errors.New("not installed")

// Server is a running or a stopped server.
type Server struct {
	// URL is the server's address, which stays the same across restarts.
	URL string
	// CPU is the processor time that the server had used when it was last stopped.
	CPU time.Duration

	dir string
	// command runs the server in the foreground, and the signal ends it.
	command []string
	signal  string
	ready   func() error

	keeper *exec.Cmd
	leash  io.WriteCloser
}

// keep runs a server until a line arrives. If its input ends instead, the program that holds the
// other end has gone, and the files go too.
const keep = `dir=$1 signal=$2; shift 2
trap '' INT TERM HUP
"$@" >>"$dir/log" 2>&1 </dev/null &
read -r _; orphaned=$?
kill -s "$signal" $!; wait
[ $orphaned = 0 ] || rm -rf "$dir"`

// Start starts a server that was stopped, with the data that it had saved.
func (s *Server) Start() (err error) {
	s.keeper = exec.Command("sh", append([]string{"-c", keep, "sh", s.dir, s.signal}, s.command...)...)
	s.keeper.Dir = s.dir
	if s.leash, err = s.keeper.StdinPipe(); err != nil {
		return err
	}
	if err := s.keeper.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if err = s.ready(); err == nil {
			return nil
		}
	}
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return errors.Join(fmt.Errorf("the server did not start: %w\n%s", err, log), s.Stop())
}

// Stop ends the server, cutting off its clients.
func (s *Server) Stop() error {
	if s.keeper == nil {
		return nil
	}
	keeper := s.keeper
	s.keeper = nil
	_, err := io.WriteString(s.leash, "stop\n")
	if err := errors.Join(err, keeper.Wait()); err != nil {
		return err
	}
	s.CPU = keeper.ProcessState.UserTime() + keeper.ProcessState.SystemTime()
	return nil
}

// Close ends the server and deletes its files.
func (s *Server) Close() error { return errors.Join(s.Stop(), os.RemoveAll(s.dir)) }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// Run starts any program that serves in the foreground and ends on SIGTERM, and waits until address takes connections.
// The server owns dir.
func Run(dir, network, address string, command ...string) (*Server, error) {
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is %w", command[0], ErrNotInstalled), os.RemoveAll(dir))
	}
	// The keeper ignores the signal, and a program that sets no handler would inherit that.
	command = append([]string{"env", "--default-signal=TERM"}, command...)
	s := &Server{dir: dir, command: command, signal: "TERM", ready: func() error {
		conn, err := net.Dial(network, address)
		if err != nil {
			return err
		}
		return conn.Close()
	}}
	if err := s.Start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
