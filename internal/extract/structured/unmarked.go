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
// Word that it is sold out may take the place of the button. On a button, or in an element named for the stock, it needs no price.
func (r *reader) unmarkedProduct(drafts []*draft) *draft {
	// An article element with no date only wraps the page.
	says := func(d *draft) bool {
		return isProduct(d.Kind) || d.Main && (d.Format != source.Article || d.Attributes.First(event.Published) != "")
	}
	if slices.ContainsFunc(drafts, says) {
		return nil
	}
	soldOut := r.isSaidSoldOut()
	if !soldOut && r.buyButton() == 0 {
		return nil
	}
	heading := r.titleHeading()
	if heading == 0 {
		return nil
	}
	s := productArea{reader: r, locale: price.Locale{Language: r.Language}}
	s.searchPage(heading)
	priced := s.tag == 0 && s.doubtful.Symbol != "" || s.tag != 0 && s.tagged.Symbol != "" && !r.isInCard(s.tag, heading)
	if !priced && (!soldOut || s.tag != 0 || s.stated != outOfStock && !r.isButton(r.Doc.Parent(r.marks.soldOut))) {
		return nil
	}
	e := &Entity{Format: source.Shown, Types: []string{"Product"}}
	e.add("name", Property{shownIn: heading})
	d := r.newDraft(candidate{Entity: e})
	d.Main = true
	d.Attributes.Add(event.ImageURL, r.absolute(r.first(r.openGraph(), "image")))
	return d
}

// isSaidSoldOut reports whether the page says so of itself, and not of an entry in a list.
func (r *reader) isSaidSoldOut() bool {
	if r.marks.soldOut == 0 {
		return false
	}
	label, heading := r.Doc.Parent(r.marks.soldOut), r.marks.headings[0]
	for n := label; n > heading; n = r.Doc.Parent(n) {
		switch r.Doc.Tag(n) {
		case atom.A, atom.Li, atom.Tr, atom.Dl, atom.Article, atom.Select, atom.H1, atom.H2, atom.H3, atom.Script, atom.Template:
			return false
		}
	}
	return !r.isOutOfSight(label) && !r.isAside(label) && !r.isInCard(label, heading)
}

// titleHeading returns the heading that the page's title repeats, or 0.
func (r *reader) titleHeading() htmldoc.Node {
	for _, rank := range [...]atom.Atom{atom.H1, atom.H2, atom.H3, atom.Div} {
		for n := range r.Doc.Len() {
			if r.Doc.Tag(n) != rank || rank == atom.Div && r.Doc.End(n) != n+2 {
				continue
			}
			// A line that is no heading must be a good part of the title.
			if name := r.label(n, lettersOf); r.startsLike(name) && (rank != atom.Div || 3*len(name) > len(r.headings()[0])) {
				return n
			}
		}
	}
	return 0
}

// startsLike allows for a heading with a code after the name, and a title with a slogan.
func (r *reader) startsLike(heading string) bool {
	title, same := r.headings()[0], 0
	for same < min(len(heading), len(title)) && heading[same] == title[same] {
		same++
	}
	return namesPage(heading, title) || same >= 20 && 2*same > len(heading)
}

// isInCard reports whether an element, on its way up to what holds the heading, has a twin with a link of its own.
func (r *reader) isInCard(n, heading htmldoc.Node) bool {
	for ; n > 0 && (heading < n || heading >= r.Doc.End(n)) && r.Doc.End(n)-n <= maxShownNodes/4; n = r.Doc.Parent(n) {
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
