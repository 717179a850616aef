// Package cms runs a throwaway WordPress or DokuWiki from Debian's packages on loopback, and edits it through the program's own functions.
package cms

import (
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"

	"github.com/freshet/freshet/internal/testkit/testserver"
)

//go:embed php
var scripts embed.FS

// Site is a running WordPress or DokuWiki.
type Site struct {
	// URL is the site's address, without a final slash.
	URL string
	*front

	dir, secret string
	listener    *httptest.Server
	servers     []*testserver.Server
}

// newSite makes the folder of a site whose program is in installed, and takes its address.
func newSite(installed string) (*Site, error) {
	if _, err := os.Stat(installed); err != nil {
		return nil, fmt.Errorf("%s is %w", installed, testserver.ErrNotInstalled)
	}
	backend, err := testserver.FreeAddress()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "freshet-cms-")
	if err != nil {
		return nil, err
	}
	s := &Site{dir: dir, secret: rand.Text(), front: newFront(backend)}
	s.listener = httptest.NewServer(s.front)
	s.URL = s.listener.URL
	php, err := fs.Sub(scripts, "php")
	if err == nil {
		err = os.CopyFS(filepath.Join(dir, "php"), php)
	}
	return s, err
}

// startPHP runs PHP's own server, which hands each request to router.
func (s *Site) startPHP(root, router string) error {
	server, err := testserver.Run(s.dir, "tcp", s.backend, "env", "CMS_DIR="+s.dir, "CMS_URL="+s.URL, "CMS_SECRET="+s.secret,
		"php", "-q", "-d", "opcache.enable_cli=1", "-d", "opcache.validate_timestamps=0", "-d", "max_execution_time=0", "-d", "memory_limit=1G",
		"-d", "display_errors=0", "-d", "error_log="+filepath.Join(s.dir, "log"), "-d", "sendmail_path=/bin/true", "-d", "session.save_path="+s.dir, "-S", s.backend, "-t", root, filepath.Join(s.dir, "php", router))
	if err == nil {
		s.servers = append(s.servers, server)
	}
	return err
}

// Apply makes the edits, in order.
func (s *Site) Apply(ctx context.Context, edits ...Edit) error {
	defer s.purge()
	body, err := json.Marshal(append([]Edit{}, edits...))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+s.backend+"/"+s.secret, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && string(answer) != "done" {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		err = fmt.Errorf("the edit failed: %s: %.1000s\n%s", response.Status, answer, log[max(0, len(log)-1000):])
	}
	return err
}

// Close ends the site's servers and deletes its files.
func (s *Site) Close() error {
	s.listener.Close()
	var errs []error
	for _, server := range slices.Backward(s.servers) {
		errs = append(errs, server.Stop())
	}
	return errors.Join(append(errs, os.RemoveAll(s.dir))...)
}
