// Command feeds scores the feed and date parsers on the corpora feeds-real, feeds-feedparser and
// feeds-jsonfeed. It fails if a real feed is misread, or if under 97% of feedparser's checks hold.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"strings"

	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

func main() {
	verbose := flag.Bool("v", false, "list every miss, and the paths that are counted and left out")
	flag.Parse()
	log.SetFlags(0)
	address, err := weburl.Parse("http://feeds.example/feed")
	if err != nil {
		log.Fatal(err)
	}
	b := bench{verbose: *verbose, address: address}
	if err := errors.Join(b.realFeeds(), b.damagedFeeds(), b.feedparser(), b.dates(), b.jsonFeeds()); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	verbose bool
	// address is where a feed counts as served from, if its case does not say.
	address weburl.URL
}

// tally counts the comparisons that hold.
type tally struct {
	held   int
	misses []string
}

func (t *tally) note(holds bool, format string, args ...any) {
	if holds {
		t.held++
	} else {
		t.misses = append(t.misses, fmt.Sprintf(format, args...))
	}
}

func (t *tally) compare(what, got, want string) {
	t.note(got == want, "%s: got %.120q, want %.120q", what, got, want)
}

func (t *tally) total() int { return t.held + len(t.misses) }

func (t *tally) share() float64 { return float64(t.held) / float64(t.total()) }

func (b bench) report(name string, t *tally) {
	fmt.Printf("  %-44s %5d of %5d  %5.1f%%\n", name, t.held, t.total(), 100*t.share())
	if b.verbose {
		for _, miss := range t.misses {
			fmt.Println("      " + miss)
		}
	}
}

func readCases[T any](name, file string) (dir string, cases []T, err error) {
	if dir, err = corpus.Find(name); err != nil {
		return "", nil, err
	}
	cases, err = corpus.ReadLines[T](filepath.Join(dir, file))
	return dir, cases, err
}

// withoutMarkup turns expected HTML into text, by other means than the parser's.
func withoutMarkup(markup string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			text.Write(tokens.Text())
		} else if name, _ := tokens.TagName(); string(name) == "br" || string(name) == "p" {
			text.WriteByte(' ')
		}
	}
	return collapse(text.String())
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }
