package structured

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// maxCardNodes bounds the search of an article for its heading, date, link and image.
const maxCardNodes = 400

func (p *parser) readArticles() []*Entity {
	var articles []*Entity
	for _, n := range p.marks.articles {
		if len(articles) > MaxItems {
			break
		}
		if e := p.readArticle(n); e != nil {
			articles = append(articles, e)
		}
	}
	return articles
}

// card holds the first element of each kind in an article, or 0.
type card struct{ heading, time, image, link, bookmark, author, paragraph htmldoc.Node }

func (p *parser) readArticle(article htmldoc.Node) *Entity {
	c := p.readCard(article)
	title := cmp.Or(c.heading, c.bookmark, c.link)
	if title == 0 && (c.time == 0 || c.paragraph == 0) || c.heading == 0 && c.time == 0 && c.image == 0 {
		return nil
	}
	e := &Entity{Format: source.Article, Types: []string{event.KindEntry}, node: article, weak: true}
	e.add("name", Property{shownIn: cmp.Or(title, c.paragraph)})
	e.add("text", Property{shownIn: article})
	link := p.linkOfHeading(cmp.Or(title, c.paragraph), p.Doc.Parent(p.Doc.Parent(article)))
	if c.bookmark != 0 {
		link = cmp.Or(link, p.addressIn(c.bookmark))
	}
	if link == "" && p.Doc.Tag(c.heading) != atom.H1 && len(p.marks.articles) > 1 {
		link = p.onlyLink(article)
	}
	e.addText("url", p.absolute(link))
	if c.time != 0 {
		e.add("datePublished", p.elementValue(c.time))
	}
	if c.image != 0 {
		e.addText("image", p.addressIn(c.image))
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

// onlyLink returns the one address that a short article leads to, as with "Read more".
func (p *parser) onlyLink(article htmldoc.Node) (only string) {
	if p.Doc.End(article) > article+maxCardNodes {
		return ""
	}
	for n := article; n < p.Doc.End(article) && p.spend(1); n++ {
		if p.Doc.Tag(n) != atom.A || containsAny(p.Doc.Attr(n, "rel"), "tag", "author", "category") {
			continue
		}
		if href := p.addressIn(n); leadsAway(href) {
			if only != "" && only != href {
				return ""
			}
			only = href
		}
	}
	return only
}
