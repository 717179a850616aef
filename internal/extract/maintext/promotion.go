package maintext

import (
	"bytes"
	"slices"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// isAction recognises a link that works as a button or a tag: it shares the page, or files it under a topic.
func isAction(doc *htmldoc.Doc, anchor htmldoc.Node, href []byte) bool {
	if rel, _ := doc.RawAttr(anchor, "rel"); string(rel) == "tag" {
		return true
	}
	address, query, _ := bytes.Cut(href, []byte("?"))
	// A sharing link passes on the address of the page.
	return bytes.Contains(query, []byte("http")) &&
		(bytes.Contains(address, []byte("/share")) || bytes.HasSuffix(address, []byte("/send")) || bytes.HasSuffix(address, []byte("/tweet")))
}

// maxPromotionLabel is the most text in a label that introduces a promotion.
const maxPromotionLabel = 32

// dropPromotions drops the links that an editor puts between an article's paragraphs to promote other
// pages: "Related: <link>", or such a label alone and the lines of links under it.
func (s *survey) dropPromotions(body int32) {
	pieces := s.piecesOf(body)
	for i := 0; i < len(pieces); i++ {
		text := s.textOf(&pieces[i])
		if pieces[i].linked == 0 && len(text) > maxPromotionLabel {
			continue
		}
		label, rest, _ := bytes.Cut(text, []byte(":"))
		if len(label) > maxPromotionLabel || int(pieces[i].linked)+1 < len(rest) || !isPromotionLabel(label) {
			continue
		}
		end := i + 1
		for len(rest) == 0 && end < len(pieces) && 4*pieces[end].linked > 3*pieces[end].text.len() && !pieces[end].samePage {
			end++
		}
		if (len(rest) > 0 || end > i+1) && !hasDocument(s.links[pieces[i].links.from:pieces[end-1].links.to]) {
			for ; i < end; i++ {
				pieces[i].boilerplate = true
			}
			i--
		}
	}
}

// markPromotionBoxes names as related the boxes that say so in a label, and lead to other pages.
// "See also" is the author's own, unless it stands outside the article.
func (s *survey) markPromotionBoxes() {
	own := root
	if s.headline != none {
		own = s.around(s.pieces[s.headline].box, article)
	}
	for b := root + 1; b < s.boxes[root].end; b++ {
		pieces := s.piecesOf(b)
		if len(pieces) < 2 || pieces[0].linked > 0 || pieces[0].text.len() > maxPromotionLabel || s.labelledBox(pieces[0].box) != b {
			continue
		}
		label := bytes.TrimSuffix(s.textOf(&pieces[0]), []byte(":"))
		isLabel := isPromotionLabel(label) || !s.within(b, own) && bytes.EqualFold(label, []byte("see also"))
		if isLabel && s.totals(b).linked > 0 && !s.linksToDocument(b) && !hasOtherSection(pieces) {
			s.boxes[b].hints |= related
		}
	}
}

// labelledBox returns the innermost box, from a label's own outwards, that holds more than the label.
func (p *page) labelledBox(b int32) int32 {
	for b != root && p.boxes[b].pieces.len() == 1 {
		b = p.boxes[b].parent
	}
	return b
}

// hasOtherSection reports whether the first piece's section ends before the last piece.
func hasOtherSection(pieces []piece) bool {
	return slices.ContainsFunc(pieces[1:], func(next piece) bool {
		return next.kind == Heading && next.linked == 0 && next.level <= pieces[0].level
	})
}

func isPromotionLabel(label []byte) bool {
	var buffer [2 * maxPromotionLabel]byte
	switch string(appendLower(buffer[:0], bytes.TrimFunc(label, func(r rune) bool { return r == ' ' || r == '.' || r == '…' || r == '!' }))) {
	case "related", "related story", "related stories", "related article", "related articles", "related posts", "read also",
		"also read", "read more", "read next", "don't miss", "don’t miss", "you may also like", "you might also like",
		"related products", "related content", "similar posts", "similar articles", "similar products", "more posts", "more like this",
		"ähnliche beiträge", "ähnliche artikel", "articles similaires", "artículos relacionados", "entradas relacionadas", "articoli correlati",
		"lesen sie auch", "auch interessant", "lire aussi", "à lire aussi", "lee también", "leia também", "leggi anche",
		"lees ook", "читайте также":
		return true
	}
	return false
}
