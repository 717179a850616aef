package feed

import (
	"bytes"
	"mime"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// sniffLength leaves room for a licence or a DTD before the root element.
const sniffLength = 16 << 10

var (
	jsonFeedSign = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"version"\s*:\s*"https?:[\\/]+jsonfeed\.org|(?s:"items"\s*:\s*\[.*"content_(?:html|text)"\s*:)`)
	})
	declaredEncoding = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
	})
)

// sniff returns the format of a feed, or "".
func sniff(body []byte) source.Format {
	head := body[:min(len(body), sniffLength)]
	if wide := wideEncoding(head); wide != nil {
		head, _ = wide.NewDecoder().Bytes(head)
	}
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
// passes over the messages that a server's scripts print before a feed, but not over a page.
func findRoot(text string) (source.Format, int) {
	s := scanner{text: text}
	afterProse := false
	for t := s.next(""); t.kind != endOfText; t = s.next("") {
		switch {
		case t.kind == characters && strings.Trim(t.text, "\ufeff\x00 \t\r\n") != "":
			afterProse = true
		case t.kind == declaration && strings.HasPrefix(t.text, "<?xml"):
			afterProse = false
		case t.kind == startTag && !isScriptMessage(t.name):
			// Text that merely mentions <feed> has no version or namespace to go with it.
			if afterProse && !strings.Contains(t.text, "version") && !strings.Contains(t.text, "xmlns") {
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

// wideEncoding recognises UTF-16 and UTF-32 by a byte order mark, or by the zeros of a first
// character in ASCII (XML 1.0, appendix F).
func wideEncoding(b []byte) encoding.Encoding {
	switch {
	case len(b) < 4:
		return nil
	case b[0] == 0 && b[1] == 0 && b[3] != 0:
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case b[0] != 0 && b[2] == 0 && b[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case b[0] == 0xfe && b[1] == 0xff, b[0] == 0 && b[1] != 0 && b[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case b[0] == 0xff && b[1] == 0xfe, b[0] != 0 && b[1] == 0 && b[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	return nil
}

// decode returns the document as UTF-8 without control characters.
func decode(body []byte, contentType string) string {
	if wide := wideEncoding(body); wide != nil {
		body, _ = wide.NewDecoder().Bytes(body) // what cannot be decoded becomes U+FFFD
	} else if m := declaredEncoding().FindSubmatch(body[:min(len(body), 1024)]); m != nil && outranks(string(m[1]), contentType) {
		contentType = "text/xml; charset=" + string(m[1])
	}
	text := strings.ReplaceAll(string(htmldoc.Decode(body, contentType)), "\r\n", "\n") // XML 1.0 §2.11
	return withoutControls(strings.ReplaceAll(text, "\r", "\n"))
}

// outranks reports whether the document's own label is the better claim. The header comes first
// (RFC 7303 §3), unless it only says what servers say by default.
func outranks(label, contentType string) bool {
	_, parameters, _ := mime.ParseMediaType(contentType)
	_, served := charset.Lookup(parameters["charset"])
	_, declared := charset.Lookup(label)
	return served == "" || declared != "utf-8" && (served == "utf-8" || served == "windows-1252")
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
