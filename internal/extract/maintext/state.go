package maintext

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// A tick, a coloured dot or a shaded cell may be all that says "open" or "booked". Style sheets are not read, so such a state is
// taken from the words in the element's names. The rest of a name changes with the design, and is left out.

// maxSymbolBytes is the size of "&#x25cf;", which is a dot.
const maxSymbolBytes = 8

// isWordless reports whether an element holds nothing but a symbol, white space, or an editor's empty paragraph.
func isWordless(doc *htmldoc.Doc, n htmldoc.Node) bool {
	const maxNodes = 5
	for i := n + 1; i < doc.End(n); i++ {
		switch tag := doc.Tag(i); {
		case i-n > maxNodes:
			return false
		case doc.IsText(i):
			// In UTF-8, the symbols and the punctuation beyond ASCII start with 0xE2.
			if text := bytes.TrimSpace(doc.RawText(i)); len(text) > maxSymbolBytes || len(text) > 0 && text[0] != '&' && text[0] != 0xE2 {
				return false
			}
		case tag != atom.Br && tag != atom.P:
			return false
		}
	}
	return true
}

// stateOf returns the state that an element's names tell of, in one wording whatever the set of icons. A colour, or a word
// such as "open", mostly names a style, and so counts only on a signal: what is named as one, or what the caller knows to be.
func (r embedReader) stateOf(n htmldoc.Node, isSignal bool) ([]byte, bool) {
	class := r.firstAttr(n, "class")
	words := appendWords(nil, class)
	for child := range r.doc.Children(n) {
		if r.doc.Tag(n) == atom.Svg && !r.doc.IsText(child) && r.doc.Name(child) == "use" {
			_, symbol, _ := bytes.Cut(r.firstAttr(child, "href", "xlink:href"), []byte("#"))
			words = appendWords(words, symbol)
			break
		}
	}
	isSignal = isSignal || bytes.Contains(class, []byte("rounded-full"))
	var plain, hinted []string
	for i, word := range words {
		switch word {
		case "user", "avatar", "presence": // whether a post's author is online is no news of the page
			return nil, false
		case "dot", "status", "state", "indicator", "signal", "lamp", "led", "traffic", "circle", "availability":
			isSignal = true
		}
		meaning, isPlain := stateWord(word)
		if meaning != "" && i > 0 && (words[i-1] == "not" || words[i-1] == "no") {
			meaning = "not " + meaning
		}
		if isPlain {
			plain = append(plain, meaning)
		} else if meaning != "" {
			hinted = append(hinted, meaning)
		}
	}
	if len(plain) == 0 && (isSignal || len(words) == 1) {
		plain = hinted
	}
	slices.Sort(plain)
	return []byte(strings.Join(slices.Compact(plain), " ")), isSignal
}

// stateWord leaves out "no", "full" and their like, which mostly name styles. A change from "yes" or "free" shows without them.
func stateWord(word string) (meaning string, isPlain bool) {
	switch word {
	case "check", "checkmark", "tick", "yes":
		return "tick", true
	case "times", "xmark", "cross", "ban":
		return "cross", true
	case "sold", "soldout":
		return "sold", true
	case "available", "unavailable", "booked", "busy", "reserved", "occupied", "online", "offline":
		return word, true
	case "green", "success":
		return "green", false
	case "yellow", "amber", "warning":
		return "yellow", false
	case "red", "danger":
		return "red", false
	case "orange", "free", "open", "closed":
		return word, false
	}
	return "", false
}

// appendWords adds those of a name in lower case: "dot isOpen" has dot, is and open.
func appendWords(words []string, name []byte) []string {
	name = name[:min(len(name), maxEmbedText)]
	for start, i := 0, 0; i <= len(name); i++ {
		if inWord(name, start, i) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(string(name[start:i])))
		}
		if start = i; i < len(name) && !isLetter(name[i]) {
			start++
		}
	}
	return words
}

var paint = regexp.MustCompile(`(?i)^\s*(background(?:-color)?|color)\s*:\s*(#[0-9a-f]+|rgba?\([^)]*\)|[a-z]+)\s*(?:!|$)`)

