package maintext

import (
	"bytes"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// maxPathLinksSize is the most text in a breadcrumb trail or in a bar of previous and next links.
const maxPathLinksSize = 500

// excludePathLinks marks breadcrumbs and previous/next bars, which are never main. They repeat the
// titles of other pages, so they would make one edit look like several.
func (s *survey) excludePathLinks() {
	for b := root + 1; b < s.boxes[root].end; b++ {
		if s.boxes[b].hints&pathLinks != 0 && s.mayBePathLinks(b) {
			s.exclude(s.piecesOf(b))
			b = s.boxes[b].end - 1
		}
	}
	for i := range s.pieces {
		piece := &s.pieces[i]
		if piece.excluded || piece.linked == 0 || piece.text.len() > maxPathLinksSize {
			continue
		}
		plain := piece.text.len() - piece.linked
		if piece.pager && plain < sentenceSize || piece.pagerLabel && plain < 2*piece.linked || isBreadcrumbs(piece, s.textOf(piece)) {
			s.exclude(s.barAround(int32(i)))
		}
	}
}

func (p *page) exclude(pieces []piece) {
	for i := range pieces {
		pieces[i].excluded, pieces[i].boilerplate = true, true
	}
}

func (s *survey) mayBePathLinks(b int32) bool {
	t := s.totals(b)
	return t.size <= maxPathLinksSize && t.size < s.totals(root).size && !s.holds(b, s.headline)
}

// barAround widens a piece to the small table, list or run of links that it is in.
func (s *survey) barAround(i int32) []piece {
	bar := s.pieces[i : i+1]
	for b := s.pieces[i].box; b != root && s.mayBePathLinks(b); b = s.boxes[b].parent {
		if s.totals(b).linkDensity() < 0.8 && !isTableOrList(s.doc.Tag(s.boxes[b].node)) && s.boxes[b].pieces.len() > 1 {
			break
		}
		if bar = s.piecesOf(b); len(bar) > 1 && isTableOrList(s.doc.Tag(s.boxes[b].node)) {
			break
		}
	}
	return bar
}

// isBreadcrumbs recognises "Home > Products > Lamps" by its links and arrows.
func isBreadcrumbs(piece *piece, text []byte) bool {
	if piece.kind == Preformatted || piece.kind == TableRow || 4*piece.linked < piece.text.len() || bytes.Count(text, []byte(" ")) < 3 {
		return false
	}
	arrows := 0
	for _, arrow := range [...]string{" > ", " » ", " › ", " → "} {
		arrows += bytes.Count(text, []byte(arrow))
	}
	return arrows >= 2
}

// isPagerLink reports whether an anchor leads to the previous, the next or the parent page.
func isPagerLink(doc *htmldoc.Doc, anchor htmldoc.Node) bool {
	for name, value := range doc.RawAttrs(anchor) {
		switch string(name) {
		case "rel":
			if string(value) == "prev" || string(value) == "next" || string(value) == "up" {
				return true
			}
		case "accesskey":
			if len(value) == 1 && strings.IndexByte("pnu", value[0]|0x20) >= 0 {
				return true
			}
		}
	}
	return false
}

// isPagerLabel recognises the text of such a link where the markup does not say what it is.
func isPagerLabel(text []byte) bool {
	const longest = len("«  предыдущая  »")
	if len(text) > longest {
		return false
	}
	word := bytes.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(word) > 0 && word[0] < 0x80 && len(word) < 4 {
		return false
	}
	var buffer [longest]byte
	switch string(appendLower(buffer[:0], word)) {
	case "prev", "previous", "next", "previous page", "next page", "zurück", "vorherige", "nächste", "précédent",
		"suivant", "anterior", "siguiente", "próximo", "precedente", "successivo", "vorige", "volgende", "poprzednia",
		"następna", "назад", "предыдущая", "следующая", "上一页", "下一页", "前へ", "次へ", "이전", "다음":
		return true
	}
	return false
}

func isTableOrList(tag atom.Atom) bool {
	return tag == atom.Table || tag == atom.Tbody || tag == atom.Ul || tag == atom.Ol
}
