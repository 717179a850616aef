package structured

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// find returns the first element with the tag that is n or near the start of it, or 0.
func (r *reader) find(n htmldoc.Node, tag atom.Atom) htmldoc.Node {
	const maxNodes = 32
	for i := n; i < min(r.Doc.End(n), n+maxNodes); i++ {
		if r.Doc.Tag(i) == tag {
			return i
		}
	}
	return 0
}

// linkOfHeading returns the target of the link inside a heading, or of one around it and inside the limit.
func (r *reader) linkOfHeading(heading, limit htmldoc.Node) string {
	link := r.find(heading, atom.A)
	for n := heading; link == 0 && n > 0 && n >= limit; n = r.Doc.Parent(n) {
		if r.Doc.Tag(n) == atom.A {
			link = n
		}
	}
	if href := r.addressIn(link); leadsAway(href) {
		return href
	}
	return ""
}

func leadsAway(href string) bool {
	if strings.HasPrefix(href, "#") {
		return strings.HasPrefix(href, "#/") || strings.HasPrefix(href, "#!")
	}
	return href != "" && !strings.HasPrefix(href, "javascript:") && !strings.HasPrefix(href, "mailto:") && !strings.HasPrefix(href, "tel:")
}

// isAside reports whether an element is in a part of the page that is not its content.
func (r *reader) isAside(n htmldoc.Node) bool {
	for i := n; i > 0 && r.Doc.Tag(i) != atom.Body && r.Doc.Tag(i) != atom.Main && r.spend(1); i = r.Doc.Parent(i) {
		if r.startsAside(i) {
			return true
		}
	}
	return false
}

func (r *reader) startsAside(n htmldoc.Node) bool {
	switch r.Doc.Tag(n) {
	case atom.Aside, atom.Nav, atom.Footer, atom.Dialog:
		return true
	}
	if role, _ := r.Doc.RawAttr(n, "role"); string(role) == "complementary" {
		return true
	}
	for _, attribute := range [...]string{"class", "id"} {
		names, _ := r.Doc.RawAttr(n, attribute)
		for name := range bytes.FieldsSeq(names[:min(len(names), maxNameBytes)]) {
			// Only the start counts, as "has-sidebar" and "tag-related" are said of content.
			for _, word := range [...]string{"comment", "related", "recommend", "upsell", "up-sell", "cross-sell", "crosssell"} {
				if len(name) >= len(word) && strings.EqualFold(string(name[:len(word)]), word) && !bytes.HasPrefix(name, []byte("commentary")) {
					return true
				}
			}
			if string(name) == "sidebar" || string(name) == "widget-area" || string(name) == "footer" {
				return true
			}
		}
	}
	return false
}

// maxNameBytes bounds the part of a class or id that is searched for words.
const maxNameBytes = 512

// isNamed reports whether an element's class or id contains any of the words.
func (r *reader) isNamed(n htmldoc.Node, words ...string) bool {
	for name, value := range r.Doc.RawAttrs(n) {
		switch string(name) {
		case "class", "id", "itemprop", "name", "data-testid", "data-test":
			if containsAny(strings.ToLower(string(value[:min(len(value), maxNameBytes)])), words...) {
				return true
			}
		}
	}
	return false
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// onlyChild returns the one element directly inside n, or 0.
func (r *reader) onlyChild(n htmldoc.Node) (only htmldoc.Node) {
	for child := range r.Doc.Children(n) {
		if !r.Doc.IsText(child) {
			if only != 0 {
				return 0
			}
			only = child
		}
	}
	return only
}
