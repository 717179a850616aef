package maintext

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// A tick, a coloured dot or a shaded cell may be all that says "open" or "booked". Style sheets are not read, so such a state is
// taken from the words in the element's names. The rest of a name changes with the design, and is left out.

// maxSymbolBytes is the size of "&#x25cf;", which is a dot.
const maxSymbolBytes = 8

// isWordless reports whether an element is empty, or holds one symbol.
func isWordless(doc *htmldoc.Doc, n htmldoc.Node) bool {
	if doc.End(n) != n+2 || !doc.IsText(n+1) {
		return doc.End(n) == n+1
	}
	text := doc.RawText(n + 1)
	// In UTF-8, the symbols and the punctuation beyond ASCII start with 0xE2.
	return len(text) > 0 && len(text) <= maxSymbolBytes && (text[0] == '&' || text[0] == 0xE2) && !bytes.ContainsAny(text, " ")
}

// stateOf returns the words for a state in an element's class, and in the name of the drawing that it uses.
func (r embedReader) stateOf(n htmldoc.Node) []byte {
	names := [][]byte{r.firstAttr(n, "class")}
	for child := range r.doc.Children(n) {
		if r.doc.Tag(n) == atom.Svg && !r.doc.IsText(child) && r.doc.Name(child) == "use" {
			_, symbol, _ := bytes.Cut(r.firstAttr(child, "href", "xlink:href"), []byte("#"))
			names = append(names, symbol)
			break
		}
	}
	var found []string
	for _, name := range names {
		for word := range bytes.FieldsFuncSeq(name[:min(len(name), maxEmbedText)], func(c rune) bool { return c > 'z' || !isLetter(byte(c)) }) {
			var buffer [16]byte
			if word = appendLower(buffer[:0], word); isStateWord(word) {
				found = append(found, string(word))
			}
		}
	}
	slices.Sort(found)
	return []byte(strings.Join(slices.Compact(found), " "))
}

// isStateWord leaves out "no", "full" and their like, which mostly name styles. A change from "yes" or "free" shows without them.
func isStateWord(word []byte) bool {
	switch string(word) {
	case "check", "checkmark", "tick", "yes", "times", "xmark", "cross", "ban",
		"success", "warning", "danger", "green", "yellow", "amber", "orange", "red",
		"available", "unavailable", "free", "booked", "busy", "reserved", "occupied", "soldout", "open", "closed", "online", "offline":
		return true
	}
	return false
}

var background = regexp.MustCompile(`(?i)\bbackground(?:-color)?\s*:\s*(#[0-9a-f]+|rgba?\([^)]*\)|[a-z]+)\s*(?:[;!]|$)`)

// cellState returns the state of a table's cell, after its text if that is as short as a day or a time.
// An empty cell has only its colour to say anything with.
func (r embedReader) cellState(td htmldoc.Node) []byte {
	state := r.stateOf(td)
	switch {
	case len(state) == 0 && isWordless(r.doc, td):
		if state = r.firstAttr(td, "bgcolor"); len(state) == 0 {
			if found := background.FindSubmatch(r.firstAttr(td, "style")); found != nil {
				state = found[1]
			}
		}
		return bytes.ToLower(state)
	case len(state) > 0 && r.doc.End(td) == td+2 && r.doc.IsText(td+1):
		if text := bytes.TrimSpace(r.doc.RawText(td + 1)); len(text) <= maxSymbolBytes && (r.Ignored == nil || !r.Ignored[td+1]) {
			return slices.Concat(r.withoutIgnored(text, Paragraph), []byte(" "), state)
		}
	}
	return state
}
