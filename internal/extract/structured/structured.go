// Package structured finds the items that a page's markup describes: JSON-LD, Microdata, RDFa Lite,
// microformats, OpenGraph and article elements.
//
// Each syntax is read into entities. Those that are not site boilerplate are flattened into drafts,
// and the drafts of one thing are merged into one item.
package structured

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The limits of a page's structured data. Passing one leaves a warning.
const (
	// MaxItems bounds the items of a page.
	MaxItems = 10_000
	// MaxEntities bounds the entities read in each syntax, nested ones included.
	MaxEntities = 100_000
	// MaxValues bounds the values visited for one item.
	MaxValues = 10_000
	// MaxDepth bounds the names that are joined into one attribute's.
	MaxDepth = 6
	// MaxValueBytes bounds one value, and the text of an item.
	MaxValueBytes = 64 << 10
	// MaxJSONDepth bounds the nesting of a JSON-LD block.
	MaxJSONDepth = 64
	// MaxRepairBytes bounds the broken JSON-LD of a page that goes to jsonrepair, whose time is quadratic.
	MaxRepairBytes = 32 << 10
	// MaxSteps bounds the work of reading a page's markup, and again that of making items of it.
	// A step is one element, or bytesPerStep bytes of a value.
	MaxSteps = 2_000_000

	bytesPerStep = 16
	// valueSteps is the cost of keeping a value, apart from its text.
	valueSteps  = 4
	maxWarnings = 10
	maxButtons  = 200
)

// Page is a parsed page and what is known of it.
type Page struct {
	Doc *htmldoc.Doc
	// URL is where the page was found, and Base what its references are relative to. Any may be zero.
	URL, Base, Canonical weburl.URL
	Title, Language      string
}

// Items returns a page's items, its main item first, and warnings about markup that was left out.
func Items(page Page) ([]source.Item, []*problem.Problem) {
	marks := findMarks(page.Doc)
	if marks.isEmpty() {
		return nil, nil
	}
	r := &reader{Page: page, marks: marks, steps: MaxSteps}
	roots := r.readEntities()
	r.steps = MaxSteps
	r.link(roots)
	roots = append(roots, r.readArticles()...)
	r.steps = MaxSteps
	return r.assemble(r.choose(roots)), r.warnings
}

// Entities returns the outermost entities of a page's JSON-LD, Microdata, RDFa and microformats
// as they are written, boilerplate included.
func Entities(page Page) []*Entity {
	r := &reader{Page: page, marks: findMarks(page.Doc), steps: MaxSteps}
	roots := r.readEntities()
	for _, e := range r.entities {
		for i, p := range e.Properties {
			e.Properties[i].Text = r.text(p)
		}
	}
	return roots
}

// reader is the working memory for one page.
type reader struct {
	Page
	marks    marks
	entities []*Entity // all of them, nested or not
	room     int       // entities left to the syntax being read
	steps    int       // left
	repaired int       // bytes
	warnings []*problem.Problem
	titles   []string // see headings
	self     *Entity  // see openGraph
	styles   *styles  // see styleOf
}

func (r *reader) readEntities() []*Entity {
	var roots []*Entity
	for _, read := range []func() []*Entity{r.readJSONLD, r.readMicrodata, r.readRDFa, r.readMicroformats} {
		r.room = MaxEntities
		roots = append(roots, read()...)
	}
	for _, e := range r.entities {
		e.sort()
	}
	return roots
}

// newEntity returns nil when there are too many.
func (r *reader) newEntity(format source.Format, n htmldoc.Node) *Entity {
	if r.room == 0 {
		r.warn(errManyEntities)
		return nil
	}
	r.room--
	e := &Entity{Format: format, node: n}
	r.entities = append(r.entities, e)
	return e
}

// spend reports whether there were steps left. References let a small page ask for any amount of work.
func (r *reader) spend(steps int) bool {
	if r.steps < 0 {
		return false
	}
	if r.steps -= steps; r.steps < 0 {
		r.warn(errManySteps)
	}
	return r.steps >= 0
}

