// Package pick serves someone who points at a part of a page: it makes a harmless copy of the page to
// point at, and writes a selector for the part that outlasts ordinary edits.
package pick

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// These bound the search for a selector.
const (
	maxAnchors   = 12
	maxLandmarks = 40
	maxDepth     = 64
)

// Page is a parsed page, whose nodes are numbered as the extractor numbers them. It is safe for concurrent use.
type Page struct{ nodes []*html.Node }

// Parse reads a page.
func Parse(body []byte, contentType string) *Page {
	doc := htmldoc.Parse(body, contentType)
	defer doc.Release()
	return &Page{doc.DOM()}
}

// Node returns the element with a number, or nil.
func (p *Page) Node(number int) *html.Node {
	if number < 0 || number >= len(p.nodes) || p.nodes[number].Type != html.ElementNode {
		return nil
	}
	return p.nodes[number]
}

// Selector returns one that matches this element alone. It prefers, in this order, the element's own
// name, a named ancestor, a label beside it or a name within it, and its place in the nearest
// ancestor that can be told. Labels are matched with :contains, unless the selector is for a browser.
func (p *Page) Selector(n *html.Node, forBrowser bool) string {
	return (&search{Page: p, labels: !forBrowser}).selector(n, 0)
}

type search struct {
	*Page
	labels bool
}

func (s *search) selector(n *html.Node, depth int) string {
	if n.DataAtom == atom.Body || n.Parent.Type != html.ElementNode {
		return n.Data
	}
	if depth < maxDepth {
		if found := s.byName(n); found != "" {
			return found
		}
	}
	for _, step := range s.relations(n) {
		if isOnly(step, n, slices.Values(s.nodes)) {
			return step
		}
	}
	return s.selector(n.Parent, depth+1) + " > " + s.amongSiblings(n)
}

// byName looks for a name of the element's that no other has, on the page or within a named ancestor.
func (s *search) byName(n *html.Node) string {
	own := names(n)
	if slices.Contains([]atom.Atom{atom.Main, atom.H1, atom.Article, atom.Table}, n.DataAtom) {
		own = append(own, n.Data)
	}
	for _, name := range own {
		if isOnly(name, n, slices.Values(s.nodes)) {
			return name
		}
	}
	anchors := 0
	for ancestor := range n.Ancestors() {
		if ancestor.DataAtom == atom.Body || anchors >= maxAnchors || len(own) == 0 {
			break
		}
		for _, anchor := range names(ancestor) {
			anchors++
			for _, name := range own {
				if isOnly(anchor+" "+name, n, slices.Values(s.nodes)) {
					return anchor + " " + name
				}
			}
		}
	}
	return ""
}

// relations describe an element by its label: the heading or term before it, or the one that it starts with.
func (s *search) relations(n *html.Node) (all []string) {
	if !s.labels {
		return nil
	}
	if label := s.label(previous(n)); label != "" {
		all = append(all, label+" + "+tagOf(n))
	}
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			if label := s.label(child); label != "" {
				all = append(all, tagOf(n)+":haschild("+label+")")
			}
			break
		}
	}
	return all
}

// label returns a selector for an element whose text names what follows it, or "".
func (s *search) label(n *html.Node) string {
	if n == nil || !slices.Contains(labelTags, n.DataAtom) || n.DataAtom == atom.Td && previous(n) != nil {
		return ""
	}
	for text := range n.Descendants() {
		if words := strings.TrimSpace(text.Data); text.Type == html.TextNode && words != "" {
			if !isLabel(words) {
				return ""
			}
			return n.Data + `:contains("` + words + `")`
		}
	}
	return ""
}

var labelTags = []atom.Atom{atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Dt, atom.Th, atom.Td, atom.Label, atom.Legend, atom.Caption, atom.Summary}

// amongSiblings tells an element from the other children of its parent.
func (s *search) amongSiblings(n *html.Node) string {
	tag, candidates := tagOf(n), names(n)
	// A banner is most often a plain div or p, so one of those is not told by its tag alone.
	if n.DataAtom != atom.Div && n.DataAtom != atom.P {
		candidates = append(candidates, tag)
	}
	candidates = append(candidates, s.relations(n)...)
	if before := previous(n); before != nil {
		if before.DataAtom == atom.H1 {
			candidates = append(candidates, "h1 + "+tag)
		}
		for _, name := range names(before) {
			candidates = append(candidates, name+" + "+tag)
		}
	}
	for _, landmark := range landmarks(n) {
		candidates = append(candidates, tag+":has("+landmark+")")
	}
	for _, step := range candidates {
		if isOnly(step, n, n.Parent.ChildNodes()) {
			return step
		}
	}
	if run := s.afterHeading(n); run != "" {
		return run
	}
	return place(n)
}

// afterHeading counts from the label that an element stands under, which an edit above that does not move.
func (s *search) afterHeading(n *html.Node) string {
	const farthest = 4
	run := tagOf(n)
	for before, i := previous(n), 0; before != nil && i < farthest && s.labels; before, i = previous(before), i+1 {
		if label := s.label(before); label != "" && isOnly(label+" + "+run, n, n.Parent.ChildNodes()) {
			return label + " + " + run
		}
		run = tagOf(before) + " + " + run
	}
	return ""
}

// place is the last resort. What is added to a page is most often added at the top, so an element that is
// the last or the only one of its kind is counted from the end.
func place(n *html.Node) string {
	before, after, passed := 0, 0, false
	for sibling := range n.Parent.ChildNodes() {
		switch {
		case sibling == n:
			passed = true
		case sibling.Type != html.ElementNode || sibling.Data != n.Data && tagOf(n) != "*":
		case passed:
			after++
		default:
			before++
		}
	}
	switch {
	case tagOf(n) == "*":
		return fmt.Sprintf(":nth-child(%d)", before+1)
	case before+after == 0, n.Parent.DataAtom == atom.Body:
		return fmt.Sprintf("%s:nth-last-of-type(%d)", n.Data, after+1)
	}
	return fmt.Sprintf("%s:nth-of-type(%d)", n.Data, before+1)
}

// landmarks returns names of things within an element.
func landmarks(n *html.Node) (all []string) {
	for inner := range n.Descendants() {
		if inner.Type != html.ElementNode {
			continue
		}
		if slices.Contains([]atom.Atom{atom.Main, atom.H1, atom.Article, atom.Table, atom.Nav, atom.Footer}, inner.DataAtom) {
			all = append(all, inner.Data)
		}
		if all = append(all, names(inner)...); len(all) >= maxLandmarks {
			break
		}
	}
	return all
}

func previous(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// isOnly reports whether, among some nodes, a selector matches n and no other.
func isOnly(selector string, n *html.Node, among iter.Seq[*html.Node]) bool {
	matcher, err := cascadia.Parse(selector)
	if err != nil || !matcher.Match(n) {
		return false
	}
	for other := range among {
		if other != n && other.Type == html.ElementNode && matcher.Match(other) {
			return false
		}
	}
	return true
}
