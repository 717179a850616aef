package htmldoc

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// readPlainTag reads the tags that make up nearly all of a page, `<name key="value">` and `</name>` in
// lower case, in half the lexer's time. For any other it changes nothing and reports false.
func (p *parser) readPlainTag(rest []byte) bool {
	if rest[1] == '/' {
		end := endOfName(rest, len("</"))
		if end == len("</") || end == len(rest) || rest[end] != '>' {
			return false
		}
		p.skip(end + 1)
		p.endTag(rest[len("</"):end])
		return true
	}

	end := endOfName(rest, len("<"))
	element := node{tag: atom.Lookup(rest[1:end]), name: uint32(p.input.Offset() + 1)}
	element.traits = traitsOf(element.tag)
	if end == len("<") || element.traits&rawText != 0 {
		return false
	}
	attrs, end := appendPlainAttributes(p.doc.attrs, rest, end, p.input.Offset())
	selfClosing := end < len(rest) && rest[end] == '/'
	if selfClosing {
		end++
	}
	if end == len(rest) || rest[end] != '>' {
		return false
	}
	element.content, p.doc.attrs = span{uint32(len(p.doc.attrs)), uint32(len(attrs))}, attrs
	p.skip(end + 1)
	p.startTag(element, selfClosing)
	return true
}

// appendPlainAttributes reads on from tag[at], and returns where it stopped. The tag starts at offset in the source.
func appendPlainAttributes(attrs []attribute, tag []byte, at, offset int) ([]attribute, int) {
	for at < len(tag) && tag[at] == ' ' && len(attrs) < MaxNodes {
		at++
		equals := endOfName(tag, at)
		value := equals + len(`="`)
		if equals == at || value > len(tag) || tag[equals] != '=' || tag[equals+1] != '"' {
			break
		}
		quote := value + bytes.IndexByte(tag[value:], '"')
		if quote < value {
			break
		}
		attrs = append(attrs, attribute{
			name:  span{uint32(offset + at), uint32(offset + equals)},
			value: span{uint32(offset + value), uint32(offset + quote)},
		})
		at = quote + 1
	}
	return attrs, at
}

// endOfName passes over a lower-case letter and the letters, digits, hyphens and colons that follow it.
func endOfName(tag []byte, start int) int {
	end := start
	for end < len(tag) && (tag[end]-'a' <= 'z'-'a' || end > start && (tag[end] == '-' || tag[end]-'0' <= ':'-'0')) {
		end++
	}
	return end
}