func (r *reader) warn(warning *problem.Problem) {
	// Warnings about single blocks must not crowd out those about limits, which are few.
	if len(r.warnings) >= maxWarnings && (warning.Is(errBlockLeftOut) || warning.Is(errBlockRepaired)) {
		return
	}
	if !slices.ContainsFunc(r.warnings, warning.Same) {
		r.warnings = append(r.warnings, warning)
	}
}

// marks are the elements at which each syntax starts.
type marks struct {
	scripts, scopes, typed, classed, metas, articles []htmldoc.Node
	// headings are the h1 elements.
	headings []htmldoc.Node
	// buttons are the first ones, of which one may be to buy.
	buttons []htmldoc.Node
	styles  []htmldoc.Node
	// linksStyles is true for a page with style sheets that are not read.
	linksStyles bool
	// soldOut is the first text after the first h1 that says only this, or 0.
	soldOut htmldoc.Node
}

func (m *marks) isEmpty() bool {
	return len(m.scripts)+len(m.scopes)+len(m.typed)+len(m.classed)+len(m.metas)+len(m.articles)+len(m.buttons) == 0 && m.soldOut == 0
}

// findMarks is all the work that a page without markup costs.
func findMarks(doc *htmldoc.Doc) marks {
	var m marks
	for n := htmldoc.Root; n < doc.Len(); n++ {
		switch doc.Tag(n) {
		case atom.Template:
			n = doc.End(n) - 1
			continue
		case atom.Script:
			if kind, _ := doc.RawAttr(n, "type"); len(kind) >= len("application/ld+json") && isJSONLD(htmldoc.AttrValue(kind)) {
				m.scripts = append(m.scripts, n)
			}
		case atom.Style:
			if doc.Tag(doc.Parent(n)) != atom.Noscript {
				m.styles = append(m.styles, n)
			}
		case atom.Link:
			rel, _ := doc.RawAttr(n, "rel")
			m.linksStyles = m.linksStyles || string(rel) == "stylesheet"
		case atom.Meta:
			if openGraphName(doc, n) != nil {
				m.metas = append(m.metas, n)
			}
		case atom.Article:
			m.articles = append(m.articles, n)
		case atom.H1:
			m.headings = append(m.headings, n)
		case atom.Button, atom.Input, atom.A, atom.Div:
			if len(m.buttons) < maxButtons && mayBuy(doc, n) {
				m.buttons = append(m.buttons, n)
			}
		}
		for name, value := range doc.RawAttrs(n) {
			switch string(name) {
			case "itemscope", "itemtype":
				m.scopes = appendOnce(m.scopes, n)
			case "typeof":
				m.typed = appendOnce(m.typed, n)
			case "class":
				if mayNameMicroformat(value) {
					m.classed = appendOnce(m.classed, n)
				}
			}
		}
	}
	if len(m.headings) > 0 {
		m.soldOut = findSoldOut(doc, doc.End(m.headings[0]))
	}
	return m
}

func appendOnce(nodes []htmldoc.Node, n htmldoc.Node) []htmldoc.Node {
	if len(nodes) > 0 && nodes[len(nodes)-1] == n {
		return nodes
	}
	return append(nodes, n)
}

func isJSONLD(contentType string) bool {
	contentType, _, _ = strings.Cut(contentType, ";")
	return strings.EqualFold(strings.TrimSpace(contentType), "application/ld+json")
}

// mayNameMicroformat looks for the class of an entry, a product or an event.
func mayNameMicroformat(class []byte) bool {
	for rest := class; len(rest) >= len("hentry"); {
		if c := rest[0]; c == 'h' || c == 'v' {
			for _, root := range [...]string{"hentry", "h-entry", "hproduct", "h-product", "vevent", "h-event"} {
				if len(rest) >= len(root) && string(rest[:len(root)]) == root {
					return true
				}
			}
		}
		space := bytes.IndexByte(rest, ' ')
		if space < 0 {
			break
		}
		rest = rest[space+1:]
	}
	return false
}
