package structured

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/price"
	"github.com/freshet/freshet/internal/source"
)

// unmarkedProduct returns the product that a page sells without saying so in any markup, or nil. It takes
// a heading that is the page's title, a price tag after it that is not one card's of many, and a button to buy.
func (r *reader) unmarkedProduct(drafts []*draft) *draft {
	if slices.ContainsFunc(drafts, func(d *draft) bool { return d.Main || isProduct(d.Kind) }) ||
		!slices.ContainsFunc(r.marks.buttons, func(n htmldoc.Node) bool { return r.buys(n, r.buttonLabel(n)) }) {
		return nil
	}
	i := slices.IndexFunc(r.headings()[1:], func(name string) bool { return namesPage(name, r.headings()[0]) })
	if i < 0 {
		return nil
	}
	heading := r.marks.headings[i]
	s := productArea{reader: r, locale: price.Locale{Language: r.Language}, skipsLinks: true}
	if s.search(r.Doc.End(heading), r.Doc.Len()); s.tagged.Symbol == "" || r.isInCard(s.tag, heading) {
		return nil
	}
	e := &Entity{Format: source.Shown, Types: []string{"Product"}}
	e.add("name", Property{shownIn: heading})
	d := r.newDraft(candidate{Entity: e})
	d.Main = true
	d.Attributes.Add(event.ImageURL, r.absolute(r.first(r.openGraph(), "image")))
	return d
}

// isInCard reports whether an element, on its way up to the heading, has a twin with a link of its own.
func (r *reader) isInCard(n, heading htmldoc.Node) bool {
	for ; n > heading; n = r.Doc.Parent(n) {
		if !r.holdsPictureLink(n) {
			continue
		}
		for sibling := range r.Doc.Children(r.Doc.Parent(n)) {
			if !r.spend(1) || sibling != n && r.Doc.Tag(sibling) == r.Doc.Tag(n) && r.shareClass(n, sibling) && r.holdsPictureLink(sibling) {
				return true
			}
		}
	}
	return false
}

func (r *reader) shareClass(a, b htmldoc.Node) bool {
	first := func(n htmldoc.Node) []byte {
		class, _ := r.Doc.RawAttr(n, "class")
		class, _, _ = bytes.Cut(bytes.TrimSpace(class), []byte(" "))
		return class
	}
	return bytes.Equal(first(a), first(b))
}

// holdsPictureLink reports whether an element has a link on a picture or a heading, as a card does.
func (r *reader) holdsPictureLink(n htmldoc.Node) bool {
	for i := n; i < min(r.Doc.End(n), n+maxCardNodes) && r.spend(1); i++ {
		switch r.Doc.Tag(i) {
		case atom.Img, atom.H2, atom.H3, atom.H4, atom.H5:
			if r.linkOfHeading(i, n) != "" {
				return true
			}
		}
	}
	return false
}
