// Package nginx serves folders from a real nginx on loopback, for tests and benchmarks.
package nginx

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// PostgreSQLDocs is where Debian's postgresql-doc-15 puts its site.
const PostgreSQLDocs = "/usr/share/doc/postgresql-doc-15/html"

// ErrAbsent says that nginx, or a folder that it was to serve, is not installed.
var ErrAbsent = errors.New("not installed")

// Server is a running nginx.
type Server struct {
	// URLs holds the address of each folder, with its final slash.
	URLs    []string
	process *exec.Cmd
}

// Start serves each root on a port of its own. It keeps its files in dir.
func Start(ctx context.Context, dir string, roots ...string) (*Server, error) {
	return StartWith(ctx, dir, "access_log off;", roots...)
}

// StartWith adds directives to the http block, which say where the access log goes.
func StartWith(ctx context.Context, dir, directives string, roots ...string) (*Server, error) {
	binary, err := exec.LookPath("nginx")
	if err != nil {
		if binary, err = exec.LookPath("/usr/sbin/nginx"); err != nil {
			return nil, fmt.Errorf("nginx is %w", ErrAbsent)
		}
	}
	var (
		s       Server
		servers strings.Builder
		last    string
	)
	servers.WriteString(directives + "\n")
	for _, root := range roots {
		if _, err := os.Stat(root); err != nil {
			return nil, fmt.Errorf("%s is %w", root, ErrAbsent)
		}
		if last, err = testserver.FreeAddress(); err != nil {
			return nil, err
		}
		s.URLs = append(s.URLs, "http://"+last+"/")
		fmt.Fprintf(&servers, "server { listen %s; root %q; autoindex on; }\n", last, root)
	}
	config := filepath.Join(dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, configuration, servers.String()), 0o600); err != nil {
		return nil, err
	}
	s.process = exec.Command(binary, "-p", dir, "-c", config, "-e", "error.log")
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	if err := awaitListener(ctx, last); err != nil {
		s.Stop()
		return nil, fmt.Errorf("nginx did not start (see %s): %w", filepath.Join(dir, "error.log"), err)
	}
	return &s, nil
}

// Stop ends the server.
func (s *Server) Stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
}

// One process, which runs as whoever starts it and writes only to its own folder.
const configuration = `daemon off; master_process off; pid nginx.pid;
events { worker_connections 1024; }
http {
types { text/html html; text/css css; text/plain txt; image/png png; image/svg+xml svg; }
default_type application/octet-stream; keepalive_requests 1000000;
client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
%s}
`

func awaitListener(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		if err := (clock.System{}).Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}
