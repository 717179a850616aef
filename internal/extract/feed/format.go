package feed

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/source"
)

// headLength leaves room for a licence or a DTD before the root element.
const headLength = 16 << 10

var jsonFeedSign = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"version"\s*:\s*"https?:[\\/]+jsonfeed\.org|(?s:"items"\s*:\s*\[.*"content_(?:html|text)"\s*:)`)
})

// formatOf returns the format of a feed, or "".
func formatOf(body []byte, contentType string) source.Format {
	head := charset.Decode(body[:min(len(body), headLength)], contentType)
	if bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{")) {
		// Programs that sort keys write the version last.
		if jsonFeedSign().Match(head) || jsonFeedSign().Match(body[max(0, len(body)-256):]) {
			return source.JSONFeed
		}
		return ""
	}
	format, _ := findRoot(string(head))
	return format
}

// findRoot returns the format that the root element names, and where that element starts. It
// passes over the messages that a server's scripts print before a feed, and over the bare
// start of a page that a server wraps it in, but not over a page with anything in it.
func findRoot(text string) (source.Format, int) {
	s := scanner{text: text}
	afterProse, wrapped := false, false
	for t := s.next(""); t.kind != endOfText; t = s.next("") {
		switch {
		case t.kind == characters && strings.Trim(t.text, "\ufeff\x00 \t\r\n") != "":
			afterProse = true
		case t.kind == declaration && strings.HasPrefix(t.text, "<?xml"):
			afterProse = false
		case t.kind == startTag && isWrapper(strings.ToLower(t.name)):
			wrapped = true
		case t.kind == startTag && !isScriptMessage(t.name):
			// Text that merely mentions <feed> has no version or namespace to go with it.
			if afterProse && wrapped || (afterProse || wrapped) && !strings.Contains(t.text, "version") && !strings.Contains(t.text, "xmlns") {
				return "", 0
			}
			return rootFormat(t, text), t.start
		}
	}
	return "", 0
}

func isScriptMessage(tag string) bool { return tag == "br" || tag == "b" || tag == "font" }

func rootFormat(root token, text string) source.Format {
	switch _, name := splitName(root.name); {
	case name == "rss", name == "rdf" && (strings.Contains(text, "<channel") || hasRSSNamespace(root)):
		return source.RSS
	case name == "feed", name == "entry" && strings.Contains(root.text, "/Atom"):
		return source.Atom
	}
	return ""
}

func hasRSSNamespace(root token) bool {
	for _, value := range attributes(root.text) {
		if usualPrefix(value) == "rss" {
			return true
		}
	}
	return false
}

// cleanText returns the document as UTF-8, with line feeds (XML 1.0 §2.11) and without control characters.
func cleanText(body []byte, contentType string) string {
	text := strings.ReplaceAll(string(charset.Decode(body, contentType)), "\r\n", "\n")
	return withoutControls(strings.ReplaceAll(text, "\r", "\n"))
}

// withoutControls drops the characters that XML forbids, and byte order marks. Those from U+0080
// to U+009F are Windows-1252 punctuation that was once taken for Latin-1.
func withoutControls(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\v', r == '\f':
			return ' '
		case r < ' ' && r != '\t' && r != '\n' && r != '\r', r == 0x7f, r == 0xfeff, r == 0xfffe, r == 0xffff:
			return -1
		case r >= 0x80 && r <= 0x9f:
			return charmap.Windows1252.DecodeByte(byte(r))
		}
		return r
	}, s)
}

func isWrapper(tag string) bool {
	return tag == "html" || tag == "head" || tag == "meta" || tag == "body"
}
