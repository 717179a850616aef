package structured

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

const (
	maxSelectorBytes = 200
	// maxComparisons bounds the work on a page's style sheets, which hide nothing past it.
	maxComparisons = 20_000
)

// sight is what the properties display and visibility say of an element, in that order.
type sight [2]htmldoc.Declared

// styleRule is one selector of a rule that shows or hides.
type styleRule struct {
	sight
	selector string
	order    int
	// isConditional is true within @media and its like.
	isConditional bool
}

// styles are what a page's style elements say.
type styles struct {
	doc *htmldoc.Doc
	// rules are filed under a class or id of the elements that they are for.
	rules       map[string][]styleRule
	found       map[htmldoc.Node]sight
	comparisons int
}

func (s *styles) mayCompare() bool {
	s.comparisons++
	return s.comparisons <= maxComparisons
}

// of returns what the page's style elements make of an element. In doubt, a rule that shows applies and one that hides does not.
func (s *styles) of(n htmldoc.Node, classes []string) (styled sight) {
	if styled, known := s.found[n]; known {
		return styled
	}
	type match struct {
		styleRule
		weight cascadia.Specificity
	}
	var matches []match
	for _, name := range append(classes, s.doc.Attr(n, "id")) {
		for _, rule := range s.rules[name] {
			if !s.mayCompare() {
				return styled
			}
			fits, isKnown, weight := s.matches(rule.selector, n)
			if fits && (isKnown && !rule.isConditional || !rule.sight[0].Hides && !rule.sight[1].Hides) {
				matches = append(matches, match{rule, weight})
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(slices.Compare(a.weight[:], b.weight[:]), a.order-b.order) })
	for _, m := range matches {
		for i, property := range m.sight {
			if property.IsSet && (property.Important || !styled[i].Important) {
				styled[i] = property
			}
		}
	}
	s.found[n] = styled
	return styled
}

// plainCompound is a part of a selector that asks only about an element's own name and attributes.
var plainCompound = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^:+~]|:not\()+$`) })

// matches compares a selector with an element and its ancestors, in one pass, since a full engine can be made to
// take any time. It takes a child for any descendant. What it does not know, such as siblings and states, fits.
func (s *styles) matches(selector string, n htmldoc.Node) (fits, isKnown bool, weight cascadia.Specificity) {
	compounds := strings.Fields(strings.ReplaceAll(selector, ">", " "))
	for i, text := range slices.Backward(compounds) {
		compound, err := cascadia.Parse(text)
		if err != nil || !plainCompound().MatchString(text) {
			return true, false, cascadia.Specificity{1}.Add(weight)
		}
		for ; n < htmldoc.Root || !compound.Match(s.element(n)); n = s.parentOf(n) {
			if n < htmldoc.Root || i == len(compounds)-1 || !s.mayCompare() {
				return false, true, weight
			}
		}
		weight, n = weight.Add(compound.Specificity()), s.parentOf(n)
	}
	return true, true, weight
}

func (s *styles) parentOf(n htmldoc.Node) htmldoc.Node {
	if n == htmldoc.Root {
		return n - 1
	}
	return s.doc.Parent(n)
}

func (s *styles) element(n htmldoc.Node) *html.Node {
	element := &html.Node{Type: html.ElementNode, DataAtom: s.doc.Tag(n), Data: s.doc.Name(n)}
	for name, value := range s.doc.RawAttrs(n) {
		element.Attr = append(element.Attr, html.Attribute{Key: string(name), Val: string(value[:min(len(value), maxSelectorBytes)])})
	}
	return element
}

func readStyles(doc *htmldoc.Doc, elements []htmldoc.Node) *styles {
	s := &styles{doc: doc, rules: map[string][]styleRule{}, found: map[htmldoc.Node]sight{}}
	order := 0
	for _, n := range elements {
		media := doc.Attr(n, "media")
		// The blocks that are open, each as what stands before its brace.
		var open [][]byte
		for text := withoutComments(doc.RawText(n)); ; {
			brace := bytes.IndexAny(text, "{}")
			if brace < 0 {
				break
			}
			before, opens := text[:brace], text[brace] == '{'
			if text = text[brace+1:]; opens {
				open = append(open, before[bytes.LastIndexByte(before, ';')+1:])
			} else if last := len(open) - 1; last >= 0 {
				order++
				s.addRule(open[last], styleRule{sight: readSight(before), order: order, isConditional: last > 0 || !slices.Contains([]string{"", "all", "screen"}, media)})
				open = open[:last]
			}
		}
	}
	return s
}

var lastName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s>+~])[\w-]*[.#]([\w-]+)[^\s>+~]*$`) })

func (s *styles) addRule(selectors []byte, rule styleRule) {
	if rule.sight == (sight{}) {
		return
	}
	for selector := range bytes.SplitSeq(selectors, []byte(",")) {
		if selector = bytes.TrimSpace(selector); len(selector) > maxSelectorBytes || bytes.Contains(selector, []byte(":before")) || bytes.Contains(selector, []byte(":after")) {
			continue
		}
		if name := lastName().FindSubmatch(selector); name != nil {
			rule.selector = string(selector)
			s.rules[string(name[1])] = append(s.rules[string(name[1])], rule)
		}
	}
}

func withoutComments(text []byte) (plain []byte) {
	for len(text) > 0 {
		before, comment, _ := bytes.Cut(text, []byte("/*"))
		plain = append(plain, before...)
		_, text, _ = bytes.Cut(comment, []byte("*/"))
	}
	return plain
}

func readSight(declarations []byte) sight {
	return sight{htmldoc.Display(declarations), htmldoc.Visibility(declarations)}
}