// colourOf returns what an element is filled with, or else the colour of its dot. White is that of the page.
func (r embedReader) colourOf(n htmldoc.Node, isDot bool) []byte {
	colour := r.firstAttr(n, "bgcolor")
	for declaration := range bytes.SplitSeq(r.firstAttr(n, "style"), []byte(";")) {
		if found := paint.FindSubmatch(declaration); found != nil && (len(found[1]) > len("color") || isDot && colour == nil) {
			colour = found[2]
		}
	}
	switch colour = bytes.ReplaceAll(bytes.ToLower(colour), []byte(" "), nil); string(colour) {
	case "white", "#fff", "#ffffff", "rgb(255,255,255)", "transparent", "none", "inherit", "initial":
		return nil
	}
	return colour
}

// iconState returns the state of an icon that has no label. In a table, any may be a signal.
func (r embedReader) iconState(e embed) []byte {
	isDot := false
	if r.doc.End(e.node) == e.node+2 && r.doc.IsText(e.node+1) {
		symbol, _ := utf8.DecodeRune(bytes.TrimSpace(r.doc.DecodedText(e.node+1, &r.decoded)))
		isDot = strings.ContainsRune("●⬤◉■", symbol)
	}
	state, isSignal := r.stateOf(e.node, isDot || e.column > 0)
	if len(state) == 0 && isSignal {
		return r.colourOf(e.node, isDot)
	}
	return state
}

// cellState returns the state of a table's cell, after its text if that is a day or a time.
// An empty cell has only its colour to say anything with.
func (r embedReader) cellState(td htmldoc.Node) []byte {
	isEmpty, text := isWordless(r.doc, td), bytes.TrimSpace(r.doc.RawText(td))
	for n := td + 1; len(text) == 0 && n < min(r.doc.End(td), td+4); n++ {
		text = bytes.TrimSpace(r.doc.RawText(n))
	}
	isTime := len(text) > 0 && len(text) <= maxSymbolBytes && isDigit(text[0])
	switch state, _ := r.stateOf(td, isEmpty || isTime); {
	case len(state) == 0 && isEmpty:
		return r.colourOf(td, false)
	case len(state) > 0 && isTime && r.doc.End(td) == td+2 && (r.Ignored == nil || !r.Ignored[td+1]):
		return slices.Concat(r.withoutIgnored(text, Paragraph), []byte(" "), state)
	default:
		return state
	}
}

var availability = [...][]byte{[]byte("available"), []byte("booked"), []byte("reserved"), []byte("occupied"), []byte("sold")}

// isSlot recognises a small element with a word for availability in its class. It is asked of most elements, so it is only a first look.
func (c *cutter) isSlot(n htmldoc.Node) bool {
	const maxNodes = 40
	switch c.doc.Tag(n) {
	case atom.Tr, atom.Li, atom.Div, atom.P, atom.Span, atom.A, atom.Button, atom.Label:
		class, _ := c.doc.RawAttr(n, "class")
		return len(class) > 0 && c.doc.End(n)-n <= maxNodes && slices.ContainsFunc(availability[:], func(word []byte) bool { return bytes.Contains(class, word) })
	}
	return false
}

// slotState returns the state of a slot after its first words, unless those state it themselves.
func (r embedReader) slotState(n htmldoc.Node) []byte {
	const maxNameBytes = 60
	state, _ := r.stateOf(n, false)
	for i := n + 1; len(state) > 0 && i < r.doc.End(n); i++ {
		if r.doc.IsUnseen(i) || r.Ignored != nil && r.Ignored[i] {
			i = r.doc.End(i) - 1
		} else if r.doc.IsText(i) && len(bytes.TrimSpace(r.doc.RawText(i))) > 0 {
			name := r.withoutIgnored(bytes.TrimSpace(r.doc.RawText(i)), Paragraph)
			if len(name) > maxNameBytes || bytes.Contains(bytes.ToLower(name), state) {
				return nil
			}
			return slices.Concat(name, []byte(" "), state)
		}
	}
	return nil
}

// lineOf returns the short line that an icon stands by, without which two that trade their states would read the same.
func (r embedReader) lineOf(e embed) string {
	const maxLineBytes = 80
	pieces := r.piecesOf(r.boxAround(e.node))
	if e.column > 0 || len(pieces) != 1 || pieces[0].text.len() > maxLineBytes {
		return ""
	}
	return string(r.textOf(&pieces[0])) + " "
}
