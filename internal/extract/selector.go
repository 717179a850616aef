package extract

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
)

// XPathPrefix marks a selector that is written in XPath 1.0, and not in CSS.
const XPathPrefix = "xpath:"

// selectors are those of one setting.
type selectors struct {
	css cascadia.SelectorGroup
	// paths are compiled for each use, as a compiled expression keeps state.
	paths []string
}

func (s *selectors) empty() bool { return len(s.css)+len(s.paths) == 0 }

// xpathOf returns the expression in a selector, if it is one. No CSS selector starts with a slash.
func xpathOf(selector string) (string, bool) {
	selector = strings.TrimSpace(selector)
	if len(selector) >= len(XPathPrefix) && strings.EqualFold(selector[:len(XPathPrefix)], XPathPrefix) {
		return selector[len(XPathPrefix):], true
	}
	return selector, strings.HasPrefix(strings.TrimLeft(selector, "("), "/")
}

func compileSelectors(field problem.Field, texts []string) (all selectors, err error) {
	for _, text := range texts {
		if path, ok := xpathOf(text); ok {
			if _, err := xpath.Compile(path); err != nil {
				return all, errXPath.With(field, text, err)
			}
			all.paths = append(all.paths, path)
			continue
		}
		group, err := cascadia.ParseGroup(text)
		if err != nil {
			return all, errSelector.With(field, text, err)
		}
		all.css = append(all.css, group...)
	}
	return all, nil
}

// selection is what selectors find in a page.
type selection struct {
	// nodes marks the elements and the texts. It is nil without selectors.
	nodes []bool
	// values are what XPath finds besides: attributes, and the results of functions.
	values []string
}

func (s *selectors) find(dom []*html.Node) (found selection) {
	if s.empty() {
		return found
	}
	byPath := map[*html.Node]bool{}
	for _, path := range s.paths {
		found.values = append(found.values, evaluate(path, dom[htmldoc.Root].Parent, byPath, nil)...)
	}
	found.nodes = make([]bool, len(dom))
	for n, node := range dom {
		found.nodes[n] = byPath[node] || node.Type == html.ElementNode && s.css.Match(node)
	}
	return found
}

// evaluate marks the nodes that an expression finds, and returns its other results. If attributes is not
// nil, it gets the names of those that are found, by element.
func evaluate(path string, document *html.Node, marked map[*html.Node]bool, attributes map[*html.Node][]string) (values []string) {
	// The library panics at an argument of the wrong type. Such an expression finds nothing.
	defer func() { _ = recover() }()
	switch result := xpath.MustCompile(path).Evaluate(htmlquery.CreateXPathNavigator(document)).(type) {
	case *xpath.NodeIterator:
		for result.MoveNext() {
			switch at := result.Current().(*htmlquery.NodeNavigator); at.NodeType() {
			case xpath.AttributeNode:
				if attributes == nil {
					values = append(values, at.Value())
				} else {
					attributes[at.Current()] = append(attributes[at.Current()], at.LocalName())
				}
			case xpath.RootNode:
				marked[document.FirstChild] = true
			default:
				marked[at.Current()] = true
			}
		}
	case float64:
		if !math.IsNaN(result) {
			values = append(values, strconv.FormatFloat(result, 'f', -1, 64))
		}
	default:
		values = append(values, fmt.Sprint(result))
	}
	return values
}

// valueBlocks returns a block of main text for each value.
func valueBlocks(values []string, ignoreText []*regexp.Regexp) []maintext.Block {
	if len(values) == 0 {
		return nil
	}
	var page strings.Builder
	for _, value := range values {
		page.WriteString("<p>" + html.EscapeString(value) + "</p>")
	}
	doc := htmldoc.Parse([]byte(page.String()), "text/html; charset=utf-8")
	defer doc.Release()
	all := slices.Repeat([]bool{true}, int(doc.Len()))
	blocks := maintext.Extract(doc, maintext.Options{Selected: all, IgnoreText: ignoreText}).Blocks
	for i := range blocks {
		// They stand nowhere in the page itself.
		blocks[i].Unit, blocks[i].Division, blocks[i].First, blocks[i].Last = htmldoc.Root, htmldoc.Root, htmldoc.Root, htmldoc.Root
	}
	return blocks
}

var errXPath = problem.Define(problem.Invalid, "bad_xpath",
	problem.Text{EN: "{1} {2:q} is not XPath 1.0 ({3})", IT: "{1} {2:q} non è XPath 1.0 ({3})", RU: "{1} {2:q} — не XPath 1.0 ({3})"},
	problem.Remedy{
		EN: `write one such as 'xpath://div[@id="news"]'`,
		IT: `scrivine uno come 'xpath://div[@id="news"]'`,
		RU: `напишите, например, 'xpath://div[@id="news"]'`,
	})

// Matches returns, for each selector, the numbers of the nodes that it matches in a page. One that finds
// values alone matches the root.
func Matches(in Input, texts []string) [][]int {
	doc := htmldoc.Parse(in.Body, in.ContentType)
	defer doc.Release()
	dom, all := doc.DOM(), make([][]int, len(texts))
	for i, text := range texts {
		one, _ := compileSelectors("", []string{text}) // one that is wrong matches nothing
		found := one.find(dom)
		all[i] = []int{}
		for n, matched := range found.nodes {
			if matched || n == 0 && len(found.values) > 0 {
				all[i] = append(all[i], n)
			}
		}
	}
	return all
}
