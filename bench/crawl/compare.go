//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/testkit/testsite/nginx"
)

// A trial is one thing that is measured on each site. They run in this order.
type trial int

const (
	firstCrawl trial = iota
	nothingDue
	allDue
	collyTuned
	collyLazyGC
	wget2
	bareFetch
	trials
)

// site is one of Debian's documentation packages, and what was measured on it.
type site struct {
	name, folder, home string
	runs               [trials][]cost
	html, stores       int64
	// repeats is true of a site that is mostly duplicates, which flatters the size of the stores.
	repeats bool
}

func (b *bench) compare(ctx context.Context) error {
	sites := slices.DeleteFunc([]*site{
		{name: "postgresql-doc-15", folder: "html"},
		{name: "python3.11-doc", folder: "html"},
		{name: "apache2-doc", folder: "manual", repeats: true},
		{name: "debian-handbook", folder: "html"},
	}, func(s *site) bool { return !strings.Contains(s.name, b.only) })
	if len(sites) == 0 || b.rounds < 1 {
		return errors.New("-only must match a site, and -rounds be at least 1")
	}
	var roots []string
	for _, s := range sites {
		roots = append(roots, filepath.Join("/usr/share/doc", s.name, s.folder))
	}
	server, err := nginx.Start(ctx, b.dir, roots...)
	if err != nil {
		return err
	}
	defer server.Stop()
	for range b.rounds {
		for i, s := range sites {
			s.home = server.URLs[i]
			if err := b.round(ctx, s); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	report(sites)
	return nil
}

// round runs every trial once, so that a noisy minute falls on all alike.
func (b *bench) round(ctx context.Context, s *site) error {
	dir, err := os.MkdirTemp(b.dir, "round")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	data, list := filepath.Join(dir, "data"), filepath.Join(dir, "addresses")
	for t := range trials {
		into := filepath.Join(dir, fmt.Sprint(t))
		if err := os.Mkdir(into, 0o700); err != nil {
			return err
		}
		var c cost
		switch t {
		case firstCrawl:
			if c, err = b.crawl(ctx, data, s.home, true); err == nil {
				c.pages, err = b.survey(ctx, s, data, list)
			}
		case nothingDue:
			c, err = b.crawl(ctx, data, s.home, false)
		case allDue:
			c, err = b.crawl(ctx, data, s.home, false, "--revisit-min", "0", "--revisit-max", "0")
		case collyTuned:
			c, err = runPeer(ctx, "100", "colly", s.home, into)
		case collyLazyGC:
			c, err = runPeer(ctx, "400", "colly", s.home, into)
		case wget2:
			c, err = runWget2(ctx, s.home, into)
		default:
			c, err = runPeer(ctx, "100", "bare", list)
		}
		if err != nil {
			return err
		}
		s.runs[t] = append(s.runs[t], c)
	}
	return nil
}

// survey weighs the stores and the HTML that Freshet downloaded, and writes the pages' addresses to list.
func (b *bench) survey(ctx context.Context, s *site, data, list string) (pages int, err error) {
	if _, s.stores, err = folderSize(data); err != nil {
		return 0, err
	}
	out, err := b.command(ctx, data, "pages", s.home, "--json").Output()
	if err != nil {
		return 0, err
	}
	var addresses []string
	s.html = 0
	for line := range bytes.Lines(out) {
		var page struct {
			URL    string
			Type   string `json:"content_type"`
			Status int
			Size   int64
		}
		if err := json.Unmarshal(line, &page); err != nil {
			return 0, err
		}
		if page.Status == http.StatusOK && strings.HasPrefix(page.Type, "text/html") {
			addresses, s.html = append(addresses, page.URL), s.html+page.Size
		}
	}
	return len(addresses), os.WriteFile(list, []byte(strings.Join(addresses, "\n")), 0o600)
}

func runPeer(ctx context.Context, gogc string, args ...string) (cost, error) {
	self, err := os.Executable()
	if err != nil {
		return cost{}, err
	}
	var out strings.Builder
	cmd := exec.CommandContext(ctx, self, append([]string{"-peer"}, args...)...)
	cmd.Stdout, cmd.Env = &out, append(os.Environ(), "GOGC="+gogc)
	c, err := measure(cmd)
	if err == nil {
		c.pages, err = strconv.Atoi(strings.TrimSpace(out.String()))
	}
	return c, err
}

func runWget2(ctx context.Context, home, into string) (cost, error) {
	cmd := exec.CommandContext(ctx, "wget2", "--no-config", "--no-proxy", "--quiet", "--recursive", "--level=0", "--no-robots",
		"--max-threads="+strconv.Itoa(concurrency), "--filter-urls", `--accept-regex=(/|\.html)$`, "--directory-prefix="+into, home)
	c, err := measure(cmd)
	const brokenLink = 8
	if err == nil || cmd.ProcessState.ExitCode() == brokenLink {
		c.pages, _, err = folderSize(into)
	}
	return c, err
}
