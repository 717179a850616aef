package charset

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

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
