package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// By amount, a page needs a browser if scripts add this much, and at least double its text.
	decisiveChars = 200
	// By words, it does if manyWords are new, or if fewWords are and make up a share of its text.
	manyWords, fewWords = 30, 4
	shareOfWords        = 0.2
)

// Comparison is what sets a rendered page apart from its plain HTML. Banners and widgets are left out.
type Comparison struct {
	// Plain is the main text of the plain page, and Added the main text that only the rendered one has.
	Plain, Added string
	// Words counts those of the rendered main text, and NewWords those that the plain page lacks.
	Words, NewWords int
	// Filled is true if the plain page was empty, or a placeholder such as "Loading…" has gone.
	Filled bool
	// Items counts the things that only the rendered page's markup tells of.
	Items int
	// Links are those to its own host that only the rendered page has.
	Links []weburl.URL
}

// Verdict is the class of a page, and the evidence for it as a clause.
type Verdict struct {
	Browser  bool
	Evidence string
}

// Compare sets the two readings of the page at an address side by side.
func Compare(address weburl.URL, plain, rendered *extract.Document) Comparison {
	empty := LooksEmpty(plain)
	c := Comparison{Plain: maintext.RenderMain(plain.Blocks), Filled: empty && !hasText(plain) || losesPlaceholder(plain, rendered)}
	known, old := map[string]int{}, map[uint64]bool{}
	for _, b := range plain.Blocks {
		old[b.Hash] = true
		for word := range words(b.Text) {
			known[word]++
		}
	}
	// Subtract the words of the unchanged blocks first, so that only words from removed blocks can match added text.
	for _, b := range rendered.Blocks {
		if old[b.Hash] {
			for word := range words(b.Text) {
				known[word]--
				c.Words += count(b.Main)
			}
		}
	}
	var added strings.Builder
	ignored := map[string]bool{}
	for b, widget := range newBlocks(rendered.Blocks, old) {
		if widget {
			for _, link := range b.Links {
				ignored[link] = true
			}
			continue
		}
		// With so little to go by, what is main is a guess.
		if !b.Main && !empty && !c.Filled || isPlaceholder(b.Text) {
			continue
		}
		before := c.NewWords
		for word := range words(b.Text) {
			known[word]--
			c.Words, c.NewWords = c.Words+1, c.NewWords+count(known[word] < 0)
		}
		if c.NewWords > before {
			added.WriteString(b.Text + "\n")
		}
	}
	c.Added = strings.TrimSpace(added.String())
	c.Items, c.Links = max(countItems(rendered)-countItems(plain), 0), newLinks(address, plain, rendered, ignored)
	return c
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// countItems leaves out the item that is made from a page's own text, which scripts alter in passing.
func countItems(page *extract.Document) (n int) {
	for _, item := range page.Items {
		n += count(item.Format != source.Article)
	}
	return n
}

func newLinks(address weburl.URL, plain, rendered *extract.Document, ignored map[string]bool) []weburl.URL {
	had := map[string]bool{}
	for _, link := range plain.Links {
		had[link.URL.AsPage().Key()] = true
	}
	var links []weburl.URL
	for _, link := range rendered.Links {
		if page := link.URL.AsPage(); page.Host() == address.Host() && !had[page.Key()] && !ignored[link.URL.String()] {
			links = append(links, page)
		}
	}
	return links
}

func losesPlaceholder(plain, rendered *extract.Document) bool {
	return slices.ContainsFunc(plain.Blocks, func(b maintext.Block) bool {
		return isPlaceholder(b.Text) && !slices.ContainsFunc(rendered.Blocks, func(r maintext.Block) bool { return r.Hash == b.Hash })
	})
}

// Settled returns the verdict where the amounts leave no doubt, so that no model is asked.
func (c *Comparison) Settled() (v Verdict, ok bool) {
	plain, added := utf8.RuneCountInString(c.Plain), utf8.RuneCountInString(c.Added)
	switch {
	case added >= decisiveChars && added >= plain && 2*c.NewWords >= c.Words:
		return Verdict{true, fmt.Sprintf("scripts add %d characters to a main text of %d", added, plain)}, true
	case c.Items > 0:
		return Verdict{true, "scripts add structured data (" + counted(c.Items, "item") + ")"}, true
	case len(c.Links) > 0:
		return Verdict{true, fmt.Sprintf("scripts add %s, such as %s", counted(len(c.Links), "link"), c.Links[0].Key())}, true
	case c.NewWords == 0:
		return Verdict{false, fmt.Sprintf("scripts add nothing to a main text of %d characters", plain)}, true
	}
	return Verdict{}, false
}

// ByWords decides what the amounts do not, where no model does.
func (c *Comparison) ByWords() Verdict {
	v := Verdict{Evidence: c.overlap()}
	if c.Filled {
		v.Evidence += ", where the plain page has nothing or a placeholder"
	}
	v.Browser = c.Filled && c.NewWords > 0 || c.NewWords >= manyWords ||
		c.NewWords >= fewWords && float64(c.NewWords) >= shareOfWords*float64(c.Words)
	return v
}

// byModel is the verdict of a model that was asked whether Added is real content.
func (c *Comparison) byModel(name string, content bool, reason string) Verdict {
	judgement := "no real content"
	if content {
		judgement = "real content"
	}
	return Verdict{content, fmt.Sprintf("%s, which the model %s takes for %s: %q", c.overlap(), name, judgement, reason)}
}

func (c *Comparison) overlap() string {
	return fmt.Sprintf("scripts add %d of its %s", c.NewWords, counted(c.Words, "word"))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
