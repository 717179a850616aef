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

// Queries spells the queries of a page's links as a browser sends them, in the page's encoding.
type Queries struct {
	Body        []byte
	ContentType string

	// legacy is nil for UTF-8. Few pages have a link that makes it worth finding.
	legacy encoding.Encoding
	known  bool
}

func (q *Queries) encoding() encoding.Encoding {
	if q.known {
		return q.legacy
	}
	q.known = true
	_, name, certain := determine(q.Body, q.ContentType)
	// A page of ASCII can still write "&eacute;" in a link. Without a label it is taken for UTF-8.
	isLegacy := !utf8.Valid(q.Body) || isASCII(q.Body) && (certain || label().Match(q.Body[:min(len(q.Body), maxReach)]))
	if isLegacy && !strings.HasPrefix(name, "utf-") {
		q.legacy, _ = htmlindex.Get(name)
	}
	return q.legacy
}

func isASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Escape returns a link with its query so spelled. The path is always UTF-8 (URL Standard, "percent-encode after encoding").
func (q *Queries) Escape(reference string) string {
	if isASCII(reference) {
		return reference
	}
	end := strings.IndexByte(reference+"#", '#')
	start := strings.IndexByte(reference[:end], '?')
	if start < 0 || q.encoding() == nil {
		return reference
	}
	escaped, encoder := []byte(reference[:start]), encoding.HTMLEscapeUnsupported(q.legacy.NewEncoder())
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
