package structured

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// maxCardNodes bounds the search of an article for its heading, date, link and image.
const maxCardNodes = 400

func (r *reader) readArticles() []*Entity {
	var articles []*Entity
	for _, n := range r.marks.articles {
		if len(articles) > MaxItems {
			break
		}
		if e := r.readArticle(n); e != nil {
			articles = append(articles, e)
		}
	}
	return articles
}

// card holds the first element of each kind in an article, or 0.
type card struct{ heading, time, image, link, bookmark, author, paragraph htmldoc.Node }

func (r *reader) readArticle(article htmldoc.Node) *Entity {
	c := r.readCard(article)
	title := cmp.Or(c.heading, c.bookmark, c.link)
	if title == 0 && (c.time == 0 || c.paragraph == 0) || c.heading == 0 && c.time == 0 && c.image == 0 {
		return nil
	}
	e := &Entity{Format: source.Article, Types: []string{event.KindEntry}, node: article, weak: true}
	e.add("name", Property{shownIn: cmp.Or(title, c.paragraph)})
	e.add("text", Property{shownIn: article})
	link := r.linkOfHeading(cmp.Or(title, c.paragraph), r.Doc.Parent(r.Doc.Parent(article)))
	if c.bookmark != 0 {
		link = cmp.Or(link, r.addressIn(c.bookmark))
	}
	if link == "" && r.Doc.Tag(c.heading) != atom.H1 && len(r.marks.articles) > 1 {
		link = r.onlyLink(article)
	}
	e.addText("url", r.absolute(link))
	if c.time != 0 {
		e.add("datePublished", r.elementValue(c.time))
	}
	if c.image != 0 {
		e.addText("image", r.addressIn(c.image))
	}
	if c.author != 0 {
		e.add("author", Property{shownIn: c.author})
	}
	if c.paragraph != 0 {
		e.add("description", Property{shownIn: c.paragraph})
	}
	e.sort()
	return e
}

func (r *reader) readCard(article htmldoc.Node) (c card) {
	note := func(first *htmldoc.Node, n htmldoc.Node, fits bool) {
		if *first == 0 && fits {
			*first = n
		}
	}
	for n := article + 1; n < min(r.Doc.End(article), article+maxCardNodes) && r.spend(1); n++ {
		switch r.Doc.Tag(n) {
		case atom.Article, atom.Aside, atom.Nav, atom.Template:
			n = r.Doc.End(n) - 1
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			note(&c.heading, n, true)
		case atom.Time:
			note(&c.time, n, !r.isModificationTime(n))
		case atom.Img:
			note(&c.image, n, c.image == 0 && r.addressIn(n) != "" && !r.isNamed(n, "avatar", "icon", "emoji"))
		case atom.A:
			rel, _ := r.Doc.RawAttr(n, "rel")
			note(&c.author, n, bytes.Contains(rel, []byte("author")))
			note(&c.bookmark, n, bytes.Contains(rel, []byte("bookmark")))
			note(&c.link, n, len(bytes.TrimSpace(r.Doc.RawText(n))) > 0)
		case atom.P:
			isByline := c.paragraph != 0 || r.find(n, atom.Time) != 0
			note(&c.paragraph, n, !isByline && len(bytes.TrimSpace(r.Doc.RawText(n))) > 0)
		}
	}
	return c
}

// isModificationTime recognises the "last updated" under a page of a manual.
func (r *reader) isModificationTime(n htmldoc.Node) bool {
	if r.isNamed(n, "publish") {
		return false
	}
	words := r.Doc.Attr(n, "class") + r.Doc.Attr(n, "itemprop")
	for i := max(n-3, 0); i < n; i++ {
		if r.Doc.IsText(i) && len(r.Doc.RawText(i)) < 80 {
			words += string(r.Doc.RawText(i))
		}
	}
	return containsAny(strings.ToLower(words), "updated", "modified", "edited", "aktualisiert", "mis à jour", "actualizad")
}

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

// onlyLink returns the one address that a short article leads to, as with "Read more".
func (r *reader) onlyLink(article htmldoc.Node) (only string) {
	if r.Doc.End(article) > article+maxCardNodes {
		return ""
	}
	for n := article; n < r.Doc.End(article) && r.spend(1); n++ {
		if r.Doc.Tag(n) != atom.A || containsAny(r.Doc.Attr(n, "rel"), "tag", "author", "category") {
			continue
		}
		if href := r.addressIn(n); leadsAway(href) {
			if only != "" && only != href {
				return ""
			}
			only = href
		}
	}
	return only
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
