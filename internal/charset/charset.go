// Package charset turns bytes into text.
package charset

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

const (
	// libraryReach is how many first bytes the library searches for a meta element.
	libraryReach = 1024
	// maxReach is how far a label is looked for. Browsers also obey a meta element that comes late.
	maxReach = 64 << 10
	escape   = 0x1b
)

var label = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<\?xml\s[^>]*encoding\s*=\s*("[^"]*"|'[^']*')|<meta\s[^>]*charset[^>]*>`)
})

// Decode returns a body as valid UTF-8 without a byte order mark. The encoding is the one named by
// that mark, by the content type (which may be empty), or by a meta element or XML declaration, in
// this order; without any it is windows-1252. Valid UTF-8 is returned as it is, without a copy,
// since text in other encodings is almost never valid UTF-8.
func Decode(body []byte, contentType string) []byte {
	// UTF-16, which only a header can name then, and ISO-2022-JP can consist of ASCII bytes alone.
	valid, labels := utf8.Valid(body), body
	if valid && bytes.IndexByte(body, escape) < 0 {
		labels = nil
	}
	if found, name, _ := determine(labels, contentType); !valid || strings.HasPrefix(name, "utf-16") || name == "iso-2022-jp" {
		body, _ = found.NewDecoder().Bytes(body) // what cannot be decoded becomes U+FFFD
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF"))
}

func determine(body []byte, contentType string) (found encoding.Encoding, name string, certain bool) {
	if found, name, certain = charset.DetermineEncoding(body, contentType); !certain && len(body) > 0 {
		found, name, _ = charset.DetermineEncoding(labelled(body), "")
	}
	return found, name, certain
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
