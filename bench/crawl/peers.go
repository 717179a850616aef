//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gocolly/colly/v2"
	"golang.org/x/sync/errgroup"
)

// bePeer does a peer's work, and prints the number of pages that it downloaded.
func bePeer(ctx context.Context, name, from, into string) (err error) {
	var pages atomic.Int64
	transport := &http.Transport{MaxIdleConnsPerHost: concurrency}
	switch name {
	case "colly":
		err = crawlWithColly(transport, from, into, &pages)
	case "bare":
		err = fetchAll(ctx, transport, from, &pages)
	default:
		err = fmt.Errorf("there is no peer %q", name)
	}
	fmt.Println(pages.Load())
	return err
}

// crawlWithColly saves each page to a file. It spares Colly what it can: links within a page, links
// repeated on a page, other sites, files that are not pages, and robots.txt.
func crawlWithColly(transport *http.Transport, home, into string, pages *atomic.Int64) error {
	c := colly.NewCollector(colly.Async(true), colly.MaxBodySize(0))
	c.WithTransport(transport)
	c.DisableCookies()
	if err := c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: concurrency}); err != nil {
		return err
	}
	var failure atomic.Pointer[error]
	c.OnResponse(func(r *colly.Response) {
		if err := r.Save(filepath.Join(into, strconv.FormatInt(pages.Add(1), 10))); err != nil {
			failure.Store(&err)
		}
	})
	c.OnHTML("html", func(page *colly.HTMLElement) {
		seen := map[string]bool{"": true}
		for _, href := range page.ChildAttrs("a[href]", "href") {
			if href, _, _ = strings.Cut(href, "#"); seen[href] {
				continue
			}
			seen[href] = true
			if extension := path.Ext(href); extension != "" && extension != ".html" {
				continue
			}
			if address := page.Request.AbsoluteURL(href); strings.HasPrefix(address, home) {
				_ = c.Visit(address) // most have been visited already
			}
		}
	})
	if err := c.Visit(home); err != nil {
		return err
	}
	if c.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}

// fetchAll downloads the addresses in a file and discards the bodies: the least that any crawler in Go must do.
func fetchAll(ctx context.Context, transport *http.Transport, list string, pages *atomic.Int64) error {
	text, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	addresses := strings.Fields(string(text))
	var workers errgroup.Group
	for worker := range concurrency {
		workers.Go(func() error {
			for i := worker; i < len(addresses); i += concurrency {
				if err := discard(ctx, transport, addresses[i]); err != nil {
					return err
				}
				pages.Add(1)
			}
			return nil
		})
	}
	return workers.Wait()
}

func discard(ctx context.Context, transport *http.Transport, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", address, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
