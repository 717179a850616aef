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
func (a *assembler) unmarkedProduct(drafts []*draft) *draft {
	// An article element with no date only wraps the page.
	says := func(d *draft) bool {
		return isProduct(d.Kind) || d.Main && (d.Format != source.Article || d.Attributes.First(event.Published) != "")
	}
	if slices.ContainsFunc(drafts, says) {
		return nil
	}
	soldOut := a.isSaidSoldOut()
	if !soldOut && a.buyButton() == 0 {
		return nil
	}
	heading := a.titleHeading()
	if heading == 0 {
		return nil
	}
	s := productArea{display: a.display, locale: price.Locale{Language: a.Language}}
	s.searchPage(heading)
	priced := s.tag == 0 && s.doubtful.Symbol != "" || s.tag != 0 && s.tagged.Symbol != "" && !a.isInCard(s.tag, heading)
	if !priced && (!soldOut || s.tag != 0 || s.stated != outOfStock && !a.isButton(a.Doc.Parent(a.marks.soldOut))) {
		return nil
	}
	e := &Entity{Format: source.Shown, Types: []string{"Product"}}
	e.add("name", Property{shownIn: heading})
	d := a.newDraft(candidate{Entity: e})
	d.Main = true
	d.Attributes.Add(event.ImageURL, a.absolute(a.first(a.openGraph(), "image")))
	return d
}

// isSaidSoldOut reports whether the page says so of itself, and not of an entry in a list.
func (d *display) isSaidSoldOut() bool {
	if d.marks.soldOut == 0 {
		return false
	}
	label, heading := d.Doc.Parent(d.marks.soldOut), d.marks.headings[0]
	for n := label; n > heading; n = d.Doc.Parent(n) {
		switch d.Doc.Tag(n) {
		case atom.A, atom.Li, atom.Tr, atom.Dl, atom.Article, atom.Select, atom.H1, atom.H2, atom.H3, atom.Script, atom.Template:
			return false
		}
	}
	return !d.isOutOfSight(label) && !d.isAside(label) && !d.isInCard(label, heading)
}

// titleHeading returns the heading that the page's title repeats, or 0.
func (d *display) titleHeading() htmldoc.Node {
	for _, rank := range [...]atom.Atom{atom.H1, atom.H2, atom.H3, atom.Div} {
		for n := range d.Doc.Len() {
			if d.Doc.Tag(n) != rank || rank == atom.Div && d.Doc.End(n) != n+2 {
				continue
			}
			// A line that is no heading must be a good part of the title.
			if name := d.label(n, lettersOf); d.startsLike(name) && (rank != atom.Div || 3*len(name) > len(d.headings()[0])) {
				return n
			}
		}
	}
	return 0
}

// startsLike allows for a heading with a code after the name, and a title with a slogan.
func (d *display) startsLike(heading string) bool {
	title, same := d.headings()[0], 0
	for same < min(len(heading), len(title)) && heading[same] == title[same] {
		same++
	}
	return namesPage(heading, title) || same >= 20 && 2*same > len(heading)
}

// isInCard reports whether an element, on its way up to what holds the heading, has a twin with a link of its own.
func (d *display) isInCard(n, heading htmldoc.Node) bool {
	for ; n > 0 && (heading < n || heading >= d.Doc.End(n)) && d.Doc.End(n)-n <= maxShownNodes/4; n = d.Doc.Parent(n) {
		if !d.holdsPictureLink(n) {
			continue
		}
		for sibling := range d.Doc.Children(d.Doc.Parent(n)) {
			if !d.spend(1) || sibling != n && d.Doc.Tag(sibling) == d.Doc.Tag(n) && d.shareClass(n, sibling) && d.holdsPictureLink(sibling) {
				return true
			}
		}
	}
	return false
}

func (d *display) shareClass(a, b htmldoc.Node) bool {
	first := func(n htmldoc.Node) []byte {
		class, _ := d.Doc.RawAttr(n, "class")
		class, _, _ = bytes.Cut(bytes.TrimSpace(class), []byte(" "))
		return class
	}
	return bytes.Equal(first(a), first(b))
}

// holdsPictureLink reports whether an element has a link on a picture or a heading, as a card does.
func (d *display) holdsPictureLink(n htmldoc.Node) bool {
	for i := n; i < min(d.Doc.End(n), n+maxCardNodes) && d.spend(1); i++ {
		switch d.Doc.Tag(i) {
		case atom.Img, atom.H2, atom.H3, atom.H4, atom.H5:
			if d.linkOfHeading(i, n) != "" {
				return true
			}
		}
	}
	return false
}
