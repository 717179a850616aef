package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/freshet/freshet/bench/internal/cms"
)

// recordedOrigin takes the place of the site's address, whose port differs from run to run.
const recordedOrigin = "http://site.example"

// recordedPage is an entry of a recording's index.json.
type recordedPage struct {
	Path        string `json:"path"`
	Status      int    `json:"status"`
	ContentType string `json:"content_type"`
	Location    string `json:"location,omitempty"`
	// Files holds the body of each fetch that differed from the one before.
	Files []string `json:"files"`
}

// record writes what one crawl was served into dir.
func record(dir, origin string, served []cms.Response) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	var index []*recordedPage
	pages, last := map[string]*recordedPage{}, map[string][]byte{}
	for i, r := range served {
		if r.Status == http.StatusNotModified {
			continue
		}
		page := pages[r.Path]
		if page == nil {
			page = &recordedPage{Path: r.Path, Status: r.Status, ContentType: r.Header.Get("Content-Type"), Location: strings.Replace(r.Header.Get("Location"), origin, recordedOrigin, 1)}
			pages[r.Path], index = page, append(index, page)
		} else if bytes.Equal(last[r.Path], r.Body) {
			continue
		}
		name := fmt.Sprintf("%03d.body", i)
		page.Files, last[r.Path] = append(page.Files, name), r.Body
		if err := os.WriteFile(filepath.Join(dir, name), bytes.ReplaceAll(r.Body, []byte(origin), []byte(recordedOrigin)), 0o600); err != nil {
			return err
		}
	}
	text, err := json.MarshalIndent(index, "", " ")
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "index.json"), text, 0o600))
}
