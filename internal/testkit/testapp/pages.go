package testapp

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

// WithHead adds an element to a page's head.
func WithHead(page, element string) string {
	return strings.Replace(page, "<title>", element+"<title>", 1)
}

// MetaRobots returns a robots meta element.
func MetaRobots(content string) string { return `<meta name="robots" content="` + content + `">` }

// Answer serves one status and HTML body.
func Answer(status int, body string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "text/html")
		out.WriteHeader(status)
		fmt.Fprint(out, body)
	}
}

// Prose returns two paragraphs that depend on the topic alone, and that no other topic has.
func Prose(topic string) string {
	var seed [32]byte
	copy(seed[:], topic)
	random := rand.New(rand.NewChaCha8(seed))
	words := strings.Fields(`council office permit school road library water garden market bridge festival budget clinic
		harbour museum parking election housing waste transport opens closes repairs plans offers needs reviews funds`)
	var text strings.Builder
	for range 2 {
		text.WriteString("<p>The")
		for range 24 {
			text.WriteString(" " + words[random.IntN(len(words))])
		}
		text.WriteString(".</p>")
	}
	return text.String()
}

// Article returns a page about the topic, with links.
func Article(topic string, links ...string) string {
	return testsite.Page(topic, Prose(topic), links...)
}

// Edited is the article with a sentence more.
func Edited(topic, sentence string, links ...string) string {
	return testsite.Page(topic, Prose(topic)+"<p>"+sentence+"</p>", links...)
}

// Town returns a home page that links the paths, and an article at each.
func Town(paths ...string) testsite.Pages {
	pages := testsite.Pages{"/": Article("Home", paths...)}
	for _, path := range paths {
		pages[path] = Article(path)
	}
	return pages
}

// Numbered fills in the format with each number below n.
func Numbered(format string, n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprintf(format, i)
	}
	return paths
}

// Each puts the verb before each path, as WantEvents takes them.
func Each(verb string, paths []string) []string {
	lines := make([]string, len(paths))
	for i, path := range paths {
		lines[i] = verb + " " + path
	}
	return lines
}

// Hang makes a path hold its next request, and signals when that has arrived.
func Hang(site *testsite.Site, path string) <-chan struct{} {
	arrived := make(chan struct{})
	site.Handle(path, func(_ http.ResponseWriter, r *http.Request) {
		site.Set(path, Article(path))
		close(arrived)
		<-r.Context().Done()
	})
	return arrived
}

// Product is a product in JSON-LD, with any further properties.
func Product(title, price string, properties ...string) string {
	return fmt.Sprintf(`{"@type":"Product","name":%q,"offers":{"price":%s,"priceCurrency":"EUR"}%s}`,
		title, price, strings.Join(append([]string{""}, properties...), ","))
}

// JSONLD wraps a block in its script element.
func JSONLD(block string) string { return `<script type="application/ld+json">` + block + `</script>` }

// DetailPage is about one product. Its text depends on its topic alone.
func DetailPage(topic, product string) string { return WithHead(Article(topic), JSONLD(product)) }

// Named returns paths that differ in more than a number.
func Named(n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprintf("/%c%c", 'a'+i/26, 'a'+i%26)
	}
	return paths
}

// Serving serves the HTML that a function gives for each path.
func Serving(page func(path string) string) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(out, page(r.URL.Path))
	}
}

// Reworded is the article with a word more. Unlike a new paragraph, which might be a banner, that
// sends the run to no other page.
func Reworded(topic, word string) string {
	return strings.Replace(Article(topic), "<p>The", "<p>The "+word, 1)
}
