// Command picker measures how often a selector that the picker writes for a random block of a real page still
// finds that block, and no other, after the page has been edited.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/pick"
	"github.com/freshet/freshet/internal/testkit/corpus"
)

// mark is an attribute that the picker does not look at. It follows the block through an edit.
const mark = "data-picked"

const banner = `<div class="promo"><h2>Winter sale</h2><p>Everything must go.</p><a href="/sale">See more</a></div>`

func main() {
	set := flag.String("corpus", "text-articles", "the corpus, a folder with html/*.html.gz")
	pages := flag.Int("pages", 50, "how many pages")
	seed := flag.Uint64("seed", 1, "the seed of the choices")
	verbose := flag.Bool("v", false, "print each selector that is lost")
	flag.Parse()
	dir, err := corpus.Find(*set)
	if err != nil {
		log.Fatal(err)
	}
	for _, edit := range edits {
		r, err := measure(dir, *pages, *seed, edit)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-45s picker %d of %d, path of positions %d\n", edit.name, r.found, r.pages, r.byPath)
		if *verbose {
			fmt.Println(strings.Join(r.lost, "\n"))
		}
	}
}

// edit says into which element the banner goes.
type edit struct {
	name  string
	where func(block *html.Node) *html.Node
}

var edits = []edit{
	{"banner at the top of the page", func(block *html.Node) *html.Node { return ancestor(block, atom.Body) }},
	{"banner at the top of the block's main or article", func(block *html.Node) *html.Node {
		return cmp.Or(ancestor(block, atom.Main), ancestor(block, atom.Article), ancestor(block, atom.Body))
	}},
}

func ancestor(n *html.Node, tag atom.Atom) *html.Node {
	for a := range n.Ancestors() {
		if a.DataAtom == tag {
			return a
		}
	}
	return nil
}

type result struct {
	pages, found, byPath int
	lost                 []string
}

func measure(dir string, pages int, seed uint64, e edit) (r result, err error) {
	files, err := filepath.Glob(filepath.Join(dir, "html", "*.html.gz"))
	random := rand.New(rand.NewPCG(seed, 0))
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	for _, file := range files {
		if r.pages == pages {
			break
		}
		body, err := corpus.ReadFile(file)
		if err != nil {
			return r, err
		}
		page, block := pickBlock(body, random)
		if block == nil {
			continue
		}
		root := page.Node(0)
		addGeneratedClasses(root, random)
		selector, path := page.Selector(block, false), positions(block)

		block.Attr = append(block.Attr, html.Attribute{Key: mark})
		into := e.where(block)
		added, err := html.ParseFragment(strings.NewReader(banner), into)
		if err != nil {
			return r, err
		}
		into.InsertBefore(added[0], into.FirstChild)
		renameGenerated(root, random)
		if r.pages++; finds(selector, root) {
			r.found++
		} else {
			r.lost = append(r.lost, filepath.Base(file)+": "+selector)
		}
		if finds(path, root) {
			r.byPath++
		}
	}
	return r, err
}

// pickBlock returns the element around a random block of the page's visible text, or nil if it has none.
func pickBlock(body []byte, random *rand.Rand) (*pick.Page, *html.Node) {
	page := pick.Parse(body, "text/html")
	blocks := extract.HTML(extract.Input{Body: body, ContentType: "text/html"}).Blocks
	if len(blocks) == 0 {
		return nil, nil
	}
	number := int(blocks[random.IntN(len(blocks))].First)
	doc := htmldoc.Parse(body, "text/html")
	defer doc.Release()
	n := htmldoc.Node(number)
	for n != htmldoc.Root && (doc.IsText(n) || !doc.IsBlock(n)) {
		n = doc.Parent(n)
	}
	if block := page.Node(int(n)); ancestor(block, atom.Body) != nil {
		return page, block
	}
	return nil, nil
}

func finds(selector string, root *html.Node) bool {
	group, err := cascadia.ParseGroup(selector)
	if err != nil {
		return false
	}
	found := cascadia.QueryAll(root, group)
	return len(found) == 1 && slices.ContainsFunc(found[0].Attr, func(a html.Attribute) bool { return a.Key == mark })
}

// positions is the selector that a browser's "copy selector" falls back on.
func positions(n *html.Node) string {
	if n.DataAtom == atom.Body {
		return "body"
	}
	place := 1
	for before := n.PrevSibling; before != nil; before = before.PrevSibling {
		if before.Type == html.ElementNode {
			place++
		}
	}
	return fmt.Sprintf("%s > :nth-child(%d)", positions(n.Parent), place)
}
