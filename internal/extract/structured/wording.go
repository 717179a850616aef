package structured

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/price"
)

// wordsAround returns the words before and after an element on its line, up to the next amounts. With
// none before it, a label in the cell or line before will do.
func (s *productArea) wordsAround(n htmldoc.Node) (lead, trail string) {
	line := n
	for line != htmldoc.Root && !s.Doc.IsBlock(line) {
		line = s.Doc.Parent(line)
	}
	for i := n - 1; i > max(line, n-maxLabelNodes) && !s.endsWords(i, line); i-- {
		if s.Doc.IsText(i) {
			lead = string(s.Doc.AppendText(nil, i)) + " " + lead
		}
	}
	for i := s.Doc.End(n); i < min(s.Doc.End(line), s.Doc.End(n)+maxLabelNodes) && !s.endsWords(i, line); i++ {
		if s.Doc.IsText(i) {
			trail += " " + string(s.Doc.AppendText(nil, i))
		}
	}
	if strings.TrimSpace(lead) == "" && n-line < 4 {
		lead = s.labelBefore(line)
	}
	return lead, trail
}

// endsWords reports whether a node starts another line than the given one, or is an amount, a button or a long text.
func (s *productArea) endsWords(i, line htmldoc.Node) bool {
	if !s.Doc.IsText(i) {
		return s.Doc.IsBlock(i) || s.Doc.Tag(i) == atom.Br || s.Doc.IsUnseen(i)
	}
	for up := s.Doc.Parent(i); up > line; up = s.Doc.Parent(up) {
		if s.Doc.IsBlock(up) || s.Doc.IsUnseen(up) || s.Doc.Tag(up) == atom.Button {
			return true
		}
	}
	text := bytes.TrimSpace(s.Doc.RawText(i))
	if len(text) > 2*maxLabelBytes {
		return true
	}
	words := string(s.Doc.AppendText(nil, i))
	if !strings.ContainsAny(words, "0123456789") || bytes.HasSuffix(text, []byte(":")) {
		return false
	}
	// A count is no amount: "3 payments of".
	found, ok := price.Text(words, s.locale)
	return !ok || found.Symbol != "" || found.Alone || strings.Contains(words, "%")
}

// labelBefore returns the text of the term or the cell before an element, or of a line that ends in a colon.
func (s *productArea) labelBefore(n htmldoc.Node) string {
	before := n - 1
	for before > 0 && n-before < maxLabelNodes && (s.Doc.IsText(before) || s.Doc.Parent(before) != s.Doc.Parent(n)) {
		before--
	}
	if before <= 0 || s.Doc.IsText(before) || s.Doc.Parent(before) != s.Doc.Parent(n) {
		return ""
	}
	label, tag := s.label(before, strings.TrimSpace), s.Doc.Tag(n)
	if strings.HasSuffix(label, ":") || (tag == atom.Dd || tag == atom.Td) && !strings.ContainsAny(label, "0123456789") {
		return label
	}
	return ""
}
