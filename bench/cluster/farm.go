package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// changing is how many pages of each site a new edition rewrites.
const changing = 3

// farm serves sites on loopback, and notes who reads them. It tells workers apart by their User-Agent.
type farm struct {
	pages   int
	latency time.Duration
	// files, if set, is served in place of generated pages.
	files   http.Handler
	urls    []string
	servers []*http.Server

	// stalled is locked to hold back every answer.
	stalled sync.RWMutex

	mu       sync.Mutex
	edition  int
	readings [][]*reading // by site, in the order in which they began
	// open counts the requests in flight, and peak the most at once.
	open, peak int
}

// reading is one run as its site sees it: a worker's requests from robots.txt on.
type reading struct {
	worker      string
	first, last time.Time
	// requests includes robots.txt, and open counts those in flight.
	requests, pages, open int
	// stragglers counts the requests that came after another reading had begun.
	stragglers int
	// unsent is how many requests its worker may have cleared, and not yet sent, when it was frozen.
	unsent int
}

// ownAddress gives each site a loopback address of its own.
func ownAddress(site int) net.IP { return net.IPv4(127, 1, byte(site/250), byte(1+site%250)) }

func (f *farm) start(sites int, address func(site int) net.IP) error {
	f.readings = make([][]*reading, sites)
	for site := range sites {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: address(site)})
		if err != nil {
			return err
		}
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.serve(site, w, r) })}
		f.urls, f.servers = append(f.urls, "http://"+listener.Addr().String()+"/"), append(f.servers, server)
		go func() { _ = server.Serve(listener) }()
	}
	return nil
}

func (f *farm) close() {
	for _, server := range f.servers {
		_ = server.Close()
	}
}

func (f *farm) serve(site int, w http.ResponseWriter, r *http.Request) {
	worker := r.UserAgent()
	number, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/page/"))
	isPage := r.URL.Path == "/" || err == nil && number > 0 && number < f.pages
	edition := 0
	if strings.HasPrefix(worker, workerPrefix) {
		var current *reading
		current, edition = f.arrive(site, worker, r.URL.Path, isPage)
		time.Sleep(f.latency)
		f.leave(current)
	}
	if number < 1 || number > changing {
		edition = 0
	}
	switch {
	case f.files != nil:
		f.files.ServeHTTP(w, r)
	case !isPage:
		http.NotFound(w, r)
	default:
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, edition))
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(f.page(site, number, edition)))
	}
}

func (f *farm) arrive(site int, worker, path string, isPage bool) (current *reading, edition int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	if current = f.latest(site, worker); current == nil || path == "/robots.txt" {
		current = &reading{worker: worker, first: now}
		f.readings[site] = append(f.readings[site], current)
	}
	current.open++
	f.open++
	f.peak = max(f.peak, f.open)
	if current.unsent > 0 {
		current.unsent--
		return current, f.edition
	}
	if readings := f.readings[site]; current != readings[len(readings)-1] {
		current.stragglers++
	}
	current.requests++
	if current.last = now; isPage {
		current.pages++
	}
	return current, f.edition
}

// latest returns a worker's last reading of a site, or nil.
func (f *farm) latest(site int, worker string) *reading {
	for _, r := range slices.Backward(f.readings[site]) {
		if r.worker == worker {
			return r
		}
	}
	return nil
}

// frozen notes that a worker has been stopped. A request that it had cleared but not yet sent arrives after the thaw, which
// no lease can prevent. So each of its readings may send as many more as it had free places.
func (f *farm) frozen(worker string, places int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for site := range f.readings {
		if r := f.latest(site, worker); r != nil {
			r.unsent = places - r.open
		}
	}
}

// stall lets no request end while work is done, so that the runs which are under way stay so.
func (f *farm) stall(work func() error) error {
	f.stalled.Lock()
	defer f.stalled.Unlock()
	return work()
}

func (f *farm) leave(r *reading) {
	f.stalled.RLock()
	defer f.stalled.RUnlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	r.open--
	f.open--
}

// page is the home page for number 0. No two pages or editions share their text.
func (f *farm) page(site, number, edition int) string {
	words := strings.Fields(`council office permit school road library water garden market bridge festival budget clinic
		harbour museum parking election housing waste transport opens closes repairs plans offers needs reviews funds`)
	var html strings.Builder
	fmt.Fprintf(&html, "<!doctype html><html lang=en><title>Notice %d</title><main><h1>Notice %[1]d</h1>", number)
	for paragraph := range 6 {
		seed := fnv.New64()
		fmt.Fprint(seed, site, number, paragraph, edition*(paragraph/5)) // an edition rewrites the last
		random := rand.New(rand.NewPCG(seed.Sum64(), 0))
		html.WriteString("<p>The")
		for range 40 {
			html.WriteString(" " + words[random.IntN(len(words))])
		}
		html.WriteString(".</p>")
	}
	html.WriteString("</main><nav>")
	for linked := 1; number == 0 && linked < f.pages; linked++ {
		fmt.Fprintf(&html, `<a href="/page/%d">Notice %[1]d</a> `, linked)
	}
	return html.String() + "</nav>"
}

// publish changes every site, and returns the number of the new edition.
func (f *farm) publish() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.edition++
	return f.edition
}

// mostOpen returns the most requests that were open at once.
func (f *farm) mostOpen() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.peak
}

// history returns a copy of each site's readings.
func (f *farm) history() [][]reading {
	f.mu.Lock()
	defer f.mu.Unlock()
	history := make([][]reading, len(f.readings))
	for site, readings := range f.readings {
		for _, r := range readings {
			history[site] = append(history[site], *r)
		}
	}
	return history
}

// midway returns the sites that a worker has begun to read, and is far from done with.
func (f *farm) midway(worker string) (sites []int) {
	for site, readings := range f.history() {
		if len(readings) == 0 {
			continue
		}
		r := readings[len(readings)-1]
		if r.worker == worker && r.pages > 0 && r.pages <= f.pages/2 && time.Since(r.last) < 2*f.latency {
			sites = append(sites, site)
		}
	}
	return sites
}

// overlaps describes each time that a site was read by two workers at once.
func overlaps(history [][]reading) (found []string) {
	for site, readings := range history {
		for i, r := range readings {
			if r.requests == 1 {
				continue // only robots.txt, which a frozen worker may likewise have been about to ask for
			}
			if j := slices.IndexFunc(readings[:i], func(earlier reading) bool { return earlier.last.After(r.first) }); j >= 0 {
				found = append(found, fmt.Sprintf("site %d: %s sent %d requests, up to %s after %s had begun at %s",
					site, readings[j].worker, readings[j].stragglers, readings[j].last.Sub(r.first).Round(time.Millisecond), r.worker,
					r.first.UTC().Format(time.StampMilli)))
			}
		}
	}
	return found
}
