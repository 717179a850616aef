package feed

import (
	"cmp"
	"encoding/base64"
	"html"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

// prose is what a reader sees of a title, a summary or a body.
type prose struct {
	text string
	// image is the reference to its first picture, as written.
	image string
}

// prose reads an element by the type that it declares (RFC 4287 §3.1) or, as RSS declares none, by its looks.
func (r *reading) prose(e *element) prose {
	if e == nil {
		return prose{}
	}
	kind, mode := strings.ToLower(r.attr(e, "type")), r.attr(e, "mode")
	isXHTML := strings.Contains(kind, "xhtml") || e.name == "xhtml:body"
	if mode != "escaped" && mode != "base64" && isXHTML && hasTags(e.content) {
		return r.fromHTML(r.inlineHTML(e.content))
	}
	value := r.value(e)
	isMediaType := strings.Contains(kind, "/")
	isReadable := !isMediaType || strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "xml")
	if mode == "base64" || !isReadable {
		decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(value), ""))
		if text := string(decoded); err == nil && text != withoutControls(strings.ToValidUTF8(text, "")) {
			return prose{} // a picture or another file
		} else if err == nil {
			value = text
		}
	}
	isTitle := strings.HasSuffix(e.name, "title")
	switch {
	case strings.Contains(kind, "html"), strings.HasSuffix(kind, "xml"):
		return r.fromHTML(value)
	case kind == "text", kind == "plain", kind == "text/plain", isTitle && r.Format == source.Atom && kind == "" && mode == "" && !hasTags(e.content):
		return prose{text: tidy(value)}
	case looksLikeHTML(value, isTitle):
		return r.fromHTML(value)
	}
	return prose{text: tidy(replaceReferences(value, standardReference))}
}

// hasTags reports whether content has elements of its own, outside CDATA sections.
func hasTags(content string) bool {
	s := scanner{text: content}
	for t := s.next(""); t.kind != endOfText; t = s.next("") {
		if t.kind == startTag {
			return true
		}
	}
	return false
}

// inlineHTML writes XHTML as HTML, which has no prefixes, CDATA sections or self-closing tags.
func (r *reading) inlineHTML(content string) string {
	var out strings.Builder
	s := scanner{text: content}
	for t := s.next(""); t.kind != endOfText; t = s.next("") {
		switch _, name := splitName(t.name); t.kind {
		case characters:
			out.WriteString(html.EscapeString(r.unescape(t.text)))
		case cdata:
			out.WriteString(html.EscapeString(t.text))
		case startTag:
			out.WriteString("<" + name + t.text + ">")
			if t.empty && name != "br" {
				out.WriteString("</" + name + ">")
			}
		case endTag:
			out.WriteString("</" + name + ">")
		}
	}
	return out.String()
}

// looksLikeHTML tells markup from text such as "vector<int>". A title needs more than a start tag,
// since titles speak of "the <dialog> element".
func looksLikeHTML(text string, isTitle bool) bool {
	s := scanner{text: text}
	for t := s.next(""); t.kind != endOfText; t = s.next("") {
		isKnown := t.name != "" && atom.Lookup([]byte(strings.ToLower(t.name))) != 0
		if t.kind == endTag || isKnown && (!isTitle || t.empty || t.name == "br" || t.name == "img" && t.text != "") {
			return true
		}
	}
	return false
}

func (r *reading) fromHTML(markup string) prose {
	if !strings.Contains(markup, "<") {
		return prose{text: tidy(withoutControls(html.UnescapeString(markup)))}
	}
	doc := htmldoc.Parse([]byte(markup), "text/html; charset=utf-8")
	defer doc.Release()
	if doc.Truncated {
		r.warn(errManyNodes.With(r.entryName(), htmldoc.MaxNodes))
	}
	text := maintext.Render(maintext.Extract(doc, maintext.Options{}).Blocks)
	if text == "" {
		text = pictureText(doc)
	}
	return prose{text: strings.TrimSpace(withoutControls(text)), image: firstImage(doc)}
}

// pictureText returns the first description of a picture, which is all the text that a comic has.
func pictureText(doc *htmldoc.Doc) (text string) {
	for n := htmldoc.Root; n < doc.Len() && text == ""; n++ {
		if doc.Tag(n) == atom.Img {
			text = oneLine(doc.Attr(n, "alt"))
		} else if doc.Tag(n) == atom.Svg {
			for part := range doc.Children(n) {
				if !doc.IsText(part) && (doc.Name(part) == "title" || doc.Name(part) == "desc") {
					text = cmp.Or(text, doc.Text(part))
				}
			}
		}
	}
	return text
}

// firstImage passes over counting pixels, emoji and inline data.
func firstImage(doc *htmldoc.Doc) string {
	for n := range doc.Len() {
		if doc.Tag(n) != atom.Img {
			continue
		}
		src, class := doc.Attr(n, "src"), doc.Attr(n, "class")
		size := cmp.Or(doc.Attr(n, "width"), doc.Attr(n, "height"))
		isEmoji := strings.Contains(class, "emoji") || strings.Contains(class, "smiley")
		if src != "" && !strings.HasPrefix(src, "data:") && size != "0" && size != "1" && !isEmoji {
			return src
		}
	}
	return ""
}

// tidy collapses the white space in each line, and drops empty lines.
func tidy(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		separator := "\n"
		for word := range strings.FieldsSeq(line) {
			if out.Len() > 0 {
				out.WriteString(separator)
			}
			out.WriteString(word)
			separator = " "
		}
	}
	return out.String()
}

// plainLine is oneLine for text that should be plain, but often has HTML's tags or references.
func (r *reading) plainLine(text string) string {
	if looksLikeHTML(text, true) {
		return oneLine(r.fromHTML(text).text)
	}
	return oneLine(replaceReferences(text, standardReference))
}

func oneLine(text string) string { return strings.ReplaceAll(tidy(text), "\n", " ") }
