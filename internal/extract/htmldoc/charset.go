package htmldoc

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

const (
	utf8Name    = "utf-8"
	defaultName = "windows-1252"
	utf8BOM     = "\xef\xbb\xbf"

	// maxPrescan is how far into a page a <meta> charset is looked for. The standard's 1,024
	// bytes are too few: browsers start again when they meet a later one.
	maxPrescan = 64 << 10
)

// Decode returns a page as valid UTF-8. A body that is UTF-8 already is not copied.
//
// Labels are claims and bytes are evidence: text in a legacy encoding is almost never valid UTF-8,
// so a body that is valid is taken as UTF-8 whatever its label says.
func Decode(body []byte, contentType string) []byte {
	if utf8.Valid(body) && !mayBeSevenBitEncoding(body) {
		return bytes.TrimPrefix(body, []byte(utf8BOM))
	}
	if name := encodingOf(body, contentType); name != utf8Name {
		encoding, _ := charset.Lookup(name)
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	return bytes.ToValidUTF8(bytes.TrimPrefix(body, []byte(utf8BOM)), []byte("\uFFFD"))
}

// mayBeSevenBitEncoding looks for the signs of UTF-16 and ISO-2022-JP, which can pass for UTF-8.
func mayBeSevenBitEncoding(body []byte) bool {
	return bytes.IndexByte(body[:min(len(body), 2)], 0) >= 0 || bytes.IndexByte(body, 0x1b) >= 0
}

// encodingOf returns the first claim that the bytes do not contradict.
func encodingOf(body []byte, contentType string) string {
	if name := byteOrderMark(body); name != "" {
		return name
	}
	claims := []string{canonicalName(charsetParameter(contentType)), metaCharset(body)}
	wellFormed, broken := countSequences(body)
	for _, name := range claims {
		switch {
		case name == "":
		case strings.HasPrefix(name, "utf-16"):
			if bytes.IndexByte(body, 0) >= 0 {
				return name
			}
		case name == utf8Name:
			if wellFormed >= broken {
				return name
			}
		case wellFormed <= 10*broken || wellFormed == 0:
			return name
		}
	}
	if wellFormed > broken {
		return utf8Name
	}
	return guessEncoding(body)
}

// countSequences counts the characters beyond ASCII that are well-formed UTF-8, and the bytes that are not.
func countSequences(body []byte) (wellFormed, broken int) {
	for len(body) > 0 {
		r, size := utf8.DecodeRune(body)
		if size > 1 {
			wellFormed++
		} else if r == utf8.RuneError {
			broken++
		}
		body = body[size:]
	}
	return wellFormed, broken
}

func byteOrderMark(body []byte) string {
	switch {
	case bytes.HasPrefix(body, []byte(utf8BOM)):
		return utf8Name
	case bytes.HasPrefix(body, []byte("\xfe\xff")):
		return "utf-16be"
	case bytes.HasPrefix(body, []byte("\xff\xfe")):
		return "utf-16le"
	}
	return ""
}

// metaCharset follows the HTML standard's "prescan a byte stream to determine its encoding".
func metaCharset(body []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(body[:min(len(body), maxPrescan)]))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		tokens.NextIsNotRawText()
		if tag, _ := tokens.TagName(); string(tag) != "meta" {
			continue
		}
		switch name := canonicalName(metaLabel(tokens)); name {
		case "":
		case "utf-16be", "utf-16le": // the tag could not have been read if this were true
			return utf8Name
		case "x-user-defined":
			return defaultName
		default:
			return name
		}
	}
	return ""
}

func metaLabel(tokens *html.Tokenizer) string {
	label, isContentType := "", false
	for more := true; more; {
		var key, value []byte
		switch key, value, more = tokens.TagAttr(); string(key) {
		case "charset":
			return string(value)
		case "content":
			label = charsetParameter(string(value))
		case "http-equiv":
			isContentType = strings.EqualFold(string(value), "content-type")
		}
	}
	if !isContentType {
		return ""
	}
	return label
}

// charsetParameter finds the label in a content type, however ill-formed the rest of it is.
func charsetParameter(contentType string) string {
	_, rest, _ := strings.Cut(strings.ToLower(contentType), "charset")
	rest, found := strings.CutPrefix(strings.TrimSpace(rest), "=")
	if rest = strings.TrimSpace(rest); !found || rest == "" {
		return ""
	}
	if quote := rest[:1]; quote == `"` || quote == "'" {
		if label, _, closed := strings.Cut(rest[1:], quote); closed {
			return label
		}
		return ""
	}
	if end := strings.IndexAny(rest, ";, \t\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// canonicalName returns the standard's name for a label, or "". It forgives "utf_8" and "cp-1251".
func canonicalName(label string) string {
	for _, spelling := range []string{label, strings.ReplaceAll(label, "_", "-"), strings.ReplaceAll(label, "-", "")} {
		// "replacement" would turn the whole page into one U+FFFD.
		if _, name := charset.Lookup(spelling); name != "" && name != "replacement" {
			return name
		}
	}
	return ""
}
