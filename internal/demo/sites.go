// Package demo is a small town site, a shop and a feed that keep changing, for `freshet demo` to watch.
//
// Its Sites are a pure function of how many steps have passed, so a test can move them by hand.
package demo

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"html/template"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// The hosts of the sites. Browsers take every name under localhost for this machine.
const (
	TownHost = "town.localhost"
	ShopHost = "shop.localhost"
	NewsHost = "news.localhost"
)

// Where the sites take webhooks, and where NewsHost has its feed.
const (
	HookPath = "/hook"
	FeedPath = "/feed.xml"
)

// Sites serves all three sites, telling them apart by host.
type Sites struct {
	layout *template.Template
	mu     sync.Mutex
	// started is the time of the first step, and posted that of each of the feed's latest entries.
	started time.Time
	step    int
	posted  []time.Time
}

// New returns the sites as they are at first.
func New(now time.Time) *Sites {
	return &Sites{layout: template.Must(template.New("").Parse(layout)), started: now}
}

// Step makes one change: in the shop, the town or the feed, by turns.
func (s *Sites) Step(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.step++; s.step%3 == 0 {
		s.posted = append(s.posted[max(len(s.posted)-feedLength+1, 0):], now)
	}
}

// document is what stands at one address.
type document struct {
	Title      string
	Paragraphs []string
	Links      []link
	// Product is the page's structured data, if it has any.
	Product *product
	NoIndex bool
}

type link struct{ Path, Text string }

// site is what all pages of a site share.
type site struct {
	Name, Footer string
	Menu         []link
	pages        map[string]document
}

func (s *Sites) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	step, posted := s.step, s.posted
	s.mu.Unlock()
	host, _, _ := net.SplitHostPort(r.Host)
	var body bytes.Buffer
	contentType := "text/html; charset=utf-8"
	switch {
	case r.URL.Path == HookPath:
		_, _ = io.Copy(io.Discard, r.Body) // the matches are printed from the log
		w.WriteHeader(http.StatusNoContent)
		return
	case r.URL.Path == "/robots.txt":
		contentType = "text/plain"
		body.WriteString("User-agent: *\nDisallow: /staff/\nDisallow: /basket\n")
	case host == NewsHost && r.URL.Path == FeedPath:
		contentType = "application/rss+xml"
		writeFeed(&body, "http://"+r.Host, s.started, step/3, posted)
	default:
		shown := map[string]site{TownHost: town((step + 1) / 3), ShopHost: shop((step + 2) / 3), NewsHost: news(step / 3)}[host]
		page, found := shown.pages[r.URL.Path]
		if !found || s.layout.Execute(&body, struct {
			Site site
			Page document
		}{shown, page}) != nil {
			http.NotFound(w, r)
			return
		}
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(body.Bytes())))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body.Bytes()))
}

const layout = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{{.Page.Title}}</title>
{{if .Page.NoIndex}}<meta name="robots" content="noindex">{{end}}
{{with .Page.Product}}<script type="application/ld+json">{{.}}</script>{{end}}
<style>body { max-width: 42rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.6 Georgia, serif } nav a { margin-right: 1rem } footer { margin-top: 3rem; color: #555 }</style>
</head><body>
<header><p><b>{{.Site.Name}}</b></p><nav>{{range .Site.Menu}}<a href="{{.Path}}">{{.Text}}</a> {{end}}</nav></header>
<main><h1>{{.Page.Title}}</h1>
{{range .Page.Paragraphs}}<p>{{.}}</p>
{{end}}{{with .Page.Links}}<ul>{{range .}}<li><a href="{{.Path}}">{{.Text}}</a></li>{{end}}</ul>{{end}}</main>
<footer><p>{{.Site.Footer}}</p></footer>
</body></html>
`

// nth goes round a list.
func nth[T any](n int, values ...T) T { return values[n%len(values)] }

// share counts how many of the first n changes fell to one of several things that take turns.
func share(n, which, of int) int { return (n + of - 1 - which) / of }
