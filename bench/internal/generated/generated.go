// Package generated serves a site of any size, for benchmarks.
package generated

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
)

const (
	// Each page leads to fanOut new ones, so nine tenths of the site are in the queue at once.
	fanOut     = 10
	menuLinks  = 20
	crossLinks = 5
	paragraphs = 4
	wordsEach  = 60
	vocabulary = 20_000
)

// Site has so many pages, each made from its number when it is asked for.
type Site int

// Path returns the path of the page with this number.
func Path(n int) string {
	if n == 0 {
		return "/"
	}
	return "/news/story-" + strconv.Itoa(n) + ".html"
}

func (g Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/news/story-"), ".html"))
	if n < 0 || n >= int(g) || r.URL.Path != Path(n) {
		http.NotFound(w, r)
		return
	}
	page := g.page(n)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(page)))
	_, _ = w.Write(page)
}

func (g Site) page(n int) []byte {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	title := appendWords(nil, random, 5)
	page := fmt.Appendf(make([]byte, 0, 8<<10), `<!doctype html><html lang="en"><title>%s</title><nav><ul>`, title)
	link := func(to int) {
		if to < int(g) {
			page = append(append(append(page, `<li><a href="`...), Path(to)...), `">`...)
			page = append(appendWords(page, rand.New(rand.NewPCG(uint64(to), 0)), 2), "</a></li>"...)
		}
	}
	for to := range menuLinks {
		link(to)
	}
	page = fmt.Appendf(page, "</ul></nav><main><h1>%s</h1>", title)
	for range paragraphs {
		page = append(appendWords(append(page, "<p>"...), random, wordsEach), ".</p>"...)
	}
	page = append(page, "</main><aside><ul>"...)
	for child := range fanOut {
		link(fanOut*n + 1 + child)
	}
	for range crossLinks {
		link(random.IntN(int(g)))
	}
	return append(page, "</ul></aside><footer>Published by the town council</footer></html>"...)
}

// appendWords adds made-up words, of which a few are common and most are rare.
func appendWords(text []byte, random *rand.Rand, n int) []byte {
	for i := range n {
		if i > 0 {
			text = append(text, ' ')
		}
		for word := 1 + random.IntN(1+random.IntN(1+random.IntN(vocabulary))); word > 0; word /= 60 {
			text = append(text, "bdfgklmnprst"[word%12], "aeiou"[word%60/12])
		}
	}
	return text
}
