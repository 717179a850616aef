package htmldoc

import (
	"bytes"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/charset"
)

// The limits of a Doc.
const (
	// MaxDepth bounds nesting. As in browsers, deeper elements become siblings and keep their text.
	MaxDepth = 256
	// MaxNodes bounds the number of nodes, and that of attributes.
	MaxNodes = 1 << 20
	// MaxBytes bounds the decoded source.
	MaxBytes = 256 << 20

	// maxPooledBytes keeps one huge page from holding its memory for good.
	maxPooledBytes = 4 << 20
)

var docs = sync.Pool{New: func() any { return new(Doc) }}

// Parse reads a page as a browser without scripts would. It never fails, and neither changes nor keeps body.
func Parse(body []byte, contentType string) *Doc {
	decoded := charset.Decode(body, contentType)
	doc := docs.Get().(*Doc)
	doc.Truncated = len(decoded) > MaxBytes
	if doc.Truncated {
		decoded = bytes.ToValidUTF8(decoded[:MaxBytes], nil)
	}
	// The lexer lowers names in place, and needs one spare byte.
	doc.source = append(append(doc.source[:0], decoded...), 0)[:len(decoded)]

	input := parse.NewInputBytes(doc.source)
	p := parser{builder: newBuilder(doc), input: input, lexer: lex.NewLexer(input)}
	p.xhtml = strings.Contains(contentType, "xhtml")
	p.run()
	p.finish()
	return doc
}

// Release hands the Doc's memory to a later Parse. Calling it is optional; the Doc is unusable afterwards.
func (d *Doc) Release() {
	if cap(d.source) <= maxPooledBytes {
		docs.Put(d)
	}
}

// parser feeds the lexer's tokens to the builder, and steps in where the lexer departs from the standard.
type parser struct {
	builder
	input *parse.Input
	lexer *lex.Lexer
}

func (p *parser) run() {
	for source := p.doc.source; p.input.Offset() < len(source); {
		if len(p.doc.nodes) >= MaxNodes || len(p.doc.attrs) >= MaxNodes {
			p.doc.Truncated = true
			return
		}
		rest := source[p.input.Offset():]
		switch {
		case rest[0] != '<' || len(rest) < 3:
			p.readText(rest)
		case p.readPlainTag(rest):
		case isLetter(rest[1]):
			p.readStartTag(rest)
		case rest[1] != '/' && rest[1] != '!' && rest[1] != '?':
			p.readText(rest)
		case !p.skipOddComment(rest):
			p.readToken()
		}
	}
}

func (p *parser) skip(n int) {
	p.input.Move(n)
	p.input.Skip()
}

// behind returns the span of the last n bytes read.
func (p *parser) behind(n int) span {
	return span{uint32(p.input.Offset() - n), uint32(p.input.Offset())}
}

// readText finds the next tag many times faster than the lexer's byte loop.
func (p *parser) readText(rest []byte) {
	length := 1 + bytes.IndexByte(rest[1:], '<')
	if length == 0 {
		length = len(rest)
	}
	p.skip(length)
	p.addText(p.behind(length))
}

// skipOddComment passes over the comments whose end the lexer would miss.
func (p *parser) skipOddComment(rest []byte) bool {
	for _, start := range [...]string{"<!-->", "<!--->", "<![CDATA[", "</>"} {
		if bytes.HasPrefix(rest, []byte(start)) {
			_, after, _ := bytes.Cut(rest, []byte(">"))
			p.skip(len(rest) - len(after))
			return true
		}
	}
	return false
}

func (p *parser) readToken() {
	switch kind, token := p.lexer.Next(); kind {
	case lex.TextToken:
		p.addText(p.behind(len(token)))
	case lex.EndTagToken:
		p.endTag(tagName(token[len("</"):]))
	default:
	}
}

func (p *parser) readStartTag(rest []byte) {
	element := node{name: uint32(p.input.Offset() + 1)}
	name := tagName(rest[1:])
	element.tag = atom.Lookup(parse.ToLower(name))
	element.traits = traitsOf(element.tag)
	if element.traits&rawText != 0 {
		p.lexer.Next() // tells the lexer that raw text follows
	} else {
		// The lexer would take all of an svg, math or xml element as one token, and the rest
		// of the page too if its end tag is missing. Shown another name, it does not.
		initial := name[0]
		name[0] = 'q'
		p.lexer.Next()
		name[0] = initial
	}

	element.content.from = uint32(len(p.doc.attrs))
	kind, _ := p.lexer.Next()
	for ; kind == lex.AttributeToken; kind, _ = p.lexer.Next() {
		p.addAttribute()
	}
	element.content.to = uint32(len(p.doc.attrs))
	if kind == lex.ErrorToken {
		return
	}
	opened := p.startTag(element, kind == lex.StartTagVoidToken)
	if element.traits&rawText == 0 {
		return
	}
	if opened && !p.skipToEndOfNoscript() {
		p.readToken()
	}
	*p.lexer = *lex.NewLexer(p.input) // forgets that raw text was due, if there was none
}

// skipToEndOfNoscript ends raw text that is left open in a noscript element, as in <noscript><iframe/></noscript>.
// It would take in the rest of the page, which authors never notice: their browsers run scripts, and skip the element.
func (p *parser) skipToEndOfNoscript() bool {
	if p.find(atom.Noscript, 0) < 0 {
		return false
	}
	rest := p.doc.source[p.input.Offset():]
	end := bytes.Index(rest, []byte("</"))
	if end < 0 || !bytes.EqualFold(tagName(rest[end+len("</"):]), []byte("noscript")) {
		return false
	}
	p.skip(end)
	p.closeFrom(len(p.open) - 1)
	return true
}

func (p *parser) addAttribute() {
	if len(p.doc.attrs) >= MaxNodes {
		return
	}
	name, raw := p.lexer.AttrKey(), p.lexer.AttrVal()
	value := p.behind(len(raw))
	nameEnd := value.from
	if raw != nil { // step back over the equals sign and the space around it
		nameEnd = p.trimSpaceBefore(p.trimSpaceBefore(nameEnd) - 1)
	}
	if len(raw) > 1 && (raw[0] == '"' || raw[0] == '\'') {
		value = span{value.from + 1, value.to - 1}
	}
	p.doc.attrs = append(p.doc.attrs, attribute{span{nameEnd - uint32(len(name)), nameEnd}, value})
}

func (p *parser) trimSpaceBefore(offset uint32) uint32 {
	for isSpace(p.doc.source[offset-1]) {
		offset--
	}
	return offset
}

// tagName returns the name that tag starts with.
func tagName(tag []byte) []byte {
	for i, c := range tag {
		if c <= '>' && (c == '>' || c == '/' || isSpace(c)) {
			return tag[:i]
		}
	}
	return tag
}
