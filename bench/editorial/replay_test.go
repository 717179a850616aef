package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/freshet/freshet/bench/internal/binary"
	"github.com/freshet/freshet/bench/internal/cms"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

// TestRecordedSteps replays what a real WordPress served before and after some steps. To record them again:
//
//	go run ./editorial -site wordpress -record DIR && tar -C DIR -c . | zstd -19 --long > editorial/testdata/recorded.tar.zst
func TestRecordedSteps(t *testing.T) {
	files, err := corpus.ReadArchive("testdata/recorded.tar.zst")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir("..")
	if *program, err = binary.Freshet(t.Context(), *program, t.TempDir()); err != nil {
		t.Fatal(err)
	}
	steps := wordPressSteps()
	for name := range strings.SplitSeq(*recorded, ",") {
		t.Run(name, func(t *testing.T) {
			site := &recording{t: t, files: files}
			server := httptest.NewServer(site)
			defer server.Close()
			trial := trial{site: &cms.Site{URL: server.URL}, data: t.TempDir()}
			var events []event
			for _, state := range []string{"before", "after"} {
				site.show(path.Join(name, state))
				if events, err = trial.crawl(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			// A single step lacks the history by which the run that was recorded knew these pages' noise.
			s := steps[slices.IndexFunc(steps, func(s step) bool { return s.name == name })].allows("page.changed", "/river/", "/allotments/", "/hall-hire/")
			if missed, unwanted := s.judge(events); len(missed)+len(unwanted) > 0 {
				t.Errorf("missed %v; false %v", missed, unwanted)
			}
		})
	}
}

// recording serves one recorded crawl. A page that differed from fetch to fetch does so again.
type recording struct {
	t     *testing.T
	files map[string][]byte

	mu      sync.Mutex
	dir     string
	pages   []recordedPage
	fetches map[string]int
}

func (r *recording) show(dir string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dir, r.pages, r.fetches = dir, nil, map[string]int{}
	if err := json.Unmarshal(r.files[path.Join(dir, "index.json")], &r.pages); err != nil {
		r.t.Fatal(dir, err)
	}
}

func (r *recording) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.pages, func(p recordedPage) bool { return p.Path == request.RequestURI })
	if at < 0 {
		http.NotFound(w, request)
		return
	}
	page, here := r.pages[at], strings.NewReplacer(recordedOrigin, "http://"+request.Host)
	if w.Header().Set("Content-Type", page.ContentType); page.Location != "" {
		w.Header().Set("Location", here.Replace(page.Location))
	}
	w.WriteHeader(page.Status)
	_, _ = here.WriteString(w, string(r.files[path.Join(r.dir, page.Files[r.fetches[page.Path]%len(page.Files)])]))
	r.fetches[page.Path]++
}
