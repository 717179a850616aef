// Package charset turns bytes into text.
package charset

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

const (
	// libraryReach is how many first bytes the library searches for a meta element.
	libraryReach = 1024
	// maxReach is how far a label is looked for. Browsers also obey a meta element that comes late.
	maxReach = 64 << 10
)

var label = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<\?xml\s[^>]*encoding\s*=\s*("[^"]*"|'[^']*')|<meta\s[^>]*charset[^>]*>`)
})

// Decode returns a body as valid UTF-8 without a byte order mark. The encoding is the one named by
// that mark, by the content type (which may be empty), or by a meta element or XML declaration, in
// this order; without any it is windows-1252. Valid UTF-8 is returned as it is, without a copy,
// since text in other encodings is almost never valid UTF-8.
func Decode(body []byte, contentType string) []byte {
	text, _ := DecodePage(body, contentType)
	return text
}

// Encoding is that in which a page's links carry their queries. The zero value is UTF-8.
type Encoding struct{ legacy encoding.Encoding }

// DecodePage is Decode, and returns the page's encoding too.
func DecodePage(body []byte, contentType string) ([]byte, Encoding) {
	found, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain {
		found, name, _ = charset.DetermineEncoding(labelled(body), "")
	}
	// UTF-16 and ISO-2022-JP can consist of ASCII bytes alone.
	isWide := strings.HasPrefix(name, "utf-16")
	isDecoded := !utf8.Valid(body) || isWide || name == "iso-2022-jp"
	var page Encoding
	// A page of ASCII can still write "&eacute;" in a link. Without a label it is taken for UTF-8.
	if !isWide && name != "utf-8" && (isDecoded || isASCII(body) && (certain || label().Match(body[:min(len(body), maxReach)]))) {
		page.legacy, _ = htmlindex.Get(name)
	}
	if isDecoded {
		body, _ = found.NewDecoder().Bytes(body) // what cannot be decoded becomes U+FFFD
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), page
}

func isASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// EscapeQuery spells a link's query as a browser sends it, in the page's encoding. The path is always
// UTF-8 (URL Standard, "percent-encode after encoding").
func (e Encoding) EscapeQuery(reference string) string {
	if e.legacy == nil || isASCII(reference) {
		return reference
	}
	end := strings.IndexByte(reference+"#", '#')
	start := strings.IndexByte(reference[:end], '?')
	if start < 0 {
		return reference
	}
	escaped, encoder := []byte(reference[:start]), encoding.HTMLEscapeUnsupported(e.legacy.NewEncoder())
	for _, r := range reference[start:end] {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		encoded, _ := encoder.String(string(r))
		escaped = append(escaped, url.QueryEscape(encoded)...)
	}
	return string(escaped) + reference[end:]
}

// labelled returns a body's own label in a form that the library reads. It knows neither XML
// declarations nor late meta elements.
func labelled(body []byte) []byte {
	switch at := label().FindSubmatchIndex(body[:min(len(body), maxReach)]); {
	case at != nil && at[2] >= 0 && at[1] <= libraryReach:
		return []byte("<meta charset=" + string(body[at[2]:at[3]]) + ">")
	case at != nil && at[1] > libraryReach:
		return body[at[0]:]
	}
	return body
}
